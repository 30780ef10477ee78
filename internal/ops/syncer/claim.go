package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file makes an effect's key hold across the clones of a server, or else of a git remote.

// EffectServer returns a sync with the server on which the project's effects are claimed. It
// contacts nobody. Only nil with no error says that there is no such server.
func EffectServer(l *txn.Ledger) (*ServerSync, error) {
	if l.Host != nil { // this is the server
		return nil, nil
	}
	server, err := serverFor(l, Options{})
	if err != nil {
		return nil, err
	}
	if server.URL != "" {
		return newServerSync(l.WithoutProgress(), server), nil
	}
	if _, err := config.Load(l.Tree.Root, l.Env.Get); err != nil {
		return nil, ledger.Refusedf("%s; they may name a server on which effects are claimed, "+
			"so fix the file before you go ahead", err)
	}
	return nil, nil
}

// SharesEffects reports whether the clone is known to share its effects. It contacts nobody.
func SharesEffects(ctx context.Context, l *txn.Ledger) bool {
	if x, err := EffectServer(l); err != nil || x != nil {
		return x != nil
	}
	remotes, _ := effectRemotes(ctx, l)
	return slices.ContainsFunc(remotes, func(r effectRemote) bool { return r.shares })
}

// RefreshEffects brings in what other clones have done, through the project's server or else
// through git. If it knows of other clones and cannot, it fails with [ledger.ErrRefused].
func RefreshEffects(ctx context.Context, l *txn.Ledger) error {
	x, err := EffectServer(l)
	if err != nil {
		return err
	}
	if x == nil {
		return refreshThroughGit(ctx, l)
	}
	return x.refuseEffect(x.pull(ctx))
}

// WriteClaiming is [txn.Ledger.Write] for fn, which begins an attempt at a key. Call
// [RefreshEffects] first, so that fn judges by what the other clones have done.
//
// With a server, the attempt is committed here only once the server has taken it, which it
// does only if fn saw all that it knows of the key. If not, the claim is stale: the clone
// pulls, and fn is called again. If the server's answer is lost, the attempt may be there,
// in doubt, and not here.
func WriteClaiming(ctx context.Context, l *txn.Ledger, key string, fn func(*txn.Tx) error) error {
	const tries = 5
	x, err := EffectServer(l)
	if err != nil {
		return err
	}
	if x == nil {
		return l.Write(ctx, fn)
	}
	for try := 1; ; try++ {
		// This comes first, so that little is sent while the ledger is locked.
		if err := x.push(ctx); err != nil {
			return x.refuseEffect(err)
		}
		var fnErr error
		err := l.Write(ctx, func(tx *txn.Tx) error {
			fnErr = fn(tx)
			if fnErr != nil {
				return fnErr
			}
			return x.sendClaim(tx, ledger.KeyHash(key))
		})
		switch {
		case fnErr != nil:
			return err
		case !errors.Is(err, upstream.ErrStale):
			return x.refuseEffect(err)
		case try == tries && len(x.SetAside) > 0: // which is why no claim can be fresh
			log := x.SetAside[0]
			return x.refuseEffect(fmt.Errorf("it does not take the log %s: %s", log.Log, log.Reason))
		case try == tries:
			return x.refuseEffect(err)
		}
		if err := x.pull(ctx); err != nil {
			return x.refuseEffect(err)
		}
	}
}

// sendClaim sends the uncommitted events of tx, on condition that the server knows no more of the key.
func (x *ServerSync) sendClaim(tx *txn.Tx, key ledger.Hash) error {
	claim, err := tx.Store.Claim(key)
	if err != nil {
		return err
	}
	lines, heads, err := x.unsent(tx)
	if err != nil {
		return err
	}
	return x.send(tx.Ctx, lines, heads, &claim)
}

// refuseEffect turns a failure to sync into a refusal of the effect. It returns nil for
// nil, and leaves a sandbox's denial for the caller to explain.
func (x *ServerSync) refuseEffect(err error) error {
	if err == nil || errors.Is(err, store.ErrReadOnly) {
		return err
	}
	return ledger.Refusedf("this project's effects are claimed on %s, and without it "+
		"baton cannot keep this one from happening twice, so do not go ahead: %s", x.Server.URL, err)
}

// ShareOutcome tells the other clones, if it may, how an effect ended. The outcome is
// already recorded in this clone, so a failure is only a note to the caller.
func ShareOutcome(ctx context.Context, l *txn.Ledger) {
	x, err := EffectServer(l)
	switch {
	case err != nil:
		return
	case x == nil:
		err = shareThroughGit(ctx, l)
	default:
		err = x.push(ctx)
	}
	if err != nil {
		l.Notify("the outcome is recorded here, but other clones see the effect as in doubt "+
			"until baton sync succeeds: %v", err)
	}
}
