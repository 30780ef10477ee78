package hooks

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

const (
	leadHold = "this call was refused, since it would change files that the user has put a hold on. " +
		"It will be refused every time; do not change them in another way."
	howToLift = "If the work needs that change, stop and tell the user. Only a person can lift the hold, " +
		"in a terminal of their own: `baton add constraint --supersedes %s` keeps the rule without it, " +
		"and `baton close %[1]s --why REASON` ends the rule.\n"
)

// refusal returns why the tool must not change the files that it is about to, or "" if it may.
// A subagent is refused by a private rule too, but is not told its words.
func (a *call) refusal(tx *txn.Tx, script shell.Script) (string, error) {
	holds, err := holdsOn(tx, a.changedPaths(script))
	if err != nil || len(holds) == 0 {
		return "", err
	}
	lift := fmt.Sprintf(howToLift, holds[0].Ref)
	n, err := notice(tx, leadHold, holds)
	if err != nil {
		return "", err
	}
	if len(n.Entries) == 0 {
		return "baton: " + leadHold + "\n" + lift, nil
	}
	return n.String() + lift, nil
}

// changedPaths returns the project's paths that the tool changes, and for each whether it is removed.
// A path that leads through a link is there under both its names.
func (a *call) changedPaths(script shell.Script) map[string]bool {
	changes := script.Changes()
	for _, path := range a.Files {
		changes = append(changes, shell.Change{Path: path})
	}
	for _, vague := range script.VagueChanges() {
		changes = append(changes, a.expand(vague)...)
	}
	paths := map[string]bool{}
	for _, change := range changes {
		if change.Path == "" {
			continue
		}
		named := a.Abs(filepath.FromSlash(change.Path))
		for _, path := range []string{named, linkTarget(named, change.Removed)} {
			rel, err := a.RelativePath(path)
			if err == nil { // else it is outside the project
				paths[rel] = paths[rel] || change.Removed
			}
		}
	}
	return paths
}

// expand returns a change in the folder, and one of each file of the project that the pattern matches.
func (a *call) expand(vague shell.VagueChange) []shell.Change {
	changes := []shell.Change{{Path: vague.Folder}}
	folder := filepath.FromSlash(vague.Folder)
	if _, err := a.RelativePath(folder); err != nil || vague.Pattern == "" {
		return changes
	}
	matches, _ := fs.Glob(os.DirFS(folder), path.Clean(vague.Pattern)) // a bad pattern matches nothing
	for _, match := range matches {
		if !strings.HasPrefix(match, ".") || strings.HasPrefix(vague.Pattern, ".") { // as in a shell
			changes = append(changes, shell.Change{Path: path.Join(vague.Folder, match), Removed: vague.Removed})
		}
	}
	return changes
}

// linkTarget returns the file that a change of an absolute path reaches. Removing a link spares its target.
func linkTarget(path string, removed bool) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && !removed {
		return resolved
	}
	folder := filepath.Dir(path)
	if folder == path {
		return path
	}
	return filepath.Join(linkTarget(folder, false), filepath.Base(path))
}

// holdsOn returns the holds, of the project and of the caller's task, that cover one of the paths.
func holdsOn(tx *txn.Tx, paths map[string]bool) ([]ledger.Record, error) {
	const batch = 200 // the time of a query grows with the square of its paths
	var holds []ledger.Record
	for some := range slices.Chunk(slices.Sorted(maps.Keys(paths)), batch) {
		rules, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Constraint}, Paths: some, Live: true})
		if err != nil {
			return nil, err
		}
		for _, r := range rules {
			covers := func(path string) bool { return r.Entry.Covers(path, paths[path]) }
			if r.Holds() && slices.ContainsFunc(some, covers) {
				holds = append(holds, r)
			}
		}
	}
	if len(holds) == 0 {
		return nil, nil
	}
	task, err := tx.CurrentTask()
	ofOtherTask := func(r ledger.Record) bool { return !slices.Contains(txn.ScopesOf(task.ID), r.Scope) }
	return slices.DeleteFunc(holds, ofOtherTask), err
}
