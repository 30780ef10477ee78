package carry

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/ops/stray"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/fileinfo"
)

// take makes the store in dir the repository's, or merges it into that, and leaves nothing in dir.
// Each step can be repeated, so a crash loses nothing. Writers wait for the lock, and then follow.
func (c carrier) take(ctx context.Context, dir string, isOriginal bool) error {
	atTop := filepath.Dir(dir) == c.Tree.Root
	if err := c.adapt(ctx, dir, !atTop || !isOriginal); err != nil {
		return err
	}
	unlock, err := database.Lock(ctx, dir)
	if err == nil {
		defer unlock()
	}
	if c.isCarried(dir) { // by another process, meanwhile
		return nil
	}
	if err != nil {
		return err
	}
	makePrivate(dir)
	if atTop {
		install.MoveRecord(c.Tree.Root, dir, c.StoreDir)
	}
	if err := storedir.NoteCarried(dir, stray.Name(c.Ledger, dir)); err != nil {
		return err
	}
	if os.Rename(dir, c.StoreDir) != nil { // the repository has a store already, or is on another disk
		return c.merge(ctx, dir)
	}
	c.Notify("the ledger in %s has moved into the repository, to %s", dir, c.StoreDir)
	return nil
}

// makePrivate restores the modes that git stash and some archives do not keep, where the file system has any.
func makePrivate(dir string) {
	_ = os.Chmod(dir, 0o700)
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		if f.Type().IsRegular() {
			_ = os.Chmod(filepath.Join(dir, f.Name()), 0o600)
		}
	}
}

// adapt makes the current task of the store in dir that of the checkout's branch. A permission to run
// a command names its folder from the project's top, so with newTop it would now be for another folder.
// That goes for a copy of the project too.
func (c carrier) adapt(ctx context.Context, dir string, newTop bool) error {
	if !store.Exists(dir) {
		return nil
	}
	return at(c.Ledger, dir).Write(ctx, func(tx *txn.Tx) error {
		if tx.StoreDir != dir {
			return nil // another process has carried it over
		}
		if newTop {
			if err := tx.Store.RevokePermissions(); err != nil {
				return err
			}
		}
		own, err := tx.Store.CurrentTask(c.Tree.Root, c.Tree.Branch)
		if err != nil || own != "" {
			return err
		}
		task, err := tx.Store.CurrentTask(filepath.Dir(dir), "")
		if err != nil || task == "" {
			return err
		}
		return tx.Store.SetCurrentTask(c.Tree.Root, c.Tree.Branch, task)
	})
}

// merge is for a caller that has the lock of dir.
func (c carrier) merge(ctx context.Context, dir string) error {
	// A ledger that had not joined the other's server must not be sent there unasked.
	if err := c.addFiles(dir, isEmpty(ctx, c.StoreDir)); err != nil {
		return err
	}
	if err := c.copyLedger(ctx, dir); err != nil {
		return err
	}
	had, _ := syncer.Joined(at(c.Ledger, dir)) // a faulty file names no server
	has, _ := syncer.Joined(c.Ledger)
	if had.URL != "" && had.URL != has.URL {
		c.Notify("the ledger in %s had joined %s; join that server again with baton sync", dir, had.URL)
	}
	c.Notify("the ledger in %s is now part of the repository's, in %s", dir, c.StoreDir)
	_ = database.Delete(dir) // the next call removes what is left
	return nil
}

// inherit copies the ledger of the project around the repository, if that was in use while the
// repository's folder was part of it. The other folders of that project go on with the original.
func (c carrier) inherit(ctx context.Context, dir string) error {
	wasPart := !fileinfo.Born(c.Tree.Root).After(database.LastAppend(dir))
	if !wasPart || storedir.HasCarried(c.StoreDir, stray.Name(c.Ledger, dir)) {
		return nil
	}
	if err := storedir.Make(c.StoreDir); err != nil {
		return store.Explain(c.StoreDir, err)
	}
	if err := c.adapt(ctx, dir, false); err != nil {
		return err
	}
	if err := c.copyLedger(ctx, dir); err != nil {
		return err
	}
	c.Notify("this repository's ledger starts as a copy of that in %s, which its folder used before", dir)
	return nil
}

// copyLedger merges the entries and the trail in dir as a restored backup would, and records that it has.
func (c carrier) copyLedger(ctx context.Context, dir string) error {
	owner := c.As(ledger.Actor{Person: true}).WithoutNotes().WithoutProgress()
	in, out := io.Pipe()
	written := make(chan error, 1)
	go func() {
		_, err := upkeep.WriteBackup(ctx, at(owner, dir), out, upkeep.BackupOptions{})
		written <- err
		out.CloseWithError(err)
	}()
	_, err := upkeep.Restore(ctx, owner, in, upkeep.RestoreOptions{})
	_ = in.Close()
	hasNoEvents := errors.Is(<-written, ledger.ErrNotFound)
	if err != nil && !hasNoEvents {
		return err
	}
	return storedir.NoteCarried(c.StoreDir, stray.Name(c.Ledger, dir))
}

// addFiles gives the repository's store the files in dir that it lacks, such as a key.
func (c carrier) addFiles(dir string, withServer bool) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir():
			return os.MkdirAll(filepath.Join(c.StoreDir, name), 0o700)
		case !e.Type().IsRegular(), database.IsOwnFile(name), name == storedir.CarriedFile:
			return nil
		case name == syncer.ServerFile && !withServer:
			return nil
		}
		return addFile(filepath.Join(dir, name), filepath.Join(c.StoreDir, name))
	})
}

// addFile links if it can, so that the lock of a running effect holds under both names.
func addFile(from, to string) error {
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return atomicfile.Write(to, data)
}
