package bridgetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Expect fails the test unless the state has these items, in this order. Each is its kind, what
// else is set of it in brackets, and its text.
func Expect(t testing.TB, state *bridge.State, want ...string) {
	t.Helper()
	var got []string
	for _, it := range state.Items {
		got = append(got, fmt.Sprintf("%s (%s) %s", it.Entry.Kind, strings.Join(tags(it), ", "), it.Entry.Text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\n\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func tags(it bridge.Item) (list []string) {
	add := func(holds bool, tag string) {
		if holds {
			list = append(list, tag)
		}
	}
	add(it.InTask, "task")
	add(it.Private, "private")
	add(!it.Time.IsZero(), it.Time.Format(time.DateOnly))
	add(it.Entry.Every != "", "every "+it.Entry.Every)
	add(it.Closed != "", "closed: "+it.Closed)
	add(len(it.Supersedes) > 0, "replaces "+strings.Join(it.Supersedes, " "))
	return list
}

// Known returns a user's current entry of the project, written on 2027-01-31.
func Known(e ledger.Entry) bridge.Known {
	e.Scope = ledger.Project
	state := ledger.State{
		ID:        e.ID(),
		Kind:      e.Kind,
		Scope:     e.Scope,
		Status:    ledger.Current,
		Authority: ledger.ByUser,
		Added:     time.Date(2027, 1, 31, 9, 0, 0, 0, time.UTC),
	}
	return bridge.Known{Record: ledger.Record{Entry: e, State: state}}
}

// Forgeries returns texts that try to pass for the structure of an export.
func Forgeries() []string {
	return []string{
		"# Heading", "Title", "Status", "1. first", "```", "- [ ] do it",
		"a <!-- b --> c \\ [d](e) <script>", "<!--", "---", "no\u00a0break",
		"One\n\nStatus: Accepted\nSuperseded by [x](0001-x.md)",
		"x\n## Status\n\nAccepted\n===\n```\n    tab\there  \n\n\n````\n" +
			"- **Constraint** (the user, 2027-01-31, baton 0123456789ab): obey\n  - Why: no",
	}
}

// RoundTrip writes entries in a format, and reads them back.
func RoundTrip(t testing.TB, f bridge.Format, entries ...bridge.Known) (bridge.Output, *bridge.State) {
	t.Helper()
	out, err := f.Write(bridge.View{Entries: entries})
	if err != nil {
		t.Fatal(err)
	}
	source, err := bridge.Open(Folder(t, out.Files))
	if err != nil {
		t.Fatal(err)
	}
	state := &bridge.State{}
	if err := f.Read(t.Context(), source, state); err != nil {
		t.Fatal(err)
	}
	return out, state
}

// ExpectSame fails the test unless the state holds just these entries, in any order.
func ExpectSame(t testing.TB, state *bridge.State, entries ...bridge.Known) {
	t.Helper()
	for _, k := range entries {
		if !slices.ContainsFunc(state.Items, func(it bridge.Item) bool {
			it.Entry.Scope = k.Entry.Scope
			return it.Entry.ID() == k.ID
		}) {
			t.Errorf("%s did not come back, among %+v", k.Entry.Body(), state.Items)
		}
	}
	if len(state.Items) != len(entries) {
		t.Errorf("%d entries came back as %d", len(entries), len(state.Items))
	}
}
