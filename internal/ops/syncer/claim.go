package syncer

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file makes an effect's key hold across the clones of a server.

// EffectServer returns an exchange with the server that has the project's effects, or nil.
// Only nil with no error says that there is none.
func EffectServer(l *txn.Ledger) (*exchange, error) {
	if l.Host != nil { // this is the server
		return nil, nil
	}
	server, err := serverFor(l, SyncOptions{})
	if err != nil {
		return nil, err
	}
	if server.URL == "" {
		if _, err := config.Load(l.Tree.Root, l.Env.Get); err != nil {
			return nil, ledger.Refusedf("%s; they may name a server on which effects are claimed, so mend the file before you go ahead", err)
		}
		return nil, nil
	}
	return newExchange(l.WithoutProgress(), server), nil
}

// RefreshEffects brings in what other clones have done, if the project's effects are on a server.
func RefreshEffects(ctx context.Context, l *txn.Ledger) error {
	x, err := EffectServer(l)
	if x == nil {
		return err
	}
	return x.Unreachable(x.Pull(ctx))
}

// WriteClaiming is write for fn, which begins an attempt at a key. With a server, the attempt is
// committed here only once the server has taken it, which it does only if fn saw all that
// it knows of the key. If its answer is lost, the attempt may be there, in doubt, and not here.
func WriteClaiming(ctx context.Context, l *txn.Ledger, key string, fn func(*txn.Tx) error) error {
	x, err := EffectServer(l)
	if err != nil {
		return err
	}
	if x == nil {
		return l.Write(ctx, fn)
	}
	err = upstream.ErrStale
	for try := 0; try < 5 && errors.Is(err, upstream.ErrStale); try++ {
		if err = x.Pull(ctx); err == nil {
			err = x.push(ctx) // first, so that little is sent while the ledger is locked
		}
		if err != nil {
			break
		}
		var own error
		err = l.Write(ctx, func(tx *txn.Tx) error {
			if own = fn(tx); own != nil {
				return own
			}
			return x.sendClaim(tx, ledger.KeyHash(key))
		})
		if own != nil {
			return err
		}
	}
	if errors.Is(err, upstream.ErrStale) && len(x.SetAside) > 0 {
		err = fmt.Errorf("it does not take the log %s: %s", x.SetAside[0].Log, x.SetAside[0].Reason)
	}
	return x.Unreachable(err)
}

func (x *exchange) sendClaim(tx *txn.Tx, key ledger.Hash) error {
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

func (x *exchange) Unreachable(err error) error {
	if err == nil || errors.Is(err, store.ErrReadOnly) {
		return err
	}
	return ledger.Refusedf("this project's effects are claimed on %s, and without it baton cannot keep this one from happening twice, "+
		"so do not go ahead: %s", x.Server.URL, err)
}

// ShareOutcome tells the server, if there is one, how an effect ended.
func ShareOutcome(ctx context.Context, l *txn.Ledger) {
	if x, _ := EffectServer(l); x != nil {
		if err := x.push(ctx); err != nil {
			l.Notify("the outcome is recorded here, but other clones see the effect as in doubt until baton sync succeeds: %v", err)
		}
	}
}
