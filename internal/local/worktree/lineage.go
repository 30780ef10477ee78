package worktree

import (
	"context"
	"slices"
	"strings"
	"time"
)

// This file says which branch of another clone a checkout stands for. CI and cloud agents often
// have that branch's commit under a name of their own, or under none.

// A Lineage is what is known of where a checkout came from.
type Lineage struct {
	// Names are those of its branch, and of the topic branches that it follows or is at the tip of.
	Names []string
	// Off says that no default branch is at its commit.
	Off bool
}

// Lineage returns that of the checkout.
func (w Worktree) Lineage(ctx context.Context) Lineage {
	var l Lineage
	if w.Branch != "" {
		l.Names = append(w.FormerNames(w.Branch), w.Branch)
		l.Names = slices.DeleteFunc(l.Names, func(name string) bool { return name != w.Branch && !MayBeTopic(name) })
	}
	if w.Commit == "" || w.Branch != "" && !MayBeTopic(w.Branch) {
		return l
	}
	followed, _ := w.git(ctx, "config", "branch."+w.Branch+".merge")
	if name := strings.TrimPrefix(strings.TrimSpace(followed), "refs/heads/"); w.IsTopic(ctx, name) {
		l.Names = append(l.Names, name)
	}
	local, _ := w.git(ctx, "for-each-ref", "--points-at", w.Commit, "--format=%(refname)", "refs/heads", "refs/remotes")
	var here []string
	for _, ref := range strings.Fields(local) {
		name, isLocal := strings.CutPrefix(ref, "refs/heads/")
		if !isLocal {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		}
		here = append(here, name)
	}
	l.Off = !slices.ContainsFunc(here, func(name string) bool { return slices.Contains(usualTrunks, name) })
	if l.Off && !w.IsOnTrunk(ctx, w.Commit) {
		l.Names = append(l.Names, here...)
	}
	return l
}

// IsOnTrunk reports whether a default branch has a commit, here or on origin.
func (w Worktree) IsOnTrunk(ctx context.Context, commit string) bool {
	_, trunks := w.tips(ctx, "HEAD/") // which no branch is called
	if len(trunks) == 0 {
		return false
	}
	args := slices.Concat([]string{"rev-list", "--max-count=1", commit, "--not"}, trunks, []string{"--"})
	beyond, err := w.git(ctx, args...)
	return err == nil && beyond == ""
}

// OwnChanges returns the files that the branch's own commits have changed, and when the commit was made at
// which it left the default branches. That time is zero if git cannot tell.
func (w Worktree) OwnChanges(ctx context.Context) (paths []string, left time.Time) {
	_, trunks := w.tips(ctx, "HEAD/")
	if len(trunks) == 0 {
		return nil, left
	}
	base, _ := w.git(ctx, append([]string{"merge-base", "HEAD"}, trunks...)...) // if it fails, so does the next
	base = strings.TrimSpace(base)
	made, err := w.git(ctx, "show", "--no-patch", "--format=%cI", base, "--")
	if err != nil {
		return nil, left
	}
	left, _ = time.Parse(time.RFC3339, strings.TrimSpace(made))
	names, _ := w.git(ctx, "diff", "--name-only", "--no-renames", "-z", base, "HEAD", "--")
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 }), left
}

// WasBegunHere reports whether the branch was made in this clone, from a commit of a default branch.
func (w Worktree) WasBegunHere(ctx context.Context) bool {
	start, _, _ := strings.Cut(w.Birth(w.Branch), " ")
	return start != "" && w.IsOnTrunk(ctx, start)
}

// UserName returns the name that git gives to the user's commits, or "".
func (w Worktree) UserName(ctx context.Context) string {
	if name := w.getenv("GIT_AUTHOR_NAME"); name != "" {
		return name
	}
	name, _ := w.git(ctx, "config", "user.name")
	return strings.TrimSpace(name)
}
