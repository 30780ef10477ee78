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
	// last 24 hours is refused as a probable retry in other words, unless Again.
	Target string
	Again  bool
	// Retry allows another attempt after one that failed, and may have half happened.
	Retry bool
}

// Begin records, durably, that an action is about to be taken. The caller
// may take it only if there is no error. It is then in doubt until
// [Settle] is called. If an earlier attempt at the key is the cause of a
// refusal, that attempt is returned with the error.
func Begin(ctx context.Context, l *txn.Ledger, in Intent) (e view.Effect, err error) {
	attempt, err := in.attempt("")
	if err != nil {
		return e, err
	}
	err = syncer.WriteClaiming(ctx, l, attempt.Key, func(tx *txn.Tx) error {
		r, err := begin(tx, attempt, in, false)
		var unread error
		if e = (view.Effect{}); r.ID != "" {
			e, unread = view.EffectOf(tx, r)
		}
		return cmp.Or(unread, err)
	})
	return e, cannotPromise(err)
}

// cannotPromise turns a failure to write an intent into a refusal. A queued intent
// would stop nobody who is outside the sandbox.
func cannotPromise(err error) error {
	if errors.Is(err, store.ErrReadOnly) {
		return ledger.Refusedf("the ledger cannot be written from here, so baton cannot keep this effect from happening twice; " +
			"run the command outside the sandbox, or use the effect tool over MCP")
	}
	return err
}

func (in Intent) attempt(command string) (ledger.Entry, error) {
	key, err := txn.EffectKey(in.Key)
	if err != nil {
		return ledger.Entry{}, err
	}
	return ledger.Entry{
		Kind: ledger.Effect, Scope: ledger.Project, Nonce: store.Nonce(),
		Key: key, Text: cmp.Or(strings.TrimSpace(in.Text), key), Target: in.Target, Command: command,
	}.Normalize()
}

// begin records an attempt, if its key and target allow one. locked says that the
// caller holds the key's lock. With an error it returns the attempt that is in the way, if one is.
func begin(tx *txn.Tx, attempt ledger.Entry, in Intent, locked bool) (ledger.Record, error) {
	last, err := view.DecidingAttempt(tx, ledger.KeyHash(attempt.Key))
	if err != nil {
		return last, err
	}
	key, ago := shell.Line(attempt.Key), text.Ago(last.When(), tx.Now)
	switch {
	case last.Outcome == ledger.Done:
		err = ledger.Refusedf("the effect %s was already done, %s; do not repeat it", key, ago)
	case !locked && view.IsRunning(tx.Ledger, ledger.KeyHash(attempt.Key)):
		err = stillRunning(attempt.Key)
	case last.ID != "" && last.Outcome == "":
		err = ledger.InDoubtf("the effect %s is in doubt: it was started %s, and no outcome was recorded. Find out whether it happened, "+
			"then settle it with baton effect resolve %[1]s --done or --not-done, or give baton once a --probe", key, ago)
	case last.Outcome == ledger.Failed && !in.Retry:
		err = ledger.Refusedf("the effect %s failed %s, and may have half happened; check that, then try again with --retry, or retry in a program", key, ago)
	case attempt.Target != "" && !in.Again && last.Entry.Target != attempt.Target:
		last, err = ledger.Record{}, checkTarget(tx, attempt)
	}
	if err != nil {
		return last, err
	}
	task, err := tx.WorkingTask()
	if err == nil {
		err = tx.Append([]ledger.Event{attempt.Add(false)}, task.ID, attempt.Body())
	}
	if err != nil {
		return ledger.Record{}, err
	}
	last, _, err = tx.Store.Record(attempt.ID())
	return last, err
}

func stillRunning(key string) error {
	return ledger.Runningf("the effect %s is running in another process; wait for that to end, and see baton effect list", shell.Line(key))
}

func checkTarget(tx *txn.Tx, attempt ledger.Entry) error {
	recent, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}, ChangedAfter: tx.Now.Add(-view.RecentEffect)})
	for _, r := range recent {
		if r.Outcome != ledger.NotDone && r.Entry.Key != attempt.Key && strings.EqualFold(r.Entry.Target, attempt.Target) {
			return ledger.Refusedf("the effect %s (%s, %s) has the same target, so this is probably a retry in other words; "+
				"use that key, or add --again if it is a new action", shell.Line(r.Entry.Key), view.StateOf(tx, r), text.Ago(r.When(), tx.Now))
		}
	}
	return err
}

// List returns an effect for each key, newest first.
func List(ctx context.Context, l *txn.Ledger) (list []view.Effect, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		found, err := tx.Attempts()
		if err != nil {
			return err
		}
		records, err := view.EffectsByKey(tx, found)
		list = make([]view.Effect, len(records))
		for i := 0; i < len(records) && err == nil; i++ {
			list[i], err = view.EffectOf(tx, records[i])
		}
		return err
	})
	return list, err
}
