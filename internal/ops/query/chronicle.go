package query

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
)

// The actions that only a [ChronicleOf] has. Their events are another entry's, or also concern one.
const (
	Replaced = "replaced" // by Target
	// A conflict with Target ended, since that entry was withdrawn, or this one.
	Outlasted = "outlasted"
	Yielded   = "yielded"
)

// A Happening is an event, with what it meant for the entry.
type Happening struct {
	Event
	// IsRequest says that it was only asked for, and needed a person's verdict.
	IsRequest bool
	// Answers is, for a verdict, the actions of the requests that it decided.
	Answers []string
	// Ending is the action that ended a conflict: close, reject or redact.
	Ending string

	cause ledger.Event // which gives it its place
}

// maxRelatives limits the entries that are searched for a conflict.
const maxRelatives = 100

// ChronicleOf returns an entry's history, with what replaced it and how its conflicts ended.
func ChronicleOf(ctx context.Context, l *txn.Ledger, id string) (list []Happening, err error) {
	l, err = everywhere.LedgerOf(ctx, l, id)
	if err != nil {
		return nil, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		r, err := resolveVisible(tx, id)
		if err != nil {
			return err
		}
		list, err = chronicle(tx, r)
		if err != nil {
			return err
		}
		return tx.Secrets.Known().MaskFields(&list)
	})
	return list, err
}

func chronicle(tx *txn.Tx, r ledger.Record) ([]Happening, error) {
	own, err := happeningsOf(tx, r)
	if err != nil {
		return nil, err
	}
	replacements, err := replacementsOf(tx, r)
	if err != nil {
		return nil, err
	}
	own = append(own, replacements...)
	ends, err := conflictEnds(tx, r, own)
	all := slices.Concat(own, ends)
	slices.SortStableFunc(all, func(a, b Happening) int { return ledger.Compare(a.cause, b.cause) })
	return all, err
}

// happeningsOf returns an entry's own events.
func happeningsOf(tx *txn.Tx, r ledger.Record) ([]Happening, error) {
	shown, events, err := historyOf(tx, r)
	if err != nil {
		return nil, err
	}
	list := make([]Happening, len(events))
	place := map[ledger.Hash]int{}
	for i, e := range events {
		place[e.Hash] = i
		waits := slices.ContainsFunc(r.Challenges, func(c ledger.Challenge) bool { return c.Event == e.Hash })
		list[i] = Happening{Event: shown[i], IsRequest: waits, cause: e}
		if e.Op != ledger.OpApprove && e.Op != ledger.OpReject {
			continue
		}
		for _, ref := range e.Refs {
			if asked, found := place[ref]; found {
				list[asked].IsRequest = true
				list[i].Answers = append(list[i].Answers, list[asked].Action)
			}
		}
	}
	return list, nil
}

// tookEffect returns the happening by which one of list came to hold: itself, or the approval of a request.
func tookEffect(list []Happening, h Happening) (Happening, bool) {
	if !h.IsRequest {
		return h, true
	}
	for _, later := range list {
		if later.cause.Op == ledger.OpApprove && slices.Contains(later.cause.Refs, h.cause.Hash) {
			return later, true
		}
	}
	return h, false
}

// replacementsOf returns a happening for each entry that replaced r.
func replacementsOf(tx *txn.Tx, r ledger.Record) (list []Happening, _ error) {
	successors, err := tx.Store.Replacements(r)
	if err != nil {
		return nil, err
	}
	for _, next := range tx.Visible(successors) {
		theirs, err := happeningsOf(tx, next)
		if err != nil {
			return nil, err
		}
		if len(theirs) == 0 { // its events are damaged, which fsck reports
			continue
		}
		i := slices.IndexFunc(theirs, func(h Happening) bool {
			return slices.Contains(r.ReplacedBy, ledger.Link{Entry: next.ID, Event: h.cause.Hash})
		})
		h, _ := tookEffect(theirs, theirs[max(i, 0)]) // a next step or a value replaces by being added
		list = append(list, h.about(Replaced, next))
	}
	return list, nil
}

// about returns h as it concerns another entry.
func (h Happening) about(action string, other ledger.Record) Happening {
	h.Action, h.Target, h.Why = action, new(linkTo(other)), ""
	return Happening{Event: h.Event, cause: h.cause}
}

