package agent_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/trail"
)

// checkSteps compares the kinds and texts of a transcript's steps, less the void ones.
func checkSteps(t *testing.T, path string, want ...string) {
	t.Helper()
	var got []string
	for _, s := range read(t, path).Steps() {
		if s.Goal {
			s.Kind = "goal"
		}
		if s.Source != "" {
			s.Text += " (" + s.Source + ")"
		}
		if s.Kind != trail.Void {
			got = append(got, strings.TrimSpace(string(s.Kind)+": "+s.Text))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func aiTitle(name string) object     { return object{"type": "ai-title", "aiTitle": name} }
func customTitle(name string) object { return object{"type": "custom-title", "customTitle": name} }
func threadName(name string) object {
	return object{"type": "thread_name_updated", "thread_name": name}
}

func TestATitleIsRecordedWhenItChanges(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project).Record(object{"type": "summary", "summary": "Another session"})
	s.User("go").Record(aiTitle("Slow orders")).Say("Done.").Record(aiTitle("Slow orders"))
	s.Record(customTitle("paging")).Record(aiTitle("Index")).Record(customTitle("paging"))
	checkSteps(t, s.Path, "turn: go", "title: Slow orders", "reply: Done.", "title: paging (run by the user)")
	checkPieces(t, s)
	if words := read(t, s.Path).Steps()[1].Words(); words != "Slow orders" {
		t.Errorf("a search, by which a title can be found and redacted, has the words %q", words)
	}
}

func TestOtherClientsTitles(t *testing.T) {
	want := []string{"turn: go", "title: Slow orders"}
	codex := agenttest.Codex(t, t.TempDir(), project, nil).User("go")
	checkSteps(t, codex.Event(threadName("Slow orders")).Path, want...)

	gemini := agenttest.Gemini(t, t.TempDir(), project).User("go")
	checkSteps(t, gemini.Record(object{"$set": object{"summary": "Slow orders"}}).Path, want...)

	pi := agenttest.Pi(t, t.TempDir(), project).User("go")
	checkSteps(t, pi.Record(object{"type": "session_info", "name": "Slow\norders"}).Path, want...)

	stored := agenttest.Opencode(t, t.TempDir(), project, "").User("go")
	checkSteps(t, stored.Path, "turn: go")
	stored.Exec(`UPDATE session SET title = 'Slow orders'`)
	checkSteps(t, stored.Path, want...)
	checkSteps(t, stored.Export(), want...)
}

func TestATitleIsNoActivity(t *testing.T) {
	home := t.TempDir()
	s := agenttest.CodexAt(t, home, project, morning, nil).Event(threadName("First"))
	checkSteps(t, s.Path)

	s.User("go").Event(object{"type": "agent_message", "message": "Done."}).Event(threadName("Second"))
	s.Item(object{"type": "message", "role": "assistant", "content": []object{{"text": "Done."}}})
	s.Say("So far").Event(threadName("Third"))
	s.Record(object{"type": "compacted", "payload": object{"message": "So far"}})
	s.Now = morning.Add(time.Hour)
	s.Event(threadName("Fourth"))
	checkSteps(t, s.Path,
		"title: First", "turn: go", "reply: Done.", "title: Second", "title: Third", "summary: So far", "title: Fourth")
	checkPieces(t, s)
	if last := read(t, s.Path).Session.Last; !last.Equal(morning) {
		t.Errorf("the session was last active at %v", last)
	}

	home = t.TempDir()
	named := agenttest.Claude(t, home, project).User("<command-name>/brand-new</command-name>").Record(aiTitle("Name"))
	checkSteps(t, named.User("<local-command-stdout>Set</local-command-stdout>").Path, "title: Name")
	if found := agent.Find(agent.Env{"HOME=" + home}, project, func(string) bool { return true }); len(found) > 0 {
		t.Errorf("a session with only a name is offered: %+v", found)
	}
}
