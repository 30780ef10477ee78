// Package values keeps frameworks' state as versioned entries, and serves the memory tool from it.
package values

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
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

// A ValueResult is what a get or a list found, in the order of the keys' bytes. A write's is empty.
type ValueResult struct {
	Items []Value `json:"items"`
	// Next is, if a list has another page, the "after" that asks for it.
	Next string `json:"next,omitempty"`
}

const (
	maxBatchOps   = 10_000
	maxBatchBytes = 128 << 20 // of the values that one batch returns

	defaultListLimit = 100
	maxListLimit     = 1000
	maxPageBytes     = 8 << 20 // a page ends early once its values are this large
)

// Apply carries out a batch in order, whole or not at all, and returns a result for each
// step. A put of what a key already has, or a delete of nothing, adds no version.
func Apply(ctx context.Context, l *txn.Ledger, batch []ValueOp) ([]ValueResult, error) {
	if len(batch) > maxBatchOps {
		return nil, ledger.Invalidf("a batch has %d operations, over the limit of 10,000; split it", len(batch))
	}
	ops := make([]checkedOp, len(batch))
	for i, op := range batch {
		checked, err := op.check(l.Secrets.Known())
		if err != nil {
			return nil, fmt.Errorf("operation %d: %w", i+1, err)
		}
		ops[i] = checked
	}
	transact := l.Read
	if slices.ContainsFunc(batch, ValueOp.writes) {
		transact = l.Write
	}
	var results []ValueResult
	err := transact(ctx, func(tx *txn.Tx) (err error) {
		results, err = applyAll(tx, ops)
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

func applyAll(tx *txn.Tx, ops []checkedOp) ([]ValueResult, error) {
	if err := checkAccess(tx); err != nil {
		return nil, err
	}
	results := make([]ValueResult, len(ops))
	bytesRead := 0
	for i, op := range ops {
		result, err := op.apply(tx)
		if err != nil {
			return nil, err
		}
		for _, item := range result.Items {
			bytesRead += len(item.Value)
		}
		if bytesRead > maxBatchBytes {
			return nil, ledger.Invalidf("the batch reads more than 128 MiB; split it")
		}
		results[i] = result
	}
	return results, nil
}

func checkAccess(tx *txn.Tx) error {
	if tx.Host == nil && tx.IsSubagent() {
		return ledger.Refusedf("a clone's values and memory files are private, and subagents get no private entries; " +
			"leave this to the parent session")
	}
	return nil
}

func (op checkedOp) apply(tx *txn.Tx) (ValueResult, error) {
	if op.Op == "list" {
		keys := store.KeyRange{Prefix: op.Prefix, After: op.After, Reverse: op.Reverse}
		return listPage(tx, keys, cmp.Or(op.Limit, defaultListLimit))
	}
	if op.Key == "" {
		return ValueResult{}, deletePrefix(tx, op.Prefix)
	}
	key, exists, err := tx.Store.Key(op.Key)
	if err != nil {
		return ValueResult{}, err
	}
	if op.Expect != "" && op.Expect != cmp.Or(string(key.Version), "none") {
		return ValueResult{}, ledger.Refusedf(
			"the key %q is not at the expected version, so nothing was changed; read it again", op.Key)
	}
	switch {
	case op.Op == "put" && exists && (op.Keep || holds(tx, key, op.version.Value)):
		return ValueResult{}, nil
	case op.Op != "put" && !exists:
		return ValueResult{}, nil
	case op.Op == "get":
		value, err := readValue(tx, key)
		return ValueResult{Items: []Value{value}}, err
	}
	return ValueResult{}, addVersions(tx, op.version)
}

// holds reports whether a key has the given value. One that cannot be read does not, so
// a put replaces a damaged value.
func holds(tx *txn.Tx, key store.Key, value string) bool {
	if key.Size != len(value) {
		return false
	}
	old, err := readValue(tx, key)
	if err != nil {
		return false
	}
	return old.Value == value
}

func readValue(tx *txn.Tx, key store.Key) (Value, error) {
	r, err := tx.Store.Version(key)
	return Value{Key: key.Name, Value: r.Entry.Value, Version: string(r.ID), Time: r.Added}, err
}

func listPage(tx *txn.Tx, r store.KeyRange, limit int) (ValueResult, error) {
	r.Limit = limit + 1 // the extra key shows whether there is another page
	keys, err := tx.Store.Keys(r)
	if err != nil {
		return ValueResult{}, err
	}
	var page ValueResult
	size := 0
	for i, key := range keys {
		if i == limit || size >= maxPageBytes {
			page.Next = keys[i-1].Name
			break
		}
		value, err := readValue(tx, key)
		if err != nil {
			return ValueResult{}, err
		}
		page.Items = append(page.Items, value)
		size += key.Size
	}
	return page, nil
}

func deletePrefix(tx *txn.Tx, prefix string) error {
	keys, err := tx.Store.Keys(store.KeyRange{Prefix: prefix})
	if err != nil {
		return err
	}
	versions := make([]ledger.Entry, len(keys))
	for i, key := range keys {
		versions[i], err = ledger.NewVersion(key.Name, nil, tx.Nonce())
		if err != nil {
			return err
		}
	}
	return addVersions(tx, versions...)
}

// addVersions records new versions of values. They belong to no task, and are private except on a server.
func addVersions(tx *txn.Tx, versions ...ledger.Entry) error {
	private := tx.Host == nil
	events := make([]ledger.Event, len(versions))
	bodies := make([][]byte, len(versions))
	for i, e := range versions {
		e, err := withoutErased(tx, e)
		if err != nil {
			return err
		}
		events[i] = e.Add(private)
		bodies[i] = e.Body()
	}
	return tx.Append(events, "", bodies...)
}

// withoutErased takes the erased strings out of a version. It refuses JSON that would no longer be valid.
func withoutErased(tx *txn.Tx, version ledger.Entry) (ledger.Entry, error) {
	erased, err := tx.Store.ErasedStrings()
	if err != nil || erased == nil {
		return version, err
	}
	if err := tx.RefuseErased("key", version.Text); err != nil {
		return version, err
	}
	masked := version.Masked(erased.Mask)
	if jsontext.Value(version.Value).IsValid() && !jsontext.Value(masked.Value).IsValid() {
		return version, ledger.Refusedf("the value of %q would not be JSON without an erased string; take that out",
			version.Text)
	}
	return masked, nil
}
