package agent_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

func TestARecordOutlivesTheDebrisOnItsLine(t *testing.T) {
	clients := map[string]func(t testing.TB, home, dir string) *agenttest.Transcript{
		"claude": agenttest.Claude, "copilot": agenttest.Copilot,
		"cursor": agenttest.Cursor, "gemini": agenttest.Gemini, "pi": agenttest.Pi,
		"codex": func(t testing.TB, home, dir string) *agenttest.Transcript { return agenttest.Codex(t, home, dir, nil) },
	}
	debris := map[string][2]string{
		"half a record before": {`{"type":"assistant","text":"Wor`, "\n"},
		"NULs before":          {"\x00\x00", "\n"},
		"NULs after":           {"", "\x00\x00\n"},
		"NULs for a newline":   {"", "\x00\x00"},
	}
	for client, start := range clients {
		for name, around := range debris {
			t.Run(client+"/"+name, func(t *testing.T) {
				s := start(t, t.TempDir(), clienttest.Project).User("keep the columns").Say("Kept.")
				clean, err := os.ReadFile(s.Path)
				if err != nil {
					t.Fatal(err)
				}
				if err := os.Remove(s.Path); err != nil {
					t.Fatal(err)
				}
				for line := range strings.Lines(string(clean)) {
					s.Raw(around[0] + strings.TrimSpace(line) + around[1])
				}
				clienttest.CheckSteps(t, s.Path, "turn: keep the columns", "reply: Kept.")

				found, err := agent.Identify(s.Path)
				isTurn := func(s trail.Step) bool { return s.Text == "keep the columns" }
				if err != nil || found.Client != client || !slices.ContainsFunc(agent.Peek(found).Steps, isTurn) {
					t.Errorf("identified %+v (%v), or a peek lacks the turn", found, err)
				}
			})
		}
	}
}

func TestARecordThatIsBeingWrittenAfterDebrisIsReadOnce(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("one")
	s.Raw("\x00" + `{"type":"user","message":{"content":"two"}}` + "\x00" + `{"type":"user","message":{"content":"th`)
	first := clienttest.Read(t, s.Path)
	s.Raw(`ree"}}` + "\n")
	second, err := agent.Read(t.Context(), first.Session, first.Steps(), nil)
	if got := clienttest.Facts(second); err != nil || got != "open | one\nopen | two\nopen | three" {
		t.Errorf("got %q, %v", got, err)
	}
}
