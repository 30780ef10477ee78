// Package syncer shares a ledger with other clones, through a git remote or a server.
package syncer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/filelock"
)

// Options say with what to sync, and how.
type Options struct {
	// Remote is the name of a git remote, or the URL of a project on a server, whose token
	// is BATON_TOKEN. By default it is the server that the clone has joined, else origin,
	// else the only remote.
	Remote string
	// PullOnly sends nothing.
	PullOnly bool
	// Agree is called before this clone first sends to a remote, and before hooks first
	// may. It is never called for an agent. Without a yes, nothing is sent.
	Agree func(Disclosure) (bool, error)
	// Repair replaces each ref that is set aside with this clone's copy of its log, or
	// removes it if there is none. It is for a person only.
	Repair bool
	// NewReviewers takes a log even if it replaces the reviewers that are listed here.
	// It is for a person only.
	NewReviewers bool
	// Trust is the fingerprint of the key that started the list of reviewers to take, for a clone
	// that has none yet. It is for a person only.
	Trust string
	// Auto says that a hook asked for this sync. It then uses the remote for which that
	// was agreed, and is refused if there is none.
	Auto bool
}

// Synced is the result of [Sync].
type Synced struct {
	Remote   string `json:"remote"`
	Received int    `json:"received"` // events
	Sent     int    `json:"sent"`     // events
	// Pushed counts the git refs that were replaced, as by a redaction with no new event.
	Pushed   int        `json:"pushed"`
	SetAside []SetAside `json:"set_aside"`
}

// A SetAside is a log that was not merged, and was left as it is on the remote.
type SetAside struct {
	Log    string `json:"log"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}

// Sync merges the shared logs of a remote into the ledger, and sends it those that it
// lacks. The trail and private entries are never sent. It changes nothing of the
// repository but the ledger, and can be interrupted at any point.
//
// A bad log is no error: it is set aside, and the rest are merged. The result counts what
// was done even if there is an error.
func Sync(ctx context.Context, l *txn.Ledger, opts Options) (Synced, error) {
	nothing := Synced{SetAside: []SetAside{}}
	if (opts.Repair || opts.NewReviewers || opts.Trust != "") && !l.Actor.Person {
		return nothing, ledger.NeedsPerson("overrule the checks of a sync")
	}
	if l.Env.Get(syncingVar) == l.StoreDir {
		return nothing, nil // a pre-push hook that syncs would wait for its own caller
	}
	if err := l.MayCreate(); err != nil {
		return nothing, err
	}
	server, err := serverFor(l, opts)
	if err != nil {
		return nothing, err
	}
	if server.URL != "" {
		return syncServer(ctx, l, server, opts)
	}
	return syncGit(ctx, l, opts)
}

func cannotSync(remote string, err error) error {
	if err == nil || errors.Is(err, ledger.ErrRefused) {
		return err
	}
	return fmt.Errorf("cannot sync with %s: %w\nNothing is lost; run baton sync again when that is fixed", remote, err)
}

const syncObjects = "sync-objects"

func syncLockPath(l *txn.Ledger) string { return filepath.Join(l.StoreDir, "sync-lock") }

// DropSyncObjects removes the git objects that a killed sync left, which may hold a redacted text.
func DropSyncObjects(l *txn.Ledger) {
	path := filepath.Join(l.StoreDir, syncObjects)
	if _, err := os.Stat(path); l.Host != nil || err != nil {
		return
	}
	unlock, err := filelock.TryLock(syncLockPath(l))
	if err != nil {
		return // a running sync removes its own
	}
	defer unlock()
	_ = os.RemoveAll(path)
}

// removeIfOnlyLock takes back the folder that a first sync made for its lock, if nothing else came into it.
func removeIfOnlyLock(l *txn.Ledger) {
	if files, _ := os.ReadDir(l.StoreDir); len(files) == 1 {
		_ = os.Remove(syncLockPath(l))
		_ = os.Remove(l.StoreDir)
	}
}

// lock makes the syncs of a clone take turns. Other commands go on meanwhile.
func (s *gitSync) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.StoreDir, 0o700); err != nil {
		return nil, store.Explain(s.StoreDir, err)
	}
	unlock, err = filelock.TryLock(syncLockPath(s.Ledger))
	if errors.Is(err, filelock.ErrHeld) {
		s.Notify("waiting for another sync of this clone")
		unlock, err = filelock.Lock(ctx, syncLockPath(s.Ledger))
	}
	return unlock, store.Explain(s.StoreDir, err)
}
