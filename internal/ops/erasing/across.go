package erasing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
)

// A Target is the ledger of one of several projects.
type Target struct {
	*txn.Ledger
	// Suffix makes an id of that ledger one that holds in any folder.
	Suffix string
}

// Across is [Erase] for several projects, with one question. It returns the marks of the string once that is
// agreed to, even with an error: a ledger that fails does not keep the others from being erased.
func Across(
	ctx context.Context, l *txn.Ledger, targets []Target, s string, agree func(Erasure) (bool, error),
) (done Erasure, kept []erasure.Mark, err error) {
	if err := CheckCaller(l); err != nil {
		return done, nil, err
	}
	marks, err := marksOf(l, s)
	if err != nil {
		return done, nil, err
	}
	if everywhere.Exists(l) {
		own, err := everywhere.Open(ctx, l)
		if err != nil {
			return done, nil, err
		}
		targets = append(slices.Clone(targets), Target{Ledger: own})
	}
	var planned Erasure
	for _, t := range targets {
		part, err := t.plan(ctx, s, marks)
		if err != nil {
			return done, nil, fmt.Errorf("in %s: %w", t.Tree.Root, err)
		}
		planned.addFrom(t, part)
	}
	agreed, err := agree(planned)
	if err != nil {
		return done, nil, err
	}
	if !agreed {
		return done, nil, ledger.Refusedf("nothing was erased")
	}
	var failures []error
	for _, t := range targets {
		part, err := eraseFrom(ctx, t.Ledger, marks)
		if err != nil {
			failures = append(failures, fmt.Errorf("in %s: %w", t.Tree.Root, err))
		}
		done.addFrom(t, part)
	}
	return done, marks.Marks(), errors.Join(failures...)
}

func (t Target) plan(ctx context.Context, s string, marks *erasure.Set) (Erasure, error) {
	if _, err := marksOf(t.Ledger, s); err != nil { // it may be part of this project's path
		return Erasure{}, err
	}
	return plan(ctx, t.Ledger, marks, erasure.IsWord(s))
}

func (e *Erasure) addFrom(t Target, part Erasure) {
	if t.Suffix == "" {
		e.Everywhere = part.Entries
		return
	}
	for _, link := range part.Entries {
		link.Ref += t.Suffix
		e.Entries = append(e.Entries, link)
	}
	for _, ref := range part.Steps {
		e.Steps = append(e.Steps, ref+t.Suffix)
	}
}
