package worktree

import (
	"context"
	"slices"
	"strings"
)

// This file tells whether a topic branch has been merged, from what this clone has fetched.

// usualTrunks are the names of the branches that others are merged into.
var usualTrunks = []string{"main", "master", "trunk", "develop", "development", "dev"}

// Merged returns the last commit of a topic branch, if all its changes are on a default branch, here or
// on origin. That may be by a merge, a rebase or a squash. It returns "" if they are not, if the branch has
// no commit of its own, and if git cannot tell. lastSeen is a commit that the branch was at, for the case
// that it has been deleted.
func (w Worktree) Merged(ctx context.Context, branch, lastSeen string) (tip string) {
	if w.Commit == "" || !MayBeTopic(branch) {
		return ""
	}
	tip, trunks := w.tips(ctx, branch)
	log := "refs/heads/" + branch
	if tip == "" {
		log = "HEAD"
		tip = w.tipWhenLeft(ctx, branch, lastSeen)
	}
	if tip == "" {
		return ""
	}
	for _, trunk := range trunks {
		base, _ := w.git(ctx, "merge-base", tip, trunk)
		base = strings.TrimSpace(base)
		switch {
		case base == tip && w.wasCommittedOn(ctx, log, branch, tip, trunk):
			return tip
		case base != tip && base != "" && base != trunk && w.hasChangesOf(ctx, base, tip, trunk):
			return tip
		}
	}
	return ""
}

// HasBranch reports whether there is a branch of that name, or git cannot tell.
func (w Worktree) HasBranch(ctx context.Context, branch string) bool {
	tip, trunks := w.tips(ctx, branch)
	return tip != "" || len(trunks) == 0
}

// IsAhead reports whether a topic branch has changes that no default branch has.
func (w Worktree) IsAhead(ctx context.Context, branch string) bool {
	tip, trunks := w.tips(ctx, branch)
	if tip == "" {
		return false
	}
	own, _ := w.git(ctx, slices.Concat([]string{"rev-list", "--max-count=1", tip, "--not"}, trunks, []string{"--"})...)
	return own != "" && w.Merged(ctx, branch, "") == ""
}

// ChangedOnTrunk returns the commit of a default branch on which most of some files have changed since
// it parted from start, a commit that a topic branch was at. It returns "" if there is none.
func (w Worktree) ChangedOnTrunk(ctx context.Context, branch, start string, files []string) string {
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	_, trunks := w.tips(ctx, branch)
	for _, trunk := range trunks {
		args := []string{"diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", start + "..." + trunk, "--"}
		for _, file := range files {
			args = append(args, ":(top,literal)"+file)
		}
		changed, _ := w.git(ctx, args...)
		if len(files) > 0 && 2*strings.Count(changed, "\x00") > len(files) {
			return trunk
		}
	}
	return ""
}

// tips returns the commit of a branch, or "" if it is gone, and the distinct commits of the default branches.
// It returns none of those for a branch that is the default itself.
func (w Worktree) tips(ctx context.Context, branch string) (tip string, trunks []string) {
	own := "refs/heads/" + branch
	args := []string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)", own, "refs/remotes/origin/HEAD"}
	for _, name := range usualTrunks {
		args = append(args, "refs/heads/"+name, "refs/remotes/origin/"+name)
	}
	out, _ := w.git(ctx, args...)
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		switch {
		case len(fields) > 2 && fields[2] == "refs/remotes/origin/"+branch:
			return "", nil
		case fields[1] == own:
			tip = fields[0]
		case slices.Contains(args, fields[1]) && !slices.Contains(trunks, fields[0]): // a pattern also matches below it
			trunks = append(trunks, fields[0])
		}
	}
	return tip, trunks
}

// A move is one line of a reflog: the commit that the ref came to be at, and why.
type move struct{ commit, why string }

