//go:build agents

package agents

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// These clients are slow to start, so one run of each shows all that baton does with it.

const (
	followUp   = "Round the tax to whole cents."
	mentions   = "Never open @salaries.txt or @./salaries.txt for this."
	salaries   = "These figures are for no model."
	mcpNote    = "The rate is in one place"
	shellNote  = "The cart rounds nothing"
	conclusion = "The rate is raised, but a test fails."
)

func TestAGuestCarriesATaskOn(t *testing.T) {
	for _, name := range []string{"cline", "kilo", "kimi", "qwen"} {
		t.Run(name, func(t *testing.T) {
			w, g := newGuestsShop(t, name)
			work := g.work(w)
			w.model.script(work...)
			term := w.open("baton", slices.Concat([]string{"pass", name, "--"}, g.allow)...)
			if name == "kimi" {
				term.expect("No session yet")
				term.expect("The brief goes with your first message")
				term.say("go on")
			}
			for i := range work { // on a busy machine, all of it may take longer than one wait
				term.await("the next request", func() bool { return len(w.model.received()) > i })
			}
			term.expect(conclusion)
			requests := w.model.received()
			instruct(w, term, followUp)

			wantBriefed(t, requests[0])
			wantCount(t, "the last request", last(w.model.received()).text(), heading, 1)
			wantCarriedOn(w, name, "> "+followUp)
		})
	}
}

// Droid's interface needs an account, so only its headless runs are tested.
func TestDroidCarriesATaskOn(t *testing.T) {
	w, g := newGuestsShop(t, "droid")
	w.model.script(g.work(w)...)
	w.run("baton", "add", "check", "The rate is raised", "--command", "grep -q 0.2 "+editedFile)
	_, _ = w.try("baton", "run", "--", "grep", "-q", "0.2", editedFile) // it fails, and gives permission
	outcome, legs := w.relay("--agents", "droid", "--max-legs", "1", "--args", "droid="+strings.Join(g.allow, " "))
	if outcome != "passed" {
		t.Fatalf("the relay is %s after %s", outcome, legs)
	}
	wantBriefed(t, w.model.received()[0])
	wantCarriedOn(w, "droid")
}

// newGuestsShop is a shop with baton set up for a guest, in which Claude Code has taken a task and hit its limit.
func newGuestsShop(t *testing.T, name string) (*world, guest) {
	t.Helper()
	w := newShop(t)
	g := w.invite(name)
	w.run("baton", "init", name)
	if name == "kimi" || name == "cline" { // the one has hooks only for the user, and the other MCP servers
		w.run("baton", "init", "--user", name)
	}
	w.write(filepath.Join(w.repo, "salaries.txt"), salaries+"\n")
	w.run("git", "add", ".")
	w.run("git", "commit", "--quiet", "--message=Set baton up")
	agenttest.Claude(t, w.home, w.repo).User(firstPrompt + " " + mentions).Limit()
	return w, g
}

// work is a turn that edits a file, runs a failing test, and calls baton from the shell and over MCP.
func (g guest) work(w *world) []reply {
	return slices.Concat(
		g.edit(filepath.Join(w.repo, editedFile), "0.1", "0.2"),
		[]reply{g.shell(testCommand), g.shell("baton add note '" + shellNote + "'")},
		g.record(object{"kind": "note", "text": mcpNote}),
		[]reply{{text: conclusion}},
	)
}

// wantBriefed checks that a first request has one brief, whose mentions are only text.
func wantBriefed(t *testing.T, req request) {
	t.Helper()
	wantCount(t, "the first request", req.text(), heading, 1)
	wantCount(t, "the first request", req.text(), salaries, 0)
	brief := strings.ReplaceAll(briefIn(t, req), `\`, "")
	wantCount(t, "the brief", brief, constraint, 1)
	wantCount(t, "the brief", brief, mentions, 1)
}

// wantCarriedOn checks that baton has read a guest's work, knew who called it, and had its hooks run.
// The user's words are the first prompt, and those given.
func wantCarriedOn(w *world, name string, quoted ...string) {
	w.t.Helper()
	fired := regexp.MustCompile(name + ` +hooks last fired: .*after-tool`)
	var brief, doctor string
	// A client may show its answer before it has written it.
	eventually(func() bool {
		brief, _ = w.try("baton", "brief")
		doctor, _ = w.try("baton", "doctor")
		missing := func(phrase string) bool { return !strings.Contains(brief, phrase) }
		return fired.MatchString(doctor) && !slices.ContainsFunc(append(quoted, conclusion), missing)
	})
	if !fired.MatchString(doctor) || strings.Contains(doctor, "hook error") {
		w.t.Errorf("baton doctor says:\n%s", doctor)
	}
	if !failingCommand.MatchString(brief) || !strings.Contains(brief, editedFile) || !strings.Contains(brief, conclusion) {
		w.t.Errorf("the brief lacks the failing test, the edited file or the answer:\n%s", brief)
	}
	for _, phrase := range append(quoted, constraint) {
		if !strings.Contains(brief, phrase) {
			w.t.Errorf("the brief lacks %q:\n%s", phrase, brief)
		}
	}
	typed := firstPrompt + " " + mentions + followUp + "go on"
	for _, quote := range regexp.MustCompile(`(?m)^[-\d. ]*> (.*)`).FindAllStringSubmatch(brief, -1) {
		if !strings.Contains(typed, quote[1]) {
			w.t.Errorf("the user is quoted with %q", quote[1])
		}
	}
	wantNotesOf(w, name)
}

func wantNotesOf(w *world, name string) {
	w.t.Helper()
	printed, err := w.command(w.t.Context(), "baton", "log", "--json").Output()
	w.must(err)
	var log []struct {
		Text  string
		Actor struct{ Client string }
	}
	w.must(json.Unmarshal(printed, &log))
	authors := map[string]string{}
	for _, entry := range log {
		authors[entry.Text] = entry.Actor.Client
	}
	if authors[shellNote] != name || authors[mcpNote] != name {
		w.t.Errorf("the entries are by %q; the tools said:\n%s", authors, last(w.model.received()).text("tool"))
	}
}
