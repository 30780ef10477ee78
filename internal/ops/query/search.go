package query

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/fulltext"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Search returns the entries and the steps of the trail that best answer a question in any words and
// script, 20 by default. It first reads the project's sessions that have not been read. Of each exchange
// it returns the step that matches best, and what an id in the question names comes first.
//
// The kind "trail" keeps it to the trail, and [txn.Options.Task] narrows it to that task and the project's entries.
// It finds rejected entries too, and with [view.Filter.All] looks in all text that is stored. What it could
// not rank or return goes to [txn.Options.Notify].
func Search(ctx context.Context, l *txn.Ledger, question string, f view.Filter) (list []view.Entry, err error) {
	s, err := newSearch(l, question, f)
	if err != nil {
		return nil, err
	}
	read := l.Read
	if s.inTrail() {
		read = history.Reading(l)
	}
	err = read(ctx, func(tx *txn.Tx) (err error) {
		list, err = s.run(tx)
		return err
	})
	return list, err
}

const moreMatched = "%d more matched less well; add a word to narrow the search"

// A search is a question and a filter that has been checked.
type search struct {
	view.Filter
	question string
}

func newSearch(l *txn.Ledger, question string, f view.Filter) (s search, err error) {
	const usualLimit = 20
	if strings.TrimSpace(question) == "" {
		return s, ledger.Invalidf("there is nothing to search for; give some words")
	}
	s = search{Filter: f, question: question}
	if f.Limit <= 0 {
		s.Limit = usualLimit
	}
	if f.Client != "" {
		client, known := agent.Named(f.Client)
		if !known {
			return s, ledger.Invalidf("unknown agent %q; use one of: %s", f.Client, agent.Names(agent.Client.Readable))
		}
		s.Client = client.Name
	}
	if f.Path != "" {
		s.Path, err = l.RelativePath(f.Path)
	}
	return s, err
}

// inTrail reports whether steps can pass the filter. They have no status, and nobody approves them.
func (s search) inTrail() bool {
	bySpeaker := s.Authority == "" || s.Authority == string(rank.User) || s.Authority == string(rank.Agent)
	return (s.Kind == "" || s.Kind == "trail") && s.Status == "" && s.Standing == "" && bySpeaker
}

// isWeaker reports whether an entry that covers so much of the question comes after the steps. It comes before them
// if it has about as much as the best. It was written down on purpose, and a long exchange has more words by chance.
func isWeaker(covers float64, best rank.Match) bool {
	const enough = 0.6
	return covers < enough*best.Covers
}

func coverageOf(q *rank.Question, r ledger.Record, e view.Entry) float64 {
	return q.Covers(fulltext.Words(r.Entry) + " " + e.Reason)
}

func (s search) run(tx *txn.Tx) ([]view.Entry, error) {
	q := rank.Ask(s.question)
	hits, err := s.steps(tx, q)
	if err != nil {
		return nil, err
	}
	records, more, err := s.records(tx)
	if err != nil {
		return nil, err
	}
	entries, err := view.EntriesOf(tx, records)
	if err != nil {
		return nil, err
	}
	list := s.named(tx)
	var weaker []view.Entry
	for i, e := range entries {
		if len(hits) > 0 && isWeaker(coverageOf(q, records[i], e), hits[0].Match) {
			weaker = append(weaker, e)
			continue
		}
		list = append(list, e)
	}
	for _, hit := range hits {
		list = append(list, hit.Entry())
	}
	list = withoutRepeats(append(list, weaker...))
	more += max(0, len(list)-s.Limit)
	if more > 0 {
		tx.Note(moreMatched, more)
	}
	return list[:min(len(list), s.Limit)], nil
}

func withoutRepeats(list []view.Entry) []view.Entry {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(e view.Entry) bool {
		repeated := seen[e.ID]
		seen[e.ID] = true
		return repeated
	})
}

func (s search) steps(tx *txn.Tx, q *rank.Question) ([]history.Hit, error) {
	if !s.inTrail() {
		return nil, nil
	}
	f := past.Filter{By: rank.Speaker(s.Authority), Client: s.Client, Since: s.Since, Until: s.Until, Path: s.Path}
	if tx.Opts.Task != "" {
		task, err := tx.ExistingTask()
		if err != nil {
			return nil, err
		}
		f.Task = string(task.ID)
	}
	hits, err := history.Search(tx, q, f, s.Limit)
	if err != nil || !s.All {
		return hits, err
	}
	holding, err := history.Holding(tx, s.question, f, s.Limit)
	return append(hits, holding...), err
}

// records returns the entries that match best, and how many more do.
func (s search) records(tx *txn.Tx) (records []ledger.Record, more int, err error) {
	const toSift = 1000 // entries, where the store cannot apply the whole filter
	if s.Kind == "trail" {
		return nil, 0, nil
	}
	among, err := view.TaskQuery(tx, s.Filter)
	if err != nil {
		return nil, 0, err
	}
	switch {
	case s.Kind == "" && s.All:
		among.Kinds = append(ledger.Authored(), ledger.Made()...)
	case s.Kind == "":
		among.Kinds = fulltext.Kinds()
	}
	if s.Path != "" {
		among.Paths = []string{s.Path}
	}
	asked := store.Search{Question: s.question, Among: among, Limit: s.Limit, Rejected: true}
	asked.Thorough = s.All || s.Kind == string(ledger.Receipt)
	if s.Client != "" || s.Standing != "" || !s.Since.IsZero() || !s.Until.IsZero() {
		asked.Limit = toSift
	}
	found, err := tx.Store.Search(asked)
	if found.Bounded {
		tx.Note("some of these words are so common that only their newest matches were ranked; add a rarer word")
		found.More = 0
	}
	records = slices.DeleteFunc(found.Records, func(r ledger.Record) bool {
		isLate := !s.Until.IsZero() && !r.Added.Before(s.Until)
		return s.Client != "" && r.Actor.Client != s.Client || r.Added.Before(s.Since) || isLate
	})
	if err != nil {
		return nil, 0, err
	}
	records, err = s.WithStanding(tx, records)
	kept := min(len(records), s.Limit)
	return records[:kept], found.More + len(records) - kept, err
}

// named returns what the ids in the question name: entries, steps, and sessions by their number or by their
// client's id. A word that only looks like an id names nothing, which is no error.
func (s search) named(tx *txn.Tx) (list []view.Entry) {
	const mostWords = 24
	fields := strings.Fields(s.question)
	for _, field := range fields[:min(len(fields), mostWords)] {
		id := strings.TrimPrefix(strings.Trim(field, "`\"'()[],.;:?"), "baton:")
		for _, e := range withID(tx, id) {
			if s.Kind == "" || s.Kind == e.Kind {
				list = append(list, e)
			}
		}
	}
	return list
}

func withID(tx *txn.Tx, id string) (list []view.Entry) {
	if looksLikeTrailID(id) {
		d, err := show(tx, id)
		if err != nil {
			return nil
		}
		return []view.Entry{d.Entry}
	}
	if len(id) < ledger.ShortLen || !strings.ContainsAny(id, "0123456789_") && !ledger.IsHex(id) {
		return nil
	}
	records, _ := tx.Store.WithPrefix(strings.ToLower(id)) // the search proper meets the same error
	list, _ = view.EntriesOf(tx, tx.Visible(records))
	sessions, _ := tx.Store.SessionsWithPrefix(id)
	for _, s := range sessions[:min(len(sessions), 3)] {
		list = append(list, withID(tx, trail.SessionRef(s.N))...)
	}
	return list
}
