// Package erasing erases a string that a person names from all of a clone, for good.
//
// The string itself is never stored. The store keeps its [erasure.Mark], by which it keeps the string out from then on.
package erasing

import (
	"context"
	"fmt"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/unshare"
	"github.com/baton/baton/internal/ops/view"
)

// An Erasure says what held a string. It never has the string itself.
type Erasure struct {
	Entries []view.Link `json:"entries"` // those that are redacted whole, with their reasons
	Steps   []string    `json:"steps"`   // the ids of the steps of the trail that lose only the string
	// Everywhere is the entries for all the user's projects that are redacted whole.
	Everywhere []view.Link `json:"everywhere,omitempty"`
}

// add takes in what one ledger held.
func (e *Erasure) add(part Erasure, isForAllProjects bool) {
	if isForAllProjects {
		e.Everywhere = part.Entries
		return
	}
	e.Entries, e.Steps = part.Entries, part.Steps
}

// fewSteps is how many steps a person may expect to hold a secret.
const fewSteps = 20

// Surprising reports whether a person should see e before it is carried out: it takes whole entries, or changes
// many steps, or nothing holds the string, which may then be mistyped.
func (e Erasure) Surprising() bool {
	return len(e.Entries)+len(e.Everywhere) > 0 || len(e.Steps) > fewSteps || len(e.Steps) == 0
}

// Erase erases a string, in any case, from all that this clone holds and from the entries for all projects, and
// keeps it from coming back. An entry's id covers its text, so an entry that holds the string is redacted whole.
// It is for a person only.
//
// It first calls agree with what will be erased, and changes nothing unless that says yes.
func Erase(ctx context.Context, l *txn.Ledger, s string, agree func(Erasure) (bool, error)) (Erasure, error) {
	if err := CheckCaller(l); err != nil {
		return Erasure{}, err
	}
	marks, err := marksOf(l, s)
	if err != nil {
		return Erasure{}, err
	}
	ledgers, err := ledgersOf(ctx, l)
	if err != nil {
		return Erasure{}, err
	}
	var planned Erasure
	for _, each := range ledgers {
		part, err := plan(ctx, each, marks, erasure.IsWord(s))
		if err != nil {
			return Erasure{}, err
		}
		planned.add(part, each != l)
	}
	agreed, err := agree(planned)
	if err != nil {
		return Erasure{}, err
	}
	if !agreed {
		return Erasure{}, ledger.Refusedf("nothing was erased")
	}
	var done Erasure
	for _, each := range ledgers {
		part, err := eraseFrom(ctx, each, marks)
		if err != nil {
			return Erasure{}, err
		}
		done.add(part, each != l)
	}
	return done, nil
}

// ledgersOf returns the ledgers that an erasure reaches: the project's, and the one for all projects
// if there is one. In a folder that is no project, such as the home folder, it reaches only the latter.
func ledgersOf(ctx context.Context, l *txn.Ledger) ([]*txn.Ledger, error) {
	if !everywhere.Exists(l) {
		return []*txn.Ledger{l}, nil
	}
	own, err := everywhere.Open(ctx, l)
	if err != nil {
		return nil, err
	}
	if isProject := l.MayCreate() == nil; isProject {
		return []*txn.Ledger{l, own}, nil
	}
	l.Notify("this folder is no project, so only your rules for all projects are searched")
	return []*txn.Ledger{own}, nil
}

// eraseFrom erases the marked string from one ledger, and returns what held it.
func eraseFrom(ctx context.Context, l *txn.Ledger, marks *erasure.Set) (done Erasure, err error) {
	err = l.Write(ctx, func(tx *txn.Tx) (err error) {
		done, _, err = holders(tx, marks) // more may have come meanwhile
		if err != nil {
			return err
		}
		if err := tx.Store.AddMarks(marks.Marks()); err != nil {
			return err
		}
		return FromStore(tx)
	})
	if err != nil {
		return Erasure{}, err
	}
	return done, FromFiles(ctx, l)
}

