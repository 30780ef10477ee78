// Package source finds the sessions of a worktree, chooses the one to work from, and saves its trail.
package source

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// A Session is one conversation with an agent that can be handed over.
type Session struct {
	ID         string    `json:"id"`                   // as its client gave it
	Agent      string    `json:"agent"`                // as baton pass names it
	Transcript string    `json:"transcript,omitempty"` // its path
	Branch     string    `json:"branch,omitempty"`     // the one that it worked on
	Request    string    `json:"request,omitempty"`    // the start of its first request
	Last       time.Time `json:"last,omitzero"`        // its last activity
	// Stopped is why its last turn ended early, if it did: limit, interrupted or error.
	Stopped string `json:"stopped,omitempty"`
	// Headless says that it was run from a command line, perhaps by a script.
	Headless bool `json:"headless,omitzero"`
	// Continued says that another session has taken it over.
	Continued bool `json:"continued,omitzero"`
}

// recent is how much older than the newest a session may be and still be the
// one that the user means. It is the length of the usual usage window.
const recent = 5 * time.Hour

// List returns the sessions that a person drove in this worktree, in the order of [Candidates].
func List(ctx context.Context, l *txn.Ledger) ([]Session, error) {
	found, err := Candidates(ctx, l, func(string) bool { return true })
	return publicSessions(found), err
}

// A Candidate is a session that may be handed over.
type Candidate struct {
	Session
	// Preview is the session with the first and the last steps of its transcript.
	Preview agent.Preview

	contender bool // it is recent, and has not been taken over
}

func publicSessions(candidates []Candidate) []Session {
	list := make([]Session, len(candidates))
	for i, c := range candidates {
		list[i] = c.Session
	}
	return list
}

// Describe returns the public form of a session. The steps need only be its first and its last few.
func Describe(s trail.Session, steps []trail.Step) Session {
	out := Session{
		ID:         s.ID,
		Agent:      s.Client,
		Transcript: s.Path,
		Branch:     s.Branch,
		Request:    firstRequest(infer.Kept(steps)),
		Last:       s.Last,
		Headless:   s.Role == trail.Headless,
	}
	if stop := infer.Talk(steps).Stop; stop != nil {
		out.Stopped = string(stop.Outcome)
	}
	return out
}

// firstRequest returns the start of the first turn, or names the handoff that came before it.
func firstRequest(steps []trail.Step) string {
	for _, s := range steps {
		switch s.Kind {
		case trail.Turn:
			return text.Head(text.Line(s.Text), 100)
		case trail.Marker:
			return "(handoff " + s.ID + ")"
		}
	}
	return ""
}

// Candidates returns the sessions of the clients that keep accepts, best first.
func Candidates(ctx context.Context, l *txn.Ledger, keep func(client string) bool) ([]Candidate, error) {
	var list []Candidate
	for _, found := range agent.Find(l.Env, l.Tree.Root, l.Tree.Owns) {
		if !cameWithRepository(ctx, l, found.Session) {
			list = append(list, Candidate{Session: Describe(found.Session, found.Steps), Preview: found})
		}
	}
	if err := l.Read(ctx, func(tx *txn.Tx) error { return markContinued(tx, list) }); err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(c Candidate) bool { return !keep(c.Agent) })

	var newest time.Time
	for _, c := range list {
		newest = txn.Later(newest, c.Last)
	}
	for i, c := range list {
		list[i].contender = !c.Continued && newest.Sub(c.Last) < recent
	}
	slices.SortStableFunc(list, bestFirst)
	return list, nil
}

// bestFirst orders candidates by how likely the user is to mean them.
func bestFirst(a, b Candidate) int {
	hitLimit := func(c Candidate) bool { return c.contender && c.Stopped == string(trail.Limit) }
	return cmp.Or(
		trueFirst(a.contender, b.contender),
		trueFirst(!a.Headless, !b.Headless),
		trueFirst(hitLimit(a), hitLimit(b)),
		b.Last.Compare(a.Last),
		b.Preview.Modified.Compare(a.Preview.Modified),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// cameWithRepository reports whether git tracks a session's transcript. Anybody
// may have written that, so it counts as the user's only if the user names it.
func cameWithRepository(ctx context.Context, l *txn.Ledger, s trail.Session) bool {
	client, _ := agent.Named(s.Client)
	path, inside := shell.Within(l.Tree.Root, s.Path)
	return client.InWorktree && inside && l.Tree.Tracks(ctx, path)
}

// markContinued marks the sessions that a successor took over, and that have
// done nothing since.
func markContinued(tx *txn.Tx, list []Candidate) error {
	for _, successor := range list {
		for _, step := range successor.Preview.Steps {
			if step.Kind != trail.Marker {
				continue
			}
			origin, _, err := txn.Archive{Tx: tx}.Origin(step)
			if err != nil {
				return err
			}
			for i, c := range list {
				if c.Preview.Key() == origin.Session && c.ID != successor.ID && !c.Last.After(step.At) {
					list[i].Continued = true
				}
			}
		}
	}
	return nil
}
