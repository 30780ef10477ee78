package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
)

// This file makes an effect's key hold across the clones of a server.

// effectServer returns an exchange with the server that has the project's effects, or nil.
// Only nil with no error says that there is none.
func (l *Ledger) effectServer() (*exchange, error) {
	if l.host != nil { // this is the server
		return nil, nil
	}
	server, err := l.serverFor(SyncOptions{})
	if err != nil {
		return nil, err
	}
	if server.URL == "" {
		if _, err := config.Load(l.tree.Root, l.env.Get); err != nil {
			return nil, ledger.Refusedf("%s; they may name a server on which effects are claimed, so mend the file before you go ahead", err)
		}
		return nil, nil
	}
	return l.withoutProgress().exchange(server), nil
}

// refreshEffects brings in what other clones have done, if the project's effects are on a server.
func (l *Ledger) refreshEffects(ctx context.Context) error {
	x, err := l.effectServer()
	if x == nil {
		return err
	}
	return x.unreachable(x.pull(ctx))
}

// refreshToSettle keeps a key from being freed by somebody who has not seen how it ended
// elsewhere. Any other outcome can be recorded offline.
func (l *Ledger) refreshToSettle(ctx context.Context, s *settling) error {
	x, _ := l.effectServer() // a clone that has not joined settles only for itself
	if x == nil {
		return nil
	}
	if s.Outcome != ledger.NotDone {
		_ = x.pull(ctx) // shareOutcome reports a server that is down
		return nil
	}
	var before, after ledger.Record
	look := func(r *ledger.Record) error {
		return l.read(ctx, func(o *op) (err error) {
			*r, err = o.deciding(ledger.KeyHash(s.Key))
			return err
		})
	}
	if err := cmp.Or(look(&before), x.unreachable(x.pull(ctx)), look(&after)); err != nil {
		return err
	}
	if after.Outcome == ledger.Done && before.Outcome != ledger.Done || before.ID != "" && after.ID != before.ID {
		return ledger.Refusedf("another clone has meanwhile settled or tried that effect; see baton effect list, and say so again if you still mean it")
	}
	return nil
}

// claim is write for fn, which begins an attempt at a key. With a server, the attempt is
// committed here only once the server has taken it, which it does only if fn saw all that
// it knows of the key. If its answer is lost, the attempt may be there, in doubt, and not here.
func (l *Ledger) claim(ctx context.Context, key string, fn func(*op) error) error {
	x, err := l.effectServer()
	if err != nil {
		return err
	}
	if x == nil {
		return l.write(ctx, fn)
	}
	err = upstream.ErrStale
	for try := 0; try < 5 && errors.Is(err, upstream.ErrStale); try++ {
		if err = x.pull(ctx); err == nil {
			err = x.push(ctx) // first, so that little is sent while the ledger is locked
		}
		if err != nil {
			break
		}
		var own error
		err = l.write(ctx, func(o *op) error {
			if own = fn(o); own != nil {
				return own
			}
			return x.sendClaim(o, ledger.KeyHash(key))
		})
		if own != nil {
			return err
		}
	}
	if errors.Is(err, upstream.ErrStale) && len(x.SetAside) > 0 {
		err = fmt.Errorf("it does not take the log %s: %s", x.SetAside[0].Log, x.SetAside[0].Reason)
	}
	return x.unreachable(err)
}

func (x *exchange) sendClaim(o *op, key ledger.Hash) error {
	claim, err := o.tx.Claim(key)
	if err != nil {
		return err
	}
	lines, heads, err := x.unsent(o)
	if err != nil {
		return err
	}
	return x.send(o.ctx, lines, heads, &claim)
}

func (x *exchange) unreachable(err error) error {
	if err == nil || errors.Is(err, store.ErrReadOnly) {
		return err
	}
	return ledger.Refusedf("this project's effects are claimed on %s, and without it baton cannot keep this one from happening twice, "+
		"so do not go ahead: %s", x.server.URL, err)
}

// shareOutcome tells the server, if there is one, how an effect ended.
func (l *Ledger) shareOutcome(ctx context.Context) {
	if x, _ := l.effectServer(); x != nil {
		if err := x.push(ctx); err != nil {
			l.notify("the outcome is recorded here, but other clones see the effect as in doubt until baton sync succeeds: %v", err)
		}
	}
}
