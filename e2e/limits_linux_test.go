package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
)

// Each input is within the limit on its size, and is made of items that take far more room in memory.
func TestTinyItemsAreRefusedUnderAMemoryCap(t *testing.T) {
	longtest.Only(t)
	c := newCheckout(t)
	many := func(item string) string { return strings.Repeat(item, 15_000_000/len(item)) }
	const (
		bundle = "handoff:\n  task: Ship\n"
		record = "---\n# Use a queue\n## Status\nAccepted\n## Decision\nUse one.\n"
	)
	objects := "[" + many("{},") + "{}]"
	aliases := "  notes: &a [" + strings.Repeat("a, ", 1000) + "]\n" + strings.Repeat("  notes: *a\n", 900)
	turns := strings.Repeat(`{"source":"user","message":"a"},`, 99_000)
	statement := base64.StdEncoding.EncodeToString([]byte(`{"subject":` + objects + "}"))
	for _, in := range []struct{ name, content, command, want string }{
		{"list.yaml", bundle + "  notes:\n" + many("  - a b\n"), "import", "200,000 lines, items and fields"},
		{"flow.yaml", bundle + "  notes: {" + many("a,") + "}", "import", "200,000 lines, items and fields"},
		{"aliases.yaml", bundle + aliases, "import", "50,000 items"},
		{"bundle.json", `{"handoff":{"task":"Ship","notes":` + objects + "}}", "import", "200,000 lines, items and fields"},
		{"entries.jsonl", many(`{"kind":"note","text":"a"}` + "\n"), "import", "100,000 entries"},
		{"envelope.json", `{"payloadType":"application/vnd.in-toto+json","payload":"` + statement + `"}`, "import", "100,000 items"},
		{"0001-long.md", "---\ntags: [" + many("a,") + "]\n" + record, "import --format adr", "64 KiB"},
		{"0002-again.md", "---\n" + strings.Repeat("a: b\n", 10_000) + record, "import --format adr", "given twice"},
		{"MEMORY.md", many("- a\n"), "import", "100,000 lines"},
		{"issues.jsonl", many(`{"id":"s-1","title":"a","issue_type":"task"}` + "\n"), "import", "100,000 lines"},
		{"feature_list.json", objects, "import", "100,000 items"},
		{"atif.json", `{"schema_version":"ATIF-v1.2","steps":` + objects + "}", "import", "100,000 items"},
		{"turns.json", `{"schema_version":"ATIF-v1.2","steps":[` + turns + `{"source":"user"}]}`, "import", "50,000 entries and steps"},
		{"values.json", `{"operations":` + objects + "}", "values <", "100,000 items"},
		{".aider.chat.history.md", "# aider chat started at 2026-01-01 10:00:00\n" + many("#### a\nb\n"), "pass --transcript", "a million lines"},
		{".baton.toml", many("a."), "doctor <", "64 KiB"},
	} {
		c.file(in.name, in.content)
		out, err := c.command("sh", "-c", "ulimit -d 400000; baton "+in.command+" "+in.name).CombinedOutput()
		if err == nil || !strings.Contains(string(out), in.want) {
			t.Errorf("%s does not say %q:\n%.600s", in.name, in.want, out)
		}
		c.must(os.Remove(filepath.Join(c.dir, in.name)))
	}
}

// Each input is several times the memory that baton is allowed. The server's limit is tested with the server.
func TestEachLimitHoldsUnderAMemoryCap(t *testing.T) {
	longtest.Only(t)
	c := newCheckout(t)
	huge := func(name, start string) {
		c.file(name, start)
		c.must(os.Truncate(filepath.Join(c.dir, name), 1<<30))
	}
	huge("envelope.json", `{"payloadType":"application/vnd.in-toto+json","payload":"`)
	huge("bundle.yaml", "handoff:\n  task: ")
	huge("entries.jsonl", `{"kind":"note","text":"`)
	huge("issues.jsonl", `{"id":"s-1","title":"Ship","issue_type":"task"}`+"\n")
	deep := strings.Repeat("[", 1<<20)
	c.file("deep-envelope.json", `{"payloadType":`+deep)
	c.file("deep-entries.jsonl", `{"kind":"note","text":"x","on":`+deep)
	s := agenttest.Claude(t, c.home, c.dir).User("before the long line").Raw(`{"type":"user","message":"`)
	c.must(os.Truncate(s.Path, 1<<30))
	s.Raw("\n" + deep + "\n").User("after the long line")

	for script, wants := range map[string][]string{
		"baton add note - </dev/zero":       {"64 KiB"},
		"baton import envelope.json":        {"256 MiB"},
		"baton import bundle.yaml":          {"16 MiB"},
		"baton import entries.jsonl":        {"64 MiB"},
		"baton import issues.jsonl":         {"256 MiB"},
		"baton import deep-envelope.json":   {"not a whole envelope"},
		"baton import deep-entries.jsonl":   {"200 levels"},
		"baton pass --transcript " + s.Path: {"64 MiB", "200 levels", "before the long line", "after the long line"},
	} {
		out, _ := c.command("sh", "-c", "ulimit -d 400000; "+script).CombinedOutput()
		for _, want := range wants {
			if !strings.Contains(string(out), want) {
				t.Errorf("%s does not say %q:\n%.600s", script, want, out)
			}
		}
	}
}
