// Package source finds the sessions of a worktree, chooses the one to work from, and saves its trail.
package source

import (
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Session is one conversation with an agent that can be handed over.
type Session struct {
	ID         string    `json:"id"`                   // as its client gave it
	Agent      string    `json:"agent"`                // as baton pass names it
	Transcript string    `json:"transcript,omitempty"` // its path
	Branch     string    `json:"branch,omitempty"`     // the one that it worked on
	Title      string    `json:"title,omitempty"`      // its client's name for it, if it has one
	Request    string    `json:"request,omitempty"`    // the start of its first request
	Last       time.Time `json:"last,omitzero"`        // its last activity
	// Stopped is why its last turn ended early, if it did: limit, interrupted or error.
	Stopped string `json:"stopped,omitempty"`
	// Headless says that it was run from a command line, perhaps by a script.
	Headless bool `json:"headless,omitzero"`
	// Continued says that another session has taken it over.
	Continued bool `json:"continued,omitzero"`
}

// List returns the sessions that a person drove in this worktree, in the order of [Candidates].
func List(ctx context.Context, l *txn.Ledger) ([]Session, error) {
	found, err := Candidates(ctx, l, func(string) bool { return true })
	return publicSessions(found), err
}

// A Candidate is a session that may be handed over.
type Candidate struct {
	Session
	// Preview is the session with a few of its steps.
	Preview place.Sketch

	relation  place.Relation
	tree      string // the worktree that holds its work
	contender bool   // it is recent, and has not been taken over
	otherWork bool   // it ran elsewhere, beside a session of this worktree
	waiting   bool   // it stopped at a limit, and nothing has been worked on since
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
	sketch := place.Sketch{Preview: agent.Preview{Session: s}, Opening: infer.Kept(steps)}
	if stop := infer.Talk(steps).Stop; stop != nil {
		sketch.Stopped = stop.Outcome
	}
	return describe(sketch)
}

func describe(s place.Sketch) Session {
	return Session{
		ID:         s.ID,
		Agent:      s.Client,
		Transcript: s.Path,
		Branch:     s.Branch,
		Title:      lastTitle(s.Opening),
		Request:    firstRequest(s.Opening),
		Last:       s.Last,
		Stopped:    string(s.Stopped),
		Headless:   s.Role == trail.Headless,
	}
}

// lastTitle returns "" if any of the steps was erased, since a title may repeat that in other words.
func lastTitle(steps []trail.Step) (title string) {
	for _, s := range steps {
		switch s.Kind {
		case trail.Erased:
			return ""
		case trail.Title:
			title = text.Head(text.Line(s.Text), 100)
		}
	}
	return title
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

// Candidates returns the sessions of the clients that keep accepts, best first. It remarks on
// what may hide a better one.
func Candidates(ctx context.Context, l *txn.Ledger, keep func(client string) bool) ([]Candidate, error) {
	places, err := placesOf(ctx, l)
	if err != nil {
		return nil, err
	}
	cache := places.UseCache(l.StoreDir)
	found := places.Find(l.Env)
	saveCache(ctx, l, cache)
	var list []Candidate
	for _, s := range found.Sessions {
		if len(s.Steps) > 0 && !places.CameWithRepository(l.Env, s.Session) {
			trail.Conceal(s.Steps, l.Secrets.Known())
			trail.Conceal(s.Opening, l.Secrets.Known())
			list = append(list, Candidate{Preview: s.Sketch, relation: s.Place.Relation, tree: s.Place.Tree})
		}
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		list, err = hideErased(tx, list)
		if err != nil {
			return err
		}
		return markContinued(tx, list)
	})
	if err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(c Candidate) bool { return !keep(c.Agent) || c.relation == place.Aside })
	rank(list)
	remarkOnUnread(l, found.Unread, list, keep)
	if len(list) == 0 && len(found.Strays) > 0 {
		s := found.Strays[0]
		l.Notify("a %s session ran in %s, which is gone; "+
			"if that was this project, baton pass --session %s hands it over",
			agent.Title(s.Client), text.Line(s.Dir), s.ID)
	}
	return list, nil
}

// hideErased leaves out the sessions that were forgotten, and describes the others without the erased text
// that their transcripts still have.
func hideErased(tx *txn.Tx, list []Candidate) (kept []Candidate, err error) {
	wasErased, err := tx.Store.WasErased()
	if err != nil {
		return nil, err
	}
	for _, c := range list {
		if slices.ContainsFunc(c.Preview.Opening, wasErased) {
			c.Preview.Opening = nil
		}
		stored, _, err := tx.Store.Session(c.Preview.Key())
		if err != nil {
			return nil, err
		}
		c.Preview.Steps, err = tx.Store.WithoutErased(c.Preview.Steps)
		if err != nil {
			return nil, err
		}
		c.Preview.Opening, err = tx.Store.WithoutErased(c.Preview.Opening)
		if err != nil {
			return nil, err
		}
		c.Session = describe(c.Preview)
		c.Stopped, err = stoppedByHooks(tx, c)
		if err != nil {
			return nil, err
		}
		if !stored.Forgotten {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

// saveCache saves the cache without what is forgotten, erased or secret, if there is a ledger. It
// hardly waits for a writer, and a failure only costs the next call some time.
func saveCache(ctx context.Context, l *txn.Ledger, cache *place.Cache) {
	if !cache.Changed() || l.Host != nil || !store.Exists(l.StoreDir) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	known := l.Secrets.Known()
	_ = store.Write(ctx, l.StoreDir, func(tx *store.Tx) error {
		erased, err := tx.Erased()
		if err != nil {
			return err
		}
		wasErased, err := tx.WasErased()
		if err != nil {
			return err
		}
		forgotten := func(key string) bool {
			stored, _, err := tx.Session(key)
			return err != nil || stored.Forgotten
		}
		return cache.Save(forgotten, func(s trail.Step) bool {
			texts := s.Texts()
			return wasErased(s) || erased.Holds(texts...) || slices.ContainsFunc(texts, known.Holds)
		})
	})
}

func placesOf(ctx context.Context, l *txn.Ledger) (places *place.Map, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) (err error) {
		places, err = tx.Places()
		return err
	})
	return places, err
}

// remarkOnUnread names each client's newest file that was not understood, unless that client has
// written a session since that was.
func remarkOnUnread(l *txn.Ledger, unread []agent.Unread, list []Candidate, keep func(client string) bool) {
	for _, u := range slices.CompactFunc(unread, func(a, b agent.Unread) bool { return a.Client == b.Client }) {
		isNewer := func(c Candidate) bool { return c.Agent == u.Client && c.Preview.Modified.After(u.Modified) }
		if keep(u.Client) && !slices.ContainsFunc(list, isNewer) {
			l.Notify("%s keeps sessions in %s, in a form that baton does not understand; they are left out. "+
				"A newer baton may read them", agent.Title(u.Client), u.Path)
		}
	}
}