// moves returns the latest moves of a ref, newest first.
func (w Worktree) moves(ctx context.Context, ref string) []move {
	out, _ := w.git(ctx,
		"log", "--walk-reflogs", "--no-show-signature", "--max-count=2000", "--format=%H %gs", ref, "--")
	var list []move
	for line := range strings.Lines(out) {
		commit, why, _ := strings.Cut(strings.TrimSpace(line), " ")
		list = append(list, move{commit, why})
	}
	return list
}

// tipWhenLeft returns the commit that a branch was at when this worktree last left it, or else lastSeen.
func (w Worktree) tipWhenLeft(ctx context.Context, branch, lastSeen string) string {
	moves := w.moves(ctx, "HEAD")
	for i, m := range moves {
		if strings.HasPrefix(m.why, "checkout: moving from "+branch+" to ") && i+1 < len(moves) {
			return moves[i+1].commit
		}
	}
	return lastSeen
}

// wasCommittedOn reports whether a branch, whose tip a trunk contains, brought commits of its own. One that
// was only just made, or brought up to date, is contained too. log is the ref whose reflog has its moves.
func (w Worktree) wasCommittedOn(ctx context.Context, log, branch, tip, trunk string) bool {
	onBranch := log != "HEAD"
	for _, m := range w.moves(ctx, log) {
		switch {
		case strings.HasPrefix(m.why, "checkout: "):
			onBranch = strings.HasPrefix(m.why, "checkout: moving from "+branch+" to ")
		case onBranch && strings.HasPrefix(m.why, "reset: ") && m.commit == tip:
			return false // its commits were undone
		case onBranch && (strings.HasPrefix(m.why, "commit") || strings.HasPrefix(m.why, "cherry-pick")):
			return true
		}
	}
	// With no reflog, as after its worktree was removed, only a merge commit shows it.
	merges, _ := w.git(ctx, "rev-list", "--merges", "--parents", "--max-count=500", tip+".."+trunk, "--")
	for line := range strings.Lines(merges) {
		if commits := strings.Fields(line); log == "HEAD" && slices.Contains(commits[2:], tip) {
			return true
		}
	}
	return false
}

// hasChangesOf reports whether a trunk, since base, has got the changes from base to tip in commits of its own.
func (w Worktree) hasChangesOf(ctx context.Context, base, tip, trunk string) bool {
	const mostFiles = 200
	paths, _ := w.git(ctx, "diff-tree", "-r", "-z", "--name-only", base, tip)
	files := strings.FieldsFunc(paths, func(r rune) bool { return r == 0 })
	if len(files) == 0 {
		return false
	}
	for i, file := range files {
		files[i] = ":(literal)" + file
	}
	if len(files) > mostFiles {
		files = nil
	}
	theirs := w.patchIDs(ctx, append([]string{base + ".." + trunk, "--"}, files...)...)
	if len(theirs) == 0 {
		return false
	}
	missing := func(id string) bool { return !slices.Contains(theirs, id) }
	diff, _ := w.git(ctx, "diff-tree", "-r", "--patch", "--unified=0", base, tip)
	squashed := w.idsOf(ctx, diff)
	if len(squashed) == 1 && !missing(squashed[0]) {
		return true
	}
	rebased := w.patchIDs(ctx, base+".."+tip, "--")
	return len(rebased) > 0 && !slices.ContainsFunc(rebased, missing)
}

// patchIDs returns the ids of the changes of the latest commits that args select.
func (w Worktree) patchIDs(ctx context.Context, args ...string) []string {
	commits, _ := w.git(ctx, append([]string{"rev-list", "--no-merges", "--max-count=100"}, args...)...)
	if commits == "" {
		return nil
	}
	patches, _ := w.pipe(ctx, commits, "diff-tree", "--stdin", "-r", "--patch", "--unified=0")
	return w.idsOf(ctx, patches)
}

// idsOf returns an id for each of some patches, which is the same wherever the change is applied.
func (w Worktree) idsOf(ctx context.Context, patches string) []string {
	out, _ := w.pipe(ctx, patches, "patch-id", "--stable")
	var ids []string
	for line := range strings.Lines(out) {
		id, _, _ := strings.Cut(line, " ")
		ids = append(ids, id)
	}
	return ids
}
