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
	ID         string    `json:"id"`
	Agent      string    `json:"agent"`                // as baton pass names it
	Transcript string    `json:"transcript,omitempty"` // its path
	Branch     string    `json:"branch,omitempty"`
	Request    string    `json:"request,omitempty"` // the start of its first request
	Last       time.Time `json:"last,omitzero"`     // its last activity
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

// List returns the sessions that a person drove in this worktree, the one
// that [handoff.Pass] would choose first.
func List(ctx context.Context, l *txn.Ledger) ([]Session, error) {
	found, err := Candidates(ctx, l, func(string) bool { return true })
	return publicSessions(found), err
}

// A Candidate is a session that may be handed over.
type Candidate struct {
	Session
	Preview   agent.Glimpse
	contender bool // recent, and not taken over
}

func publicSessions(candidates []Candidate) []Session {
	list := make([]Session, len(candidates))
	for i, c := range candidates {
		list[i] = c.Session
	}
	return list
}

func Describe(s trail.Session, steps []trail.Step) Session {
	out := Session{ID: s.ID, Agent: s.Client, Transcript: s.Path, Branch: s.Branch, Last: s.Last, Headless: s.Role == trail.Headless}
	if stop := infer.Talk(steps).Stop; stop != nil {
		out.Stopped = string(stop.Outcome)
	}
	if i := slices.IndexFunc(steps, func(s trail.Step) bool { return s.Kind == trail.Turn || s.Kind == trail.Marker }); i >= 0 {
		if out.Request = text.Head(text.Line(steps[i].Text), 100); steps[i].Kind == trail.Marker {
			out.Request = "(handoff " + steps[i].ID + ")"
		}
	}
	return out
}

// Candidates returns the sessions of the clients that keep accepts, best first.
func Candidates(ctx context.Context, l *txn.Ledger, keep func(client string) bool) ([]Candidate, error) {
	var list []Candidate
	for _, g := range agent.Find(l.Env, l.Tree.Root, l.Tree.Owns) {
		if !cameWithRepository(ctx, l, g.Session) {
			list = append(list, Candidate{Session: Describe(g.Session, g.Steps), Preview: g})
		}
	}
	if err := l.Read(ctx, func(tx *txn.Tx) error { return markContinued(tx, list) }); err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(c Candidate) bool { return !keep(c.Agent) })

	var newest time.Time
	for _, c := range list {
		if c.Last.After(newest) {
			newest = c.Last
		}
	}
	for i, c := range list {
		list[i].contender = !c.Continued && newest.Sub(c.Last) < recent
	}
	rank := func(c Candidate) int {
		r := 0
		for _, worse := range []bool{!c.contender, c.Headless, c.Stopped != string(trail.Limit) || !c.contender} {
			if r *= 2; worse {
				r++
			}
		}
		return r
	}
	slices.SortStableFunc(list, func(a, b Candidate) int {
		return cmp.Or(rank(a)-rank(b), b.Last.Compare(a.Last), b.Preview.Modified.Compare(a.Preview.Modified))
	})
	return list, nil
}

// cameWithRepository reports whether git tracks a session's transcript. Anybody
// may have written that, so it passes for the user's only if the user names it.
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
