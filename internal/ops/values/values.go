// Package values keeps frameworks' state as versioned entries, and serves the memory tool from it.
package values

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/memory"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Value is text that a program keeps under a key. It is exact but for its secrets, and JSON
// stays valid. Each version is an entry of the kind "value", which no brief or envelope has.
// A clone's values are private.
type Value struct {
	Key     string    `json:"key"`
	Value   string    `json:"value"`
	Version string    `json:"version"` // the id of its entry
	Time    time.Time `json:"time"`
}

// A ValueOp is one step of a batch. Each field belongs to the operations named beside it.
type ValueOp struct {
	Op     string  `json:"op"`               // get, list, put or delete
	Key    string  `json:"key,omitempty"`    // get, put, delete
	Prefix string  `json:"prefix,omitempty"` // list, delete: all the keys that start with it
	Value  *string `json:"value,omitzero"`   // put

	// Keep makes a put do nothing if the key has a value.
	Keep bool `json:"keep,omitzero"`
	// Expect, for a put or the delete of a key, is the version that the key must have, or
	// "none". If it has another, the batch fails with [ledger.ErrRefused].
	Expect string `json:"expect,omitempty"`

	After   string `json:"after,omitempty"`  // list: start beyond this key
	Reverse bool   `json:"reverse,omitzero"` // list
	Limit   int    `json:"limit,omitzero"`   // list: 100 by default, and at most 1,000
}

// A ValueResult is what a get or a list found, in the order of the keys' bytes. A write's is empty.
type ValueResult struct {
	Items []Value `json:"items"`
	// Next is, if a list has another page, the "after" that asks for it.
	Next string `json:"next,omitempty"`
}

const (
	mostValueOps = 10_000
	mostListed   = 1000
	fullList     = 8 << 20   // the bytes of values at which a page ends early
	mostRead     = 128 << 20 // the bytes of values that a batch may return
)

