package e2e

import (
	"bufio"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/dev/longtest"
)

func TestRunGivesItsChildATerminal(t *testing.T) {
	c := newCheckout(t)
	term := c.terminal("run", "--", "sh", "-c", `[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && printf 'name? ' && read name && echo "hello $name"`)
	term.answer("name? ", "you\n")
	term.answer("hello you", "")
	term.answer("exit 0", "")
	if shown := c.run("baton", "log", "--kind", "receipt", "--json"); !strings.Contains(shown, "hello you") {
		t.Errorf("the receipt lacks the output:\n%s", shown)
	}
}

func TestRunPassesSignalsOn(t *testing.T) {
	c := newCheckout(t)
	cmd := c.command("baton", "run", "--claim", "It ends", "--", "sh", "-c", `trap 'exit 42' TERM; echo ready; while :; do sleep 0.02; done`)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(out).ReadString('\n')
	_, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()
	if status, claims := cmd.ProcessState.ExitCode(), c.run("baton", "log"); status != 42 || claims != "" {
		t.Errorf("exit status %d, want 42; an interrupted run left the claims %q", status, claims)
	}
}

func TestRunsMemoryDoesNotGrowWithOutput(t *testing.T) {
	longtest.Only(t)
	c := newCheckout(t)
	peak := func(size string) int64 {
		cmd := c.command("baton", "run", "--expect-output", "never", "--", "sh", "-c", "PATH=/usr/bin:/bin; head -c "+size+" /dev/zero | tr '\\0' x")
		cmd.Stdout = io.Discard
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
		return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	}
	if little, much := peak("1000"), peak("300000000"); much > little+30 {
		t.Errorf("the peak is %d MiB for one line of 300 MB, and %d MiB for 1 kB", much, little)
	}
}

func TestVerifyAsksAPersonOnce(t *testing.T) {
	c := newCheckout(t)
	c.run("baton", "add", "check", "It runs", "--command", "echo ran >>../runs")
	term := c.terminal("verify")
	term.answer("echo ran >>../runs", "")
	term.answer("[n]o ", "n")
	term.answer("REFUSED", "")
	term = c.terminal("verify")
	term.answer("[n]o ", "y")
	term.answer("PASSED", "")
	if c.run("baton", "verify"); c.run("cat", "../runs") != "ran\nran\n" {
		t.Errorf("runs: %q, want two", c.run("cat", "../runs"))
	}
}
