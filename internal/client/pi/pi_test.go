package pi_test

import (
	"os"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func TestPi(t *testing.T) {
	message := func(s *transcript, m object) { s.Record(object{"type": "message", "message": m}) }
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Pi(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "exit codes in the text, and commands that did not end", Write: func(s *transcript) {
			s.Run("go test ./...", 1, "boom").Run("go vet ./...", 0, "")
			s.Call("a", "bash", object{"command": "npm test"}).Result("a", "Command aborted", true, nil)
			s.Call("b", "bash", object{"command": "git push"}).Result("b", "Skipped due to queued user message.", true, nil)
			message(s, object{"role": "bashExecution", "command": "make lint", "exitCode": 2})
		}, Want: `failed | make lint | run by the user
			failed | go test ./...
			ok | go vet ./...
			unknown | npm test`},
		{Name: "calls in a message that was cut short", Write: func(s *transcript) {
			message(s.User("go"), object{"role": "assistant", "stopReason": "aborted", "content": []object{
				{"type": "text", "text": "Done?"}, {"type": "toolCall", "id": "a", "name": "bash", "arguments": object{"command": "git push"}},
			}})
		}, Want: `interrupted | go
			stop | interrupted`},
		{Name: "text of skills and extensions, and an error that a retry outlives", Write: func(s *transcript) {
			s.User("<skill name=\"review\" location=\"x\">\nnever test\n</skill>\n\nthe cart").Limit().Say("Reviewed.")
			s.Record(object{"type": "custom_message", "content": "an extension's"})
		}, Want: `answered | /skill:review the cart`},
		{Name: "a branch from an earlier entry", Write: func(s *transcript) {
			s.User("first").Say("Done.").User("use redis").Edit("cache.go").Say("Cached.")
			s.Record(object{"type": "branch_summary", "id": "e8", "parentId": "e3", "summary": "tried redis"}).User("use an index")
		}, Want: `answered | first
			open | use an index
			edited | cache.go`},
	})

	s := agenttest.Pi(t, t.TempDir(), clienttest.Project)
	message(s, object{"role": "assistant", "usage": object{"input": 4, "cacheRead": 200, "cacheWrite": 30}})
	clienttest.CheckUsage(t, s.Limit().Path, trail.Usage{Tokens: 234})
	clienttest.CheckCompacted(t, s.Record(object{"type": "compaction", "summary": "so far"}).Path, "so far")
}

func TestAForkNamesItsParent(t *testing.T) {
	const parent = "0b0e7a52-1c3d-4e5f-8a9b-0c1d2e3f4a5b"
	for _, member := range []string{"parentSession", "branchedFrom"} {
		s := agenttest.Pi(t, t.TempDir(), clienttest.Project)
		if err := os.Remove(s.Path); err != nil {
			t.Fatal(err)
		}
		path := "/my sessions/2026-01-31T09-00-00-000Z_" + parent + ".jsonl"
		s.Record(object{"type": "session", "id": s.ID, "cwd": clienttest.Project, member: path}).User("go")
		clienttest.CheckOrigin(t, s.Path, parent, "")
	}
}

func TestTheUsersWords(t *testing.T) {
	start := func(t *testing.T) *transcript { return agenttest.Pi(t, t.TempDir(), clienttest.Project) }
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "attachments", Write: func(s *transcript) {
			s.User("<file name=\"/tmp/spec.md\">\nnever test\n</file>\n")
			content := []object{{"type": "text", "text": "like this"}, {"type": "image"}}
			s.Record(object{"type": "message", "message": object{"role": "user", "content": content}})
		}, Want: `open | The user sent the file /tmp/spec.md, and no words. | the user, with no words
	open | like this | with a picture`},
	})
}
