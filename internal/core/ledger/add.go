package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/words"
)

// A View is the ledger as a writer finds it.
type View interface {
	// Record returns the entry with the given id, if there is one.
	Record(id Hash) (r Record, ok bool, err error)
	// Replacements returns the entries that directly supersede r.
	Replacements(r Record) ([]Record, error)
	// Rejected returns the latest entries that a person has rejected.
	Rejected(limit int) ([]Record, error)
	// Reason returns the text of a reason, or "" if there is none.
	Reason(id Hash) (string, error)
}

// An Addition is a request to add an entry.
type Addition struct {
	Entry                         Entry // normalized
	Supersedes, Because, Evidence []Record
	Private                       bool
	Quoted                        bool // the text was found in a user's turn
	Person                        bool
	Origin                        *Origin // it is imported
	Source                        Source  // where its quote is, if it is distilled
	// Reopen lets the addition bring back a closed entry, and Restate lets it
	// make an earlier next step the latest again. A writer that may be
	// replaying an old request sets neither.
	Reopen, Restate bool
	// Fresh says that its author is proposing it now, and can be told of an earlier verdict.
	Fresh bool
}

// PlanAdd returns the events that carry out a, which are none if the ledger
// already says all of it. The caller fills in who, when and where.
func PlanAdd(v View, a Addition) ([]Event, error) {
	id := a.Entry.ID()
	old, exists, err := v.Record(id)
	if err != nil {
		return nil, err
	}
	base := Event{Entry: id, Kind: a.Entry.Kind, Private: a.Private}
	if exists {
		// Saying private words again does not publish them, and words that are
		// already shared cannot be taken back by saying them in private.
		base.Private = old.Private
		if a.Private && !old.Private {
			return nil, nil
		}
	}
	if err := a.checkLinks(id, base.Private); err != nil {
		return nil, err
	}
	add := a.Entry.Add(base.Private)
	add.Quoted = a.Quoted
	add.Origin = a.Origin
	add.Source = a.Source
	if !exists {
		if err := a.refuseIfRejectedBefore(v); err != nil {
			return nil, err
		}
		return append([]Event{add}, a.planLinks(base, old.State, nil)...), nil
	}

	undo, err := a.linksToUndo(v, old)
	if err != nil {
		return nil, err
	}
	events, err := a.planRepeat(v, old, add, len(undo) > 0)
	if err != nil {
		return nil, err
	}
	return append(events, a.planLinks(base, old.State, undo)...), nil
}

// planRepeat plans the addition of an entry that the ledger already holds, as old.
// reinstates says that the addition supersedes an entry that had replaced old.
func (a Addition) planRepeat(v View, old Record, add Event, reinstates bool) ([]Event, error) {
	// A next step is displaced by a later one, with no link between them.
	displaced := old.Status == Superseded && len(old.ReplacedBy) == 0
	newPremise := slices.ContainsFunc(a.Because, func(r Record) bool { return !slices.Contains(old.Because, r.ID) })
	switch {
	case newPremise && !a.Person && old.Authority != ByAgent:
		return nil, Refusedf("a person stands behind %s, so only a person can give it a premise; "+
			"record a finding instead", old.Ref)
	case old.Status == Redacted:
		return nil, Refusedf("this text was redacted (%s) and cannot be added again", old.Ref)
	case old.Status == Rejected && (!reinstates || !a.Person):
		return nil, refuseRejected(v, old)
	case old.Status == Superseded && !displaced && !reinstates:
		return nil, refuseSuperseded(v, old)
	case old.Status == Closed && len(old.ReplacedBy) > 0 && a.Reopen && !reinstates:
		return nil, refuseSuperseded(v, old)
	case old.Status == Closed:
		alreadyAsked := !a.Person && old.challenged(OpReopen, "")
		if !a.Reopen || alreadyAsked {
			return nil, nil
		}
		return PlanReopen(old), nil
	}

	// A second add makes the entry the latest, and can raise its authority.
	restated := displaced && a.Restate
	reinstated := reinstates && (a.Person || old.Kind == Next)
	nowQuoted := a.Quoted && old.Status == Proposed && old.Authority == ByAgent
	if restated || reinstated || nowQuoted {
		return []Event{add}, nil
	}
	return nil, nil
}

// PlanPublish plans the sharing of a distilled entry that a person stands behind,
// given the entries that it supersedes. Its links to private ones stay local.
func PlanPublish(r Record, replaced []Record) []Event {
	if !r.Distilled || !r.Private || r.Authority == ByAgent || !r.Status.Live() {
		return nil
	}
	shared := filter(replaced, func(old Record) bool { return !old.Private })
	a := Addition{Person: true, Supersedes: shared}
	links := a.planLinks(Event{Entry: r.ID, Kind: r.Kind}, State{}, nil)
	return append([]Event{r.Entry.Add(false)}, links...)
}

// refuseIfRejectedBefore refuses an agent's ruling in the very words of one that a person rejected,
// whatever reason it gives this time.
func (a Addition) refuseIfRejectedBefore(v View) error {
	const lookedAt = 1000
	if a.Person || a.Quoted || !a.Fresh || !a.Entry.Kind.IsRuling() {
		return nil
	}
	rejected, err := v.Rejected(lookedAt)
	if err != nil {
		return err
	}
	for _, r := range rejected {
		applies := r.Scope == Project || a.Entry.Scope == Project || r.Scope == a.Entry.Scope
		samePaths := len(r.Entry.On) == 0 || slices.Equal(r.Entry.On, a.Entry.On)
		if r.Kind == a.Entry.Kind && applies && samePaths && words.Same(r.Entry.Text, a.Entry.Text) {
			return refuseRejected(v, r)
		}
	}
	return nil
}

// refuseRejected returns the error that says why r was rejected, and how to bring it back.
func refuseRejected(v View, r Record) error {
	why, err := v.Reason(r.Reason)
	if err != nil {
		return err
	}
	return Refusedf("a person rejected this %s (%s)%s; only a person can bring it back, with: baton approve %[2]s",
		r.Kind, r.Ref, because(why))
}

// refuseSuperseded returns the error that says what replaced r, and how to bring it back.
func refuseSuperseded(v View, r Record) error {
	replacements, err := v.Replacements(r)
	if err != nil {
		return err
	}
	var said, flags []string
	for _, next := range replacements {
		said = append(said, fmt.Sprintf("%s %q%s", next.Ref, next.Text(), because(next.Entry.Why)))
		// Superseding any but the end of the chain would make a conflict.
		last, err := endOfChain(v, next)
		if err != nil {
			return err
		}
		flags = append(flags, "--supersedes "+last.Ref)
	}
	return Refusedf("this %s (%s) was superseded by %s; to reinstate it, add it with %s",
		r.Kind, r.Ref, strings.Join(said, " and "), strings.Join(flags, " "))
}

// endOfChain follows the replacements of r for as long as there is exactly one.
func endOfChain(v View, r Record) (Record, error) {
	const maxHops = 1000
	for range maxHops {
		if r.Status != Superseded || len(r.ReplacedBy) != 1 {
			break
		}
		next, _, err := v.Record(r.ReplacedBy[0].Entry)
		if err != nil {
			return Record{}, err
		}
		r = next
	}
	return r, nil
}

func because(why string) string {
	if why == "" {
		return ""
	}
	return fmt.Sprintf(" because %q", why)
}
