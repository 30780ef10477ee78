//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
)

// These tests are of the terminal and of the offers, so the agents are stand-ins whose transcripts the
// tests write. The real clients are in e2e/agents.

// standIn saves its arguments, and changes the terminal as a client does. It never changes it back.
const standIn = `#!/bin/sh
name=${0##*/}
printf '%s\n' "$@" >"$HOME/$name.args"
printf '\033[?1049h\033[H\033[?1003h\033[?25l%s is ready\n' "$name"
while read -r line; do
	case $line in quit) exit 7 ;; size) echo "size $(stty size)" ;; *) echo "$name got $line" ;; esac
done
`

// A window is a shell in a tmux of its own, with the stand-ins on its PATH.
type window struct {
	shop
	socket string
}

func newWindow(t *testing.T) window {
	longtest.Only(t)
	t.Parallel()
	w := window{shop: shop{checkout: newCheckout(t)}}
	w.needs("tmux", "bash", "stty")
	w.installStandIns(standIn, "claude", "codex", "gemini")
	dir, err := os.MkdirTemp("", "baton-") //nolint:usetesting // a socket's path must be short
	w.must(err)
	w.socket = filepath.Join(dir, "tmux")
	w.env = append(w.env, "LANG=C.UTF-8", "PS1=ready> ", "SHELL=/bin/sh", "HISTFILE=/dev/null")
	w.tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "20", "bash", "--norc")
	t.Cleanup(func() {
		_ = exec.Command("tmux", "-S", w.socket, "kill-server").Run() // the test's context has ended
		_ = os.RemoveAll(dir)
	})
	w.sees("ready>")
	return w
}

func (c checkout) installStandIns(script string, names ...string) {
	c.must(os.MkdirAll(c.home, 0o700))
	for _, name := range names {
		// By way of another process, since a file that this one has open for writing could not be run.
		c.run("sh", "-c", `printf %s "$1" >"$2" && /bin/chmod +x "$2"`, "sh", script, filepath.Join(c.home, "../.bin", name))
	}
}

func (w window) tmux(args ...string) string {
	w.Helper()
	return w.run("tmux", append([]string{"-S", w.socket}, args...)...)
}

func (w window) enter(line string) { w.tmux("send-keys", "-l", line, ";", "send-keys", "Enter") }
func (w window) press(key string)  { w.tmux("send-keys", key) }
func (w window) screen() string    { return w.tmux("capture-pane", "-p", "-J") }

func (w window) await(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("timed out waiting for %s; the screen shows:\n%s", what, w.screen())
		}
	}
}

func (w window) sees(text string) {
	w.Helper()
	w.await(text, func() bool { return strings.Contains(w.screen(), text) })
}

func (w window) seesNoOffer() {
	w.Helper()
	w.await("the offer to go", func() bool { return !strings.Contains(w.screen(), "Ctrl-]") })
}

func (w window) argsOf(name string) string { return string(w.contents(w.home, name+".args")) }

func (c checkout) handoffs() int {
	return strings.Count(c.run("baton", "log", "--kind", "handoff"), "From ")
}

// prompt enters a prompt at the stand-in for Claude Code, and returns the session that it begins.
func (w window) prompt(words string) *agenttest.Transcript {
	w.enter(words)
	w.sees("claude got " + words)
	return agenttest.Claude(w, w.home, w.dir).User(words)
}

func limitUntil(s *agenttest.Transcript, resets time.Time) {
	words := fmt.Sprint("Usage limit reached|", resets.Unix())
	message := agenttest.Object{"role": "assistant", "model": "<synthetic>", "content": words}
	s.Record(agenttest.Object{"type": "assistant", "error": "rate_limit", "message": message})
}

