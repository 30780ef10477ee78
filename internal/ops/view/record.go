package view

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file turns the store's records into the forms that entry.go declares.

// EntryOf returns the public form of a record, with its standing and its links.
// It does not check that the caller may see the record. It masks the project's secrets, since the record
// may be older than their place in a .env file, and a front end may cut or quote them past recognition.
func EntryOf(tx *txn.Tx, r ledger.Record) (Entry, error) {
	e := Entry{
		ID:         string(r.ID),
		Ref:        r.Ref,
		Content:    ContentOf(r),
		Status:     string(r.Status),
		Authority:  string(r.Authority),
		Holding:    r.Holds(),
		Everywhere: r.Scope == ledger.Everywhere,
		Private:    r.Private,
		Time:       r.Added,
		Commit:     r.Commit,
		Quote:      r.Entry.Quote,
		Value:      r.Entry.Value,
		Deleted:    r.Entry.Deleted,
	}
	var err error
	e.Actor, err = authorOf(tx, r)
	if err != nil {
		return e, err
	}
	e.Source, err = SourceRef(tx, r)
	if err != nil {
		return e, err
	}
	e.Origin, err = originOf(tx, r)
	if err != nil {
		return e, err
	}
	if err := e.addEvidence(tx, r); err != nil {
		return e, err
	}
	if err := e.addLinks(tx, r); err != nil {
		return e, err
	}
	if id := r.Scope.Task(); id != "" {
		task, _, err := tx.Store.Record(id)
		if err != nil {
			return e, err
		}
		e.Task = task.Text()
	}
	e.Unconfirmed, err = UnconfirmedOf(tx, r)
	if err != nil {
		return e, err
	}
	e.RejectedBefore, err = RejectedLike(tx, r, false)
	if err != nil {
		return e, err
	}
	e.Challenges, err = ChallengesOf(tx, r)
	if err != nil {
		return e, err
	}
	e.Reason, err = tx.Store.Reason(r.Reason)
	if err != nil {
		return e, err
	}
	err = tx.Secrets.Known().MaskFields(&e)
	return e, err
}

// originOf returns where an imported record came from, or nil for any other.
func originOf(tx *txn.Tx, r ledger.Record) (*Origin, error) {
	from := r.Origin
	if from == nil {
		return nil, nil
	}
	origin := &Origin{
		Signer:    from.Signer,
		Authority: string(from.Authority),
		Actor:     Unnamed(from.Actor),
		Time:      from.Time,
		Format:    from.Format,
	}
	if from.Format == "" {
		return origin, nil
	}
	// The name of another system's file is stored as the reason of the event that imported it.
	events, err := tx.Store.History(r.ID)
	if err != nil {
		return origin, err
	}
	if i := slices.IndexFunc(events, func(e ledger.Event) bool { return e.Origin != nil }); i >= 0 {
		origin.Source, err = tx.Store.Reason(events[i].Reason)
	}
	return origin, err
}

// addEvidence fills in all that depends on what was run.
func (e *Entry) addEvidence(tx *txn.Tx, r ledger.Record) error {
	proof, err := ProofOf(tx, r)
	if err != nil {
		return err
	}
	e.Standing = string(proof.Standing)
	e.Receipt = cmp.Or(ReceiptOf(r), ReceiptOf(proof.Receipt))
	e.Changed = proof.Changed
	e.FailedIn = proof.FailedIn
	if r.Kind == ledger.Effect {
		effect, err := EffectOf(tx, r)
		if err != nil {
			return err
		}
		e.Effect = &effect
	}
	shaky, err := ShakyPremises(tx, r)
	if err != nil {
		return err
	}
	for _, premise := range shaky {
		link := linkTo(premise.Record)
		link.Refuted = premise.Refuted
		e.Flagged = append(e.Flagged, link)
	}
	return nil
}

