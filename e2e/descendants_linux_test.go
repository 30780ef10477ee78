package e2e

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func init() { programs["stray"] = stray }

// stray env|bare SCRIPT is a program that starts a script as far out of reach as it can, and does not wait
// for it: in a session of its own, with no inherited file, and with or without the environment.
func stray() {
	for fd := 3; fd < 256; fd++ {
		syscall.CloseOnExec(fd)
	}
	cmd := exec.Command("sh", "-c", os.Args[2])
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if os.Args[1] == "bare" {
		cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	}
	if cmd.Start() != nil {
		os.Exit(2)
	}
}

// work is a script that ignores SIGTERM, notes its id, and runs while the file "hold" is there.
const work = `'trap "" TERM; echo $$ >>../work; while test -e ../hold; do sleep 0.05; done'`

func (c checkout) await(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("it never came true that %s", what)
		}
	}
}

// noted waits until the file "work" beside the checkout has n process ids, and returns the last of them.
func (c checkout) noted(n int) int {
	c.Helper()
	var ids []string
	c.await("work has started", func() bool {
		data, _ := os.ReadFile(filepath.Join(c.dir, "..", "work"))
		ids = strings.Fields(string(data))
		return len(ids) >= n
	})
	pid, err := strconv.Atoi(ids[n-1])
	c.must(err)
	return pid
}

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// start starts baton in a process group of its own.
func (c checkout) start(args ...string) *exec.Cmd {
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) { // as under nohup; a child inherits that, but not a handler
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	cmd := c.command("baton", args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.must(cmd.Start())
	c.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func TestAKeyIsNotFreedWhileAnyProcessOfItsAttemptRuns(t *testing.T) {
	const waits = "exec sleep 600"
	for name, s := range map[string]struct {
		then   string // what the command does after it has started the stray
		signal syscall.Signal
		whom   string
	}{
		"SIGTERM to baton":       {waits, syscall.SIGTERM, "baton"},
		"SIGHUP to baton":        {waits, syscall.SIGHUP, "baton"},
		"SIGKILL to its group":   {waits, syscall.SIGKILL, "group"},
		"SIGKILL to the command": {then: "kill -KILL $$"},
		"SIGKILL to the keeper":  {then: "kill -KILL $PPID"},
		"the command fails":      {then: "exit 1"},
		"the command succeeds":   {then: "exit 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t)
			c.file("../hold", "")
			env := map[bool]string{true: "env", false: "bare"}[name == "SIGKILL to the keeper"]
			pay := []string{"--", "sh", "-c", "test -e ../work && exit; stray " + env + " " + work + "; " + s.then}
			first := c.start(slices.Concat([]string{"once", "pay"}, pay)...)
			worker := c.noted(1)
			if s.signal != 0 {
				c.must(syscall.Kill(first.Process.Pid*map[string]int{"baton": 1, "group": -1}[s.whom], s.signal))
			}
			_ = first.Wait()

			again := func(flags ...string) int { return c.status(slices.Concat([]string{"once", "pay"}, flags, pay)...) }
			if s.then != "exit 0" && (again("--retry") != 125 || again("--probe", "exit 1") != 125) {
				t.Error("another attempt was allowed")
			}
			c.terminal("effect", "resolve", "pay", "--not-done").answer("is running in another process", "")

			c.must(os.Remove(filepath.Join(c.dir, "../hold")))
			c.await("the stray has ended", func() bool { return !alive(worker) })
			flags := []string{"--probe", "exit 1"}
			if s.then == "exit 1" {
				flags = []string{"--retry"}
			}
			c.await("the key can be used", func() bool { return again(flags...) == 0 })
		})
	}
}

func TestOnceGivesItsCommandTheKeyboard(t *testing.T) {
	term := newCheckout(t).terminal("once", "pay", "--", "sh", "-c",
		`trap 'echo caught; exit 3' INT; printf 'sure? '; read word </dev/tty; echo "got $word."; read word`)
	term.answer("sure? ", "yes\n")
	term.answer("got yes.", "\x03")
	term.answer("caught", "")
	term.answer("failed", "")
}

func TestNoProcessOfACheckOrALegOutlivesItsBaton(t *testing.T) {
	const busy = "test -e ../hold || exit 1; stray bare " + work + "; exec sleep 600"
	relay := []string{"relay", "--agents", "claude", "--max-legs", "2"}
	for name, s := range map[string]struct {
		check, agent string
		args         []string
	}{
		"verify":          {busy, "", []string{"verify"}},
		"a relay's check": {busy, "", relay},
		"a relay's leg":   {"exit 1", busy, relay},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t)
			c.file("../.bin/suite", "#!/bin/sh\n"+s.check+"\n")
			c.file("../.bin/claude", "#!/bin/sh\n"+s.agent+"\n")
			c.add("goal", "Fix the rounding")
			c.add("check", "The tests pass", "--command", "suite")
			c.status("run", "--", "suite")
			c.file("../hold", "")

			first := c.start(s.args...)
			old := c.noted(1)
			c.must(first.Process.Kill())
			_ = first.Wait()
			second := c.start(s.args...)
			next := c.noted(2)
			if alive(old) {
				t.Error("the killed baton's process runs beside the next one's")
			}
			c.must(second.Process.Kill())
			c.await("the last process has ended", func() bool { return !alive(next) })
		})
	}
}

func TestACheckEndsByItsTimeLimitThoughBatonIsSuspended(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	c.file("../.bin/suite", "#!/bin/sh\ntest -e ../hold || exit 1; stray bare "+work+"; exec sleep 600\n")
	c.add("check", "The tests pass", "--command", "suite")
	c.status("run", "--", "suite")
	c.file("../hold", "")
	verify := c.start("verify", "--timeout", "3s")
	worker := c.noted(1)
	c.must(verify.Process.Signal(syscall.SIGSTOP))
	c.await("the check has ended", func() bool { return !alive(worker) })
	c.must(verify.Process.Signal(syscall.SIGCONT))
	if _ = verify.Wait(); verify.ProcessState.ExitCode() != 3 {
		t.Errorf("verify ended with %v", verify.ProcessState)
	}
}

// A hook's sync is one of the processes that end with a leg.
func TestARelaySyncsAfterALegIfHooksWould(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	c.run("git", "clone", "-q", "--bare", ".", "../hub.git")
	c.run("git", "remote", "add", "origin", "../hub.git")
	c.file(".baton.toml", `sync = "auto"`)
	c.file("../.bin/claude", "#!/bin/sh\nbaton add note 'Round half to even'\n")
	c.add("goal", "Fix the rounding")
	c.add("check", "The tests pass", "--command", "cat absent")
	c.status("run", "--", "cat", "absent")
	c.run("baton", "sync", "--yes")
	c.status("relay", "--agents", "claude", "--max-legs", "1")

	c.run("git", "clone", "-q", "../hub.git", "../other")
	c.dir = filepath.Join(c.dir, "../other")
	c.run("baton", "sync", "--pull")
	if found := c.run("baton", "search", "half"); !strings.Contains(found, "Round half to even") {
		t.Errorf("another clone finds %q", found)
	}
}
