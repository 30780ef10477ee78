//go:build agents

package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Codex runs its interactive sessions in one daemon, which outlives them and keeps
// the environment of the launch that started it.

// codexDaemon returns the process id in one of the daemon's files, or 0.
func codexDaemon(w *world, file string) int {
	var process struct{ PID int }
	data, err := os.ReadFile(filepath.Join(w.home, ".codex/app-server-daemon", file))
	if err != nil || json.Unmarshal(data, &process) != nil {
		return 0
	}
	return process.PID
}

// stopCodexDaemon kills the world's daemon and its updater, each of which leads a process group.
func stopCodexDaemon(w *world) {
	for _, file := range []string{"daemon-updater.pid", "daemon.pid"} {
		if pid := codexDaemon(w, file); pid > 1 {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // fails only if it is gone
		}
	}
	// Their sockets are outside the world.
	links, _ := filepath.Glob(filepath.Join(w.home, ".codex/app-server-*/*.sock"))
	for _, link := range links {
		if socket, err := os.Readlink(link); err == nil {
			_ = os.Remove(socket)
		}
	}
}

// approveCodexHooks gives the approval that Codex asks of a person. It starts no daemon.
func approveCodexHooks(w *world) {
	w.t.Helper()
	term := w.open("codex", "--no-daemon")
	term.expect("Hooks need review")
	term.pressUntil("2", "the choice", term.shows("› 2. Trust all"))
	term.press("\r")
	term.expect(codexScreen.ready)
	term.quit()
}

// wantTaskOfNote checks whether the note with the given text is in a task.
func wantTaskOfNote(w *world, note, task string, want bool) {
	w.t.Helper()
	out, err := w.try("baton", "log", "--json")
	w.must(err)
	var entries []struct{ Text, Task string }
	w.must(json.Unmarshal([]byte(out), &entries))
	for _, e := range entries {
		if e.Text != note {
			continue
		}
		if (e.Task == task) != want {
			w.t.Errorf("%q is in the task %q; want in %q: %v", note, e.Task, task, want)
		}
		return
	}
	w.t.Errorf("%q was not recorded:\n%s", note, out)
}

func TestTheDaemonsTaskIsOnlyItsFirstSessions(t *testing.T) {
	w := newSharedShop(t)
	add := func(prefix, note string) reply {
		return drivers()["codex"].shell(prefix + "baton add next '" + note + "'")
	}

	first := sit(w, "codex", "BATON_TASK=tax")
	first.turn(firstPrompt, add("", "Round the tax"))
	first.quit()
	if codexDaemon(w, "daemon.pid") == 0 {
		t.Fatal("Codex started no daemon")
	}
	wantTaskOfNote(w, "Round the tax", "tax", true)

	later := sit(w, "codex")
	requests := later.turn(unrelatedPrompt, drivers()["codex"].shell("echo task=$BATON_TASK"),
		add("", "List the languages"), add("BATON_TASK=tax ", "Check the rate"), add("BATON_TASK=docs ", "Write it up"))
	later.quit()
	if !strings.Contains(last(requests).text("tool"), "task=tax") {
		t.Fatal("the later session did not inherit the variable")
	}
	wantCount(t, "the later session's first request", requests[0].text(), heading, 0)
	wantTaskOfNote(w, "List the languages", "tax", false)
	wantTaskOfNote(w, "Check the rate", "tax", true)
	wantTaskOfNote(w, "Write it up", "docs", true)

	alone := sitWith(w, "codex", "BATON_TASK=tax", "codex", "--no-daemon")
	wantCount(t, "the brief with no daemon", briefIn(t, alone.turn(question)[0]), constraint, 1)
	alone.quit()
}

func TestPassLeavesNothingInTheDaemon(t *testing.T) {
	w := newSharedShop(t)
	claudeHitsItsLimit(w, firstPrompt)

	w.model.script(reply{text: "I have the brief."})
	handed := w.open("env", "BATON_TASK=tax", "baton", "pass", "codex")
	handed.expect("I have the brief.")
	wantTaskState(t, w.model.received()[0])
	wantCount(t, "the first request", w.model.received()[0].text(), "(end of baton:", 1)
	wantCount(t, "the first request", w.model.received()[0].text(), "# Project notes", 0)
	handed.quit()

	later := sit(w, "codex")
	requests := later.turn(unrelatedPrompt, drivers()["codex"].shell(`echo "inherited=[$BATON_TASK$BATON_HANDOFF]"`))
	later.quit()
	wantCount(t, "the command's output", last(requests).text("tool"), "inherited=[]", 1)
	wantCount(t, "the later session's first request", requests[0].text(), heading, 0)
}
