package droid_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func start(t *testing.T) *transcript { return agenttest.Droid(t, t.TempDir(), clienttest.Project, nil) }

func onlyFor(s *transcript, visibility, text string) {
	s.Record(object{"type": "message", "message": object{"role": "user", "content": text, "visibility": visibility}})
}

func TestTheUsersWords(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "what the client says in the user's role", Write: func(s *transcript) {
			onlyFor(s, "llm_only", "never test")
			onlyFor(s, "user_only", "never lint")
			s.User("<system-reminder>\nnever build\n</system-reminder>\ngo").User("Request interrupted by user")
			s.User(`{"type":"bash_result","command":"make lint","stderr":"boom","exitCode":2}`)
		}, Want: `interrupted | go
			stop | interrupted
			failed | make lint | run by the user`},
	})

	s := start(t).Call("q", "AskUser", object{"questionnaire": "1. [question] Which?\n[option] A\n[option] B"})
	clienttest.CheckSteps(t, s.Result("q", "1. [question] Which?\n[answer] B", false, nil).Path, "question: Which?", "turn: B")
}

func TestTheAgentsWork(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "commands", Write: func(s *transcript) {
			s.Run("go test ./...", 1, "boom").Run("go vet ./...", 0, "")
			s.Call("a", "Execute", object{"command": "npm test"}).Result("a", "Error: Command terminated by signal: SIGKILL", true, nil)
		}, Want: `failed | go test ./...
			ok | go vet ./...
			unknown | npm test`},
		{Name: "todos in a text, an edit and a limit", Write: func(s *transcript) {
			s.User("go").Call("a", "TodoWrite", object{"todos": "1. [completed] measure\n2. [pending] add the index"})
			s.Result("a", "", false, nil).Edit("cart.go").Limit()
		}, Want: `open | go
			stop | limit
			todo | add the index
			edited | cart.go`},
	})
}

func TestAParentIsAForksOrACompactions(t *testing.T) {
	fork := agenttest.Droid(t, t.TempDir(), clienttest.Project, object{"parent": "origin", "forkedAtMessageId": "m1"})
	clienttest.CheckOrigin(t, fork.User("go").Path, "origin", "")

	sequel := agenttest.Droid(t, t.TempDir(), clienttest.Project, object{"parent": "origin"})
	sequel.Record(object{"type": "compaction_state", "summaryText": "so far"})
	clienttest.CheckOrigin(t, sequel.Path, "", "origin")
	clienttest.CheckCompacted(t, sequel.Path, "so far")
}

func TestWhatIsKeptBesideATranscript(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Droid(t, home, clienttest.Project, nil).User("go").Limit()
	sub := agenttest.Droid(t, home, clienttest.Project, object{"callingSessionId": s.ID}).User("look").Edit("cart.go")
	settings := fmt.Sprintf(`{"tags":[{"name":"exec"}],"lastCallTokenUsage":{"inputTokens":4,"cacheReadTokens":200},
		"childInclusiveTokenUsageBySessionId":{%q:{"inputTokens":1}}}`, sub.ID)
	if err := os.WriteFile(strings.TrimSuffix(s.Path, "jsonl")+"settings.json", []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	clienttest.CheckUsage(t, s.Path, trail.Usage{Tokens: 204})
	clienttest.CheckSubagentFiles(t, s.Path, "cart.go")
	for path, want := range map[string]trail.Role{s.Path: trail.Headless, sub.Path: trail.Delegated} {
		if got := clienttest.Read(t, path).Session.Role; got != want {
			t.Errorf("the role is %q, want %q", got, want)
		}
	}
}

func TestAHookThatTheUsersOwnFileHides(t *testing.T) {
	w := clienttest.NewWorld(t, "shop/.factory/hooks.json", `{"Stop":[{"hooks":[{"type":"command","command":"bell"}]}]}`)
	w.Init("droid")
	w.Expect("shop", "droid", "Stop in .factory/hooks.json hides")
}
