package sharing

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/brief/story"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/share"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/userdirs"
)

// This file makes the state from a task's story, and keeps out of it what must not leave the clone.

// A reach says whether a state has the user's rules from its sessions' other work.
type reach bool

const (
	ownWorkOnly    reach = false
	withOtherRules reach = true
)

// stateOf returns the state of a task, and what takes this machine's paths out of a text.
func stateOf(tx *txn.Tx, task ledger.Record, budget int, r reach) (share.State, share.Paths, error) {
	steps, err := briefing.TaskSteps(tx, task)
	if err != nil {
		return share.State{}, share.Paths{}, err
	}
	if _, err := tx.Settle(steps); err != nil {
		return share.State{}, share.Paths{}, err
	}
	strikes, err := recalling.Strikes(tx)
	if err != nil {
		return share.State{}, share.Paths{}, err
	}
	steps, _ = strikes.FromSteps(steps)
	paths := pathsOf(tx, steps)
	steps, err = outgoing(tx, steps, paths)
	if err != nil {
		return share.State{}, paths, err
	}
	digest := digestOf(steps, tx.Tree.Branch, tx.Tree.IsTopic(tx.Ctx, tx.Tree.Branch), r)
	digest.Lessons, _ = strikes.FromLessons(digest.Lessons)
	if len(digest.Exchanges) == 0 && !digest.HasSummary() {
		return share.State{}, paths, nil
	}
	state := brief.State(brief.Input{
		Budget: cmp.Or(budget, brief.DefaultBudget),
		Now:    tx.Now,
		Title:  digest.Title(),
		Trail:  digest,
		Source: &brief.Source{},
		Git:    uncommitted(tx, digest.Edited),
	})
	return state, paths, nil
}

// pathsOf knows the project's worktrees, and the other folders of this machine that steps may name.
func pathsOf(tx *txn.Tx, steps []trail.Step) share.Paths {
	roots := []string{filepath.ToSlash(tx.Tree.Root)}
	others := []string{filepath.ToSlash(userdirs.Home(tx.Env.Get)), filepath.ToSlash(os.TempDir())}
	seen := map[*trail.Session]bool{}
	for _, s := range steps {
		if seen[s.Session] {
			continue
		}
		seen[s.Session] = true
		roots = append(roots, s.Session.Roots...)
		_, here := shell.Within(roots[0], s.Session.Dir)
		if len(s.Session.Roots) == 0 && !here { // it ran elsewhere, so its folder stands for the project
			roots = append(roots, s.Session.Dir)
			continue
		}
		others = append(others, s.Session.Dir)
	}
	return share.NewPaths(roots, others)
}

// outgoing returns steps without private entries' words, rules for all projects, secrets, erased text and
// this machine's paths. That is done before anything is shortened, since half of one is no longer recognised.
func outgoing(tx *txn.Tx, steps []trail.Step, paths share.Paths) ([]trail.Step, error) {
	steps, err := tx.Censor(infer.Essential(steps, filepath.ToSlash(tx.Tree.Root)), nil)
	if err != nil {
		return nil, err
	}
	steps, err = everywhere.Censor(tx, steps)
	if err != nil {
		return nil, err
	}
	erased, err := tx.Store.Erased()
	if err != nil {
		return nil, err
	}
	known := tx.Secrets.Known()
	mask := func(s string) string { return paths.Mask(erased.Mask(known.Mask(s))) }
	for i, s := range steps {
		s.Files = slices.DeleteFunc(s.Files, func(f shell.Change) bool { return !isInProject(f.Path) })
		if s.Dir != "" && !isInProject(s.Dir) {
			s.Dir = share.Elsewhere
		}
		s.Ref = story.Uncited + strconv.Itoa(i)
		steps[i] = s.Masked(mask)
	}
	return steps, nil
}

func isInProject(path string) bool {
	return !shell.IsAbs(path) && !strings.HasPrefix(path, "~") && !strings.HasPrefix(path, "$") &&
		path != ".." && !strings.HasPrefix(path, "../")
}

// digestOf returns the digest of the work that belongs to a branch: the live piece, and on a topic branch
// the earlier pieces that were done there. Of a session's other work it keeps at most the user's rules.
func digestOf(steps []trail.Step, branch string, isTopic bool, r reach) infer.Digest {
	all := infer.From(steps, "")
	var kept []trail.Step
	other := map[*infer.Exchange]bool{}
	for i, piece := range all.Pieces {
		belongs := i == len(all.Pieces)-1 || isTopic && wasOn(piece, branch)
		for _, e := range piece.Exchanges {
			switch {
			case !belongs:
				other[e] = true
			case e.Request.Kind == "": // its work came before any request
				kept = append(kept, e.Work...)
			default:
				kept = append(append(kept, e.Request), e.Work...)
			}
		}
	}
	if len(other) == 0 {
		return all
	}
	d := infer.From(kept, "")
	if r == ownWorkOnly {
		return d
	}
	rules := slices.DeleteFunc(all.Rules, func(r infer.Rule) bool { return !other[r.Exchange] })
	for i, rule := range rules {
		rule.Exchange.N = i + 1
	}
	for _, e := range d.Exchanges {
		e.N += len(rules)
	}
	d.Rules = append(rules, d.Rules...)
	return d
}

// wasOn reports whether a piece of work was asked for on a branch, or made that branch.
func wasOn(piece infer.Piece, branch string) bool {
	makesIt := func(s trail.Step) bool {
		words := strings.Fields(s.Text)
		at := slices.Index(words, branch)
		return s.Kind == trail.Command && at > 0 && slices.Contains([]string{"-b", "-B", "-c", "-C"}, words[at-1])
	}
	return slices.ContainsFunc(piece.Exchanges, func(e *infer.Exchange) bool {
		on := cmp.Or(e.Request.Branch, e.Request.Session.Branch, branch) // a client may not say
		return on == branch || slices.ContainsFunc(e.Work, makesIt)
	})
}

// uncommitted returns the worktree's state, with only those changes that the work has made.
// It is nil if git cannot tell.
func uncommitted(tx *txn.Tx, edited []string) *brief.Git {
	if !tx.Tree.InGit() {
		return nil
	}
	status, err := tx.Survey.Status()
	if err != nil {
		return nil
	}
	git := &brief.Git{}
	for _, path := range edited {
		covers := func(dirty string) bool {
			return secret.Redact(dirty) == path || strings.HasSuffix(dirty, "/") && strings.HasPrefix(path, dirty)
		}
		if slices.ContainsFunc(status.Dirty, covers) {
			git.Dirty = append(git.Dirty, path)
		}
	}
	return git
}