// addLinks fills in the entries that r is linked to, as far as the caller may see them.
// A private entry can replace a shared one, and a link would give away its words.
func (e *Entry) addLinks(tx *txn.Tx, r ledger.Record) error {
	for _, field := range []struct {
		links *[]Link
		ids   []ledger.Hash
	}{
		{&e.Supersedes, r.Replaces},
		{&e.Because, r.Because},
		{&e.Evidence, r.Evidence},
		{&e.Conflicts, r.Conflicts},
		{&e.Rivals, r.Rivals},
	} {
		records, err := tx.Store.Lookup(field.ids...)
		if err != nil {
			return err
		}
		*field.links = LinksTo(tx.Visible(records))
	}
	replacements, err := tx.Store.Replacements(r)
	if err != nil {
		return err
	}
	e.SupersededBy = LinksTo(tx.Visible(replacements))
	return nil
}

// LinksTo returns a link to each of records, or nil if there are none.
func LinksTo(records []ledger.Record) []Link {
	var links []Link
	for _, r := range records {
		links = append(links, linkTo(r))
	}
	return links
}

func linkTo(r ledger.Record) Link {
	return Link{
		ID:     string(r.ID),
		Ref:    r.Ref,
		Kind:   string(r.Kind),
		Text:   r.Text(),
		Why:    r.Entry.Why,
		Status: string(r.Status),
	}
}

// ChallengesOf returns the public form of a record's challenges.
func ChallengesOf(tx *txn.Tx, r ledger.Record) ([]Challenge, error) {
	var list []Challenge
	for _, c := range r.Challenges {
		why, err := tx.Store.Reason(c.Reason)
		if err != nil {
			return nil, err
		}
		challenge := Challenge{Action: string(c.Op), Why: why, ByPerson: c.Claimed}
		challenge.By, err = askerOf(tx, r, c)
		if err != nil {
			return nil, err
		}
		if c.Op == ledger.OpLink {
			target, _, err := tx.Store.Record(c.Target) // the fold makes a challenge only of a link to a known entry
			if err != nil {
				return nil, err
			}
			challenge.Action = "supersede"
			challenge.Target = new(linkTo(target))
			challenge.Successors, err = successorsOf(tx, target, r)
			if err != nil {
				return nil, err
			}
		}
		list = append(list, challenge)
	}
	return list, nil
}

// successorsOf returns the live entries at the ends of old's chains of replacement. It leaves out the
// chains that pass through proposal, or through another entry that it is to replace.
func successorsOf(tx *txn.Tx, old, proposal ledger.Record) ([]Link, error) {
	seen := map[ledger.Hash]bool{proposal.ID: true}
	for _, c := range proposal.Challenges {
		seen[c.Target] = true
	}
	var ends []ledger.Record
	for queue := old.ReplacedBy; len(queue) > 0; queue = queue[1:] {
		id := queue[0].Entry
		if seen[id] || slices.Contains(proposal.Replaces, id) {
			continue
		}
		seen[id] = true
		next, _, err := tx.Store.Record(id)
		if err != nil {
			return nil, err
		}
		if next.Status.Live() {
			ends = append(ends, next)
		}
		queue = slices.Concat(queue, next.ReplacedBy)
	}
	return LinksTo(tx.Visible(ends)), nil
}

// EntriesOf returns the public form of records. It is never nil, so that no list is written as null.
func EntriesOf(tx *txn.Tx, records []ledger.Record) ([]Entry, error) {
	list := make([]Entry, len(records))
	for i, r := range records {
		e, err := EntryOf(tx, r)
		if err != nil {
			return nil, err
		}
		list[i] = e
	}
	return list, nil
}

// Find returns the public form of the records that match a query.
func Find(tx *txn.Tx, q store.Query) ([]Entry, error) {
	records, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	return EntriesOf(tx, records)
}

// Lookup returns the public form of the records with the given ids.
func Lookup(tx *txn.Tx, ids ...ledger.Hash) ([]Entry, error) {
	records, err := tx.Store.Lookup(ids...)
	if err != nil {
		return nil, err
	}
	return EntriesOf(tx, records)
}

// Reload returns the public form of an entry as it stands now.
func Reload(tx *txn.Tx, id ledger.Hash) (Entry, error) {
	r, _, err := tx.Store.Record(id)
	if err != nil {
		return Entry{}, err
	}
	return EntryOf(tx, r)
}

// ResolveAll returns the record for each id, which may be a prefix. It fails if one matches
// no entry, or several.
func ResolveAll(tx *txn.Tx, ids []string) ([]ledger.Record, error) {
	var records []ledger.Record
	for _, id := range ids {
		r, err := tx.Store.Resolve(id)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}
