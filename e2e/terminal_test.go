package e2e

import (
	"bufio"
	"encoding/base64"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A terminal is baton running with a person at it.
type terminal struct {
	*testing.T
	keys   *os.File
	screen *bufio.Reader
}

func (c checkout) terminal(args ...string) terminal {
	return c.onTerminal(c.command("baton", args...))
}

func (c checkout) onTerminal(cmd *exec.Cmd) terminal {
	f, err := pty.Start(cmd)
	if err != nil {
		c.Fatal(err)
	}
	watchdog := time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() })
	c.Cleanup(func() {
		watchdog.Stop()
		_, _ = cmd.Wait(), f.Close()
	})
	return terminal{c.T, f, bufio.NewReader(f)}
}

// idleTerminal returns a terminal at which nobody types. As a command's input, it makes that a person's.
func (c checkout) idleTerminal() (input *os.File, hangUp func()) {
	control, input, err := pty.Open()
	c.must(err)
	return input, func() { _, _ = input.Close(), control.Close() }
}

// answer waits for text, and then types keys. It returns what came before text.
func (t terminal) answer(text, keys string) string {
	t.Helper()
	var seen []byte
	for !strings.HasSuffix(string(seen), text) {
		b, err := t.screen.ReadByte()
		if seen = append(seen, b); err != nil {
			t.Fatalf("waiting for %q, saw:\n%s", text, seen)
		}
	}
	_, _ = t.keys.WriteString(keys) // if that fails, so does the next answer
	return strings.TrimSuffix(string(seen), text)
}

func TestReviewTakesOneKeyForEachVerdict(t *testing.T) {
	c := newCheckout(t)
	for _, text := range []string{"first", "second", "third", "fourth", "fifth"} {
		c.run("baton", "add", "decision", text)
	}
	term := c.terminal("review")
	term.answer("[q]uit ", "\x1b[Aa") // an arrow key is no verdict
	term.answer("[q]uit ", "r")
	term.answer("[q]uit ", "w")
	term.answer("why? ", "too costly\n")
	term.answer("[q]uit ", "s")
	term.answer("[q]uit ", "q")
	term.answer("1 approved, 2 rejected, 2 left for later", "")

	log := c.run("baton", "log", "--all") + c.run("baton", "log", "--all", "--json")
	for _, want := range []string{"first (approved)", "second (agent, rejected)", `"reason": "too costly"`, "fourth (agent, proposed)", "fifth (agent, proposed)"} {
		if !strings.Contains(log, want) {
			t.Errorf("%q is missing from:\n%s", want, log)
		}
	}
}

func TestPassAsksWhichSessionAndCopies(t *testing.T) {
	c := newCheckout(t)
	agenttest.Codex(t, c.home, c.dir, nil).User("translate the emails")
	agenttest.Claude(t, c.home, c.dir).User("speed up orders").Limit()

	term := c.terminal("pass", "--copy")
	term.answer("stopped at a limit", "")
	term.answer("Hand over which? ", "\x1b[Bxy\r") // nothing matches, so Enter does nothing
	term.answer("0 of 2", "\x7f\x7fEmails")
	term.answer("1 of 2", "\r")
	term.answer("\x1b]52;c;", "")
	copied, err := base64.StdEncoding.DecodeString(term.answer("\a", ""))
	if err != nil || !strings.Contains(string(copied), "> translate the emails") {
		t.Errorf("copied %q, error %v", copied, err)
	}
	term.answer("asked the terminal to copy", "")
}

func TestMCPOnStdio(t *testing.T) {
	c := newCheckout(t)
	cmd := c.command("baton", "mcp")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "record", Arguments: map[string]any{"kind": "goal", "text": "Fast orders"}})
	if err != nil || r.IsError {
		t.Fatalf("%+v, error %v", r, err)
	}
	c.run("baton", "add", "next", "Add the index")
	resource, err := session.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "baton://brief"})
	if err != nil || !strings.Contains(resource.Contents[0].Text, "Fast orders") || !strings.Contains(resource.Contents[0].Text, "Add the index") {
		t.Errorf("%+v, error %v", resource, err)
	}
	if err := session.Close(); err != nil || !cmd.ProcessState.Success() {
		t.Errorf("after its input closed: %v, %v", cmd.ProcessState, err)
	}
}