// CheckCaller refuses a caller who may not erase a string.
func CheckCaller(l *txn.Ledger) error {
	if !l.Actor.Person {
		return ledger.NeedsPerson("erase a string")
	}
	return nil
}

// marksOf returns the marks of a string, unless it is one that cannot be erased.
func marksOf(l *txn.Ledger, s string) (*erasure.Set, error) {
	spellings, err := erasure.Spellings(s)
	if err != nil {
		return nil, err
	}
	var list []erasure.Mark
	for _, spelling := range spellings {
		list = append(list, erasure.NewMark(spelling, store.Nonce(), true))
	}
	marks := erasure.NewSet(list)
	switch {
	case marks.Holds(l.Tree.Root):
		return nil, ledger.Refusedf("the string is part of the worktree's path, which baton must keep; " +
			"give a longer one, or rename the folder first")
	case marks.Holds(l.Tree.Branch):
		return nil, ledger.Refusedf("the string is part of the branch's name, which baton must keep; " +
			"give a longer one, or rename the branch first with git branch -m")
	}
	return marks, nil
}

// plan returns what holds a string. It refuses a plain word that most of a large ledger holds.
func plan(ctx context.Context, l *txn.Ledger, marks *erasure.Set, isWord bool) (e Erasure, err error) {
	const large = 200 // entries and steps
	err = l.Read(ctx, func(tx *txn.Tx) error {
		var total int
		e, total, err = holders(tx, marks)
		if err != nil {
			return err
		}
		if held := len(e.Entries) + len(e.Steps); isWord && total >= large && held > total/2 {
			return ledger.Refusedf("%d of the %d entries and steps have that word, so erasing it would shred "+
				"the ledger; give it with the words around it", held, total)
		}
		return nil
	})
	return e, err
}

// holders returns what holds a marked text, and how many entries and steps there are.
func holders(tx *txn.Tx, marks *erasure.Set) (e Erasure, total int, err error) {
	steps, stepCount, err := tx.Store.StepsHolding(marks)
	if err != nil {
		return e, 0, err
	}
	for _, s := range steps {
		e.Steps = append(e.Steps, s.Ref)
	}
	records, err := tx.Store.EntriesHolding(marks)
	if err != nil {
		return e, 0, err
	}
	for _, link := range view.LinksTo(records) {
		link.Text, link.Why = marks.Mask(link.Text), marks.Mask(link.Why)
		e.Entries = append(e.Entries, link)
	}
	entryCount, err := tx.Store.Count(store.Query{})
	return e, stepCount + entryCount, err
}

// FromStore erases from the store all text of which it has a mark. The caller must be a person, and must call
// [FromFiles] after the transaction.
func FromStore(tx *txn.Tx) error {
	if all, err := tx.Store.Erased(); err != nil || all == nil {
		return err
	}
	if err := place.DropCache(tx.StoreDir); err != nil {
		return err
	}
	if err := unshare.Erased(tx); err != nil {
		return err
	}
	if err := tx.Store.MaskTrail(); err != nil {
		return err
	}
	erased, err := tx.Store.ErasedStrings()
	if err != nil || erased == nil {
		return err
	}
	records, err := tx.Store.EntriesHolding(erased)
	if err != nil {
		return err
	}
	tx.ErasingString = true
	defer func() { tx.ErasingString = false }()
	for _, r := range records {
		if err := redact(tx, r.ID); err != nil {
			return fmt.Errorf("cannot redact the %s %s: %w", r.Kind, r.Ref, err)
		}
	}
	syncer.DropSyncObjects(tx.Ledger)
	return tx.Store.MaskLocalTables()
}

// redact redacts an entry, and fails if that leaves its text here, so that no erasure is reported falsely.
func redact(tx *txn.Tx, id ledger.Hash) error {
	if err := entries.ApplyVerdict(tx, id, "", ledger.OpRedact); err != nil {
		return err
	}
	after, _, err := tx.Store.Record(id)
	if err != nil || after.Status == ledger.Redacted {
		return err
	}
	return ledger.Refusedf("your redaction does not count in this clone; see baton review --reviewers")
}
