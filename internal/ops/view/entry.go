// Package view works out what is derived on each read, such as a claim's standing or an effect's
// state, and gives records the form in which they are printed as JSON.
package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Content is what an author writes. Each field after On belongs
// to the kinds named beside it.
type Content struct {
	// Kind is goal, todo, next, check, constraint, decision, dead-end, finding, note or profile.
	// baton itself makes others, such as receipt, effect and handoff.
	Kind string   `json:"kind"`
	Text string   `json:"text"`
	Why  string   `json:"why,omitempty"`
	On   []string `json:"on,omitempty"` // the files and folders that it is about

	DoneWhen  string `json:"done_when,omitempty"`  // of a goal
	ReplyTo   string `json:"reply_to,omitempty"`   // of a goal
	WaitingOn string `json:"waiting_on,omitempty"` // of a todo
	Due       string `json:"due,omitempty"`        // of a todo
	Every     string `json:"every,omitempty"`      // of a todo
	Command   string `json:"command,omitempty"`    // of a next step or a check
	PassMeans string `json:"pass_means,omitempty"` // of a next step
	FailMeans string `json:"fail_means,omitempty"` // of a next step
	Observed  string `json:"observed,omitempty"`   // of a dead end
	How       string `json:"how,omitempty"`        // of a finding
}

// An Entry is a piece of the ledger and where it stands. Look-ups also return
// steps of the trail in this form, with the kind "trail".
type Entry struct {
	ID  string `json:"id"`
	Ref string `json:"ref"` // the shortest unambiguous form of ID
	Content

	// Status is current, proposed, superseded, closed, rejected or redacted.
	Status string `json:"status"`
	// Standing says how a claim is known: verified, stale, refuted, observed or unconfirmed.
	Standing string `json:"standing,omitempty"`
	// Receipt is what Standing rests on, or for a receipt its own record.
	Receipt *Receipt `json:"receipt,omitempty"`
	// Changed is the covered files that differ since that receipt.
	Changed []string `json:"changed,omitempty"`
	// Effect is set for an attempt at an effect.
	Effect *Effect `json:"effect,omitempty"`
	// Value is, for a version of a value, what it holds. Text is then its key.
	Value   string `json:"value,omitempty"`
	Deleted bool   `json:"deleted,omitzero"` // that version deletes the key
	// Authority is who stands behind it: user, approved or agent.
	Authority string `json:"authority,omitempty"`
	// Reason is why it was closed or rejected.
	Reason  string `json:"reason,omitempty"`
	Task    string `json:"task,omitempty"`   // the name of the task that it is scoped to
	Private bool   `json:"private,omitzero"` // it stays in this clone
	Step    string `json:"step,omitempty"`   // for the trail: turn, reply, command, edit, plan and so on

	Actor  Actor     `json:"actor"` // who added it
	Time   time.Time `json:"time,omitzero"`
	Commit string    `json:"commit,omitempty"` // at which it was added
	Origin *Origin   `json:"origin,omitempty"` // if it was imported
	// Quote is the words that it was distilled from.
	Quote string `json:"quote,omitempty"`
	// Source is the id of their step, if this clone's trail has it.
	Source string `json:"source,omitempty"`
	// Queued says that the write waits in the spool, since the caller's sandbox
	// keeps it from the ledger.
	Queued bool `json:"queued,omitzero"`

	Supersedes   []Link      `json:"supersedes,omitempty"`
	SupersededBy []Link      `json:"superseded_by,omitempty"`
	Because      []Link      `json:"because,omitempty"`   // what it rests on
	Evidence     []Link      `json:"evidence,omitempty"`  // what bears it out
	Conflicts    []Link      `json:"conflicts,omitempty"` // live entries that replace the same one
	Flagged      []Link      `json:"flagged,omitempty"`   // its premises that are withdrawn, refuted, or flagged themselves
	Rivals       []Link      `json:"rivals,omitempty"`    // proposals that would supersede it
	Challenges   []Challenge `json:"challenges,omitempty"`
}

// A Link is another entry, in short.
type Link struct {
	ID      string `json:"id"`
	Ref     string `json:"ref"`
	Kind    string `json:"kind"`
	Text    string `json:"text"`
	Why     string `json:"why,omitempty"`
	Status  string `json:"status"`
	Refuted bool   `json:"refuted,omitzero"` // only for the premise of a flagged entry
}

