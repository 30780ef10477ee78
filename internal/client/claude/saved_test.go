package claude_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

func TestAPreviewIsJudgedByTheSavedOutput(t *testing.T) {
	const ok, fail = "ok  \tshop/a\t0.1s\n", "--- FAIL: TestRounding\n"
	long := strings.Repeat(ok, 70000)
	for _, tt := range []struct {
		name, place, saved string
		want               trail.Outcome
	}{
		{"it fails", "own", ok + fail, trail.Failed},
		{"it passes", "own", ok + ok, trail.OK},
		{"a long one fails", "own", long + fail, trail.Failed},
		{"only the end of a long one passes", "own", ok + fail + long, trail.Unknown},
		{"it is gone", "nowhere", "", trail.Unknown},
		{"it is not the session's", "elsewhere", ok + fail, trail.Unknown},
		{"it is a link to another file", "link", ok + fail, trail.Unknown},
	} {
		t.Run(tt.name, func(t *testing.T) {
			must := func(err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go")
			named := filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "tool-results", "a.txt")
			other := filepath.Join(t.TempDir(), "a.txt")
			must(os.MkdirAll(filepath.Dir(named), 0o700))
			must(os.WriteFile(other, []byte(tt.saved), 0o600))
			switch tt.place {
			case "own":
				must(os.Rename(other, named))
			case "link":
				must(os.Symlink(other, named))
			case "elsewhere":
				named = other
			}
			s.Run("go test ./... | cat", 0, "<persisted-output>\nOutput too large (40KB). Full output saved to: "+named+
				"\n\nPreview (first 2KB):\n"+ok+"...\n</persisted-output>")
			if got := clienttest.Read(t, s.Path).Last().Outcome; got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}
