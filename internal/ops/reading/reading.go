// Package reading gives a person the project's sessions to read: a list of them, and each in its order.
package reading

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// A Listed is a session that is in the trail.
type Listed struct {
	source.Session
	Ref   string
	Steps int
}

// List returns the latest sessions that were active before a time, or before now if that is zero, and the time
// to ask for older ones with, if there are any. It first reads what is new.
func List(ctx context.Context, l *txn.Ledger, before time.Time, limit int) (list []Listed, older time.Time, err error) {
	err = history.Reading(l)(ctx, func(tx *txn.Tx) error {
		stored, err := tx.Store.SessionsBefore("", cmp.Or(before, tx.Now.AddDate(1, 0, 0)), limit)
		if err != nil {
			return err
		}
		if len(stored) == limit {
			older = stored[limit-1].Seen
		}
		for _, s := range stored {
			steps, err := tx.Store.SomeSteps(s.N, 60)
			if err != nil {
				return err
			}
			if s.Role == trail.Delegated || len(steps) == 0 {
				continue
			}
			loaded := txn.Session{StoredSession: s, Steps: steps}
			loaded.LabelSteps()
			trail.Conceal(steps, tx.Secrets.Known())
			list = append(list, Listed{source.Describe(s.Session, steps), trail.SessionRef(s.N), loaded.Length()})
		}
		return nil
	})
	return list, older, err
}

// A Page is a part of a session that is short enough to show at once.
type Page struct {
	Listed
	Model string
	// Contents has the request of every exchange of the session.
	Contents  []trail.Step
	Exchanges []Exchange
	// Earlier and Later are the ids of a step on the page before and on the page after, if there is one.
	Earlier, Later string
	// At is the id of the step that was asked for, or "".
	At string
}

// An Exchange is a request and what followed it, or as much of that as is on one page.
type Exchange struct {
	// Request has no Ref if the record begins in the middle of work.
	Request trail.Step
	// Continued says that the request is on an earlier page, and TakenBack that the user rewound it.
	Continued, TakenBack bool
	Work                 []trail.Step
	// Ending is what came after the last of the work: the agent's answer, a question, or why it stopped.
	Ending []trail.Step
}

// pageSteps keeps a page quick to draw and to keep up to date.
const pageSteps = 1000

// Open returns the page of a session that has the step which id names, or its first if id names the session.
// It includes what the transcript has gained.
func Open(ctx context.Context, l *txn.Ledger, id string) (p Page, err error) {
	n, seq, isStep := trail.ParseStepRef(id)
	if !isStep {
		var isSession bool
		n, _, isSession = trail.ParseSessionRef(id)
		if !isSession {
			return p, ledger.Invalidf("%q names no session; give one as t3, or a step as t3.41", id)
		}
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		s, err := Load(tx, n)
		if err != nil {
			return err
		}
		p = Page{Listed: Listed{source.Describe(s.Session, s.Steps), trail.SessionRef(n), s.Length()}, Model: s.Model}
		if isStep {
			p.At = trail.StepRef(n, seq)
		}
		first := (max(min(seq, p.Steps), 1)-1)/pageSteps*pageSteps + 1
		if first > 1 {
			p.Earlier = trail.StepRef(n, first-1)
		}
		if next := first + pageSteps; next <= p.Steps {
			p.Later = trail.StepRef(n, next)
		}
		p.fill(withRelativePaths(s, tx.Tree.Root), first)
		return nil
	})
	return p, err
}

// Load returns session number n, with what its transcript has gained.
func Load(tx *txn.Tx, n int64) (*txn.Session, error) {
	stored, found, err := tx.Store.SessionNumber(n)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, ledger.NotFoundf(
			"unknown id %q: the trail has no such session; a brief names its own", trail.SessionRef(n))
	case stored.Forgotten:
		return nil, ledger.NotFoundf("the session %s was forgotten", trail.SessionRef(n))
	}
	return tx.CatchUp(stored.Session)
}

func withRelativePaths(s *txn.Session, root string) []trail.Step {
	steps := slices.Clone(s.Steps)
	for i := range steps {
		steps[i].Files = slices.Clone(steps[i].Files)
		for j, f := range steps[i].Files {
			for _, top := range []string{s.Dir, root} {
				if rel, inside := shell.Within(top, f.Path); inside {
					steps[i].Files[j].Path = rel
				}
			}
		}
	}
	return steps
}

// fill splits the steps into exchanges, and keeps those on the page that begins with step number first.
func (p *Page) fill(steps []trail.Step, first int) {
	kept := map[int]bool{}
	for _, s := range infer.Kept(steps) {
		kept[s.Seq] = true
	}
	current := Exchange{}
	for _, s := range steps {
		isOnPage := first <= s.Seq && s.Seq < first+pageSteps
		switch {
		case s.Kind == trail.Void, s.Kind == trail.Title, s.Kind == trail.Rewind:
		case !s.Sub && (s.Kind == trail.Turn || s.Kind == trail.Marker):
			p.add(current, first)
			p.Contents = append(p.Contents, s)
			current = Exchange{Request: s, Continued: s.Seq < first, TakenBack: !kept[s.Seq]}
		case isOnPage:
			current.Work = append(current.Work, s)
		}
	}
	p.add(current, first)
}

func (p *Page) add(e Exchange, first int) {
	beginsHere := first <= e.Request.Seq && e.Request.Seq < first+pageSteps
	if !beginsHere && len(e.Work) == 0 {
		return
	}
	end := len(e.Work)
	for end > 0 && isEnding(e.Work[end-1]) {
		end--
	}
	e.Work, e.Ending = e.Work[:end], e.Work[end:]
	p.Exchanges = append(p.Exchanges, e)
}

func isEnding(s trail.Step) bool {
	isAnswer := s.Kind == trail.Reply && !s.Interim
	return !s.Sub && (isAnswer || s.Kind == trail.Question || s.Kind == trail.Stop || s.Kind == trail.Plan)
}