// An Origin is what the file that an entry came in says of it. It gives no authority.
type Origin struct {
	Signer    string    `json:"signer,omitempty"` // the fingerprint of the key that signed the file, if one did
	Authority string    `json:"authority,omitempty"`
	Actor     Actor     `json:"actor,omitzero"`
	Time      time.Time `json:"time,omitzero"`
	// Format is that of another system's file.
	Format string `json:"format,omitempty"`
	// Source names that file, and the item in it.
	Source string `json:"source,omitempty"`
}

// A Challenge is something that an agent asked for and only a person can grant,
// by approving the entry.
type Challenge struct {
	Action string `json:"action"` // close, reopen, redact or supersede
	Why    string `json:"why,omitempty"`
	Target *Link  `json:"target,omitempty"` // what the entry would supersede
}

// An Actor is who did something.
type Actor struct {
	Person  bool   `json:"person"`           // false for an agent or a program
	Client  string `json:"client,omitempty"` // such as claude or codex
	Model   string `json:"model,omitempty"`
	Session string `json:"session,omitempty"`
}

func (c Content) ToEntry(kind ledger.Kind) ledger.Entry {
	return ledger.Entry{
		Kind: kind, Text: c.Text, Why: c.Why, On: c.On,
		DoneWhen: c.DoneWhen, ReplyTo: c.ReplyTo, WaitingOn: c.WaitingOn, Due: c.Due, Every: c.Every,
		Command: c.Command, PassMeans: c.PassMeans, FailMeans: c.FailMeans, Observed: c.Observed, How: c.How,
	}
}

func ContentOf(r ledger.Record) Content {
	e := r.Entry
	return Content{
		Kind: string(r.Kind), Text: r.Text(), Why: e.Why, On: e.On,
		DoneWhen: e.DoneWhen, ReplyTo: e.ReplyTo, WaitingOn: e.WaitingOn, Due: e.Due, Every: e.Every,
		Command: e.Command, PassMeans: e.PassMeans, FailMeans: e.FailMeans, Observed: e.Observed, How: e.How,
	}
}

func LinksTo(records []ledger.Record) []Link {
	var links []Link
	for _, r := range records {
		links = append(links, Link{ID: string(r.ID), Ref: r.Ref, Kind: string(r.Kind), Text: r.Text(), Why: r.Entry.Why, Status: string(r.Status)})
	}
	return links
}

// EntryOf returns the public form of a record.
func EntryOf(tx *txn.Tx, r ledger.Record) (Entry, error) {
	e := Entry{
		ID: string(r.ID), Ref: r.Ref, Content: ContentOf(r), Status: string(r.Status), Authority: string(r.Authority),
		Private: r.Private, Actor: Actor(r.Actor), Time: r.Added, Commit: r.Commit, Quote: r.Entry.Quote,
		Value: r.Entry.Value, Deleted: r.Entry.Deleted,
	}
	var err error
	if e.Source, err = SourceRef(tx, r); err != nil {
		return e, err
	}
	if e.Origin, err = originOfEntry(tx, r); err != nil {
		return e, err
	}
	if err := addEvidence(tx, &e, r); err != nil {
		return e, err
	}
	for links, ids := range map[*[]Link][]ledger.Hash{
		&e.Supersedes: r.Replaces, &e.Because: r.Because, &e.Evidence: r.Evidence,
		&e.Conflicts: r.Conflicts, &e.Rivals: r.Rivals,
	} {
		records, err := tx.Store.Lookup(ids...)
		if err != nil {
			return e, err
		}
		*links = LinksTo(records)
	}
	replacements, err := tx.Store.Replacements(r)
	if err != nil {
		return e, err
	}
	e.SupersededBy = LinksTo(replacements)
	if id := r.Scope.Task(); id != "" {
		task, _, err := tx.Store.Record(id)
		if err != nil {
			return e, err
		}
		e.Task = task.Text()
	}
	if e.Challenges, err = ChallengesOf(tx, r); err != nil {
		return e, err
	}
	e.Reason, err = tx.Store.Reason(r.Reason)
	return e, err
}

