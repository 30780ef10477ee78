// Package lifeline reads a Lifeline ledger, from its database or from LIFELINE.md.
package lifeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Format is Lifeline's, as of its version 0.5.
var Format = bridge.Format{Name: "lifeline", Looks: looks, Read: read}

// file returns the ledger that s is, or has. The database is the original.
func file(s *bridge.Source) *bridge.Source {
	if !s.IsDir() {
		return s
	}
	return cmp.Or(s.Child(".lifeline", "ledger.db"), s.Child("LIFELINE.md"), s.Child("ledger.db"))
}

func looks(ctx context.Context, s *bridge.Source) bool {
	s = file(s)
	return s != nil && (s.HasTables(ctx, "entries", "edges") || heading().MatchString(s.Head()))
}

type entry struct {
	ID       string   `json:"id"`
	Time     string   `json:"ts"`
	Kind     string   `json:"kind"`
	Author   string   `json:"author"`
	Agent    string   `json:"agent"`
	Provider string   `json:"provider"`
	Model    string   `json:"model"`
	Summary  string   `json:"summary"`
	Body     string   `json:"body"`
	Parents  []string `json:"parents"`
}

// matchesID reports whether the entry's id is the hash of its content.
func (e entry) matchesID() bool {
	// Python, which Lifeline is written in, also trims the four separator controls.
	body := strings.TrimFunc(e.Body, func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f })
	data := []byte("v2\n")
	fields := []string{e.Kind, e.Author, e.Agent, e.Provider, e.Model, e.Summary, body}
	parents := slices.Sorted(slices.Values(e.Parents))
	for _, part := range slices.Concat(fields, parents) {
		data = fmt.Appendf(data, "%d:%s\n", len(part), part)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)) == e.ID
}

func wrongID(f *bridge.Source, number int) error {
	return f.Invalidf("the id of entry %d is not that of its content: "+
		"it was edited, if only in its spacing, or is from before Lifeline 0.5; "+
		"run lifeline verify, and lifeline rehash for an old ledger", number)
}

func read(ctx context.Context, s *bridge.Source, state *bridge.State) error {
	f := file(s)
	if f == nil {
		return s.Invalidf("it has no LIFELINE.md and no ledger.db")
	}
	entries, err := readEntries(ctx, f, state)
	if err != nil {
		return err
	}
	add(f, entries, state)
	return nil
}

func readEntries(ctx context.Context, f *bridge.Source, state *bridge.State) (entries []entry, err error) {
	if !f.IsDatabase() {
		return readMarkdown(f, state)
	}
	err = f.Database(func(tx *sql.Tx) (err error) {
		entries, err = readDatabase(ctx, f, tx, state)
		return err
	})
	return entries, err
}

func readDatabase(ctx context.Context, f *bridge.Source, tx *sql.Tx, state *bridge.State) (entries []entry, err error) {
	rows, err := tx.QueryContext(ctx, `SELECT payload FROM entries ORDER BY seq`)
	if err != nil {
		return nil, f.Invalidf("it is not a Lifeline database: %v", err)
	}
	defer rows.Close()
	for rows.Next() {
		var payload string
		var e entry
		if rows.Scan(&payload) != nil || f.Decode(payload, 1, &e) != nil {
			return nil, f.Invalidf("entry %d is damaged; run lifeline verify", len(entries)+1)
		}
		entries = append(entries, e)
		if !e.matchesID() {
			return nil, wrongID(f, len(entries))
		}
	}
	var pending int // an older database has no such table
	_ = tx.QueryRowContext(ctx, `SELECT count(*) FROM proposals WHERE status = 'pending'`).Scan(&pending)
	state.Omit(pending, "proposals that wait for review in Lifeline")
	return entries, rows.Err()
}

// add is given entries oldest first. Only a correction supersedes its parents, and only
// while it is not corrected itself.
func add(f *bridge.Source, entries []entry, state *bridge.State) {
	corrected := map[string]bool{}
	for _, e := range slices.Backward(entries) {
		if e.Kind != "correction" || corrected[e.ID] {
			continue
		}
		for _, parent := range e.Parents {
			corrected[parent] = true
		}
	}
	kinds := map[string]ledger.Kind{}
	for _, e := range entries {
		if e.Kind == "relation" {
			state.Omit(1, "relations between entries")
			continue
		}
		it := bridge.Item{Entry: e.asEntry(kinds), Project: true, From: f, Key: key(e.ID), Time: state.Time(e.Time)}
		if e.Kind == "correction" && !corrected[e.ID] {
			for _, parent := range e.Parents {
				it.Supersedes = append(it.Supersedes, key(parent))
			}
		}
		kinds[e.ID] = it.Entry.Kind
		state.Add(it)
	}
}

// asEntry returns e as one of baton's entries. kinds has what the earlier ones became, by id.
func (e entry) asEntry(kinds map[string]ledger.Kind) ledger.Entry {
	out := ledger.Entry{Kind: ledger.Note, Text: e.Summary, Why: e.Body}
	switch e.Kind {
	case "decision":
		out.Kind = ledger.Decision
	case "open", "debt":
		out.Kind = ledger.Todo
	case "correction": // one of a decision is a decision; one of an open thread is a note that ends it
		if slices.ContainsFunc(e.Parents, func(id string) bool { return kinds[id] == ledger.Decision }) {
			out.Kind = ledger.Decision
		}
	case "note":
	default:
		out.Text = e.Kind + ": " + e.Summary
	}
	return out
}

func key(id string) string { return id[:min(len(id), 12)] }
