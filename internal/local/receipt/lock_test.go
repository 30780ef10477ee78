//go:build unix

package receipt_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/local/receipt"
)

// newLock takes a lock in a folder that does not exist yet.
func newLock(t *testing.T) (path string, lock *receipt.Lock) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "locks", "deploy")
	lock, err := receipt.Acquire(path)
	check(t, err)
	if lock == nil {
		t.Fatal("a new lock is taken")
	}
	t.Cleanup(lock.Release)
	return path, lock
}

// awaitFree waits for the processes that hold a lock to end.
func awaitFree(t *testing.T, path string) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for receipt.Held(path) {
		if time.Now().After(deadline) {
			t.Fatal("a process still holds the lock")
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path, first := newLock(t)
	if second, err := receipt.Acquire(path); second != nil || err != nil || !receipt.Held(path) {
		t.Fatalf("while it is taken, Acquire gives %v, %v and Held gives %v", second, err, receipt.Held(path))
	}
	first.Release()
	if receipt.Held(path) {
		t.Fatal("it is held after its release")
	}
	next, err := receipt.Acquire(path)
	if next == nil || err != nil {
		t.Fatalf("after its release, Acquire gives %v, %v", next, err)
	}
	next.Release()
}

func TestAskingAboutALockMakesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "deploy")
	if receipt.Held(path) {
		t.Error("a lock that was never taken is held")
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("Held made the file")
	}
}

func TestALockThatCannotBeMadeIsAnError(t *testing.T) {
	file, _ := newLock(t)
	if lock, err := receipt.Acquire(filepath.Join(file, "below")); lock != nil || err == nil {
		t.Errorf("got %v, %v", lock, err)
	}
}

// Releasing baton's own hold is what the kernel does when baton is killed.
func TestTheProgramHoldsTheLockUntilItEnds(t *testing.T) {
	for name, inherit := range map[string]bool{"inherited": true, "not given": false} {
		t.Run(name, func(t *testing.T) {
			path, lock := newLock(t)
			input, endInput := pipe(t)
			held := make(chan bool, 1)
			c := script(t, `exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-; echo ready; cat`)
			c.Stdin = input
			c.Stdout = onFirstLine(t, func() {
				lock.Release()
				held <- receipt.Held(path)
				_ = endInput.Close()
			})
			if inherit {
				c.Lock = lock
			}
			if r := run(t, c); r.Exit != 0 {
				t.Fatalf("got %+v", recorded(r))
			}
			if got := <-held; got != inherit {
				t.Errorf("while the program ran, Held gave %v", got)
			}
			awaitFree(t, path)
		})
	}
}

func TestAReaderOfTheTetherHoldsTheLock(t *testing.T) {
	path, lock := newLock(t)
	reader, err := os.OpenFile(receipt.Tether(path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	lock.Release()
	if next, err := receipt.Acquire(path); next != nil || err != nil || !receipt.Held(path) {
		t.Errorf("while the tether is open, Acquire gives %v, %v and Held gives %v", next, err, receipt.Held(path))
	}
	check(t, reader.Close())
	awaitFree(t, path)
}
