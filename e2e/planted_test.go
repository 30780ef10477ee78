package e2e

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/view"
)

// planted is the body of a made-up token. It is found in any letter case, since the index of words folds that.
const planted = "Zq8Xw3Lk7Vn2Rt5Yb9Mc4Hd6Jf1Gs0PaEuKi"

// plant gives a token to baton by every way in.
func (c checkout) plant() {
	const key = "ghp_" + planted
	feed := func(input string, args ...string) {
		cmd := c.command("baton", args...)
		cmd.Stdin = strings.NewReader(strings.ReplaceAll(input, "KEY", key))
		if out, err := cmd.CombinedOutput(); err != nil {
			c.Errorf("baton %q: %v\n%s", args, err, out)
		}
	}
	c.run("git", "commit", "-q", "--allow-empty", "-m", "Rotate "+key)
	c.run("git", "checkout", "-qb", key)
	c.must(os.WriteFile(filepath.Join(c.dir, key+".txt"), nil, 0o600))
	feed("", "task", "task "+key)
	for kind, flags := range map[string][]string{
		"goal": {"done-when", "reply-to"}, "todo": {"waiting-on", "due", "every"}, "next": {"command", "pass-means", "fail-means"},
		"dead-end": {"observed"}, "finding": {"how"}, "decision": {"on"},
	} {
		args := []string{"add", kind, "Use " + key, "--why", key}
		for _, flag := range flags {
			args = append(args, "--"+flag, key)
		}
		feed("", args...)
	}
	feed("From a pipe: KEY", "add", "note", "-")
	feed("", "close", c.add("note", "To be closed"), "--why", key)
	_, err := entries.Reject(c.Context(), c.person(), key, c.add("decision", "To be rejected"))
	c.must(err)
	_, err = entries.Revise(c.Context(), c.person(), c.add("decision", "To be revised"), view.Content{Text: key})
	c.must(err)
	feed("", "run", "--claim", "It prints "+key, "--expect-output", key, "--", "sh", "-c", "echo "+key+"; echo "+key+" >&2")
	feed("", "once", "mail", "--text", key, "--target", key, "--", "sh", "-c", "echo "+key)
	feed("", "effect", "begin", "refund", key)
	feed("", "effect", "done", "refund", "--why", key)
	feed(`{"command":"create","path":"/memories/keys.md","file_text":"KEY"}`, "memory")
	feed(`{"operations":[{"op":"put","key":"state","value":"{\"token\":\"KEY\"}"}]}`, "values")
	for _, file := range []string{
		`{"kind":"note","text":"Imported KEY"}`,
		"handoff:\n  constraints: [Use KEY]\n  user_said: [It is KEY]\n  unknown: KEY",
		`{"id":"KEY","title":"KEY","issue_type":"task","status":"closed","close_reason":"KEY"}`,
		`{"schema_version":"ATIF-v1.8","session_id":"KEY","agent":{"name":"KEY","version":"1"},"steps":[{"step_id":1,"source":"user","message":"KEY"}]}`,
		"# NOW\n\n## Goal\nRotate KEY\n",
	} {
		feed(file, "import", "-")
	}

	s := agenttest.Claude(c, c.home, c.dir).User("The token is "+key).Run("curl -H 'Authorization: "+key+"' localhost", 1, key).Edit(key + ".go").Say("I used " + key)
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", key} {
		feed(fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,"prompt":"KEY","tool_name":"Bash","tool_input":{"command":"echo KEY"}}`, s.ID, s.Path, c.dir), "hook", "claude", event)
	}
	feed(`{"session_id":"KEY","broken": KEY`, "hook", "claude", "Stop")
	feed("", "pass", "--transcript", s.Path, "--say", "And "+key)

	agent, err := sdk.NewClient(&sdk.Implementation{Name: key}, nil).Connect(c.Context(), &sdk.CommandTransport{Command: c.command("baton", "mcp")}, nil)
	c.must(err)
	r, err := agent.CallTool(c.Context(), &sdk.CallToolParams{Name: "record", Arguments: map[string]any{"kind": "note", "text": "Over MCP: " + key}})
	if err != nil || r.IsError {
		c.Errorf("%+v, error %v", r, err)
	}
	c.must(agent.Close())
}

func TestAPlantedSecretIsNowhere(t *testing.T) {
	c := newCheckout(t)
	c.run("git", "init", "-q", "--bare", "../hub.git")
	c.run("git", "remote", "add", "origin", "../hub.git")
	c.plant()

	places := map[string]string{}
	for _, args := range []string{"brief", "pass", "log --all --json", "sync --yes", "export --private", "export --format yaml", "export --format atif", "export --format decisions", "doctor"} {
		out, _ := c.command("baton", strings.Fields(args)...).CombinedOutput() // doctor finds the hooks' faults
		places["baton "+args] = string(out)
	}
	payload, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`"payload": ?"([^"]+)"`).FindStringSubmatch(places["baton export --private"])[1])
	c.must(err)
	places["the envelope"], places["the remote"] = string(payload), c.run("git", "-C", "../hub.git", "cat-file", "--batch-all-objects", "--batch")
	for _, dir := range []string{filepath.Join(c.dir, ".git", "baton"), c.home} {
		c.must(filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			if err == nil && d.Type().IsRegular() && !strings.Contains(path, ".claude") { // the transcript is the client's
				var data []byte
				data, err = os.ReadFile(path)
				places[path] = string(data)
			}
			return err
		}))
	}
	for _, place := range []string{"the envelope", "the remote", "baton pass", filepath.Join(c.dir, ".git", "baton", "ledger.db")} {
		if !strings.Contains(places[place], "[redacted]") {
			t.Errorf("%s has none of what was planted, so the test shows nothing", place)
		}
	}
	for place, content := range places {
		if i := strings.Index(strings.ToLower(strings.ToValidUTF8(content, "?")), strings.ToLower(planted[4:20])); i >= 0 {
			t.Errorf("%s has the secret: %q", place, strings.ToValidUTF8(content, "?")[max(0, i-200):i+16])
		}
	}
}
