package ops

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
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

// An Effect is an outside action, as the attempt that decides its state has it.
type Effect struct {
	Key string `json:"key"` // names the business action
	// State is running, in-doubt, done, failed or not-done.
	State   string    `json:"state"`
	ID      string    `json:"id"` // of the attempt
	Ref     string    `json:"ref"`
	Text    string    `json:"text"`
	Target  string    `json:"target,omitempty"` // what it acts on
	Command string    `json:"command,omitempty"`
	Reason  string    `json:"reason,omitempty"` // what was said when it was settled
	Actor   Actor     `json:"actor"`
	Time    time.Time `json:"time"`
	Receipt *Receipt  `json:"receipt,omitempty"` // of its command
	// Result is what a function or its probe returned, without secrets or control
	// characters, and at most its last 16 KiB.
	Result string `json:"result,omitempty"`
	// ResultWhole says that Result is exactly what was returned, so never for an effect
	// that was settled with none.
	ResultWhole bool `json:"result_whole,omitzero"`
}

const (
	running = "running"
	inDoubt = "in-doubt"

	recentEffect = 24 * time.Hour
)

// BeginEffect records, durably, that an action is about to be taken. The caller
// may take it only if there is no error. It is then in doubt until
// [Ledger.SettleEffect] is called. If an earlier attempt at the key is the cause of a
// refusal, that attempt is returned with the error.
func (l *Ledger) BeginEffect(ctx context.Context, in Intent) (e Effect, err error) {
	attempt, err := in.attempt("")
	if err != nil {
		return e, err
	}
	err = l.claim(ctx, attempt.Key, func(o *op) error {
		r, err := o.begin(attempt, in, false)
		var unread error
		if e = (Effect{}); r.ID != "" {
			e, unread = o.effect(r)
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
	key, err := effectKey(in.Key)
	if err != nil {
		return ledger.Entry{}, err
	}
	return ledger.Entry{
		Kind: ledger.Effect, Scope: ledger.Project, Nonce: store.Nonce(),
		Key: key, Text: cmp.Or(strings.TrimSpace(in.Text), key), Target: in.Target, Command: command,
	}.Normalize()
}

func effectKey(given string) (string, error) {
	key, err := ledger.NormalizeText("key", given)
	if err == nil && (key == "" || len(key) > 200 || text.Line(key) != key || strings.Contains(key, secret.Marker)) {
		err = ledger.Invalidf("an effect's key is one line of 1 to 200 bytes with no secret in it, like release-1.4-mail")
	}
	return key, err
}

func (l *Ledger) lockOf(key ledger.Hash) string { return filepath.Join(l.dir, "effects", string(key)) }

// isRunning reports whether a command holds a key's lock. A server runs none.
func (l *Ledger) isRunning(key ledger.Hash) bool { return l.host == nil && receipt.Held(l.lockOf(key)) }

// deciding returns the attempt that gives a key its state, or a zero record.
func (o *op) deciding(key ledger.Hash) (ledger.Record, error) {
	attempts, err := o.tx.Attempts(key)
	r, _ := ledger.Deciding(attempts)
	return r, err
}

func (o *op) stateOf(attempt ledger.Record) string {
	switch {
	case attempt.Outcome != "":
		return string(attempt.Outcome)
	case o.isRunning(attempt.Key):
		return running
	}
	return inDoubt
}

// begin records an attempt, if its key and target allow one. locked says that the
// caller holds the key's lock. With an error it returns the attempt that is in the way, if one is.
func (o *op) begin(attempt ledger.Entry, in Intent, locked bool) (ledger.Record, error) {
	last, err := o.deciding(ledger.KeyHash(attempt.Key))
	if err != nil {
		return last, err
	}
	key, ago := shell.Line(attempt.Key), text.Ago(last.When(), o.now)
	switch {
	case last.Outcome == ledger.Done:
		err = ledger.Refusedf("the effect %s was already done, %s; do not repeat it", key, ago)
	case !locked && o.isRunning(ledger.KeyHash(attempt.Key)):
		err = stillRunning(attempt.Key)
	case last.ID != "" && last.Outcome == "":
		err = ledger.InDoubtf("the effect %s is in doubt: it was started %s, and no outcome was recorded. Find out whether it happened, "+
			"then settle it with baton effect resolve %[1]s --done or --not-done, or give baton once a --probe", key, ago)
	case last.Outcome == ledger.Failed && !in.Retry:
		err = ledger.Refusedf("the effect %s failed %s, and may have half happened; check that, then try again with --retry, or retry in a program", key, ago)
	case attempt.Target != "" && !in.Again && last.Entry.Target != attempt.Target:
		last, err = ledger.Record{}, o.checkTarget(attempt)
	}
	if err != nil {
		return last, err
	}
	task, err := o.workingTask()
	if err == nil {
		err = o.append([]ledger.Event{attempt.Add(false)}, task.ID, attempt.Body())
	}
	if err != nil {
		return ledger.Record{}, err
	}
	last, _, err = o.tx.Record(attempt.ID())
	return last, err
}

func stillRunning(key string) error {
	return ledger.Runningf("the effect %s is running in another process; wait for that to end, and see baton effect list", shell.Line(key))
}

func (o *op) checkTarget(attempt ledger.Entry) error {
	recent, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}, ChangedAfter: o.now.Add(-recentEffect)})
	for _, r := range recent {
		if r.Outcome != ledger.NotDone && r.Entry.Key != attempt.Key && strings.EqualFold(r.Entry.Target, attempt.Target) {
			return ledger.Refusedf("the effect %s (%s, %s) has the same target, so this is probably a retry in other words; "+
				"use that key, or add --again if it is a new action", shell.Line(r.Entry.Key), o.stateOf(r), text.Ago(r.When(), o.now))
		}
	}
	return err
}

// Effects returns an effect for each key, newest first.
func (l *Ledger) Effects(ctx context.Context) (list []Effect, err error) {
	err = l.read(ctx, func(o *op) error {
		records, err := o.byKey(o.attempts())
		list = make([]Effect, len(records))
		for i := 0; i < len(records) && err == nil; i++ {
			list[i], err = o.effect(records[i])
		}
		return err
	})
	return list, err
}

// byKey returns the deciding attempt of each key among the result of a query.
func (o *op) byKey(attempts []ledger.Record, err error) ([]ledger.Record, error) {
	var list []ledger.Record
	seen := map[ledger.Hash]bool{}
	for i := 0; i < len(attempts) && err == nil; i++ {
		if key := attempts[i].Key; !seen[key] {
			var r ledger.Record
			r, err = o.deciding(key)
			seen[key], list = true, append(list, r)
		}
	}
	return list, err
}

// unsettled returns the effects that are running or in doubt.
func (o *op) unsettled() ([]ledger.Record, error) {
	list, err := o.byKey(o.tx.Unsettled())
	return slices.DeleteFunc(list, func(r ledger.Record) bool { return r.Outcome != "" }), err
}

func (o *op) effect(r ledger.Record) (Effect, error) {
	e := Effect{
		Key: cmp.Or(r.Entry.Key, r.Text()), State: o.stateOf(r), ID: string(r.ID), Ref: r.Ref, Text: r.Text(), Target: r.Entry.Target,
		Command: r.Entry.Command, Actor: Actor(r.Actor), Time: r.When(),
	}
	p, err := o.provedElsewhere(r)
	if err != nil {
		return e, err
	}
	why, err := o.tx.FullReason(r.Reason)
	e.Receipt, e.Reason, e.Result, e.ResultWhole = receiptOf(p.Receipt), why.Text, why.Value, why.Whole
	return e, err
}
