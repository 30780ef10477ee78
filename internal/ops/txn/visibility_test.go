package txn_test

import (
	"os"
	"slices"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func addPrivate(p *opstest.Project, l *txn.Ledger, kind, text string) view.Entry {
	d := opstest.Draft(kind, text)
	d.Private = true
	return p.Add(l, d)
}

func textsOf(records []ledger.Record) []string {
	var texts []string
	for _, r := range records {
		texts = append(texts, r.Text())
	}
	slices.Sort(texts)
	return texts
}

func TestOnlyASubagentIsKeptFromPrivateEntries(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("note", "A shared note"))
	addPrivate(p, p.Person(), "note", "A private note")
	parent := p.Codex().User("Make /orders fast")
	meta := agenttest.Object{"thread_source": "subagent", "parent_thread_id": parent.ID}
	child := agenttest.Codex(t, p.Home, p.Dir, meta).User("Look at the query")
	marked := p.Agent("codex", parent.ID)
	marked.MarkSubagent()

	// The store knows this one's role, and its transcript is gone.
	stored := agenttest.Codex(t, p.Home, p.Dir, meta).User("Look at the index")
	l := p.Agent("codex", stored.ID)
	l.IngestSessionOf(t.Context(), l.Actor)
	p.Add(l, opstest.Draft("todo", "Add the index"))
	p.Must(os.Remove(stored.Path))

	for _, tt := range []struct {
		name     string
		caller   *txn.Ledger
		subagent bool
	}{
		{"a person", p.Person(), false},
		{"an agent with no session", p.Agent("codex", ""), false},
		{"an agent with no transcript", p.Agent("codex", "s1"), false},
		{"the parent of a subagent", p.Agent("codex", parent.ID), false},
		{"a subagent by its transcript", p.Agent("codex", child.ID), true},
		{"a subagent by its stored session", p.Agent("codex", stored.ID), true},
		{"a subagent by its hook", marked, true},
		{"a copy of a subagent's ledger", marked.Limited(10).WithoutNotes(), true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			err := tt.caller.Read(t.Context(), func(tx *txn.Tx) error {
				checkNotesSeen(t, tx, tt.subagent)
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// checkNotesSeen checks that each way of asking shows the private note to all but a subagent.
func checkNotesSeen(t *testing.T, tx *txn.Tx, subagent bool) {
	want := []string{"A private note", "A shared note"}
	if subagent {
		want = want[1:]
	}
	if tx.IsSubagent() != subagent || tx.SeesPrivate() == subagent {
		t.Errorf("IsSubagent is %v, and SeesPrivate is %v", tx.IsSubagent(), tx.SeesPrivate())
	}
	notes := store.Query{Kinds: []ledger.Kind{ledger.Note}}
	all := opstest.Must(tx.Store.Records(notes))
	for _, r := range all {
		if got := tx.MaySee(r); got != slices.Contains(want, r.Text()) {
			t.Errorf("MaySee(%q) is %v", r.Text(), got)
		}
	}
	if got := textsOf(tx.Visible(all)); !slices.Equal(got, want) {
		t.Errorf("Visible keeps %q, want %q", got, want)
	}
	narrowed := opstest.Must(tx.Store.Records(tx.OnlyVisible(notes)))
	if got := textsOf(narrowed); !slices.Equal(got, want) {
		t.Errorf("OnlyVisible selects %q, want %q", got, want)
	}
	if !tx.OnlyVisible(store.Query{Shared: true}).Shared {
		t.Error("OnlyVisible widened a query")
	}
}

func TestPrivateTextsAreThoseThatStayInTheClone(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("note", "A shared note"))
	leaving := addPrivate(p, p.Person(), "note", "A note that leaves")
	addPrivate(p, p.Open(txn.Options{Terminal: true, Task: "other"}), "todo", "A todo of another task")
	p.Close(addPrivate(p, p.Person(), "note", "A note that was closed").ID)
	decision := opstest.Draft("decision", "A private decision")
	decision.Why, decision.Private = "A private reason", true
	p.Add(p.Person(), decision)
	p.Must(p.Agent("codex", "").Write(t.Context(), func(tx *txn.Tx) error {
		e := ledger.Entry{Kind: ledger.Decision, Scope: ledger.Project, Text: "A distilled decision"}
		add := e.Add(true)
		add.Distilled = true
		return tx.Append([]ledger.Event{add}, "", e.Body())
	}))

	staying := []string{"A note that was closed", "A private decision", "A private reason", "A todo of another task"}
	for _, tt := range []struct {
		name   string
		leaves func(ledger.Hash) bool
		want   []string
	}{
		{"none leaves", nil, append([]string{"A note that leaves"}, staying...)},
		{"one leaves", func(id ledger.Hash) bool { return string(id) == leaving.ID }, staying},
	} {
		// A subagent may not see these entries, but their words must still be taken out for it.
		subagent := p.Agent("codex", "s1")
		subagent.MarkSubagent()
		for _, l := range []*txn.Ledger{p.Person(), subagent} {
			p.Must(l.Read(t.Context(), func(tx *txn.Tx) error {
				got, err := tx.PrivateTexts(tt.leaves)
				slices.Sort(got)
				if !slices.Equal(got, tt.want) {
					t.Errorf("%s: %+v gets %q, want %q", tt.name, l.Actor, got, tt.want)
				}
				return err
			}))
		}
	}
}

func TestCensorTakesPrivateWordsOutOfSteps(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("note", "A shared note"))
	addPrivate(p, p.Person(), "note", "A note that stays")
	leaving := addPrivate(p, p.Person(), "note", "A note that leaves")
	const words = "A shared note; A note that stays; A note that leaves"
	steps := []trail.Step{{Kind: trail.Command, Text: words, Output: words}}

	p.Must(p.Person().Read(t.Context(), func(tx *txn.Tx) error {
		got, err := tx.Censor(steps, func(id ledger.Hash) bool { return string(id) == leaving.ID })
		const want = "A shared note; [redacted]; A note that leaves"
		if len(got) != 1 || got[0].Text != want || got[0].Output != want {
			t.Errorf("got %+v, want the text and the output %q", got, want)
		}
		return err
	}))
	if steps[0].Text != words || steps[0].Output != words {
		t.Errorf("the steps that it was given are now %+v", steps)
	}
}
