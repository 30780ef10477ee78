//go:build agents

package agents

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// opencode2 is version 2 of opencode, by its other program's name.
const opencode2 = "opencode2"

var bothOpencodes = []string{"opencode", opencode2}

// install returns the name by which the user and baton know a client. Both versions of opencode have the
// same, so for version 2 it puts that one first on the PATH.
func (w *world) install(client string) string {
	w.t.Helper()
	if client != opencode2 {
		return client
	}
	bin := filepath.Join(w.home, "bin")
	path := bin + string(os.PathListSeparator) + binDir
	w.must(os.Mkdir(bin, 0o700))
	w.must(os.Symlink(filepath.Join(binDir, opencode2), filepath.Join(bin, "opencode")))
	w.setenv("PATH=" + path)
	w.write(filepath.Join(w.home, ".profile"), "export PATH='"+path+"'\n")

	// Its background service has a fixed port, which somebody's own may be using, and outlives every launch.
	w.run(opencode2, "service", "set", "port", w.freePort())
	w.t.Cleanup(w.killOpencodesService)
	return "opencode"
}

// killOpencodesService stands in for `opencode service stop`, which waits in vain for the process
// to go where nothing reaps orphans, as in the tests' namespace.
func (w *world) killOpencodesService() {
	data, err := os.ReadFile(filepath.Join(w.home, ".local/state/opencode/service.json"))
	if err != nil {
		return // none was started
	}
	var service struct{ PID int }
	if err := json.Unmarshal(data, &service); err != nil || service.PID <= 1 {
		w.t.Fatalf("cannot tell the process of opencode's service (error: %v)", err)
	}
	w.must(syscall.Kill(-service.PID, syscall.SIGKILL))
}

func (w *world) freePort() string {
	w.t.Helper()
	listener, err := new(net.ListenConfig).Listen(w.t.Context(), "tcp", "127.0.0.1:0")
	w.must(err)
	w.must(listener.Close())
	_, port, err := net.SplitHostPort(listener.Addr().String())
	w.must(err)
	return port
}

func TestOpencodeHandsOverAndIsResumed(t *testing.T) {
	each(t, bothOpencodes, func(t *testing.T, w *world, d driver) {
		edit := d.write(filepath.Join(w.repo, editedFile), "const rate = 0.2;\nexports.tax = (cents) => cents * rate;\n")
		edit.text = firstRemark
		d.ask(w, firstPrompt, edit, d.shell(testCommand), reply{text: "The rate is raised, but a test fails."})
		requireFailedAttempt(w)

		claude, req := pass(w, "claude")
		wantTaskState(t, req)
		instruct(w, claude, secondPrompt)
		claude.quit()

		_, req = pass(w, "opencode", "--resume")
		wantCount(t, "the model's side of the history", req.text("assistant"), firstRemark, 1)
		wantCount(t, "the new message", req.lastFromUser(), heading, 1)
		wantCount(t, "the new message", req.lastFromUser(), secondPrompt, 1)
	})
}

// The service has the variables of the launch that started it, and never sees those of a later handoff.
func TestOpencodesServiceKeepsLaunchesApart(t *testing.T) {
	const otherGoal, overMCP, inShell = "Bill in euros", "Round the tax", "Print the receipt"
	w, d := newHookedShop(t, opencode2), drivers()[opencode2]
	w.run("baton", "init", "--user", "opencode") // a second copy of the plugin
	w.run("baton", "task", "billing")
	w.run("baton", "add", "goal", otherGoal)
	w.run("baton", "task", "tax")
	w.run("baton", "add", "goal", "Raise the tax")

	plain := slices.Clone(w.env)
	w.setenv("BATON_TASK=billing")
	w.run(opencode2, "service", "start")
	w.env = plain

	wait := d.shell("sleep 1") // for the MCP server
	requests := d.ask(w, firstPrompt, slices.Concat([]reply{wait}, d.record(object{"kind": "todo", "text": overMCP}), []reply{done})...)
	wantCount(t, "the first request", requests[0].text(), heading, 1)
	wantCount(t, "the first brief", briefIn(t, requests[0]), heading+" tax", 1)

	client, req := pass(w, "opencode")
	wantCount(t, "the request after a handoff", req.text(), heading, 1)
	w.run("baton", "add", "constraint", rule)
	w.model.script(d.shell("baton add todo '"+inShell+"'"), done)
	client.say(secondPrompt)
	client.expect(done.text)
	client.quit()
	wantCount(t, "the news at the next prompt", w.model.received()[0].lastFromUser(), rule, 1)

	for task, want := range map[string]bool{"billing": false, "tax": true} {
		brief, err := w.try("baton", "brief", "--task", task)
		w.must(err)
		for _, todo := range []string{overMCP, inShell} {
			if strings.Contains(brief, todo) != want {
				t.Errorf("%q belongs to tax alone; the brief of %s:\n%s", todo, task, brief)
			}
		}
	}
}

func TestOpencode2TakesOverTheSessionsOf1(t *testing.T) {
	w, old, d := newShop(t), drivers()["opencode"], drivers()[opencode2]
	old.ask(w, firstPrompt, old.shell(testCommand), done)
	w.run("baton", "pass") // it saves the trail from version 1's tables
	w.install(opencode2)
	var listed []struct{ ID string }
	list := func(program string, args ...string) {
		t.Helper()
		out, err := w.try(program, args...)
		w.must(err)
		listed = nil
		_ = json.Unmarshal([]byte(out), &listed) // an empty list may be no JSON
	}
	if !eventually(func() bool { list(opencode2, "session", "list", "--format=json"); return len(listed) == 1 }) {
		t.Fatal("version 2 never copied the session")
	}
	original := listed[0].ID

	d.askAgain(w, secondPrompt, done)
	d.again = append(d.again, "--fork")
	d.askAgain(w, rule, done)
	if list("baton", "sessions", "--json"); len(listed) != 2 {
		t.Errorf("want a session and its fork, got %v", listed)
	}

	export, err := w.try(opencode2, "session", "export", original)
	w.must(err)
	file := filepath.Join(w.home, "export.json")
	w.write(file, export)
	for _, from := range [][]string{{"--session", original}, {"--transcript", file}} {
		brief, err := w.try("baton", append([]string{"pass"}, from...)...)
		w.must(err)
		for _, once := range []string{firstPrompt, secondPrompt, "FAILING `" + testCommand} {
			wantCount(t, "the brief with "+from[0], brief, once, 1)
		}
	}
}
