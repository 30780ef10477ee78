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
	Running = "running"
	InDoubt = "in-doubt"

	RecentEffect = 24 * time.Hour
)

func LockOf(l *txn.Ledger, key ledger.Hash) string {
	return filepath.Join(l.StoreDir, "effects", string(key))
}

// IsRunning reports whether a command holds a key's lock. A server runs none.
func IsRunning(l *txn.Ledger, key ledger.Hash) bool {
	return l.Host == nil && receipt.Held(LockOf(l, key))
}

// DecidingAttempt returns the attempt that gives a key its state, or a zero record.
func DecidingAttempt(tx *txn.Tx, key ledger.Hash) (ledger.Record, error) {
	attempts, err := tx.Store.Attempts(key)
	r, _ := ledger.Deciding(attempts)
	return r, err
}

func StateOf(tx *txn.Tx, attempt ledger.Record) string {
	switch {
	case attempt.Outcome != "":
		return string(attempt.Outcome)
	case IsRunning(tx.Ledger, attempt.Key):
		return Running
	}
	return InDoubt
}

// EffectsByKey returns the deciding attempt of each key among the result of a query.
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
	return slices.DeleteFunc(list, func(r ledger.Record) bool { return r.Outcome != "" }), err
}

func EffectOf(tx *txn.Tx, r ledger.Record) (Effect, error) {
	e := Effect{
		Key: cmp.Or(r.Entry.Key, r.Text()), State: StateOf(tx, r), ID: string(r.ID), Ref: r.Ref, Text: r.Text(), Target: r.Entry.Target,
		Command: r.Entry.Command, Actor: Actor(r.Actor), Time: r.When(),
	}
	p, err := ProvedElsewhere(tx, r)
	if err != nil {
		return e, err
	}
	why, err := tx.Store.FullReason(r.Reason)
	e.Receipt, e.Reason, e.Result, e.ResultWhole = ReceiptOf(p.Receipt), why.Text, why.Value, why.Whole
	return e, err
}
