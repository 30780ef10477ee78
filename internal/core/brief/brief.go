// Package brief chooses and words what the next agent is told, within a budget.
// It is pure: the same [Input] always gives the same text.
package brief

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

const (
	// DefaultBudget is in estimated tokens.
	DefaultBudget = 2000
	// PromptBudget is the default for a brief that is an agent's first prompt, which no client cuts.
	PromptBudget = 5000
	// PromptBytes is the most that such a brief takes.
	PromptBytes = 20_000
	// Unlimited is the budget of a brief that leaves nothing out.
	Unlimited = 1 << 28
	// bytesPerToken makes the default at most 9,000 bytes: clients cut the
	// output of a hook near 10,000.
	bytesPerToken = 4.5
	// lavishAbove is the budget beyond which a brief has even what is noise to most readers.
	lavishAbove = 10_000
	// margin is the share of a budget that is used, since the estimate can be low.
	margin = 0.95
	// terseBelow is the budget under which baton's own words give way to the record's.
	terseBelow = 1000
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

	Title string // the task's name
	ID    string // the id in the marker, by which `baton show` prints everything

	// Entries are live. They are the best candidates, and Totals counts all.
	Entries []Entry
	Totals  map[ledger.Kind]int
	// Effects is all that are unsettled and the latest others, and MoreEffects counts the rest.
	Effects     []Effect
	MoreEffects int
	Ended       []Entry // for a resumed session: what it knew that no longer holds
	Tasks       []Task  // for a fresh session: the unfinished ones
	MoreTasks   int
	Due         []Due // for a fresh session: the todos of those tasks that are due or recur
	Gaps        Gaps
	Since       time.Time // for a fresh session: when its client was last here
	Unsynced    bool      // the project shares a ledger that this clone has never fetched
	Newer       int       // events that this version cannot read

	Source    *Source // nil if there is no session
	Compacted bool    // the reader is that session
	Leg       *Leg    // if the reader is one of a relay
	Partial   bool    // only part of a long session's trail was read
	Trail     infer.Digest
	Hits      []trail.Step // steps that match the reader's query
	Git       *Git         // nil outside git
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
}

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
	Action, Why string
	Target      string // the id of what the entry would supersede
}

// What makes an entry relevant. The values add up.
const (
	OfTask  = 1 // written during this task
	InPlay  = 2 // about a file that was edited or is uncommitted
	Matched = 4 // matches the reader's query
	Shaken  = 8 // refuted, or rests on a claim that is
)

// A Task is an unfinished task, for a list.
type Task struct{ Name, Goal, Request string }

// A Due is a todo of another task than the reader's.
type Due struct {
	ledger.Record
	Task string
}

