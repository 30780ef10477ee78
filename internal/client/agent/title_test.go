package agent_test

import (
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
)

func aiTitle(name string) object { return object{"type": "ai-title", "aiTitle": name} }

func customTitle(name string) object { return object{"type": "custom-title", "customTitle": name} }

func threadName(name string) object {
	return object{"type": "thread_name_updated", "thread_name": name}
}

func TestATitleIsRecordedWhenItChanges(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).Record(object{"type": "summary", "summary": "Another session"})
	s.User("go").Record(aiTitle("Slow orders")).Say("Done.").Record(aiTitle("Slow orders"))
	s.Record(customTitle("paging")).Record(aiTitle("Index")).Record(customTitle("paging"))
	clienttest.CheckSteps(t, s.Path, "turn: go", "title: Slow orders", "reply: Done.", "title: paging (run by the user)")
	clienttest.CheckPieces(t, s)
	if words := clienttest.Read(t, s.Path).Steps()[1].Words(); words != "Slow orders" {
		t.Errorf("a search, by which a title can be found and redacted, has the words %q", words)
	}
}

func TestOtherClientsTitles(t *testing.T) {
	want := []string{"turn: go", "title: Slow orders"}
	codex := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("go")
	clienttest.CheckSteps(t, codex.Event(threadName("Slow orders")).Path, want...)

	gemini := agenttest.Gemini(t, t.TempDir(), clienttest.Project).User("go")
	clienttest.CheckSteps(t, gemini.Record(object{"$set": object{"summary": "Slow orders"}}).Path, want...)

	pi := agenttest.Pi(t, t.TempDir(), clienttest.Project).User("go")
	clienttest.CheckSteps(t, pi.Record(object{"type": "session_info", "name": "Slow\norders"}).Path, want...)

	stored := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User("go")
	clienttest.CheckSteps(t, stored.Path, "turn: go")
	stored.Exec(`UPDATE session SET title = 'Slow orders'`)
	clienttest.CheckSteps(t, stored.Path, want...)
	clienttest.CheckSteps(t, stored.Export(), want...)
}

func TestATitleIsNoActivity(t *testing.T) {
	home := t.TempDir()
	s := agenttest.CodexAt(t, home, clienttest.Project, clienttest.Morning, nil).Event(threadName("First"))
	clienttest.CheckSteps(t, s.Path)

	s.User("go").Event(object{"type": "agent_message", "message": "Done."}).Event(threadName("Second"))
	s.Item(object{"type": "message", "role": "assistant", "content": []object{{"text": "Done."}}})
	s.Say("So far").Event(threadName("Third"))
	s.Record(object{"type": "compacted", "payload": object{"message": "So far"}})
	s.Now = clienttest.Morning.Add(time.Hour)
	s.Event(threadName("Fourth"))
	clienttest.CheckSteps(t, s.Path,
		"title: First", "turn: go", "reply: Done.", "title: Second", "title: Third", "summary: So far", "title: Fourth")
	clienttest.CheckPieces(t, s)
	if last := clienttest.Read(t, s.Path).Session.Last; !last.Equal(clienttest.Morning) {
		t.Errorf("the session was last active at %v", last)
	}

	home = t.TempDir()
	named := agenttest.Claude(t, home, clienttest.Project).User("<command-name>/brand-new</command-name>").Record(aiTitle("Name"))
	clienttest.CheckSteps(t, named.User("<local-command-stdout>Set</local-command-stdout>").Path, "title: Name")
	if found := clienttest.Find(agent.Env{"HOME=" + home}, clienttest.Project, func(string) bool { return true }); len(found) > 0 {
		t.Errorf("a session with only a name is offered: %+v", found)
	}
}