// Apply carries out a batch in order, whole or not at all, and returns a result for each
// step. A put of what a key already has, or a delete of nothing, adds no version.
func Apply(ctx context.Context, l *txn.Ledger, batch []ValueOp) ([]ValueResult, error) {
	if len(batch) > mostValueOps {
		return nil, ledger.Invalidf("a batch has %d operations, over the limit of 10,000; split it", len(batch))
	}
	in, steps := l.Read, make([]valueStep, len(batch))
	for i, v := range batch {
		var err error
		if steps[i], err = v.step(); err != nil {
			return nil, fmt.Errorf("operation %d: %w", i+1, err)
		}
		if v.writes() {
			in = l.Write
		}
	}
	results := make([]ValueResult, len(batch))
	err := in(ctx, func(tx *txn.Tx) error {
		err := mayUseValues(tx)
		for i, read := 0, 0; i < len(steps) && err == nil; i++ {
			results[i], err = steps[i].apply(tx)
			for _, item := range results[i].Items {
				if read += len(item.Value); read > mostRead {
					return ledger.Invalidf("the batch reads more than 128 MiB; split it")
				}
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

func mayUseValues(tx *txn.Tx) error {
	if tx.Host == nil && tx.IsSubagent() {
		return ledger.Refusedf("a clone's values and memory files are private, and subagents get no private entries; leave this to the parent session")
	}
	return nil
}

func (v ValueOp) writes() bool { return v.Op == "put" || v.Op == "delete" }

// reaches reports whether v can concern a key in a folder, or the folder's own.
func (v ValueOp) reaches(folder string) bool {
	return strings.HasPrefix(v.Key+v.Prefix+"/", folder+"/") || v.Prefix != "" && strings.HasPrefix(folder, v.Prefix)
}

// A valueStep is a [ValueOp] that has been checked, and redacted before the lock is taken.
type valueStep struct {
	ValueOp
	version ledger.Entry // of a write to one key
}

func (v ValueOp) step() (s valueStep, err error) {
	var taken ValueOp
	switch complete := v.Key != ""; {
	case v.Op == "list":
		taken = ValueOp{Op: v.Op, Prefix: v.Prefix, After: v.After, Reverse: v.Reverse, Limit: min(max(v.Limit, 0), mostListed)}
	case v.Op == "get" && complete:
		taken = ValueOp{Op: v.Op, Key: v.Key}
	case v.Op == "put" && complete && v.Value != nil:
		taken = ValueOp{Op: v.Op, Key: v.Key, Value: v.Value, Keep: v.Keep, Expect: v.Expect}
	case v.Op == "delete" && complete:
		taken = ValueOp{Op: v.Op, Key: v.Key, Expect: v.Expect}
	case v.Op == "delete" && v.Prefix != "":
		taken = ValueOp{Op: v.Op, Prefix: v.Prefix}
	}
	switch takes := valueOpForms[v.Op]; {
	case takes == "":
		return s, ledger.Invalidf("unknown op %q; use get, list, put or delete", v.Op)
	case taken != v:
		return s, ledger.Invalidf("a %s takes %s", v.Op, takes)
	case v.Expect != "" && v.Expect != "none" && !ledger.Hash(v.Expect).Valid():
		return s, ledger.Invalidf(`expect is a whole version, or "none"`)
	case v.writes() && v.reaches(memory.Root):
		return s, ledger.Invalidf("only the memory tool changes what is in %s; use baton memory", memory.Root)
	}
	if s.ValueOp = v; v.writes() && v.Key != "" {
		s.version, err = ledger.NewVersion(v.Key, v.Value, store.Nonce())
		return s, err
	}
	return s, cmp.Or(ledger.CheckKey(v.Key), ledger.CheckKey(v.Prefix), ledger.CheckKey(v.After))
}

var valueOpForms = map[string]string{
	"get":    "a key, and nothing else",
	"list":   "only prefix, after, reverse, and a limit of at most 1,000",
	"put":    "a key and a value, and otherwise only keep and expect",
	"delete": "either a key, perhaps with expect, or a prefix",
}

func (s valueStep) apply(tx *txn.Tx) (ValueResult, error) {
	switch {
	case s.Op == "list":
		return listValues(tx, store.KeyRange{Prefix: s.Prefix, After: s.After, Reverse: s.Reverse}, cmp.Or(s.Limit, 100))
	case s.Key == "":
		return ValueResult{}, deleteValues(tx, s.Prefix)
	}
	key, exists, err := tx.Store.Key(s.Key)
	switch {
	case err != nil:
		return ValueResult{}, err
	case s.Expect != "" && s.Expect != cmp.Or(string(key.Version), "none"):
		return ValueResult{}, ledger.Refusedf("the key %q is not at the expected version, so nothing was changed; read it again", s.Key)
	case !exists && s.Op != "put", exists && s.Keep:
		return ValueResult{}, nil
	case s.Op == "get":
		value, err := readValue(tx, key)
		return ValueResult{Items: []Value{value}}, err
	case s.Op == "put" && exists && key.Size == len(s.version.Value):
		if old, err := readValue(tx, key); err == nil && old.Value == s.version.Value { // a damaged one is replaced
			return ValueResult{}, nil
		}
	}
	return ValueResult{}, addVersions(tx, s.version)
}

func readValue(tx *txn.Tx, key store.Key) (Value, error) {
	r, err := tx.Store.Version(key)
	return Value{Key: key.Name, Value: r.Entry.Value, Version: string(r.ID), Time: r.Added}, err
}

func listValues(tx *txn.Tx, r store.KeyRange, limit int) (page ValueResult, _ error) {
	r.Limit = limit + 1
	keys, err := tx.Store.Keys(r)
	for i, size := 0, 0; i < len(keys) && err == nil; i++ {
		if i == limit || size >= fullList {
			page.Next = keys[i-1].Name
			break
		}
		var value Value
		value, err = readValue(tx, keys[i])
		page.Items, size = append(page.Items, value), size+keys[i].Size
	}
	return page, err
}

func deleteValues(tx *txn.Tx, prefix string) error {
	keys, err := tx.Store.Keys(store.KeyRange{Prefix: prefix})
	versions := make([]ledger.Entry, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		versions[i], err = ledger.NewVersion(keys[i].Name, nil, tx.Nonce())
	}
	if err != nil {
		return err
	}
	return addVersions(tx, versions...)
}

// addVersions gives them no task, since they are no work on one.
func addVersions(tx *txn.Tx, versions ...ledger.Entry) error {
	events, bodies := make([]ledger.Event, len(versions)), make([][]byte, len(versions))
	for i, e := range versions {
		events[i], bodies[i] = e.Add(tx.Host == nil), e.Body()
	}
	return tx.Append(events, "", bodies...)
}
