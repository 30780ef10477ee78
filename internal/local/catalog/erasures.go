package catalog

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// Erasures is all that keeps erased text from being read again from transcripts. It has none of that text.
// Its JSON is stored.
type Erasures struct {
	Marks    []erasure.Mark `json:"marks,omitempty"`
	Digests  []ledger.Hash  `json:"digests,omitempty"`  // see [store.Tx.ErasedDigests]
	Sessions []string       `json:"sessions,omitempty"` // the keys of those that were forgotten
}

// IsEmpty reports whether e erases nothing.
func (e Erasures) IsEmpty() bool { return len(e.Marks)+len(e.Digests)+len(e.Sessions) == 0 }

// Without returns what e has and other has not.
func (e Erasures) Without(other Erasures) Erasures {
	return Erasures{
		without(e.Marks, other.Marks), without(e.Digests, other.Digests), without(e.Sessions, other.Sessions),
	}
}

// With returns what either has.
func (e Erasures) With(other Erasures) Erasures {
	more := other.Without(e)
	return Erasures{
		Marks:    slices.Concat(e.Marks, more.Marks),
		Digests:  slices.Concat(e.Digests, more.Digests),
		Sessions: slices.Concat(e.Sessions, more.Sessions),
	}
}

func without[T comparable](list, unwanted []T) []T {
	set := make(map[T]bool, len(unwanted))
	for _, item := range unwanted {
		set[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return set[item] })
}

// ErasedIn returns what was erased in a store.
func ErasedIn(tx *store.Tx) (e Erasures, err error) {
	erased, err := tx.Erased()
	if err != nil {
		return e, err
	}
	e.Marks = erased.Marks()
	e.Digests, err = tx.ErasedDigests()
	if err != nil {
		return e, err
	}
	sessions, err := tx.Sessions()
	for _, s := range sessions {
		if s.Forgotten {
			e.Sessions = append(e.Sessions, s.Key())
		}
	}
	return e, err
}

// Apply erases e from a store's trail, and keeps it out. It leaves entries alone.
func (e Erasures) Apply(tx *store.Tx) error {
	if err := tx.AddMarks(e.Marks); err != nil {
		return err
	}
	if err := tx.AddErasedDigests(e.Digests); err != nil {
		return err
	}
	for _, key := range e.Sessions {
		s, _, err := tx.Session(key)
		if err != nil {
			return err
		}
		s.Client, s.ID, _ = strings.Cut(key, ":")
		if err := tx.Forget(s); err != nil {
			return err
		}
	}
	if len(e.Marks) == 0 {
		return nil
	}
	return tx.MaskTrail()
}
