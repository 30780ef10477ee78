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

// sound reports whether the id is that of the content.
func (e entry) sound() bool {
	// Python, which Lifeline is written in, also trims the four separator controls.
	body := strings.TrimFunc(e.Body, func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f })
	data := []byte("v2\n")
	for _, part := range append([]string{e.Kind, e.Author, e.Agent, e.Provider, e.Model, e.Summary, body}, slices.Sorted(slices.Values(e.Parents))...) {
		data = fmt.Appendf(data, "%d:%s\n", len(part), part)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)) == e.ID
}

func unsound(f *bridge.Source, number int) error {
	return f.Invalidf("the id of entry %d is not that of its content: it was edited, if only in its spacing, or is from before Lifeline 0.5; "+
		"run lifeline verify, and lifeline rehash for an old ledger", number)
}

func read(ctx context.Context, s *bridge.Source, state *bridge.State) (err error) {
	var entries []entry
	f := file(s)
	switch {
	case f == nil:
		return s.Invalidf("it has no LIFELINE.md and no ledger.db")
	case f.IsDatabase():
		err = f.Database(func(tx *sql.Tx) (err error) {
			entries, err = readDatabase(ctx, f, tx, state)
			return err
		})
	default:
		entries, err = readMarkdown(f, state)
	}
	if err == nil {
		add(f, entries, state)
	}
	return err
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
		if entries = append(entries, e); !e.sound() {
			return nil, unsound(f, len(entries))
		}
	}
	var pending int // an older database has no such table
	_ = tx.QueryRowContext(ctx, `SELECT count(*) FROM proposals WHERE status = 'pending'`).Scan(&pending)
	state.Leave(pending, "proposals that wait for review in Lifeline")
	return entries, rows.Err()
}

// add is given entries oldest first. Only a correction supersedes its parents, and only
// while it is not corrected itself.
func add(f *bridge.Source, entries []entry, state *bridge.State) {
	corrected := map[string]bool{}
	for _, e := range slices.Backward(entries) {
		for _, parent := range e.Parents {
			corrected[parent] = corrected[parent] || e.Kind == "correction" && !corrected[e.ID]
		}
	}
	kinds := map[string]ledger.Kind{}
	for _, e := range entries {
		if e.Kind == "relation" {
			state.Leave(1, "relations between entries")
			continue
		}
		it := bridge.Item{From: f, Key: key(e.ID), Time: state.Time(e.Time), Entry: ledger.Entry{Kind: ledger.Note, Text: e.Summary, Why: e.Body}, Project: true}
		switch e.Kind {
		case "decision":
			it.Entry.Kind = ledger.Decision
		case "open", "debt":
			it.Entry.Kind = ledger.Todo
		case "correction": // of a decision, it is one; of an open thread, it ends that
			if slices.ContainsFunc(e.Parents, func(id string) bool { return kinds[id] == ledger.Decision }) {
				it.Entry.Kind = ledger.Decision
			}
			for i := 0; i < len(e.Parents) && !corrected[e.ID]; i++ {
				it.Supersedes = append(it.Supersedes, key(e.Parents[i]))
			}
		case "note":
		default:
			it.Entry.Text = e.Kind + ": " + e.Summary
		}
		kinds[e.ID] = it.Entry.Kind
		state.Add(it)
	}
}

func key(id string) string { return id[:min(len(id), 12)] }