// conflictEnds returns how each conflict of r ended, given all else that happened to it.
func conflictEnds(tx *txn.Tx, r ledger.Record, own []Happening) (list []Happening, _ error) {
	rivals, err := formerRivals(tx, r)
	if err != nil {
		return nil, err
	}
	mine := spanOf(r, own)
	for _, rival := range rivals {
		happenings, err := happeningsOf(tx, rival)
		if err != nil {
			return nil, err
		}
		theirs := spanOf(rival, happenings)
		first, action := theirs, Outlasted
		if mine.endsBefore(theirs) {
			first, action = mine, Yielded
		}
		if first.ending == "" || first.ending == Replaced { // a replacement carries the conflict on
			continue
		}
		if !mine.beganBefore(first.end) || !theirs.beganBefore(first.end) {
			continue
		}
		h := first.end.about(action, rival)
		h.Ending = first.ending
		list = append(list, h)
	}
	return list, nil
}

// A span is the time in which an entry was live, and replaced another.
type span struct {
	start  *Happening // nil if it never replaced one
	end    Happening
	ending string // the action that ended it, or "" if none has
}

func spanOf(r ledger.Record, list []Happening) (s span) {
	for _, h := range list {
		effective, holds := tookEffect(list, h)
		switch {
		case !holds:
		case h.Action == string(ledger.Supersedes) && s.start == nil:
			s.start = &effective
		case h.Action == string(ledger.OpReopen):
			s.ending = ""
		case s.ending == "" && !r.Status.Live() && h.withdraws():
			s.end, s.ending = effective, h.Action
		}
	}
	return s
}

func (h Happening) withdraws() bool {
	switch h.Action {
	case Replaced, string(ledger.OpClose), string(ledger.OpRedact):
		return true
	}
	return h.Action == string(ledger.OpReject) && len(h.Answers) == 0
}

func (s span) beganBefore(h Happening) bool {
	return s.start != nil && ledger.Compare(s.start.cause, h.cause) < 0
}

func (s span) endsBefore(other span) bool {
	return s.ending != "" && (other.ending == "" || ledger.Compare(s.end.cause, other.end.cause) < 0)
}

// formerRivals returns the entries that replace what r does, by another line, and that nothing has replaced.
func formerRivals(tx *txn.Tx, r ledger.Record) ([]ledger.Record, error) {
	targets := func(r ledger.Record) ([]ledger.Hash, error) { return replacedByLinks(tx, r) }
	ancestors, err := relatives(tx, []ledger.Record{r}, targets)
	if err != nil || len(ancestors) == 0 {
		return nil, err
	}
	successors := func(from ledger.Record) (ids []ledger.Hash, _ error) {
		for _, link := range from.ReplacedBy {
			if link.Entry != r.ID {
				ids = append(ids, link.Entry)
			}
		}
		return ids, nil
	}
	rivals, err := relatives(tx, ancestors, successors)
	if err != nil {
		return nil, err
	}
	rejected, err := rejectedReplacements(tx, ancestors)
	rivals = slices.DeleteFunc(append(rivals, rejected...), func(other ledger.Record) bool {
		return other.ID == r.ID || len(other.ReplacedBy) > 0 || slices.Contains(other.Replaces, r.ID)
	})
	return tx.Visible(rivals), err
}

// relatives returns the entries that step leads to from some others, directly or not.
func relatives(
	tx *txn.Tx, from []ledger.Record, step func(ledger.Record) ([]ledger.Hash, error),
) ([]ledger.Record, error) {
	all := slices.Clone(from)
	for i := 0; i < len(all) && len(all) < len(from)+maxRelatives; i++ {
		ids, err := step(all[i])
		if err != nil {
			return nil, err
		}
		found, err := tx.Store.Lookup(ids...)
		if err != nil {
			return nil, err
		}
		for _, r := range found {
			if !slices.ContainsFunc(all, func(known ledger.Record) bool { return known.ID == r.ID }) {
				all = append(all, r)
			}
		}
	}
	return all[len(from):], nil
}

// replacedByLinks returns the entries that r replaces or, if it is rejected, that it was set to replace.
func replacedByLinks(tx *txn.Tx, r ledger.Record) (ids []ledger.Hash, _ error) {
	if !r.TurnedDown {
		return r.Replaces, nil
	}
	events, err := tx.Store.History(r.ID)
	for _, e := range events {
		if e.Rel == ledger.Supersedes {
			ids = append(ids, e.Target)
		}
	}
	return ids, err
}

// rejectedReplacements returns those of the latest rejected entries that were set to replace one of old.
func rejectedReplacements(tx *txn.Tx, old []ledger.Record) (list []ledger.Record, _ error) {
	rejected, err := tx.Store.Rejected(maxRelatives)
	if err != nil {
		return nil, err
	}
	for _, r := range rejected {
		targets, err := replacedByLinks(tx, r)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(old, func(o ledger.Record) bool { return slices.Contains(targets, o.ID) }) {
			list = append(list, r)
		}
	}
	return list, nil
}
