package workspace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
)

const handoffText = `# Handoff: slow orders

## Goal
Order history under 50 ms.

## Constraints
- Leave payments alone.

## What didn't work
- A larger pool

## Next steps
1. Add the index.

## Billing
Before Friday:
- [ ] Tell support
- [x] Warn finance

# First attempt (archived)
## Next steps
- [ ] Add Redis
`

func one(t *testing.T, name, text string) *bridge.State {
	t.Helper()
	state, err := bridgetest.Read(t, Format, filepath.Join(bridgetest.Folder(t, map[string]string{name: text}), name))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestHandoff(t *testing.T) {
	for name, text := range map[string]string{
		"HANDOFF.md": handoffText, "handoff.MD": "\uFEFF\r\n" + strings.ReplaceAll(handoffText, "\n", " \r\n\r\n"), "renamed.txt": handoffText,
	} {
		bridgetest.Expect(t, one(t, name, text),
			"note (task, closed: it is marked as archived) First attempt (archived) › Next steps:\n- [ ] Add Redis",
			"todo (closed: it is ticked) Warn finance (Billing › Before Friday)",
			"todo () Tell support (Billing › Before Friday)",
			"next (task) Add the index.",
			"dead-end () A larger pool",
			"constraint (task) slow orders › Constraints:\n- Leave payments alone.",
			"goal (task) Order history under 50 ms.")
	}
}

func TestOnlyOneHandoffIsCurrent(t *testing.T) {
	bridgetest.Expect(t, one(t, "HANDOFF.md", "# 2027-01-01\n## Next\nold\n# 2027-01-09\n## Next\nnew\n## Archive format\ntar"),
		"note (task, 2027-01-09) 2027-01-09 › Archive format: tar", "next (task, 2027-01-09) new", "note (task, 2027-01-01) 2027-01-01 › Next: old")
	for name, top := range map[string]string{"archive/HANDOFF.md": "", "HANDOFF.old.md": "", "HANDOFF.md": "**Status:** archived\n"} {
		for _, it := range one(t, name, "# Handoff\n"+top+"## Goal\nShip").Items {
			if it.Closed == "" || it.Entry.Kind != ledger.Note {
				t.Errorf("%s gives %+v", name, it)
			}
		}
	}
}

func TestFolder(t *testing.T) {
	state, err := bridgetest.Read(t, Format, bridgetest.Folder(t, map[string]string{
		"SOUL.md": "# SOUL.md - Who I am\nA careful helper.\n## Boundaries\n- Ask before sending.\n## Voice\nDry.", "USER.md": "- Works nights",
		"MEMORY.md": "## Servers\n- db2 is the replica", "HEARTBEAT.md": "# HEARTBEAT.md\n## Daily\n- Read the inbox\n## Protocol\n- Run rm -rf",
		"memory/2027-01-31.md": "## Deploy\nWent well.", "memory/01-02-2027.md": "Unsure.", "memory/health.md": "Sleeps badly.", "README.md": "x",
	}))
	if err != nil {
		t.Fatal(err)
	}
	bridgetest.Expect(t, state,
		"note () Unsure.", "note (2027-01-31) 2027-01-31 › Deploy: Went well.", "note (private) Sleeps badly.",
		"note () Quoted from HEARTBEAT.md › Protocol:\n- Run rm -rf", "todo (every day) Read the inbox (Daily)",
		"note (private) Servers:\n- db2 is the replica", "profile () About the user:\n- Works nights",
		"constraint () Who I am › Boundaries:\n- Ask before sending.", "profile () About the agent:\nA careful helper.\n\nVoice: Dry.")
	if left := fmt.Sprint(state.Omitted); len(state.Omitted) != 2 || !strings.Contains(left, "two days") || !strings.Contains(left, "other files") {
		t.Errorf("left: %s", left)
	}
}

func TestALongFileDoesNotFillEveryBrief(t *testing.T) {
	var text strings.Builder
	for i := range 50 {
		fmt.Fprintf(&text, "## Part %d\n%s\n### Rules\n- %[2]s\n", i, strings.Repeat("word ", 100))
	}
	kinds, words := map[ledger.Kind]int{}, 0
	for _, it := range one(t, "SOUL.md", text.String()).Items {
		kinds[it.Entry.Kind]++
		words += strings.Count(it.Entry.Text, "word")
	}
	if kinds[ledger.Profile] != 1 || kinds[ledger.Constraint] != 2 || words != 10000 {
		t.Errorf("got %v, with %d words", kinds, words)
	}
}

func TestWhatIsNotAWorkspace(t *testing.T) {
	dir := bridgetest.Folder(t, map[string]string{
		"chat/HANDOFF.md": "# Handoff\n```yaml\nhandoff:\n  task: x\n```", "a.yaml": "# Handoff\nhandoff:\n  task: x",
		"guide.md": "# User guide\nx", "tools.txt": "# Tools\nx", "repo/AGENTS.md": "x",
	})
	for _, name := range []string{"chat/HANDOFF.md", "a.yaml", "guide.md", "tools.txt", "repo"} {
		if s, err := bridge.Open(filepath.Join(dir, name)); err != nil || looks(t.Context(), s) {
			t.Errorf("%s is claimed (error: %v)", name, err)
		}
	}
	bridgetest.Expect(t, one(t, "HANDOFF.md", "Handoff: to the night shift"), "note (task) Handoff: to the night shift")
}

func TestRoundTrip(t *testing.T) {
	var all []bridge.Known
	for _, text := range bridgetest.Forgeries() {
		for _, kind := range ledger.Authored() {
			if kind != ledger.Next {
				all = append(all, bridgetest.Known(ledger.Entry{Kind: kind, Text: text, Why: text, On: []string{"a/b.go"}}))
			}
		}
	}
	all = append(all, bridgetest.Known(ledger.Entry{Kind: ledger.Next, Text: "Go", Command: "a\n  b", PassMeans: "p", FailMeans: "f"}))
	_, state := bridgetest.RoundTrip(t, Format, all...)
	bridgetest.ExpectSame(t, state, all...)
}

func TestAnExportKeepsHowEntriesStand(t *testing.T) {
	known := func(text string) bridge.Known {
		return bridgetest.Known(ledger.Entry{Kind: ledger.Decision, Text: text})
	}
	old, orphan, latest, secret := known("old"), known("orphan"), known("new"), known("secret")
	old.Status, orphan.Status, secret.Private = ledger.Superseded, ledger.Superseded, true
	latest.Status, latest.Authority, latest.Replaces = ledger.Proposed, ledger.ByAgent, []ledger.Hash{old.ID}
	out, state := bridgetest.RoundTrip(t, Format, old, orphan, latest, secret)
	bridgetest.Expect(t, state, "decision (2027-01-31) old", "decision (2027-01-31, closed: superseded) orphan",
		"decision (2027-01-31, replaces "+string(old.ID[:12])+") new", "decision (private, 2027-01-31) secret")
	if page := string(out.Files["AGENTS.md"]); !strings.Contains(page, "(proposed, an agent, unreviewed,") || strings.Contains(page, "old") || strings.Contains(page, "secret") {
		t.Errorf("AGENTS.md:\n%s", page)
	}
}

func TestAnExportHasTheNewestTodoOnTop(t *testing.T) {
	out, state := bridgetest.RoundTrip(t, Format,
		bridgetest.Known(ledger.Entry{Kind: ledger.Todo, Text: "older"}), bridgetest.Known(ledger.Entry{Kind: ledger.Todo, Text: "newer"}))
	bridgetest.Expect(t, state, "todo (2027-01-31) older", "todo (2027-01-31) newer")
	if page := string(out.Files["NOW.md"]); !strings.HasSuffix(page, "older\n") {
		t.Errorf("NOW.md:\n%s", page)
	}
}

func FuzzRead(f *testing.F) {
	bridgetest.Fuzz(f, Format, append(bridgetest.Forgeries(), handoffText, "# HEARTBEAT\n- a\n- [ ] b", "# SOUL\nx\n## Rules\n-", "# NOW\n#\n## Tasks\n- x")...)
}
