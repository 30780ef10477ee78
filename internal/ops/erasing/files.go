package erasing

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/local/brieffile"
	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// FromFiles erases the erased strings from the files that baton keeps beside the store's tables: the database's
// unused space, hooks' logs, briefs, the damaged databases that a repair set aside, and the spool.
func FromFiles(ctx context.Context, l *txn.Ledger) error {
	var erased *erasure.Set
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		erased, err = tx.Store.ErasedStrings()
		return err
	})
	if err != nil || erased == nil {
		return err
	}
	paths := append(textFilesIn(l.StoreDir), hooklog.Log(l.StoreDir).Path())
	if log := hooklog.User(l.Env.Get); log != "" {
		paths = append(paths, log.Path())
	}
	paths = append(paths, brieffile.Paths(l.StoreDir)...)
	paths = append(paths, l.Spool().Folders()...)
	failures := []error{store.Compact(ctx, l.StoreDir)}
	for _, path := range paths {
		failures = append(failures, blankAll(path, erased))
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("the string is erased from the ledger, but a file may still hold it: %w; "+
			"fix that and run baton redact again", err)
	}
	return nil
}

// textFilesIn returns the files and folders in a store's folder that may quote what it holds.
func textFilesIn(dir string) (paths []string) {
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		if strings.HasPrefix(f.Name(), "handoff-") || strings.HasPrefix(f.Name(), "damaged-") {
			paths = append(paths, filepath.Join(dir, f.Name()))
		}
	}
	return paths
}

// blankAll blanks a file, or all files below a folder. It follows no link.
func blankAll(root string, erased *erasure.Set) error {
	return filepath.WalkDir(root, func(path string, f fs.DirEntry, err error) error {
		if err == nil && f.Type().IsRegular() {
			err = blank(path, erased)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// blank overwrites a file in place, so that what a hook appends meanwhile is kept.
func blank(path string, erased *erasure.Set) error {
	data, err := os.ReadFile(path)
	if err != nil || !erased.Blank(data) {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}

// Mask returns text without what was erased in the store in dir. It is for a report of a fault, so it
// hardly waits, and if the store cannot be read it returns text as it is.
func Mask(dir, text string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_ = store.Read(ctx, dir, func(tx *store.Tx) error {
		erased, err := tx.Erased()
		text = erased.Mask(text)
		return err
	})
	return text
}
