// Package recalling brings up what earlier sessions left: the user's standing rules for every brief, and the few
// memories and entries that bear on a prompt or on an error. It only reads the index that package history fills.
package recalling

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Rules returns the standing rules that no person has kept or dropped, the oldest first.
func Rules(tx *txn.Tx) ([]recall.Rule, error) {
	memories, err := tx.Store.Past().Rules()
	if err != nil || len(memories) == 0 {
		return nil, err
	}
	memories, err = permitted(tx, memories)
	if err != nil {
		return nil, err
	}
	rules := recall.Standing(memories)
	if len(rules) == 0 {
		return nil, nil
	}
	const latest = 200
	constraints, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Constraint}, Limit: latest})
	recorded := map[string]time.Time{} // until when an entry speaks for a rule, by its words
	for _, c := range constraints {
		switch {
		case !c.Status.Live():
			recorded[words.Index(c.Text())] = c.Changed
		case c.Scope == ledger.Project && c.Status == ledger.Current:
			recorded[words.Index(c.Text())] = tx.Now
		}
	}
	return slices.DeleteFunc(rules, func(r recall.Rule) bool {
		until, isRecorded := recorded[words.Index(r.Text)]
		return isRecorded && !r.At.After(until)
	}), err
}

// permitted returns the memories that may be brought up for the caller. It leaves out the user's words that a person
// has settled since, what a person has struck, and for a subagent those that hold the words of a private
// entry. It reuses the slice.
func permitted(tx *txn.Tx, memories []recall.Memory) ([]recall.Memory, error) {
	verdicts, err := Verdicts(tx)
	if err != nil {
		return nil, err
	}
	strikes, err := Strikes(tx)
	if err != nil {
		return nil, err
	}
	var private []string
	if !tx.SeesPrivate() {
		private, err = tx.PrivateTexts(nil)
	}
	return slices.DeleteFunc(memories, func(m recall.Memory) bool {
		holds := func(text string) bool { return strings.Contains(m.Text, text) }
		return verdicts.Settle(m) || strikes.Holds(m.At, m.Text) || slices.ContainsFunc(private, holds)
	}), err
}

const verdictsKey = "verdicts on standing rules"

// Verdicts returns what people have kept or dropped in this clone.
func Verdicts(tx *txn.Tx) (v recall.Verdicts, err error) {
	err = tx.Store.LocalState(verdictsKey, &v)
	return v, err
}

// AddVerdicts adds to [Verdicts].
func AddVerdicts(tx *txn.Tx, more recall.Verdicts) error {
	if len(more) == 0 {
		return nil
	}
	all, err := Verdicts(tx)
	if err != nil {
		return err
	}
	for id, at := range all {
		more[id] = txn.Later(more[id], at)
	}
	return tx.Store.SetLocalState(verdictsKey, more)
}
