package recalling

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Found is a memory or an entry that bears on a prompt.
type Found struct {
	Memory recall.Memory // zero for an entry
	Record ledger.Record

	bearing float64
}

func (f Found) text() string { return cmp.Or(f.Memory.Text, f.Record.Entry.Text) }

// ForPrompt returns what bears on a prompt, the best first. It leaves out what the caller's session has in its
// context anyway: its own words, and its own client's memory. Its cost does not grow with the history.
func ForPrompt(tx *txn.Tx, request string) ([]Found, error) {
	p := recall.ReadPrompt(request)
	ids, telling, err := shortlist(tx, p)
	if err != nil {
		return nil, err
	}
	memories, err := memoriesFor(tx, ids)
	if err != nil {
		return nil, err
	}
	records, err := entriesFor(tx, telling)
	if err != nil {
		return nil, err
	}
	var all []Found
	for _, m := range memories {
		c := recall.Candidate{Text: m.Text + "\n" + m.ReplyTo, Topic: m.Topic, Firmness: m.Firmness, ByUser: m.ByUser()}
		all = append(all, Found{Memory: m, bearing: p.Bearing(c)})
	}
	for _, r := range records {
		said := strings.Join(append(r.Entry.Texts(), r.Entry.On...), "\n")
		c := recall.Candidate{Text: said, Firmness: recall.OfAnEntry, ByUser: r.Kind == ledger.Constraint}
		all = append(all, Found{Record: r, bearing: p.Bearing(c)})
	}
	return best(all), nil
}

// shortlist weighs the terms of p. It returns the ids of the memories that have most of them, and the words
// that are both telling and in some entry.
func shortlist(tx *txn.Tx, p recall.Prompt) (ids []int64, inEntries []string, err error) {
	const perTerm, mostRead = 300, 40
	index := tx.Store.Past()
	total, err := index.CountMemories()
	if err != nil {
		return nil, nil, err
	}
	scores := map[int64]float64{}
	for i, t := range p.Terms {
		if t.Common {
			continue
		}
		having, err := index.MemoriesHaving([]string{t.Stem}, perTerm)
		if err != nil {
			return nil, nil, err
		}
		entries, err := tx.Store.CountWith(t.Word, perTerm)
		if err != nil {
			return nil, nil, err
		}
		worth := p.Weigh(i, len(having)+entries, total+entries)
		if entries > 0 {
			inEntries = append(inEntries, t.Word)
		}
		alike, err := index.MemoriesHaving(t.Synonyms, perTerm/3)
		if err != nil {
			return nil, nil, err
		}
		for _, id := range having {
			scores[id] += worth
		}
		for _, id := range alike {
			scores[id] += worth / 2 / (1 + float64(len(alike))/20)
		}
	}
	ids = slices.SortedFunc(maps.Keys(scores), func(a, b int64) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a))
	})
	return ids[:min(len(ids), mostRead)], inEntries, nil
}

func memoriesFor(tx *txn.Tx, ids []int64) ([]recall.Memory, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	memories, err := tx.Store.Past().Memories(ids)
	if err != nil {
		return nil, err
	}
	own, err := ownPast(tx)
	if err != nil {
		return nil, err
	}
	return permitted(tx, slices.DeleteFunc(memories, func(m recall.Memory) bool {
		return slices.Contains(own, m.Session) || m.Kind == recall.Claim && m.Client == tx.Actor.Client
	}))
}

// ownPast returns the keys of the caller's session, and of the one that it is a fork of.
func ownPast(tx *txn.Tx) ([]string, error) {
	session := tx.CallerSession()
	stored, _, err := tx.Store.Session(session.Key())
	origin := trail.Session{Client: session.Client, ID: stored.ForkOf}
	return []string{session.Key(), origin.Key()}, err
}

// entriesFor returns the rules and the knowledge in force for the caller that best match some words.
func entriesFor(tx *txn.Tx, terms []string) ([]ledger.Record, error) {
	const mostRead = 15
	if len(terms) == 0 {
		return nil, nil
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return nil, err
	}
	among := tx.OnlyVisible(store.Query{
		Kinds:  []ledger.Kind{ledger.Constraint, ledger.Decision, ledger.DeadEnd, ledger.Finding, ledger.Note},
		Scopes: txn.ScopesOf(task.ID),
		Live:   true,
	})
	found, err := tx.Store.Search(store.Search{Question: strings.Join(terms, " "), Among: among, Limit: mostRead})
	return found.Records, err
}

// best returns the few that bear most, if they bear enough. Of those that say the same, it keeps the later.
func best(all []Found) (kept []Found) {
	const most, closeBehind = 5, 0.55
	slices.SortStableFunc(all, func(a, b Found) int {
		return cmp.Or(cmp.Compare(b.bearing, a.bearing), b.Memory.At.Compare(a.Memory.At))
	})
	for _, f := range all {
		if f.bearing < max(1, closeBehind*all[0].bearing) || len(kept) == most {
			break
		}
		stems := words.StemsOf(f.text())
		if !slices.ContainsFunc(kept, func(other Found) bool { return stems.Resemble(words.StemsOf(other.text())) }) {
			kept = append(kept, f)
		}
	}
	return kept
}
