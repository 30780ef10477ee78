package brief

import (
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/core/trail"
)

// An Audience is whom a brief is for.
type Audience int

// The audiences.
const (
	Successor Audience = iota // takes the task over
	Resumed                   // knows the task up to a point; the input holds only what came after
	Fresh                     // was handed nothing, and is not told to continue anything
)

// Input is all that a brief is made from.
type Input struct {
	Audience Audience
	Budget   int
	// Limit, if not 0, is a size in bytes that the brief must keep to even at
	// the cost of what is otherwise never cut.
	Limit int
	Now   time.Time

	Title string // what the work is called
	ID    string // the id in the marker, by which `baton show` prints everything; "" if there is no task yet

	// Entries are live. They are the best candidates, and Totals counts all.
	Entries []Entry
	Totals  map[ledger.Kind]int
	// Effects is all that are unsettled and the latest others, and MoreEffects counts the rest.
	Effects     []Effect
	MoreEffects int
	Rejected    []Rejection // the latest rulings that a person turned down
	Ended       []Entry     // for a resumed session: what it knew that no longer holds
	Tasks       []Task      // for a fresh session: the unfinished ones
	MoreTasks   bool
	Due         []Due         // for a fresh session: the todos of those tasks that are due or recur
	Standing    []recall.Rule // from all sessions, the oldest first
	Shared      []Shared      // from other clones, the latest first
	Gaps        Gaps
	Since       time.Time // for a fresh session: when its client was last here
	Unsynced    bool      // the project shares a ledger that this clone has never fetched
	Unreadable  bool      // the user has entries for all projects, which cannot be read
	Newer       int       // events that this version cannot read

	Source    *Source // nil if there is no session
	Compacted bool    // the reader is that session
	Leg       *Leg    // if the reader is one of a relay
	Partial   bool    // only part of a long session's trail was read
	Trail     infer.Digest
	Struck    []strike.Cut // what a person has taken out of Trail
	Hits      []trail.Step // steps that match the reader's query
	Git       *Git         // nil outside git, or if git did not answer
	GitSlow   bool         // git did not answer in time
}

// An Entry is a record with what the brief shows beside it.
type Entry struct {
	ledger.Record
	Step      string          // the id of the step that it was distilled from
	Relevance int             // higher comes first: see the constants
	Replaces  []ledger.Record // what it supersedes
	Proof     ledger.Proof    // if it is a claim
	Premises  []Premise       // those that are withdrawn, refuted or flagged
	Conflicts []ledger.Record
	Rivals    []ledger.Record // proposals that would supersede it
	Asks      []Ask
	Reason    string // why it was withdrawn
	// Unconfirmed says who decided on it, if no reviewer has confirmed that.
	Unconfirmed string
	// Repeats is a rejected entry that says nearly the same, or nil.
	Repeats *Rejection
}

// A Rejection is an entry that a person turned down, with their reason.
type Rejection struct{ Who, Ref, Kind, Text, Reason, Unconfirmed string }

// A Premise is an entry that another rests on.
type Premise struct {
	ledger.Record
	Refuted bool
}

// An Effect is the attempt that decides the state of an outside action.
type Effect struct {
	ledger.Record
	Running bool
}

// An Ask is a challenge that waits for review.
type Ask struct {
	Who, Action, Why string
	Target           string // the id of what the entry would supersede
}

// What makes an entry relevant. The values add up.
const (
	OfTask  = 1 // written during this task
	InPlay  = 2 // about a file that was edited or is uncommitted
	Matched = 4 // matches the reader's query
	Shaken  = 8 // refuted, or rests on a claim that is
)

// A Task is an unfinished task, for a list.
type Task struct {
	Name, Title, Branch string
	Last                time.Time // when it was last worked on
	Left                string    // how it was left, in a few words, if not in good order
}

// A Due is a todo of another task than the reader's.
type Due struct {
	ledger.Record
	Task string
}

// Empty reports whether the ledger and the gaps have nothing for the reader.
func (in Input) Empty() bool {
	entries := len(in.Entries) + len(in.Rejected) + len(in.Ended) + len(in.Standing) + len(in.Shared)
	return entries+len(in.Effects)+len(in.Tasks)+len(in.Due)+in.Gaps.count() == 0
}

// A Source is the session that is handed over.
type Source struct {
	Title     string // its client's
	Last      time.Time
	Earlier   int      // the sessions that came before it
	Sessions  []string // the ids by which `baton show` prints those and this one, oldest first
	Elsewhere string   // its folder, if that is not in this worktree
	Branch    string
	Delegated bool
	Imported  bool // it ran in another clone, by the word of a file
}

// here reports whether there is a session, and it ran in this worktree.
func (s *Source) here() bool { return s != nil && s.Elsewhere == "" && !s.Imported }

// Git is the state of the checkout.
type Git struct {
	Branch, Commit, Upstream string
	Ahead, Behind, Stashes   int
	Operation                string
	Dirty, Conflicted        []string
	Commits                  []activity.Commit // since the first session began, newest first
}
