package values

import (
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/memory"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/store"
)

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

// A checkedOp is a valid [ValueOp]. Its value is already redacted, so that this is not
// done while the ledger is locked.
type checkedOp struct {
	ValueOp
	version ledger.Entry // what a write to one key adds
}

// opUsage says which fields each operation takes.
var opUsage = map[string]string{
	"get":    "a key, and nothing else",
	"list":   "only prefix, after, reverse, and a limit of at most 1,000",
	"put":    "a key and a value, and otherwise only keep and expect",
	"delete": "either a key, perhaps with expect, or a prefix",
}

func (v ValueOp) check(secrets *secret.Known) (checkedOp, error) {
	usage, known := opUsage[v.Op]
	switch {
	case !known:
		return checkedOp{}, ledger.Invalidf("unknown op %q; use get, list, put or delete", v.Op)
	case !v.wellFormed():
		return checkedOp{}, ledger.Invalidf("a %s takes %s", v.Op, usage)
	case v.Expect != "" && v.Expect != "none" && !ledger.Hash(v.Expect).Valid():
		return checkedOp{}, ledger.Invalidf(`expect is a whole version, or "none"`)
	case v.writes() && v.reaches(memory.Root):
		return checkedOp{}, ledger.Invalidf("only the memory tool changes what is in %s; use baton memory", memory.Root)
	}
	if v.writes() && v.Key != "" {
		version, err := newVersion(secrets, v.Key, v.Value, store.Nonce())
		return checkedOp{ValueOp: v, version: version}, err
	}
	for _, key := range []string{v.Key, v.Prefix, v.After} {
		if err := ledger.CheckKey(key); err != nil {
			return checkedOp{}, err
		}
	}
	return checkedOp{ValueOp: v}, nil
}

// wellFormed reports whether v has the fields that its operation needs, and no others.
func (v ValueOp) wellFormed() bool {
	var allowed ValueOp
	switch {
	case v.Op == "list" && v.Limit >= 0 && v.Limit <= maxListLimit:
		allowed = ValueOp{Op: v.Op, Prefix: v.Prefix, After: v.After, Reverse: v.Reverse, Limit: v.Limit}
	case v.Op == "get" && v.Key != "":
		allowed = ValueOp{Op: v.Op, Key: v.Key}
	case v.Op == "put" && v.Key != "" && v.Value != nil:
		allowed = ValueOp{Op: v.Op, Key: v.Key, Value: v.Value, Keep: v.Keep, Expect: v.Expect}
	case v.Op == "delete" && v.Key != "":
		allowed = ValueOp{Op: v.Op, Key: v.Key, Expect: v.Expect}
	case v.Op == "delete" && v.Prefix != "":
		allowed = ValueOp{Op: v.Op, Prefix: v.Prefix}
	default:
		return false
	}
	return v == allowed
}

func (v ValueOp) writes() bool { return v.Op == "put" || v.Op == "delete" }

// reaches reports whether v can touch a key in a folder, or the key that is the folder's name.
func (v ValueOp) reaches(folder string) bool {
	inside := strings.HasPrefix(v.Key+v.Prefix+"/", folder+"/")
	around := v.Prefix != "" && strings.HasPrefix(folder, v.Prefix)
	return inside || around
}

// newVersion is [ledger.NewVersion], without the known secrets too.
func newVersion(secrets *secret.Known, key string, text *string, nonce string) (ledger.Entry, error) {
	if secrets.Holds(key) {
		return ledger.Entry{}, ledger.Invalidf("the key %q holds a secret; choose another", secrets.Mask(key))
	}
	if text != nil {
		text = new(secrets.MaskData(*text))
	}
	return ledger.NewVersion(key, text, nonce)
}
