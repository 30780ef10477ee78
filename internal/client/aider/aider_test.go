package aider_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
)

type (
	transcript = agenttest.Transcript
)

func TestAider(t *testing.T) {
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Aider(t, t.TempDir(), clienttest.Morning) }, []clienttest.Trap{
		{Name: "the model's headings and quotations", Write: func(s *transcript) {
			s.User("fix it\n\n  and test").Say("#### Steps\n> Applied edit to quoted.go\n\nWhich test?")
		}, Want: `answered | fix it

			  and test
			waiting | Which test?`},
		{Name: "commands of the program's, and an answer that edits follow", Write: func(s *transcript) {
			s.User("/add a.go").User("/ask why?").User("why?").Say("Because.").User("/usr/bin/go is old").Say("Go on?\n\na.go\n```go\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n```")
			s.Edit("a.go").Run("go test ./...", 0, "").User("!make lint").Raw("> Aider v0.86.2\nModel: x\nRestored history.  \n> ^C again to exit  \n").User("/exit")
		}, Want: `answered | why?
			answered | /usr/bin/go is old
			waiting | Go on?
			unknown | make lint | run by the user
			unknown | go test ./... | done by Aider
			edited | a.go`},
		{Name: "retries at a limit", Write: func(s *transcript) {
			s.User("go").Limit().Raw("> Retrying in 0.2 seconds...  \n").Limit()
		}, Want: `open | go
			stop | limit`},
		{Name: "an interruption, before what had arrived", Write: func(s *transcript) {
			s.User("go").Raw("> ^C again to exit  \n").Say("I will")
		}, Want: `interrupted | go
			stop | interrupted`},
	})
}

func TestAiderChatsAreSessions(t *testing.T) {
	dir := t.TempDir()
	s := agenttest.Aider(t, dir, clienttest.Morning).User("first").Say("Done.").Raw("> Commit 8274dc6 Add the page  \n")
	first := clienttest.Read(t, s.Path)
	agenttest.Aider(t, dir, clienttest.Morning.Add(time.Hour)).User("second")
	agenttest.Aider(t, dir, clienttest.Morning.Add(2*time.Hour)).User("/exit")

	list, err := agent.Sessions(s.Path)
	if err != nil || len(list) != 2 || list[1].ID != first.Session.ID || !list[0].Last.Equal(clienttest.Morning.Add(time.Hour)) || list[0].Dir != dir {
		t.Fatalf("sessions %+v, error %v", list, err)
	}
	if r, err := agent.Read(t.Context(), first.Session, first.Steps(), nil); err != nil || len(r.Changed()) > 0 || !strings.Contains(r.Steps()[2].Output, "8274dc6") {
		t.Errorf("the first chat: %+v, error %v", r.Steps(), err)
	}

	data, _ := os.ReadFile(s.Path)
	_ = os.Remove(s.Path)
	s.Raw(strings.ReplaceAll(strings.ReplaceAll(string(data), "  \n", "\n"), "\n", "\r\n"))
	if got := clienttest.Facts(clienttest.Read(t, s.Path)); got != "open | second" {
		t.Errorf("as an editor saves it: %s", got)
	}
}

func TestTheUsersWords(t *testing.T) {
	start := func(t *testing.T) *transcript { return agenttest.Aider(t, t.TempDir(), clienttest.Morning) }
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "what the program sends in the user's place", Write: func(s *transcript) {
			const design = "Never cache.\n\nAdd an index."
			s.User("speed it up").Say(design).Raw("> Edit the files? (Y)es/(N)o [Yes]: y  \n\n").User(design).Say("Added.")
			s.User("/lint").User("# Fix any errors below, if possible.\n\na.go:1: unused").Say("Fixed.")
		}, Want: `answered | speed it up`},
	})
}
