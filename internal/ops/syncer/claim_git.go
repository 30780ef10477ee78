package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/ops/txn"
)

// This file makes an effect's key hold across the clones of a git remote.

const (
	// askTime is how long an effect waits for a remote that may well have no ledger.
	askTime = 10 * time.Second
	// effectSyncTime is how long it waits for a sync.
	effectSyncTime = 5 * time.Minute
)

// An effectRemote is a git remote that may know of effects.
type effectRemote struct {
	git     *gitremote.Remote
	shares  bool // it is known to have the project's ledger
	agreed  bool // this clone may send to it
	suspect bool // the settings say that the project shares, and it is not known through which remote
}

// effectRemotes returns the remotes that the clone has synced with, the one that a sync would use by default, and a
// fork's upstream. Any other may be a stranger's, whose entries must not come in unasked. It contacts nobody.
func effectRemotes(ctx context.Context, l *txn.Ledger) ([]effectRemote, error) {
	if l.Host != nil || !l.Tree.InGit() {
		return nil, nil
	}
	names, usual, err := gitremote.Names(ctx, l.Tree.Root, l.Env)
	if err != nil {
		return nil, refuseIfShared(ctx, l, err)
	}
	var remotes []effectRemote
	for _, name := range names {
		r, err := effectRemoteNamed(ctx, l, name)
		if errors.Is(err, ledger.ErrNotFound) { // it has no URL
			continue
		}
		if err != nil {
			return nil, err
		}
		if r.shares || name == usual || name == "upstream" {
			remotes = append(remotes, r)
		}
	}
	if slices.ContainsFunc(remotes, func(r effectRemote) bool { return r.shares }) || !l.LoadSettings().Shared() {
		return remotes, nil
	}
	for i, r := range remotes {
		remotes[i].shares = r.git.Name == usual
		remotes[i].suspect = true
	}
	return remotes, nil
}

// refuseIfShared is for a clone in which git does not run, as in a container that lacks it.
// That stops effects only if the project is known to share them.
func refuseIfShared(ctx context.Context, l *txn.Ledger, gitErr error) error {
	return l.Read(ctx, func(tx *txn.Tx) error {
		synced, err := tx.Store.EverSynced()
		if err != nil || !synced && !l.LoadSettings().Shared() {
			return err
		}
		return ledger.Refusedf("this project shares its effects through git, so do not go ahead "+
			"until that works here: %s", gitErr)
	})
}

func effectRemoteNamed(ctx context.Context, l *txn.Ledger, name string) (effectRemote, error) {
	unattended := *l
	unattended.Opts.Terminal = false // so that git asks for no password
	s := &gitSync{Ledger: &unattended, Options: Options{Remote: name, PullOnly: true}}
	if err := s.findRemote(ctx); err != nil {
		return effectRemote{}, err
	}
	s.git.NoTerminal = true
	err := l.Read(ctx, func(tx *txn.Tx) error { return tx.Store.Remote(s.key, &s.seen) })
	return effectRemote{git: s.git, shares: s.seen.Agreed || len(s.seen.Logs) > 0, agreed: s.seen.Agreed}, err
}

// An answer is what a remote says when it is asked for a ledger.
type answer struct {
	hasLedger bool
	err       error
}

// askAll asks, all at once, the remotes that are not known to have a ledger. The answers are in their order.
func askAll(ctx context.Context, remotes []effectRemote) []answer {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	answers := make([]answer, len(remotes))
	var all sync.WaitGroup
	for i, r := range remotes {
		if r.shares {
			continue
		}
		all.Go(func() {
			refs, err := r.git.List(ctx)
			answers[i] = answer{hasLedger: len(refs) > 0, err: err}
		})
	}
	all.Wait()
	return answers
}

// sync pulls, and also pushes if the clone has agreed to.
func (r effectRemote) sync(ctx context.Context, l *txn.Ledger) (Synced, error) {
	ctx, cancel := context.WithTimeout(ctx, effectSyncTime)
	defer cancel()
	return Sync(ctx, l.WithoutProgress(), Options{Remote: r.git.Name, PullOnly: !r.agreed})
}

// syncOrRefuse syncs, and refuses the effect unless the clone then knows all that the remote does.
func (r effectRemote) syncOrRefuse(ctx context.Context, l *txn.Ledger) error {
	synced, err := r.sync(ctx, l)
	if err == nil && len(synced.SetAside) > 0 {
		log := synced.SetAside[0]
		err = fmt.Errorf("the log %s is set aside: %s; %s", log.Log, log.Reason, log.Fix)
	}
	if err != nil {
		return r.refusal(err)
	}
	return nil
}

func (r effectRemote) refusal(cause error) error {
	return ledger.Refusedf("this project shares its effects, and without a sync with %s "+
		"baton cannot keep this one from happening twice, so do not go ahead: %s", r.git.Name, cause)
}

func refreshThroughGit(ctx context.Context, l *txn.Ledger) error {
	remotes, err := effectRemotes(ctx, l)
	if err != nil {
		return err
	}
	answers := askAll(ctx, remotes)
	found := slices.ContainsFunc(answers, func(a answer) bool { return a.hasLedger })
	for i, r := range remotes {
		// Most remotes have no ledger, and an effect must not depend on them.
		if answers[i].err != nil && r.suspect && !found {
			return r.refusal(answers[i].err)
		}
		if answers[i].err != nil {
			l.Notify("%s could not be asked whether other clones share a ledger there, so any effects "+
				"that it has do not count; if they do share, run baton sync %s", r.git.Name, shell.Line(r.git.Name))
		}
		if !r.shares && !answers[i].hasLedger {
			continue
		}
		if err := r.syncOrRefuse(ctx, l); err != nil {
			return err
		}
		if !r.shares {
			l.Notify("the ledger that is shared through %s was fetched, for the effects that it has", r.git.Name)
		}
	}
	return nil
}

// PublishAttempt follows [WriteClaiming]. It sends the attempt to the git remotes that the clone has
// agreed to send to, and then fetches what other clones have sent meanwhile. It reports whether
// there is such a remote. An error is [ledger.ErrRefused].
func PublishAttempt(ctx context.Context, l *txn.Ledger) (bool, error) {
	if x, err := EffectServer(l); err != nil || x != nil {
		return false, err
	}
	remotes, err := effectRemotes(ctx, l)
	if err != nil {
		return false, err
	}
	remotes = slices.DeleteFunc(remotes, func(r effectRemote) bool { return !r.agreed })
	for _, r := range slices.Repeat(remotes, 2) { // a sync fetches before it sends
		if err := r.syncOrRefuse(ctx, l); err != nil {
			return false, err
		}
	}
	return len(remotes) > 0, nil
}

func shareThroughGit(ctx context.Context, l *txn.Ledger) error {
	remotes, err := effectRemotes(ctx, l)
	for _, r := range remotes {
		switch {
		case r.agreed:
			_, syncErr := r.sync(ctx, l)
			err = errors.Join(err, syncErr)
		case r.shares:
			l.Notify("other clones could repeat this effect until a person runs baton sync here, "+
				"and agrees to share through %s", r.git.Name)
		}
	}
	return err
}