// Empty reports whether the ledger and the gaps have nothing for the reader.
func (in Input) Empty() bool {
	return len(in.Entries)+len(in.Ended)+len(in.Effects)+len(in.Tasks)+len(in.Due)+in.Gaps.count() == 0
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

// A Brief is the text, and how it fared against its budget.
type Brief struct {
	Text       string
	Tokens     int  // an estimate
	Over       bool // what is never cut exceeds the budget
	Weaknesses []string
	Gist       string // what it holds, in a few words for a person
}

// Write returns the brief for in.
func Write(in Input) Brief {
	w := writer{Input: in}
	w.story = arrange(in.Trail, w.terse(), in.Budget > lavishAbove)
	least := extra
	if w.verbose {
		least = lavish
	}
	page := w.page()
	over := !page.fill(cost{float64(in.Budget) * margin, w.bytes()}, least)
	if over {
		page.warning = fmt.Sprintf("This brief is over its budget of %d tokens: what is never cut does not fit.", in.Budget)
	}
	out := page.String()
	if in.Limit > 0 && len(out) > in.Limit {
		out = w.cut(page)
	}
	return Brief{Text: out, Tokens: Tokens(out), Over: over, Weaknesses: w.weaknesses(), Gist: w.gist()}
}

// cut ends a brief at the limit, and opens it with what is missing.
func (w writer) cut(p *page) string {
	const room = 400 // for the warning and the last line
	p.warning = ""
	kept := text.Head(p.String(), max(0, w.Limit-room))
	var missing []string
	for _, s := range p.sections {
		if body := s.String(); body != "" && !strings.Contains(kept, body) {
			missing = append(missing, s.title)
		}
	}
	first, rest, _ := strings.Cut(kept, "\n")
	return fmt.Sprintf("%s\nINCOMPLETE. Cut or missing: %s. Run `%s` for all of it before you start.\n%s\n%s",
		first, text.Head(strings.Join(missing, ", "), 200), p.everything, rest, p.foot)
}

// A writer words the sections of one brief.
type writer struct {
	Input
	story
}

// bytes returns the budget's size in bytes.
func (w writer) bytes() float64 {
	size := float64(w.Budget) * bytesPerToken
	if w.Budget <= PromptBudget {
		size = min(size, PromptBytes)
	}
	if w.Limit > 0 {
		size = min(size, float64(w.Limit))
	}
	return size
}

func (w writer) terse() bool { return w.Budget < terseBelow }

// scaled returns a size that suits the default budget, made less for a smaller one.
func (w writer) scaled(bytes int) int {
	return bytes * min(max(w.Budget, 800), DefaultBudget) / DefaultBudget
}

// relayedNote says what a relayed turn is, if the brief may have one.
func (w writer) relayedNote() string {
	if !slices.ContainsFunc(w.Trail.Exchanges, func(e *infer.Exchange) bool { return e.Request.Source == trail.Relayed }) {
		return ""
	}
	return "What is marked Relayed is not the user's words, but from " + trail.Relayed + ".\n"
}

// page lists the sections in the order in which they are read, each with its share.
func (w writer) page() *page {
	p := &page{
		head: w.header() + w.relayedNote(), foot: trail.Footer(w.ID) + "\n",
		everything: "baton show " + w.ID, commands: w.Trail.Commands,
		terse: w.terse(), unlimited: w.Budget == Unlimited, beyond: map[ledger.Kind]int{},
	}
	if w.Source != nil {
		p.sessions = w.Source.Sessions
	}
	if w.Audience == Fresh { // it hands nothing over, so it has no marker
		p.foot, p.everything = "", "baton brief --budget 1000000"
	}
	add := func(title string, share float64, items ...[]*item) {
		// A small budget holds only a line or two of each section, so none need be held back as soon.
		share *= math.Sqrt(max(1, DefaultBudget/float64(w.Budget)))
		p.sections = append(p.sections, &section{title: title, share: share, items: slices.Concat(items...)})
	}
	add("Refuted: do not build on these", 0.15, w.refuted())
	add("Profile", 0.05, w.entries(ledger.Profile))
	add("Goal", 0.15, w.goal())
	add(w.liveTitle(), 1.5, w.live())
	add("Next", 0.15, w.next())
	add("Constraints", 0.15, w.entries(ledger.Constraint))
	add("Rules from the user; later words win", 0.4, w.rules())
	add("No longer in force", 0.1, w.ended())
	add("Gaps in the record", 0.2, w.gaps())
	add("Outside actions: do not repeat these", 0.08, w.actions())
	add("Plan", 0.5, w.plan())
	add("Learned earlier", 0.6, w.lessons())
	add("Ruled out", 0.12, w.entries(ledger.DeadEnd))
	add("Decided", 0.12, w.entries(ledger.Decision))
	add(w.checklistTitle(), 0.12, w.checklist())
	add("Where things stand", 0.25, w.standing())
	add("Files changed", 0.12, w.files())
	add("To do", 0.1, w.todos(), w.entries(ledger.Todo), w.due())
	add("Subagents and background commands", 0.3, w.helpers())
	add("Notes", 0.06, w.entries(ledger.Note))
	add("Finished before, oldest first; only rules in these still hold", 1.5, w.finished())
	add("The client's summary", 0.8, w.opening(), w.recap())
	add("Unfinished tasks (take one up only if asked: `baton task NAME`, then `baton brief`)", 0.1, w.tasks())
	add("From the trail, for the query", 0.15, w.hits())
	p.unloaded(ledger.Effect, w.MoreEffects, nil)
	for kind, total := range w.Totals {
		p.unloaded(kind, total, w.Entries)
	}
	return p
}
