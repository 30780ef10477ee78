package mcp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/ops/txn"
)

type args = map[string]any

type client struct {
	*testing.T
	*sdk.ClientSession
	thread string
}

func connect(t *testing.T) *client {
	return connectWith(t, txn.Options{Dir: t.TempDir(), Env: []string{}, Terminal: true}, nil, "")
}

func connectWith(t *testing.T, opts txn.Options, abilities *sdk.ClientOptions, version string) *client {
	serverSide, clientSide := sdk.NewInMemoryTransports()
	if _, err := mcp.New(opts).Connect(t.Context(), serverSide, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "codex-mcp-client"}, abilities).
		Connect(t.Context(), clientSide, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &client{T: t, ClientSession: session}
}

// call calls a tool, and checks that its result, after "error: " if it is one,
// matches the pattern. It returns the first id in it.
func (c *client) call(tool string, arguments args, pattern string) string {
	c.Helper()
	r, err := c.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments, Meta: sdk.Meta{"threadId": c.thread}})
	if err != nil || len(r.Content) != 1 || r.StructuredContent != nil {
		c.Fatalf("%s: %+v, error %v", tool, r, err)
	}
	text := map[bool]string{true: "error: "}[r.IsError] + r.Content[0].(*sdk.TextContent).Text
	if !regexp.MustCompile(pattern).MatchString(text) || len(text) >= 20_000 {
		c.Errorf("%s gives %d bytes, want %s:\n%.2000s", tool, len(text), pattern, text)
	}
	return regexp.MustCompile(`[0-9a-f]{8}`).FindString(text)
}

func TestSchemasAreSmallAndFlat(t *testing.T) {
	list, err := connect(t).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(list.Tools)
	// A hundred are kept for the effect tool.
	if tokens, err := codec.NewO200kBase().Count(string(encoded)); err != nil || tokens >= 900 || len(list.Tools) > 7 {
		t.Errorf("%d tools in %d tokens (error %v)", len(list.Tools), tokens, err)
	}
	var tools []struct {
		InputSchema struct {
			Properties map[string]struct{ Type string }
		}
	}
	if err := json.Unmarshal(encoded, &tools); err != nil {
		t.Fatalf("a schema is a boolean or has a list of types: %v", err)
	}
	for _, tool := range tools {
		for name, field := range tool.InputSchema.Properties {
			if field.Type == "" || field.Type == "object" {
				t.Errorf("%s has the type %q", name, field.Type)
			}
		}
	}
}

func TestWritesAreIdempotent(t *testing.T) {
	c := connect(t)
	todo := args{"kind": "todo", "text": "Add the index", "on": "db", "wait_for_previous": true}
	id := c.call("record", todo, `^recorded todo`)
	c.call("record", todo, `^todo `+id+` was already recorded`)
	for range 2 {
		c.call("close_entry", args{"id": id, "why": "done"}, `^closed todo`)
	}
	c.call("record", todo, `was closed, and stays so: done`)
	todo["reopen"] = true
	c.call("record", todo, `^recorded todo `+id)
	c.call("handoff", nil, `^Recorded the handoff `+c.call("handoff", nil, `(?s)# Handoff.*Add the index`))
}

func TestTheCallerIsAlwaysAnAgent(t *testing.T) {
	c := connect(t)
	id := c.call("record", args{"kind": "decision", "text": "Use Redis"}, `as a proposal`)
	c.call("show", args{"id": id}, `add, by codex`)
	c.call("record", args{"kind": "decision", "text": "Use Redis", "status": "current"}, `^error: .*unknown field "status"`)
}

func TestEachThreadHasItsOwnTask(t *testing.T) {
	c := connect(t)
	for _, c.thread = range []string{"alpha", "beta"} {
		c.call("record", args{"kind": "goal", "text": "Finish " + c.thread}, `^recorded goal.*\nNote: started the task`)
	}
	c.call("record", args{"kind": "goal", "text": "Wrap it up", "task": "named"}, `started the task named`)
	c.thread = "alpha"
	c.call("get_brief", nil, `## Goal\nFinish alpha. \(agent, \w+\)\n##`)
	c.call("get_brief", args{"task": "named"}, `## Goal\nWrap it up`)
	c.call("get_brief", args{"task": "gamma"}, `^error: there is no task called "gamma"`)
	c.call("search", args{"query": "what is beta?"}, `^\w+ +goal +Finish beta`)
}

func TestARecordSaysItsScope(t *testing.T) {
	c := connect(t)
	rule := args{"kind": "constraint", "text": "Never push to main", "task": "orders"}
	id := c.call("record", rule, `for the task "orders" only.* with project: true and supersedes: \["\w+"\]`)
	wider := args{"kind": "constraint", "text": "Never push to main", "project": true, "supersedes": []string{id}}
	c.call("record", wider, `^recorded constraint \w+ for the whole project, as a proposal[^.]*$`)
	c.call("record", args{"kind": "goal", "text": "Mend the cart", "task": "cart"}, `for the task "cart" only \(project: true`)
	c.call("get_brief", args{"task": "cart"}, `Never push to main.*proposed`)
}

func TestResultsFitTheClients(t *testing.T) {
	c := connect(t)
	id := c.call("record", args{"kind": "goal", "text": strings.Repeat("A long goal. ", 4000)}, `^recorded`)
	c.call("show", args{"id": id}, `cut short`)
	c.call("get_brief", nil, `^# Handoff.*\nINCOMPLETE`)
	c.call("record", args{"kind": "note", "text": strings.Repeat("x", 70_000)}, `^error: .*64 KiB`)
	c.call("record", args{"kind": "note", "text": 7}, `^error: .*"text" takes text`)
}

func TestAnEffectBeginsOnlyOnce(t *testing.T) {
	c := connect(t)
	begin := args{"action": "begin", "key": "refund-8841", "text": "Refund order 8841"}
	c.call("effect", begin, `^go ahead`)
	c.call("effect", begin, `^error: .*in doubt`)
	c.call("get_brief", nil, `IN DOUBT effect .refund-8841`)
	for range 2 {
		c.call("effect", args{"action": "done", "key": "refund-8841"}, `is done`)
	}
	c.call("effect", begin, `^error: .*already done`)
	c.call("effect", args{"action": "list"}, `done +refund-8841`)
	c.call("effect", args{"action": "not-done", "key": "refund-8841"}, `^error: unknown action`)
}

func TestASecretThatIsNamedLaterIsInNoResult(t *testing.T) {
	dir := t.TempDir()
	c := connectWith(t, txn.Options{Dir: dir, Env: []string{}}, nil, "")
	begin := args{"action": "begin", "key": "mail-swordfish"}
	c.call("effect", begin, `mail-swordfish`)
	if err := os.WriteFile(filepath.Join(dir, ".env"), []byte("DB_PASSWORD=swordfish"), 0o600); err != nil {
		t.Fatal(err)
	}
	c.call("effect", begin, `^error: .*mail-\[redacted\]`)
}
