// Package syncer shares a ledger with other clones, through a git remote or a server.
package syncer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// SyncOptions say with what to sync, and how.
type SyncOptions struct {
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

// Sync merges the shared logs of a remote into the ledger, and sends it those that
// it lacks. The trail and private entries never leave. It changes nothing of the
// repository but the ledger, and can be interrupted at any point.
//
// A bad log is no error: it is set aside, and the rest are merged. The result counts what
// was done even if there is an error.
func Sync(ctx context.Context, l *txn.Ledger, opts SyncOptions) (Synced, error) {
	s := &syncing{Ledger: l, SyncOptions: opts, Synced: Synced{SetAside: []SetAside{}}}
	if (opts.Repair || opts.NewReviewers) && !l.Actor.Person {
		return s.Synced, ledger.NeedsPerson("overrule the checks of a sync")
	}
	if l.Env.Get(syncingVar) == l.StoreDir {
		return s.Synced, nil // a pre-push hook that syncs would wait for its own caller
	}
	if server, err := serverFor(l, opts); err != nil {
		return s.Synced, err
	} else if server.URL != "" {
		return syncServer(ctx, l, server, opts)
	}
	if err := s.find(ctx); err != nil {
		return s.Synced, err
	}
	unlock, err := s.lock(ctx)
	if errors.Is(err, store.ErrReadOnly) {
		err = ledger.Refusedf("the ledger cannot be written from here; run baton sync outside the sandbox")
	}
	if err != nil {
		return s.Synced, err
	}
	defer unlock()
	defer func() { _ = s.git.Close() }() // the next sync empties the folder too
	if err = s.git.Open(ctx, filepath.Join(l.StoreDir, syncObjects)); err == nil {
		err = s.run(ctx)
	}
	return s.Synced, cannotSync(s.git.Name, err)
}

func cannotSync(remote string, err error) error {
	if err == nil || errors.Is(err, ledger.ErrRefused) {
		return err
	}
	return fmt.Errorf("cannot sync with %s: %w\nNothing is lost; run baton sync again when that is mended", remote, err)
}

// syncingVar tells the programs that git runs which ledger is being synced.
const syncingVar = "BATON_SYNCING"

// A syncing is a sync with a git remote, in progress.
type syncing struct {
	*txn.Ledger
	SyncOptions
	Synced
	git  *gitremote.Remote
	key  ledger.Hash // of the remote's address, which may hold a password
	seen remoteState

	// These are of one round.
	refs    map[string]string
	fetched map[string]snapshot.Log
	aside   map[string]error
}

// A remoteState is what a clone keeps of a remote between syncs. Losing it costs a
// question and a full fetch.
type remoteState struct {
	Agreed bool                `json:"agreed,omitzero"`
	Logs   map[string]logState `json:"logs"`
}

// A logState is a ref whose snapshot has been merged.
type logState struct {
	gitremote.Snapshot
	Digest ledger.Hash `json:"digest"`
	Events int         `json:"events"`
	// Mark is what the clone had when it last found nothing to add to the snapshot.
	Mark string `json:"mark,omitempty"`
	// Partial says that the snapshot has bodies which this clone does not keep.
	Partial bool `json:"partial,omitzero"`
}

func (s *syncing) find(ctx context.Context) (err error) {
	if !s.Tree.InGit() {
		return ledger.NotFoundf("%s is not in a git checkout, so it has no remote; baton export and baton backup need none", s.Opts.Dir)
	}
	name, env := s.SyncOptions.Remote, append(slices.Clone(s.Env), syncingVar+"="+s.StoreDir)
	agreedName, agreedKey := autoRemote(s.Ledger)
	if s.Auto {
		name = agreedName
	}
	if !s.Opts.Terminal || s.Auto {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never")
	}
	if s.git, err = gitremote.Find(ctx, s.Tree.Root, env, name); err != nil {
		return err
	}
	s.git.PullOnly = s.PullOnly
	if s.Synced.Remote, s.key = s.git.Name, ledger.Sum([]byte(s.git.URL)); s.Auto && s.key != agreedKey {
		return ledger.Refusedf("nobody has agreed that hooks sync with %s at its present address; run baton sync in a terminal", s.git.Name)
	}
	return nil
}

const syncObjects = "sync-objects"

func syncLock(l *txn.Ledger) *flock.Flock {
	return flock.New(filepath.Join(l.StoreDir, "sync-lock"), flock.SetPermissions(0o600), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}

// DropSyncObjects removes those that a killed sync left, which may hold a redacted text.
func DropSyncObjects(l *txn.Ledger) {
	path := filepath.Join(l.StoreDir, syncObjects)
	if _, err := os.Stat(path); l.Host != nil || err != nil {
		return
	}
	lock := syncLock(l)
	defer func() { _ = lock.Close() }()
	if free, _ := lock.TryLock(); free { // a running sync removes its own
		_ = os.RemoveAll(path)
	}
}

// lock makes the syncs of a clone take turns. Other commands go on meanwhile.
func (s *syncing) lock(ctx context.Context) (unlock func(), err error) {
	lock := syncLock(s.Ledger)
	taken := false
	if err = os.MkdirAll(s.StoreDir, 0o700); err == nil {
		taken, err = lock.TryLock()
	}
	if err == nil && !taken {
		s.Notify("waiting for another sync of this clone")
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	return func() { _ = lock.Close() }, store.Explain(s.StoreDir, err)
}

// run syncs in rounds. One that fails while the refs move has lost a race, and is tried again.
func (s *syncing) run(ctx context.Context) (err error) {
	const rounds = 8
	if err := s.Read(ctx, func(tx *txn.Tx) error { return tx.Store.Remote(s.key, &s.seen) }); err != nil {
		return err
	}
	if s.refs, err = s.git.List(ctx); err != nil {
		return err
	}
	for round := 1; ; round++ {
		if err = s.pull(ctx); err == nil && !s.PullOnly {
			err = s.push(ctx)
		}
		if s.report(); err == nil || errors.Is(err, ledger.ErrRefused) || round == rounds {
			return err
		}
		time.Sleep(rand.N(time.Duration(round) * 50 * time.Millisecond))
		refs, listErr := s.git.List(ctx)
		if listErr != nil || maps.Equal(refs, s.refs) {
			return err
		}
		s.refs = refs
	}
}

func (s *syncing) report() {
	s.SetAside = []SetAside{}
	for _, id := range slices.Sorted(maps.Keys(s.aside)) {
		fix := "baton sync --repair replaces it with this clone's copy, or removes it"
		switch err := s.aside[id]; {
		case errors.Is(err, snapshot.ErrNewer):
			fix = "upgrade baton"
		case errors.Is(err, snapshot.ErrOverturns):
			fix = "if your team meant that, take it with baton sync --new-reviewers; if not, " + fix
		}
		s.SetAside = append(s.SetAside, SetAside{Log: id, Reason: s.aside[id].Error(), Fix: fix})
	}
}
