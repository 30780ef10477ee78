// Package effects makes sure that an outside action is attempted at most once.
package effects

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/stray"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// An Intent is an outside action that is about to be taken.
type Intent struct {
	// Key names the business action, like "release-1.4-mail". It holds for the
	// whole project, and for good.
	Key  string
	Text string // what it is, in words
	// Target is what it acts on. A new key with the target of an effect of the
	// last 24 hours is refused as a probable retry in other words, unless Again is set.
	Target string
	Again  bool
	// Retry allows another attempt after one that failed, and may have half happened.
	Retry bool
}

// Begin records, durably, that an action is about to be taken. The caller
// may take it only if there is no error. It is then in doubt until
// [Settle] is called, which needs the result's ticket to record a failure.
// If an earlier attempt at the key is the cause of a refusal, that attempt is returned with the error.
func Begin(ctx context.Context, l *txn.Ledger, in Intent) (view.Effect, error) {
	attempt, err := in.attempt(ctx, l, "")
	if err != nil {
		return view.Effect{}, err
	}
	ticket := store.Nonce()
	attempt.Nonce = ledger.TicketNonce(ticket)
	if err := syncer.RefreshEffects(ctx, l); err != nil {
		return view.Effect{}, refuseIfReadOnly(err)
	}
	var effect view.Effect
	err = claim(ctx, l, attempt, func(tx *txn.Tx) (err error) {
		effect = view.Effect{} // a stale claim is tried again
		r, beginErr := begin(tx, attempt, in, false)
		if r.ID == "" {
			return beginErr
		}
		effect, err = view.EffectOf(tx, r)
		return cmp.Or(err, beginErr)
	})
	if err != nil {
		return effect, refuseIfReadOnly(err)
	}
	effect.Ticket = ticket
	return effect, nil
}

// refuseIfReadOnly turns a sandbox's denial of a write into a refusal. An intent is never
// queued in the spool, because there it would stop nobody who is outside the sandbox.
func refuseIfReadOnly(err error) error {
	if errors.Is(err, store.ErrReadOnly) {
		return ledger.Refusedf("the ledger cannot be written from here, " +
			"so baton cannot keep this effect from happening twice; " +
			"run the command outside the sandbox, or use the effect tool over MCP")
	}
	return err
}

// attempt returns the entry for a new attempt. command is "" if the caller takes the action itself.
func (in Intent) attempt(ctx context.Context, l *txn.Ledger, command string) (ledger.Entry, error) {
	known := l.Secrets.Known()
	in.Text, in.Target = known.Mask(in.Text), known.Mask(in.Target)
	if known.Holds(in.Key) && !wasAttempted(ctx, l, in.Key) {
		in.Key = known.Mask(in.Key) // which is refused
	}
	key, err := txn.ParseEffectKey(in.Key)
	if err != nil {
		return ledger.Entry{}, err
	}
	return ledger.Entry{
		Kind: ledger.Effect, Scope: ledger.Project, Nonce: store.Nonce(),
		Key: key, Text: cmp.Or(strings.TrimSpace(in.Text), key), Target: in.Target, Command: command,
	}.Normalize()
}

// wasAttempted reports whether a key is in the ledger. It stays good even if a part of it has since become a secret.
func wasAttempted(ctx context.Context, l *txn.Ledger, key string) bool {
	var attempts []ledger.Record
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		attempts, err = tx.Store.Attempts(ledger.KeyHash(key))
		return err
	})
	return err == nil && len(attempts) > 0
}

// begin records an attempt, if its key and target allow one. locked says that the caller
// holds the key's lock. With an error it returns the attempt that is in the way, if one is.
func begin(tx *txn.Tx, attempt ledger.Entry, in Intent, locked bool) (ledger.Record, error) {
	hash := ledger.KeyHash(attempt.Key)
	last, err := view.DecidingAttempt(tx, hash)
	if err != nil {
		return last, err
	}
	running := !locked && view.IsRunning(tx.Ledger, hash)
	if !running && last.ID != "" && last.Outcome == "" {
		last, err = settleIfOutlived(tx, last)
		if err != nil {
			return last, err
		}
	}
	key := shell.Line(attempt.Key)
	ago := text.Ago(last.When(), tx.Now)
	switch {
	case last.Outcome == ledger.Done:
		return last, ledger.Refusedf("the effect %s was already done, %s; do not repeat it", key, ago)
	case running:
		return last, stillRunning(tx.Ledger, attempt.Key)
	case last.ID != "" && last.Outcome == "":
		return last, inDoubt(tx, last, key)
	case last.Outcome == ledger.Failed && !in.Retry:
		return last, ledger.Refusedf("the effect %s failed %s, and may have half happened; "+
			"check that, then try again with --retry, or retry in a program", key, ago)
	}
	if err := tx.RefuseErased("key", attempt.Key); err != nil {
		return ledger.Record{}, err
	}
	attempt, err = tx.WithoutErased(attempt)
	if err != nil {
		return ledger.Record{}, err
	}
	if attempt.Target != "" && !in.Again && last.Entry.Target != attempt.Target {
		if err := checkTarget(tx, attempt); err != nil {
			return ledger.Record{}, err
		}
	}
	if err := stray.CheckKey(tx.Ctx, tx.Ledger, attempt.Key, last); err != nil {
		return ledger.Record{}, err
	}
	task, err := tx.WorkingTask()
	if err != nil {
		return ledger.Record{}, err
	}
	if err := tx.Append([]ledger.Event{attempt.Add(false)}, task.ID, attempt.Body()); err != nil {
		return ledger.Record{}, err
	}
	begun, _, err := tx.Store.Record(attempt.ID())
	return begun, err
}

// checkTarget refuses an attempt whose target is that of a recent effect with another key.
func checkTarget(tx *txn.Tx, attempt ledger.Entry) error {
	since := tx.Now.Add(-view.RecentEffect)
	recent, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}, ChangedAfter: since})
	if err != nil {
		return err
	}
	for _, r := range recent {
		sameTarget := strings.EqualFold(r.Entry.Target, attempt.Target)
		if sameTarget && r.Entry.Key != attempt.Key && r.Outcome != ledger.NotDone {
			return ledger.Refusedf("the effect %s (%s, %s) has the same target, "+
				"so this is probably a retry in other words; use that key, or add --again if it is a new action",
				shell.Line(r.Entry.Key), view.EffectState(tx, r), text.Ago(r.When(), tx.Now))
		}
	}
	return nil
}

// inDoubt returns the refusal to repeat an attempt that has no outcome. key is as a shell would take it.
func inDoubt(tx *txn.Tx, last ledger.Record, key string) error {
	here, err := tx.Store.BegunHere(last.ID)
	if err != nil {
		return err
	}
	started := text.Ago(last.When(), tx.Now) + ", and no outcome was recorded"
	if !here || tx.Host != nil {
		by := cmp.Or(text.Line(last.Actor.Client), "somebody else")
		started += ". It was begun by " + by + ", elsewhere, and may still be running"
	}
	return ledger.InDoubtf("the effect %s is in doubt: it was started %s. "+
		"Find out whether it happened, then settle it with baton effect resolve %[1]s --done or --not-done, "+
		"or give baton once a --probe", key, started)
}
