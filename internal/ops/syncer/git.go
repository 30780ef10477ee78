package syncer

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
)

// syncingVar tells the programs that git runs which ledger is being synced.
const syncingVar = "BATON_SYNCING"

// A gitSync is a sync with a git remote, in progress.
type gitSync struct {
	*txn.Ledger
	Options
	Synced
	git  *gitremote.Remote
	key  ledger.Hash // of the remote's address, which may hold a password
	seen remoteState

	// These are of one round, and their keys are the logs' ids.
	refs     map[string]string     // the commit of each ref on the remote
	fetched  map[string]fetchedLog // the logs whose refs had moved, and that were merged
	rejected map[string]error      // the logs that are set aside, and why
	// pulledAt is the store's count of arrivals when the pull ended.
	pulledAt int64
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

func syncGit(ctx context.Context, l *txn.Ledger, opts Options) (Synced, error) {
	s := &gitSync{Ledger: l, Options: opts, Synced: Synced{SetAside: []SetAside{}}}
	if err := s.findRemote(ctx); err != nil {
		return s.Synced, err
	}
	isNew := worktree.Gone(l.StoreDir)
	unlock, err := s.lock(ctx)
	if errors.Is(err, store.ErrReadOnly) {
		return s.Synced, ledger.Refusedf("the ledger cannot be written from here; run baton sync outside the sandbox")
	}
	if err != nil {
		return s.Synced, err
	}
	defer unlock()
	if isNew {
		defer removeIfOnlyLock(l)
	}
	defer func() { _ = s.git.Close() }() // the next sync empties the folder too
	if err := s.git.Open(ctx, filepath.Join(l.StoreDir, syncObjects)); err != nil {
		return s.Synced, cannotSync(s.git.Name, err)
	}
	err = s.run(ctx)
	return s.Synced, cannotSync(s.git.Name, err)
}

// findRemote sets s.git and s.key. It contacts nobody.
func (s *gitSync) findRemote(ctx context.Context) error {
	if !s.Tree.InGit() {
		return ledger.NotFoundf("%s is not in a git checkout, so it has no remote; "+
			"baton export and baton backup need none", s.Opts.Dir)
	}
	name := s.Options.Remote
	agreedName, agreedKey := autoRemote(s.Ledger)
	if s.Auto {
		name = agreedName
	}
	env := append(slices.Clone(s.Env), syncingVar+"="+s.StoreDir)
	if !s.Opts.Terminal || s.Auto {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never")
	}
	remote, err := gitremote.Find(ctx, s.Tree.Root, env, name)
	if err != nil {
		return err
	}
	remote.PullOnly = s.PullOnly
	s.git = remote
	s.key = ledger.Sum([]byte(remote.URL))
	s.Synced.Remote = remote.Name
	if s.Auto && s.key != agreedKey {
		return ledger.Refusedf("nobody has agreed that hooks sync with %s at its present address; "+
			"run baton sync in a terminal", remote.Name)
	}
	return nil
}

// run syncs in rounds. One that fails while the refs move has lost a race, and is tried again.
func (s *gitSync) run(ctx context.Context) error {
	const rounds = 8
	err := s.Read(ctx, func(tx *txn.Tx) error { return tx.Store.Remote(s.key, &s.seen) })
	if err != nil {
		return err
	}
	s.refs, err = s.git.List(ctx)
	if err != nil {
		return err
	}
	if len(s.refs) == 0 && !store.Exists(s.StoreDir) && s.Agree == nil {
		return nil // neither side has a ledger, and there is no agreement to keep
	}
	for round := 1; ; round++ {
		err := s.round(ctx)
		s.listSetAside()
		if err == nil || errors.Is(err, ledger.ErrRefused) || round == rounds {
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

func (s *gitSync) round(ctx context.Context) error {
	if err := s.pull(ctx); err != nil {
		return err
	}
	if s.PullOnly {
		return nil
	}
	return s.push(ctx)
}

// listSetAside puts the round's rejected logs in the result, each with what to do about it.
func (s *gitSync) listSetAside() {
	s.SetAside = []SetAside{}
	for _, id := range slices.Sorted(maps.Keys(s.rejected)) {
		why := s.rejected[id]
		fix := "baton sync --repair replaces it with this clone's copy, or removes it"
		switch {
		case errors.Is(why, snapshot.ErrNewer):
			fix = "upgrade baton"
		case errors.Is(why, snapshot.ErrOverturns):
			fix = "if your team meant that, take it with baton sync --new-reviewers; if not, " + fix
		}
		s.SetAside = append(s.SetAside, SetAside{Log: id, Reason: why.Error(), Fix: fix})
	}
}