func TestStartKeepsTheTerminalSane(t *testing.T) {
	w := newWindow(t)
	w.enter("before=$(stty -g); baton start")
	w.sees("claude is ready")
	session := w.prompt("speed up the orders").Limit()
	w.sees("press Ctrl-] to go on with Codex. Claude Code is at its usage limit until 17:0")

	// The agent has all but the last row, at any size, and its output scrolls above that.
	w.enter("size")
	w.sees("size 19 120")
	w.tmux("resize-window", "-x", "100", "-y", "8")
	w.await("the new size", func() bool {
		w.enter("size")
		return strings.Contains(w.screen(), "size 7 100")
	})
	for i := range 8 {
		w.enter(fmt.Sprint("line ", i))
	}
	w.sees("claude got line 7\n\nbaton: press Ctrl-]")

	w.press("C-z")
	w.sees("Stopped")
	w.seesNoOffer()
	w.enter(`[ "$before" = "$(stty -g)" ] && echo "usual $?"`)
	w.sees("usual 0")
	w.enter("fg")
	w.sees("press Ctrl-]")

	// An agent that gets through keeps the terminal, and the key.
	session.Say("Going on.")
	w.seesNoOffer()
	w.press("C-]")
	w.enter("!")
	w.enter("size")
	w.sees("size 8 100")

	w.press("C-c")
	w.await("the main screen", func() bool {
		return w.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{scroll_region_lower}") == "0 0 1 7\n"
	})
	w.sees("ready> \n")
	w.enter(`status=$?; [ "$before" = "$(stty -g)" ] && echo "usual after $status"`)
	w.sees("usual after 130")
	if n := w.handoffs(); n != 0 {
		t.Errorf("%d handoffs are recorded", n)
	}
}

func TestStartHandsOverItsOwnSessionAndLosesNoWords(t *testing.T) {
	w := newWindow(t)
	w.enter("baton start claude codex -- --model opus")
	w.sees("claude is ready")
	w.prompt("translate the emails").Say("Done.")
	cleared := w.prompt("speed up the orders")
	w.enter("and then the invoices") // it stays in the client's queue
	w.sees("got and then")
	beside := agenttest.Claude(t, w.home, w.dir)
	beside.Now = time.Now().Add(time.Hour)
	beside.User("a prompt from another window").Limit()
	cleared.Limit()
	w.sees("go on with Codex")

	// If there is no brief, the agent is left as it is.
	program := filepath.Join(w.home, "../.bin/codex")
	w.must(os.Rename(program, program+".away"))
	w.press("C-]")
	w.sees("nothing was handed over: cannot start Codex")
	w.enter("/status")
	w.sees("claude got /status")
	w.must(os.Rename(program+".away", program))

	w.tmux("send-keys", "-l", "but not the credit")
	w.press("C-]")
	w.sees("codex is ready")
	args := w.argsOf("codex")
	if !strings.Contains(args, "> speed up the orders") || strings.Contains(args, "--model") || strings.Contains(args, "invoices") {
		t.Errorf("Codex got:\n%s", args)
	}
	agenttest.Codex(t, w.home, w.dir, nil).User(args)
	w.sees("paste what you had not sent: and then the invoices but not the credit")
	w.enter("quit")
	w.sees("no agent got it:\nand then the invoices\nbut not the credit\n")
}

func TestPassGoesBackOnceTheLimitHasReset(t *testing.T) {
	w := newWindow(t)
	first := agenttest.Claude(t, w.home, w.dir)
	first.Now = time.Now().Add(-time.Hour)
	limitUntil(first.User("speed up the orders"), time.Now().Add(-time.Minute))
	w.enter("baton pass codex")
	w.sees("codex is ready")
	agenttest.Codex(t, w.home, w.dir, nil).User(w.argsOf("codex")).Edit("orders.go").Say("The index is in place.")
	w.sees("press Ctrl-] to go back to Claude Code. Its usage limit has reset.")
	w.press("C-]")
	w.sees("claude is ready")
	if args := w.argsOf("claude"); !strings.HasPrefix(args, "--resume\n"+first.ID) || !strings.Contains(args, "The index is in place.") {
		t.Errorf("Claude Code got:\n%s", args)
	}
}

func TestStartSeesALimitThatIsOnlyOnTheScreen(t *testing.T) {
	w := newWindow(t)
	w.enter("baton start gemini codex -- -i 'speed up the orders'")
	w.sees("gemini is ready")
	session := agenttest.Gemini(t, w.home, w.dir).User("speed up the orders")
	w.enter("Usage limit reached for all Pro models.")
	w.sees("go on with Codex. Gemini CLI is at its usage limit.")
	session.Say("Going on.")
	w.seesNoOffer()
}

func TestStartAsksAfterwardsWhereItCanShowNoOffer(t *testing.T) {
	w := newWindow(t)
	w.enter("TERM=dumb baton start claude")
	w.sees("claude is ready")
	w.prompt("speed up the orders").Limit()
	w.enter("quit")
	w.sees("Do you want to go on with Codex? [y]es [n]o")
	w.press("y")
	w.sees("codex is ready")
	if args := w.argsOf("codex"); !strings.Contains(args, "> speed up the orders") {
		t.Errorf("Codex got:\n%s", args)
	}
}

