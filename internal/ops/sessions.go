package ops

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

// Sessions returns the sessions that a person drove in this worktree, the one
// that [Ledger.Pass] would choose first.
func (l *Ledger) Sessions(ctx context.Context) ([]Session, error) {
	found, err := l.candidateSessions(ctx, func(string) bool { return true })
	return publicSessions(found), err
}

// A candidate is a session that may be handed over.
type candidate struct {
	Session
	glimpse   agent.Glimpse
	contender bool // recent, and not taken over
}

func publicSessions(candidates []candidate) []Session {
	list := make([]Session, len(candidates))
	for i, c := range candidates {
		list[i] = c.Session
	}
	return list
}

func describeSession(s trail.Session, steps []trail.Step) Session {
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

// candidateSessions returns the sessions of the clients that keep accepts, best first.
func (l *Ledger) candidateSessions(ctx context.Context, keep func(client string) bool) ([]candidate, error) {
	var list []candidate
	for _, g := range agent.Find(l.env, l.tree.Root, l.tree.Owns) {
		if !l.cameWithRepository(ctx, g.Session) {
			list = append(list, candidate{Session: describeSession(g.Session, g.Steps), glimpse: g})
		}
	}
	if err := l.read(ctx, func(o *op) error { return o.markContinued(list) }); err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(c candidate) bool { return !keep(c.Agent) })

	var newest time.Time
	for _, c := range list {
		if c.Last.After(newest) {
			newest = c.Last
		}
	}
	for i, c := range list {
		list[i].contender = !c.Continued && newest.Sub(c.Last) < recent
	}
	rank := func(c candidate) int {
		r := 0
		for _, worse := range []bool{!c.contender, c.Headless, c.Stopped != string(trail.Limit) || !c.contender} {
			if r *= 2; worse {
				r++
			}
		}
		return r
	}
	slices.SortStableFunc(list, func(a, b candidate) int {
		return cmp.Or(rank(a)-rank(b), b.Last.Compare(a.Last), b.glimpse.Modified.Compare(a.glimpse.Modified))
	})
	return list, nil
}

// cameWithRepository reports whether git tracks a session's transcript. Anybody
// may have written that, so it passes for the user's only if the user names it.
func (l *Ledger) cameWithRepository(ctx context.Context, s trail.Session) bool {
	client, _ := agent.Named(s.Client)
	path, inside := shell.Within(l.tree.Root, s.Path)
	return client.InWorktree && inside && l.tree.Tracks(ctx, path)
}

// markContinued marks the sessions that a successor took over, and that have
// done nothing since.
func (o *op) markContinued(list []candidate) error {
	for _, successor := range list {
		for _, step := range successor.glimpse.Steps {
			if step.Kind != trail.Marker {
				continue
			}
			origin, _, err := archive{o}.Origin(step)
			if err != nil {
				return err
			}
			for i, c := range list {
				if c.glimpse.Key() == origin.Session && c.ID != successor.ID && !c.Last.After(step.At) {
					list[i].Continued = true
				}
			}
		}
	}
	return nil
}
