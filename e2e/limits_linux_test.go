package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
)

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