// inClaude returns the checkout as a command in a session of Claude Code has it. Another session is the later one.
func inClaude(c checkout) checkout {
	own := agenttest.Claude(c, c.home, c.dir).User("speed up the orders").Say("Looking.")
	agenttest.Claude(c, c.home, c.dir).User("translate the emails").Edit("mail.go").Limit()
	return c.as("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+own.ID)
}

const awkwardWords = "keep #{pane_id} and $HOME; it's fine;"

func TestPassInsideAnAgentOpensAPane(t *testing.T) {
	w := newWindow(t)
	inside := inClaude(w.checkout).as("TMUX="+w.socket+",0,0", "TMUX_PANE=%0")
	inside.run("baton", "pass", "codex", "--say", awkwardWords, "--", "--model", "big")
	w.sees("codex is ready")
	args := w.argsOf("codex")
	for phrase, want := range map[string]bool{
		"--model\nbig\n": true, "> speed up the orders": true, awkwardWords: true, "the agent that handed over": true, "> translate": false,
	} {
		if strings.Contains(args, phrase) != want {
			t.Errorf("Codex got %q: %v\n%s", phrase, !want, args)
		}
	}
	if panes := w.tmux("display", "-p", "#{window_panes}"); panes != "2\n" || w.handoffs() != 1 {
		t.Errorf("there are %s panes and %d handoffs", panes, w.handoffs())
	}
}

func TestPassInsideAnAgentPrintsTheLineToRun(t *testing.T) {
	c := newCheckout(t)
	c.installStandIns("#!/bin/sh\nprintf '%s\\n' \"$@\"\n", "codex")
	inside := inClaude(c)
	var line []byte
	for _, caller := range []checkout{inside, inside.as("TMUX=" + filepath.Join(c.home, "gone") + ",0,0")} {
		cmd := caller.command("baton", "pass", "codex", "--say", awkwardWords)
		line, _ = cmd.Output()
		if cmd.ProcessState.ExitCode() != 4 || c.handoffs() != 0 {
			t.Fatalf("it ends with %v and %d handoffs:\n%s", cmd.ProcessState, c.handoffs(), line)
		}
	}
	brief := c.run("sh", "-c", "cd /; "+string(line))
	if !strings.Contains(brief, "> speed up the orders") || !strings.Contains(brief, awkwardWords) {
		t.Errorf("%sgives:\n%s", line, brief)
	}
}

func TestPassInsideGeminiStartsNoAgentInItsBox(t *testing.T) {
	c := newCheckout(t)
	c.installStandIns(standIn, "codex")
	own := agenttest.Gemini(t, c.home, c.dir).User("speed up the orders")
	agenttest.Claude(t, c.home, c.dir).User("translate the emails").Limit()
	c.as("GEMINI_CLI=1").terminal("pass", "codex").answer("baton pass codex --session "+own.ID, "")
}

func TestPassWithNoTerminalRecordsOnlyWhatHappened(t *testing.T) {
	c := newCheckout(t)
	inside := inClaude(c)
	c.installStandIns("#!/bin/sh\n[ \"$1\" = exec ] || [ -n \"$WRAPPED\" ] || exit 1\nprintf '%s\\n' \"$@\"\n", "codex")
	said, err := c.command("baton", "pass", "codex").CombinedOutput()
	if err == nil || !strings.Contains(string(said), "Codex needs a terminal") || c.handoffs() != 0 {
		t.Errorf("it ends with %v and %d handoffs:\n%s", err, c.handoffs(), said)
	}
	briefs := c.run("baton", "pass", "codex", "--", "exec") + inside.run("baton", "pass", "codex", "--", "exec") +
		c.as("WRAPPED=1").run("baton", "pass", "codex")
	if strings.Count(briefs, "# Handoff:") != 3 || c.handoffs() != 3 {
		t.Errorf("there are %d handoffs:\n%s", c.handoffs(), briefs)
	}
}

func TestStartRefusesWhatItCannotDo(t *testing.T) {
	c := newCheckout(t)
	c.terminal("start").answer("no agent is on the PATH", "")
	c.installStandIns(standIn, "claude")
	for args, want := range map[string]string{
		"claude codex":  "codex is not on the PATH",
		"claude Claude": "named twice",
		"claude opus":   "flags for the agent go after --",
		"-- -c":         "name the agent",
	} {
		c.terminal(strings.Fields("start "+args)...).answer(want, "")
	}
	if said, err := c.command("baton", "start").CombinedOutput(); err == nil || !strings.Contains(string(said), "needs a terminal") {
		t.Errorf("with no terminal it ends with %v:\n%s", err, said)
	}
}
