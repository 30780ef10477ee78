// Package view works out what is derived on each read, such as a claim's standing or an effect's
// state, and gives records the form in which they are printed as JSON.
package view

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// Content is what an author writes. Each field after Hold belongs
// to the kinds named beside it.
type Content struct {
	// Kind is goal, todo, next, check, constraint, decision, dead-end, finding, note or profile.
	// baton itself makes others, such as receipt, effect and handoff.
	Kind string   `json:"kind"`
	Text string   `json:"text"`          // what it says
	Why  string   `json:"why,omitempty"` // the reason that its author gave
	On   []string `json:"on,omitempty"`  // the files and folders that it is about
	// Hold asks, in a constraint, that hooks refuse an agent's edits of those files and folders.
	Hold bool `json:"hold,omitzero"`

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
	// FailedIn is the id of a step or a receipt in which its command has failed since.
	FailedIn string `json:"failed_in,omitempty"`
	// Effect is set for an attempt at an effect.
	Effect *Effect `json:"effect,omitempty"`
	// Value is, for a version of a value, what it holds. Text is then its key.
	Value   string `json:"value,omitempty"`
	Deleted bool   `json:"deleted,omitzero"` // that version deletes the key
	// Authority is who stands behind it: user, approved or agent.
	Authority string `json:"authority,omitempty"`
	// Holding says that its hold is in force: it is current, and a person wrote or approved it.
	Holding bool `json:"holding,omitzero"`
	// Unconfirmed is the person's word that decided its status or its outcome, if no reviewer has confirmed that.
	Unconfirmed *Unconfirmed `json:"unconfirmed,omitempty"`
	// RejectedBefore is, for an agent's entry, one in nearly the same words that a person turned down.
	RejectedBefore *Rejection `json:"rejected_before,omitempty"`
	// Reason is why it was closed or rejected.
	Reason  string `json:"reason,omitempty"`
	Task    string `json:"task,omitempty"`   // the name of the task that it is scoped to
	Private bool   `json:"private,omitzero"` // it stays in this clone
	Step    string `json:"step,omitempty"`   // for the trail: turn, reply, command, edit, plan and so on

	// Everywhere says that it applies to all the user's projects, and is in none of their ledgers.
	Everywhere bool `json:"everywhere,omitzero"`
	// Blame is set for the kind "lines", which baton why makes. Its text, time and commit are those of their commit.
	Blame *Blame `json:"blame,omitempty"`
	// Explains is, for a step that follows such an entry, its id. The text of a reply is then only a passage.
	Explains string `json:"explains,omitempty"`

	// Session is, for the trail, the id that the client gave the session.
	Session string `json:"session,omitempty"`
	// Passage is, for a step that a search found, the part of it that matches.
	Passage string `json:"passage,omitempty"`
	// Request is the start of the request that such a step answers.
	Request string `json:"request,omitempty"`

	Actor  Actor     `json:"actor"`            // who added it
	Time   time.Time `json:"time,omitzero"`    // when it was added
	Commit string    `json:"commit,omitempty"` // at which it was added
	Origin *Origin   `json:"origin,omitempty"` // if it was imported
	// Quote is the words that it was distilled from.
	Quote string `json:"quote,omitempty"`
	// Source is the id of their step, if this clone's trail has it.
	Source string `json:"source,omitempty"`
	// Queued says that the write waits in the spool, since the caller's sandbox
	// keeps it from the ledger.
	Queued bool `json:"queued,omitzero"`

	Supersedes   []Link `json:"supersedes,omitempty"`    // the entries that it replaces
	SupersededBy []Link `json:"superseded_by,omitempty"` // the entries that replace it
	Because      []Link `json:"because,omitempty"`       // what it rests on
	Evidence     []Link `json:"evidence,omitempty"`      // what bears it out
	Conflicts    []Link `json:"conflicts,omitempty"`     // live entries that replace the same one
	// Flagged is its premises that are withdrawn, refuted, or flagged themselves.
	Flagged    []Link      `json:"flagged,omitempty"`
	Rivals     []Link      `json:"rivals,omitempty"`     // proposals that would supersede it
	Challenges []Challenge `json:"challenges,omitempty"` // what agents have asked a person to do with it
}

// A Link is another entry, in short.
type Link struct {
	ID      string `json:"id"`
	Ref     string `json:"ref"`
	Kind    string `json:"kind"`             // as in the entry
	Text    string `json:"text"`             // what it says
	Why     string `json:"why,omitempty"`    // the reason that its author gave
	Status  string `json:"status"`           // as in the entry
	Refuted bool   `json:"refuted,omitzero"` // only for the premise of a flagged entry
}

// An Origin is what the file that an entry came in says of it. It gives no authority.
type Origin struct {
	Signer    string    `json:"signer,omitempty"`    // the fingerprint of the key that signed the file, if one did
	Authority string    `json:"authority,omitempty"` // what the entry had where it came from
	Actor     Actor     `json:"actor,omitzero"`      // who added it there
	Time      time.Time `json:"time,omitzero"`       // when it was added there
	// Format is that of another system's file.
	Format string `json:"format,omitempty"`
	// Source names that file, and the item in it.
	Source string `json:"source,omitempty"`
}

// A Challenge is something that an agent asked for and only a person can grant,
// by approving the entry.
type Challenge struct {
	Action string `json:"action"`           // close, reopen, redact or supersede
	Why    string `json:"why,omitempty"`    // the reason that the agent gave
	Target *Link  `json:"target,omitempty"` // what the entry would supersede
	// Successors is the live entries that have replaced Target meanwhile. Approving makes a conflict with them.
	Successors []Link `json:"successors,omitempty"`
	// By is who asked. Only a server's pages know it.
	By Actor `json:"-"`
	// ByPerson says that it comes from somebody who says that they are a person, and is no reviewer.
	ByPerson bool `json:"by_person,omitzero"`
}

// Asker says who made the challenge.
func (c Challenge) Asker() string {
	if c.ByPerson {
		return "a person who is no reviewer"
	}
	return "an agent"
}

// ToEntry returns an entry of the given kind with this content. It has no scope, and is not checked.
func (c Content) ToEntry(kind ledger.Kind) ledger.Entry {
	return ledger.Entry{
		Kind:      kind,
		Text:      c.Text,
		Why:       c.Why,
		On:        c.On,
		Hold:      c.Hold,
		DoneWhen:  c.DoneWhen,
		ReplyTo:   c.ReplyTo,
		WaitingOn: c.WaitingOn,
		Due:       c.Due,
		Every:     c.Every,
		Command:   c.Command,
		PassMeans: c.PassMeans,
		FailMeans: c.FailMeans,
		Observed:  c.Observed,
		How:       c.How,
	}
}

// ContentOf returns what the author of a record wrote.
func ContentOf(r ledger.Record) Content {
	e := r.Entry
	return Content{
		Kind:      string(r.Kind),
		Text:      r.Text(),
		Why:       e.Why,
		On:        e.On,
		Hold:      e.Hold,
		DoneWhen:  e.DoneWhen,
		ReplyTo:   e.ReplyTo,
		WaitingOn: e.WaitingOn,
		Due:       e.Due,
		Every:     e.Every,
		Command:   e.Command,
		PassMeans: e.PassMeans,
		FailMeans: e.FailMeans,
		Observed:  e.Observed,
		How:       e.How,
	}
}
