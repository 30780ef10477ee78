package txn

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// This file keeps erased text out of what a caller writes. The store keeps out what gets past it, but can
// do so only by dropping a whole entry.

// Mask returns the function that takes erased text out of a new text of the caller's. A person
// may write again what a redacted entry or step said. Nobody may write an erased string.
func (tx *Tx) Mask() (func(string) string, error) {
	erased, err := tx.Store.Erased()
	if tx.Actor.Person {
		erased = erased.Strings()
	}
	return erased.Mask, err
}

// WithoutErased returns a new, normalized entry after [Tx.Mask].
func (tx *Tx) WithoutErased(e ledger.Entry) (ledger.Entry, error) {
	mask, err := tx.Mask()
	return e.Masked(mask), err
}

// RefuseErased refuses a name that holds an erased string. Masking it could make two names equal.
func (tx *Tx) RefuseErased(what, name string) error {
	erased, err := tx.Store.ErasedStrings()
	if err != nil || !erased.Holds(name) {
		return err
	}
	return ledger.Refusedf("the %s %q holds a string that was erased; choose another", what, erased.Mask(name))
}

func (tx *Tx) noteKeptOut() {
	if n := tx.Store.KeptOut(); n > 0 {
		tx.Note("%s held a string that was erased here, so this clone keeps only the id", text.Count(n, "entry"))
	}
}
