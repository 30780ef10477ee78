package filelock_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/baton/baton/internal/sys/filelock"
)

func TestALockHasOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := filelock.TryLock(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := filelock.TryLock(path); !errors.Is(err, filelock.ErrHeld) {
		t.Errorf("a second try gives %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := filelock.Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a wait that runs out gives %v", err)
	}

	time.AfterFunc(10*time.Millisecond, unlock)
	unlockAgain, err := filelock.Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	unlockAgain()

	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file has mode %v", info.Mode())
	}
}

func TestAFileThatCannotBeMadeIsNotReportedAsHeld(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "lock")
	if _, err := filelock.TryLock(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("TryLock gives %v", err)
	}
	if _, err := filelock.Lock(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Lock gives %v", err)
	}
}
