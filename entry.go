package baton

import (
	"time"

	"github.com/baton/baton/internal/ops/view"
)

// Content is what an author writes. Each field after Hold belongs to the kinds named beside it.
type Content struct {
	// Kind is goal, todo, next or check, which belong to a task; or constraint, decision,
	// dead-end, finding, note or profile. baton itself makes entries of other kinds.
	Kind string
	Text string
	Why  string
	// On is the files and folders that it is about. In a [Draft] they are relative to the working
	// directory, and in an [Entry] to the top of the worktree. Copy them from one to the other
	// only if those are the same folder.
	On []string
	// Hold asks, in a constraint, that hooks refuse an agent's edits of On. They do once a person
	// has written or approved it.
	Hold bool

	DoneWhen  string // goal
	ReplyTo   string // goal
	WaitingOn string // todo
	Due       string // todo
	Every     string // todo
	Command   string // next, check
	PassMeans string // next
	FailMeans string // next
	Observed  string // dead-end: what was seen to happen; the suspected cause goes in Why
	How       string // finding
}

// An Entry is a piece of the ledger, and where it stands.
type Entry struct {
	ID  string
	Ref string // the shortest unambiguous form of ID
	Content

	// Status is current, proposed, superseded, closed, rejected or redacted.
	Status string
	// Reason is why it was closed or rejected.
	Reason string
	// Authority is who stands behind it: user, approved or agent.
	Authority string
	// Challenged says that an agent has asked for a change which waits for a person.
	Challenged bool

	// Standing says how a claim is known: verified, stale, refuted, observed or unconfirmed.
	// ReceiptCommand is the command that this rests on, and Changed the covered files that differ since,
	// from the top of the worktree.
	Standing       string
	ReceiptCommand string
	Changed        []string

	Task    string // the name of its task, or "" for the project's
	Private bool
	Time    time.Time // when it was added
	// Session, Passage and Request are for a step that a search found: the id that its client gave
	// the session, the part of the step that matches, and the start of the request that it answers.
	Session, Passage, Request string
	// Queued says that a sandbox blocked the write, which waits in the spool.
	Queued bool

	// These are ids. Flagged lists the entry's premises that are withdrawn, refuted or flagged themselves.
	Supersedes, SupersededBy, Because, Evidence, Flagged []string
}

func entryOf(e view.Entry) Entry {
	out := Entry{
		ID:           e.ID,
		Ref:          e.Ref,
		Content:      Content(e.Content),
		Status:       e.Status,
		Reason:       e.Reason,
		Authority:    e.Authority,
		Challenged:   len(e.Challenges) > 0,
		Standing:     e.Standing,
		Changed:      e.Changed,
		Task:         e.Task,
		Private:      e.Private,
		Time:         e.Time,
		Session:      e.Session,
		Passage:      e.Passage,
		Request:      e.Request,
		Queued:       e.Queued,
		Supersedes:   ids(e.Supersedes),
		SupersededBy: ids(e.SupersededBy),
		Because:      ids(e.Because),
		Evidence:     ids(e.Evidence),
		Flagged:      ids(e.Flagged),
	}
	if e.Receipt != nil {
		out.ReceiptCommand = e.Receipt.Command
	}
	return out
}

func entriesOf(entries []view.Entry) (list []Entry) {
	for _, e := range entries {
		list = append(list, entryOf(e))
	}
	return list
}

func ids(links []view.Link) (list []string) {
	for _, link := range links {
		list = append(list, link.ID)
	}
	return list
}
