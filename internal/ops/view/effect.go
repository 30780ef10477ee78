package view

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/txn"
)

// An Effect is an outside action, described by the attempt that decides its state.
type Effect struct {
	Key string `json:"key"` // names the business action
	// State is running, in-doubt, done, failed or not-done.
	State   string    `json:"state"`
	ID      string    `json:"id"` // of the attempt
	Ref     string    `json:"ref"`
	Text    string    `json:"text"`              // what the action is
	Target  string    `json:"target,omitempty"`  // what it acts on
	Command string    `json:"command,omitempty"` // what carries it out, if a command does
	Reason  string    `json:"reason,omitempty"`  // what was said when it was settled
	Actor   Actor     `json:"actor"`             // who began the attempt
	Time    time.Time `json:"time"`              // of the attempt
	Receipt *Receipt  `json:"receipt,omitempty"` // of its command
	// Result is what a function or its probe returned, without secrets or control
	// characters, and at most its last 16 KiB.
	Result string `json:"result,omitempty"`
	// ResultWhole says that Result is exactly what was returned, so never for an effect
	// that was settled with none.
	ResultWhole bool `json:"result_whole,omitzero"`
	// Ticket is given only to the caller that has just begun the attempt, who needs it to say that it failed.
	Ticket string `json:"ticket,omitempty"`
}

// The states of an effect that has no outcome. In the others, [Effect.State] is the outcome.
const (
	Running = "running"  // a command on this machine is carrying it out
	InDoubt = "in-doubt" // it was begun, and nobody has said how it ended
)

// RecentEffect is how long after its last change a settled effect is still listed, as in a brief.
const RecentEffect = 24 * time.Hour

// EffectLockPath returns the path of the file that is locked while the effect with this key is carried out.
func EffectLockPath(l *txn.Ledger, key ledger.Hash) string {
	return filepath.Join(l.StoreDir, "effects", string(key))
}

// IsRunning reports whether a command holds a key's lock. A server runs none.
func IsRunning(l *txn.Ledger, key ledger.Hash) bool {
	return l.Host == nil && receipt.Held(EffectLockPath(l, key))
}

// DecidingAttempt returns the attempt that gives a key its state, or a zero record.
func DecidingAttempt(tx *txn.Tx, key ledger.Hash) (ledger.Record, error) {
	attempts, err := tx.Store.Attempts(key)
	r, _ := ledger.DecidingAttempt(attempts)
	return r, err
}

// EffectState returns the [Effect.State] of an attempt: its outcome, or else [Running] or [InDoubt].
func EffectState(tx *txn.Tx, attempt ledger.Record) string {
	switch {
	case attempt.Outcome != "":
		return string(attempt.Outcome)
	case IsRunning(tx.Ledger, attempt.Key):
		return Running
	}
	return InDoubt
}

// EffectsByKey returns the deciding attempt for each key that is among attempts, in their order.
func EffectsByKey(tx *txn.Tx, attempts []ledger.Record) ([]ledger.Record, error) {
	var list []ledger.Record
	seen := map[ledger.Hash]bool{}
	for _, attempt := range attempts {
		if seen[attempt.Key] {
			continue
		}
		seen[attempt.Key] = true
		deciding, err := DecidingAttempt(tx, attempt.Key)
		if err != nil {
			return nil, err
		}
		list = append(list, deciding)
	}
	return list, nil
}

// UnsettledEffects returns the effects that are running or in doubt.
func UnsettledEffects(tx *txn.Tx) ([]ledger.Record, error) {
	found, err := tx.Store.Unsettled()
	if err != nil {
		return nil, err
	}
	list, err := EffectsByKey(tx, found)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list, func(r ledger.Record) bool { return r.Outcome != "" }), nil
}

// EffectOf returns the public form of an attempt at an effect.
func EffectOf(tx *txn.Tx, attempt ledger.Record) (Effect, error) {
	e := Effect{
		Key:     cmp.Or(attempt.Entry.Key, attempt.Text()),
		State:   EffectState(tx, attempt),
		ID:      string(attempt.ID),
		Ref:     attempt.Ref,
		Text:    attempt.Text(),
		Target:  attempt.Entry.Target,
		Command: attempt.Entry.Command,
		Time:    attempt.When(),
	}
	proof, err := ProofFromReceipts(tx, attempt)
	if err != nil {
		return e, err
	}
	e.Receipt = ReceiptOf(proof.Receipt)
	e.Actor, err = authorOf(tx, attempt)
	if err != nil {
		return e, err
	}
	reason, err := tx.Store.FullReason(attempt.Reason)
	if err != nil {
		return e, err
	}
	e.Reason = reason.Text
	e.Result = reason.Value
	known := tx.Secrets.Known() // the attempt may be older than a secret's place in a .env file
	e.ResultWhole = reason.Whole && !known.Holds(reason.Value)
	err = known.MaskFields(&e)
	return e, err
}
