package adr

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
)

func nygard(title, status string) string {
	return "# " + title + "\n\nDate: 2027-01-31\n\n## Status\n\n" + status + "\n\n## Context\n\nIt is slow.\n\n## Decision\n\nDo it.\n"
}

func folder(t *testing.T, files map[string]string) *bridge.State {
	t.Helper()
	state, err := bridgetest.Read(t, Format, bridgetest.Folder(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestSupersessionInEitherDirection(t *testing.T) {
	const outcome = "\n## Decision Outcome\nDo it.\n"
	for _, pair := range [][2]string{
		{nygard("1. Cache", "Superceded by [2. Index replaces 9](0002-index.md)"), nygard("2. Index", "Accepted")},
		{nygard("ADR-1: Cache", "Accepted"), nygard("2. Index", "Accepted\n\nSupersedes [1. Cache](./0001-cache.md)")},
		{nygard("1. Cache", "~~Accepted~~ SUPERSEDED BY 2"), nygard("2. Index", "**Accepted**")},
		{"# Cache\n* **Status:** superseded by ADR-0002\n* Date: 31 Jan 2027" + outcome, nygard("Index", "accepted")},
		{nygard("Cache", "Superseded"), "Index\n=====\n| Status | accepted |\n|-|-|\n| Date | 2027/01/31 |" + outcome + "## Links\n- Supersedes [a](0001-cache.md)"},
		{"---\nstatus: \"superseded by ADR-0002\"\ndate: 2027-01-31\n---\n# Cache" + outcome, nygard("Index", "Accepted")},
		{nygard("Cache", "Accepted"), "---\nTitle: Index\nDate: 2027-01-31\nsupersedes: [0001]\n---" + outcome},
	} {
		state := folder(t, map[string]string{"docs/adr/0001-cache.md": pair[0], "docs/adr/0002-index.md": pair[1]})
		bridgetest.Expect(t, state, "decision (2027-01-31) Cache", "decision (2027-01-31, replaces 0001-cache.md) Index")
		for _, it := range state.Items {
			if why := strings.TrimSuffix(it.Entry.Why, "\n\nContext: It is slow."); why != "Do it." || state.Omitted != nil {
				t.Errorf("%q: the reason is %q, and left is %v", pair, why, state.Omitted)
			}
		}
	}
}

func TestStatuses(t *testing.T) {
	state := folder(t, map[string]string{
		".adr-dir": "notes/why\n", "notes/why/README.md": "# Index", "notes/why/adr-template.md": nygard("x", "y"), "notes/why/0000-blank.md": nygard("{title}", "y"),
		"notes/why/1-a.md": nygard("A", "Rejected: too dear"), "notes/why/2-b.md": nygard("B", "Deprecated"), "notes/why/3-c.md": nygard("C", "Superseded by ADR-99"),
		"notes/why/4-d.md": nygard("D", "Proposed\n\nSupersedes ADR-5"), "notes/why/5-e.md": nygard("E", "On hold"),
		"notes/why/ui/6-f.md": strings.Replace(nygard("F", "Accepted"), "2027-01-31", "01/02/2027", 1),
	})
	bridgetest.Expect(t, state, "decision () F", "decision (2027-01-31, closed: Rejected: too dear) A", "decision (2027-01-31, closed: Deprecated) B",
		"decision (2027-01-31, closed: superseded by 99) C", "decision (2027-01-31) Proposed, not decided: D", "decision (2027-01-31) E (status: On hold)")
	if state.Omitted["templates and indexes"] != 3 || len(state.Omitted) != 4 {
		t.Errorf("left: %v", state.Omitted)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{"---\nstatus: [a\n---\n" + nygard("A", "x"): "front matter is not valid YAML", nygard("[title]", "x"): "a template"} {
		if _, err := bridgetest.Read(t, Format, filepath.Join(bridgetest.Folder(t, map[string]string{"a.md": text}), "a.md")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	var all []bridge.Known
	for _, text := range bridgetest.Forgeries() {
		all = append(all, bridgetest.Known(ledger.Entry{Kind: ledger.Decision, Text: text, Why: text, On: []string{"-a", "b.go"}}))
	}
	out, state := bridgetest.RoundTrip(t, Format, all...)
	bridgetest.ExpectSame(t, state, all...)
	for name, page := range out.Files {
		if strings.Count(string(page), "\n## Status\n") != 1 || state.Omitted != nil {
			t.Errorf("%s leaves %v:\n%s", name, state.Omitted, page)
		}
	}
}

func TestAnExportKeepsStatusAndNames(t *testing.T) {
	known := func(text string) bridge.Known {
		return bridgetest.Known(ledger.Entry{Kind: ledger.Decision, Text: text})
	}
	old, latest, refused := known("Cache it"), known("Index it"), known("Shard it")
	old.Status, old.ReplacedBy = ledger.Superseded, []ledger.Link{{Entry: latest.ID}}
	latest.Status, latest.Authority, latest.Replaces = ledger.Proposed, ledger.ByAgent, []ledger.Hash{old.ID}
	refused.Status, refused.Reason, refused.Replaces = ledger.Rejected, "too soon", []ledger.Hash{latest.ID}
	out, state := bridgetest.RoundTrip(t, Format, old, latest, refused)
	for _, it := range state.Items {
		got := it.Closed + strings.Join(it.Supersedes, "")
		if want := map[string]string{"Index it": fileName(old), "Shard it": "rejected: too soon"}[it.Entry.Text]; got != want {
			t.Errorf("%s: got %q, want %q", it.Entry.Text, got, want)
		}
	}
	alone, _ := bridgetest.RoundTrip(t, Format, latest)
	name := "20270131-" + string(latest.ID[:8]) + "-index-it.md"
	if len(state.Items) != 3 || alone.Files[name] == nil || !strings.Contains(string(out.Files[name]), "## Status\n\nProposed\n") {
		t.Errorf("got %s", out.Files)
	}
}

func FuzzRead(f *testing.F) {
	bridgetest.Fuzz(f, Format, nygard("1. A", "Superseded by [b](b.md), supersedes 1"), "---\nstatus: x\n---\n# A\nRecorded: x, baton y\n## Decision\n```")
}
