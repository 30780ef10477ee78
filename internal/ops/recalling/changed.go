package recalling

import (
	"io/fs"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/ops/txn"
)

// ChangedSince returns those of some files and folders of the worktree that were written after a time, or are
// gone. It goes by the files' own times, and asks git nothing. So a checkout that rewrote a file counts too.
func ChangedSince(tx *txn.Tx, paths []string, since time.Time) (changed []string) {
	const slack = 5 * time.Second // for a file that was written by the very step that is quoted
	for _, path := range paths {
		if filepath.IsLocal(path) && wasWritten(filepath.Join(tx.Tree.Root, path), since.Add(slack)) {
			changed = append(changed, path)
		}
	}
	return changed
}

// wasWritten looks at only the first few hundred files of a folder.
func wasWritten(root string, after time.Time) (written bool) {
	left := 300
	err := filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		written = info.ModTime().After(after)
		left--
		if written || left == 0 {
			return fs.SkipAll
		}
		return nil
	})
	return written || err != nil
}