func originOfEntry(tx *txn.Tx, r ledger.Record) (*Origin, error) {
	from := r.Origin
	if from == nil {
		return nil, nil
	}
	origin := &Origin{Signer: from.Signer, Authority: string(from.Authority), Actor: Actor(from.Actor), Time: from.Time, Format: from.Format}
	if from.Format == "" {
		return origin, nil
	}
	events, err := tx.Store.History(r.ID)
	if i := slices.IndexFunc(events, func(e ledger.Event) bool { return e.Origin != nil }); i >= 0 {
		origin.Source, err = tx.Store.Reason(events[i].Reason)
	}
	return origin, err
}

// SourceRef returns the id of the step that r was distilled from, or "".
func SourceRef(tx *txn.Tx, r ledger.Record) (string, error) {
	if r.Source.Session == "" {
		return "", nil
	}
	s, ok, err := tx.Store.Session(r.Source.Session)
	if !ok {
		return "", err
	}
	return store.StepRef(s.N, r.Source.Step), err
}

// addEvidence fills in all that depends on what was run.
func addEvidence(tx *txn.Tx, e *Entry, r ledger.Record) error {
	p, err := ProofOf(tx, r)
	if err != nil {
		return err
	}
	e.Standing, e.Receipt, e.Changed = string(p.Standing), cmp.Or(ReceiptOf(r), ReceiptOf(p.Receipt)), p.Changed
	if r.Kind == ledger.Effect {
		effect, err := EffectOf(tx, r)
		if e.Effect = &effect; err != nil {
			return err
		}
	}
	shaky, err := ShakyPremises(tx, r)
	for _, p := range shaky {
		link := LinksTo([]ledger.Record{p.Record})[0]
		link.Refuted = p.Refuted
		e.Flagged = append(e.Flagged, link)
	}
	return err
}

func ChallengesOf(tx *txn.Tx, r ledger.Record) ([]Challenge, error) {
	var list []Challenge
	for _, c := range r.Challenges {
		why, err := tx.Store.Reason(c.Reason)
		if err != nil {
			return nil, err
		}
		challenge := Challenge{Action: string(c.Op), Why: why}
		if c.Op == ledger.OpLink {
			target, err := tx.Store.Lookup(c.Target)
			if err != nil || len(target) == 0 {
				return nil, err
			}
			challenge.Action, challenge.Target = "supersede", &LinksTo(target)[0]
		}
		list = append(list, challenge)
	}
	return list, nil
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

func StepEntry(s trail.Step, client string) Entry {
	e := Entry{
		ID: s.Ref, Ref: s.Ref, Content: Content{Kind: "trail", Text: s.Words()}, Step: string(s.Kind), Time: s.At,
		Status: string(ledger.Current), Standing: "observed", Private: true, Actor: Actor{Client: client},
	}
	switch {
	case s.Kind == trail.Erased:
		e.Status, e.Text, e.Standing = string(ledger.Redacted), "[redacted]", ""
	case s.Kind == trail.Marker:
		e.Text = s.Text
	case s.Kind == trail.Turn && s.Source == "":
		e.Authority, e.Actor.Person, e.Text, e.ReplyTo = string(ledger.ByUser), true, s.Text, s.Prompt
	case s.Kind == trail.Command:
		e.Text, e.Observed = s.Text, s.Verdict()
	case s.Kind == trail.Reply, s.Kind == trail.Summary, s.Kind == trail.Subagent:
		e.Standing = "unconfirmed" // that it was said was seen, but not that it is true
	}
	return e
}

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

// QuotedStep returns the step that r was distilled from. It is the zero step if
// there is none, or it has been pruned.
func QuotedStep(tx *txn.Tx, r ledger.Record) (trail.Step, error) {
	if r.Source.Session == "" {
		return trail.Step{}, nil
	}
	s, err := tx.LoadSession(r.Source.Session)
	if err != nil {
		return trail.Step{}, err
	}
	if i := slices.IndexFunc(s.Steps, func(step trail.Step) bool { return step.Seq == r.Source.Step }); i >= 0 {
		return s.Steps[i], nil
	}
	return trail.Step{}, nil
}
