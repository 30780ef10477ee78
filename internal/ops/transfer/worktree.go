package transfer

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/txn/survey"
)

// This file is the worktree's part in an envelope: its commit and its changes.

// readWorktree puts the commit in the contents, and the patch if one is asked for.
func (x *export) readWorktree(ctx context.Context, l *txn.Ledger) error {
	if !l.Tree.InGit() {
		if x.Patch {
			return ledger.Invalidf("a patch needs a git checkout, and %s is none; drop --patch", l.Tree.Root)
		}
		return nil
	}
	status, err := l.Tree.Status(ctx)
	if err != nil {
		return err
	}
	c := &x.contents
	c.Commit, c.Branch = l.Tree.Commit, l.Tree.Branch
	c.Dirty = slices.ContainsFunc(status.Dirty, func(path string) bool { return !isOwnFile(l, path) })
	if !x.Patch {
		x.Uncommitted = c.Dirty
		return nil
	}
	if err := x.readPatch(ctx, l); err != nil {
		return err
	}
	for _, path := range status.Dirty {
		if _, err := os.Lstat(filepath.Join(l.Tree.Root, path, ".git")); err == nil {
			l.Notify("the changes within %s are not in the patch, since it is a repository of its own", path)
		}
	}
	return nil
}

// readPatch takes the uncommitted changes but those to files of credentials, and refuses them if they hold a secret.
func (x *export) readPatch(ctx context.Context, l *txn.Ledger) error {
	leftOut := map[string]bool{}
	patch, err := l.Tree.Patch(ctx, envelope.MaxSize/2, func(path string) bool {
		if isSecretFile(path) || isBareSecret(l.Tree.Root, path) {
			leftOut[path] = true
			return true
		}
		return isOwnFile(l, path)
	})
	if errors.Is(err, worktree.ErrTooLarge) {
		return ledger.Refusedf("%v for an envelope; commit them, or have git ignore what is not source", err)
	}
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(patch.Text)) {
		if text := patch.Text[path]; secret.Redact(text) != text || l.Secrets.Known().Holds(text) {
			return ledger.Refusedf("the changes to %s hold a secret, or lie next to one; "+
				"take it out or have git ignore the file, or export without --patch", path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(leftOut)) {
		l.Notify("%s is not in the patch, since such a file holds secrets", path)
	}
	x.contents.Patch = patch.Data
	x.patched = patch.Text
	return nil
}

// isOwnFile reports whether a path of the worktree is in the store, or is an
// envelope or a backup. In a patch, that would carry private entries out unseen.
func isOwnFile(l *txn.Ledger, path string) bool {
	path = filepath.Join(l.Tree.Root, path)
	if inStore(l, path) {
		return true
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	return survey.IsExported(f)
}

func inStore(l *txn.Ledger, path string) bool {
	return strings.HasPrefix(path+string(filepath.Separator), l.StoreDir+string(filepath.Separator))
}

// tryPatch returns what will become of a patch, and fails if it is asked for and
// cannot be applied.
func tryPatch(ctx context.Context, l *txn.Ledger, patch []byte, apply bool) (string, error) {
	if len(patch) == 0 {
		return "", nil
	}
	present, err := l.Tree.Fits(ctx, patch)
	switch {
	case present:
		return "present", nil
	case !apply:
		return "offered", nil
	case err != nil:
		return "", ledger.Refusedf("%v; check out the sender's commit with no changes of your own, "+
			"or import it without --apply", err)
	}
	paths, err := l.Tree.Touched(ctx, patch)
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		// What is in baton's folders counts as having been run or allowed here.
		top, _, _ := strings.Cut(path, "/")
		ownFolder := strings.EqualFold(top, spool.Folder) || strings.EqualFold(top, ".baton")
		if ownFolder || inStore(l, filepath.Join(l.Tree.Root, path)) {
			return "", ledger.Refusedf("its patch writes to %s, which is baton's own; import it without --apply", path)
		}
	}
	return "applied", nil
}

// compareWorktree says how the worktree stands to the sender's.
func compareWorktree(ctx context.Context, l *txn.Ledger, c envelope.Contents) string {
	if c.Dirty && len(c.Patch) == 0 {
		l.Notify("the sender had uncommitted changes, which are not in the file")
	}
	if c.Commit == "" {
		return ""
	}
	ahead, behind, known := l.Tree.Distance(ctx, c.Commit)
	switch {
	case !known:
		return "unknown"
	case ahead > 0 && behind > 0:
		return "diverged"
	case ahead > 0:
		return "ahead"
	case behind > 0:
		return "behind"
	}
	return "same"
}
