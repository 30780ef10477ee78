package history

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Hit is an exchange that answers a question. Its step has its Session and Ref.
type Hit struct {
	rank.Match
	Request string // the words that the step answers, or "" if it is the request itself or there is none
}

// Entry returns the public form of h.
func (h Hit) Entry() view.Entry {
	const longestRequest = 300
	e := view.StepEntry(h.Step, h.Step.Session.Client)
	e.Passage = h.Passage
	e.Request = text.Head(text.Line(h.Request), longestRequest)
	return e
}

// Search returns the exchanges that best answer q, the best first. There may be more than limit.
func Search(tx *txn.Tx, q *rank.Question, f past.Filter, limit int) ([]Hit, error) {
	const fewestRead, mostRead = 24, 1000
	index := tx.Store.Past()
	exchanges, err := index.Select(f)
	if err != nil {
		return nil, err
	}
	ids, err := q.Shortlist(exchanges, min(max(limit+limit/5, fewestRead), mostRead))
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	spans, err := index.Spans(ids)
	if err != nil {
		return nil, err
	}
	l := newLoader(tx)
	var hits []*Hit
	for _, span := range spans {
		steps, err := l.steps(span.Session, span.First, span.Last)
		if err != nil {
			return nil, err
		}
		allowed, err := l.allows(span.Session, steps)
		if err != nil {
			return nil, err
		}
		if !allowed {
			continue
		}
		hit := &Hit{Match: q.Read(rank.Exchange{Steps: infer.Kept(steps)}, f.By)}
		if err := l.addRequest(hit, span, steps); err != nil {
			return nil, err
		}
		hits = append(hits, hit)
	}
	var ordered []Hit
	for _, hit := range rank.Order(hits, func(h *Hit) *rank.Match { return &h.Match }) {
		ordered = append(ordered, *hit)
	}
	return ordered, nil
}

// A loader reads each session once.
type loader struct {
	*txn.Tx
	sessions map[int64]*store.StoredSession
	parts    map[int64]func([]trail.Step) bool // the [ownPart] of each
}

func newLoader(tx *txn.Tx) loader {
	return loader{tx, map[int64]*store.StoredSession{}, map[int64]func([]trail.Step) bool{}}
}

func (l loader) session(n int64) (*store.StoredSession, error) {
	if s := l.sessions[n]; s != nil {
		return s, nil
	}
	s, _, err := l.Store.SessionNumber(n)
	l.sessions[n] = &s
	return &s, err
}

func (l loader) steps(n int64, first, last int) ([]trail.Step, error) {
	s, err := l.session(n)
	if err != nil {
		return nil, err
	}
	return loadSteps(l.Tx, s, first, last)
}

// allows reports whether the caller may be shown an exchange of a session. A person may see all their own.
func (l loader) allows(n int64, exchange []trail.Step) (bool, error) {
	if l.IsPerson() {
		return true, nil
	}
	if isOwn := l.parts[n]; isOwn != nil {
		return isOwn(exchange), nil
	}
	s, err := l.session(n)
	if err != nil {
		return false, err
	}
	isOwn, err := ownPart(l.Tx, s.Session)
	if err != nil {
		return false, err
	}
	l.parts[n] = isOwn
	return isOwn(exchange), nil
}

// addRequest sets the request of a hit within a span, given the steps of that span that are loaded already.
func (l loader) addRequest(hit *Hit, span past.Span, loaded []trail.Step) (err error) {
	if span.Request == 0 || span.Request == hit.Step.Seq {
		return nil
	}
	if len(loaded) == 0 || loaded[0].Seq != span.Request {
		loaded, err = l.steps(span.Session, span.Request, span.Request)
	}
	if len(loaded) > 0 {
		hit.Request = loaded[0].Text
	}
	return err
}

// Holding returns the latest steps that have every word of a question in any of their text, even within a
// longer word. It reads the whole trail, and finds what the index leaves out, such as the middle of a long paste.
func Holding(tx *txn.Tx, question string, f past.Filter, limit int) ([]Hit, error) {
	terms := words.Query(question)
	var found []store.StoredStep
	err := tx.Store.EachStep(func(s store.StoredStep) {
		all := strings.Join(s.Texts(), "\n")
		inTime := !s.At.Before(f.Since) && (f.Until.IsZero() || s.At.Before(f.Until))
		lacks := func(t words.Term) bool { return !t.In(all) }
		if len(terms) > 0 && inTime && f.By.Said(s.Step) && !slices.ContainsFunc(terms, lacks) {
			found = append(found, s)
		}
	})
	if err != nil || f.Path != "" {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b store.StoredStep) int { return b.At.Compare(a.At) })
	l := newLoader(tx)
	var hits []Hit
	for _, step := range found {
		s, err := l.session(step.SessionN)
		if err != nil || len(hits) == limit {
			return hits, err
		}
		allowed, err := l.allows(step.SessionN, []trail.Step{step.Step})
		if err != nil {
			return nil, err
		}
		if allowed && (f.Client == "" || f.Client == s.Client) && (f.Task == "" || f.Task == string(s.Task)) {
			step.Session = &s.Session
			step.Conceal(tx.Secrets.Known())
			hits = append(hits, Hit{Match: rank.Match{Step: step.Step}})
		}
	}
	return hits, nil
}

// Changing returns the sessions that changed a file, or one below a folder, the latest first.
// The path is from the top of the worktree.
func Changing(tx *txn.Tx, path string) ([]store.StoredSession, error) {
	numbers, err := tx.Store.Past().Changing(path)
	if err != nil {
		return nil, err
	}
	sessions := make([]store.StoredSession, len(numbers))
	for i, n := range numbers {
		sessions[i], _, err = tx.Store.SessionNumber(n)
		if err != nil {
			return nil, err
		}
	}
	return sessions, nil
}
