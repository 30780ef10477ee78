//go:build agents

package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// scriptLegs gives each leg of a relay its own script, by the marker of its brief. A
// leg's last reply is repeated. It returns a function for the briefs so far.
func (m *model) scriptLegs(legs ...[]reply) (briefs func() []string) {
	marker := regexp.MustCompile(`(?s)# Handoff: [^\n]*\(baton:(\w+)\).*\(end of baton:\w+\)`)
	var ids, texts []string
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = func(req request) reply {
		found := marker.FindStringSubmatch(req.lastBrief())
		if found != nil && !slices.Contains(ids, found[1]) {
			ids, texts = append(ids, found[1]), append(texts, found[0])
		}
		if found == nil || len(ids) > len(legs) {
			m.t.Errorf("model: no leg is scripted for:\n%s", req.text("user"))
			return done
		}
		script := &legs[slices.Index(ids, found[1])]
		next := (*script)[0]
		if len(*script) > 1 {
			*script = (*script)[1:]
		}
		return next
	}
	return func() []string {
		m.mu.Lock()
		defer m.mu.Unlock()
		return slices.Clone(texts)
	}
}

func (r request) lastBrief() string {
	text := r.text("user")
	return text[max(0, strings.LastIndex(text, heading)):]
}

type relayed struct {
	Outcome string
	Legs    []struct {
		Agent, Ending string
		Passing       int
		Resumed       bool
	}
}

// relay runs one to its end, and returns its outcome and a line for its legs.
func (w *world) relay(args ...string) (outcome, legs string) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*patience)
	defer cancel()
	var said strings.Builder
	cmd := w.command(ctx, "baton", slices.Concat([]string{"relay", "--json"}, args)...)
	cmd.Stderr = &said
	out, _ := cmd.Output() // the outcome tells
	var r relayed
	if err := json.Unmarshal(out, &r); err != nil {
		w.t.Fatalf("baton relay printed %q:\n%s", out, &said)
	}
	for _, leg := range r.Legs {
		legs += fmt.Sprintf("%s%s %s %d; ", leg.Agent, map[bool]string{true: " resumed"}[leg.Resumed], leg.Ending, leg.Passing)
	}
	return r.Outcome, strings.TrimSuffix(legs, "; ")
}

// newChecklist returns a shop with a check for each file, which a person has run once.
func newChecklist(t *testing.T, files ...string) *world {
	w := newShop(t)
	w.run("baton", "add", "goal", "Ship the release")
	for _, file := range files {
		w.run("baton", "add", "check", "There is a file "+file, "--command", "ls "+file)
		_, _ = w.try("baton", "run", "--", "ls", file) // it fails, and gives permission
	}
	return w
}

func TestARelayFinishesThroughALimitAKillAndAFalseDone(t *testing.T) {
	w, claude, codex := newChecklist(t, "one", "two", "three", "four", "five"), drivers()["claude"], drivers()["codex"]
	const announce = `baton once announce -- sh -c 'echo sent >>../announcements'`
	briefs := w.model.scriptLegs(
		[]reply{claude.shell("touch one"), {text: "All done. Every check passes."}},
		[]reply{claude.shell("touch two"), claude.shell(announce), {limited: true}},
		[]reply{codex.shell("touch three"), codex.shell(`baton add dead-end "Make four by copying" --why "cp is too slow"; touch ../waiting`), {hang: true}},
		[]reply{codex.shell(announce), codex.shell("touch four"), {text: "Four is there."}},
		[]reply{codex.shell("touch five"), done},
	)
	args := []string{"--agents", "claude,codex", "--args", "claude=--allowedTools=Bash", "--args", "codex=--sandbox danger-full-access"}

	first := w.command(t.Context(), "baton", slices.Concat([]string{"relay", "--say", constraint}, args)...)
	w.must(first.Start())
	if !eventually(func() bool { _, err := os.Stat(filepath.Join(w.repo, "../waiting")); return err == nil }) {
		t.Fatalf("the third leg never got there; the briefs:\n%s", briefs())
	}
	if out, err := w.try("baton", append([]string{"relay"}, args...)...); err == nil || !strings.Contains(out, "already running") {
		t.Errorf("a second relay said: %s", out)
	}
	_, _ = first.Process.Kill(), first.Wait()

	outcome, legs := w.relay(args...)
	if want := "claude ended 1; claude limit 2; codex killed 3; codex ended 4; codex ended 5"; outcome != "passed" || legs != want {
		t.Fatalf("%s: %s\nwant passed: %s", outcome, legs, want)
	}
	if sent, _ := os.ReadFile(filepath.Join(w.repo, "../announcements")); string(sent) != "sent\n" {
		t.Errorf("the effect gave %q", sent)
	}
	for i, brief := range briefs() {
		for phrase, from := range map[string]int{constraint: 0, "ALREADY DONE effect `announce`": 2, "cp is too slow": 3, fmt.Sprintf("Checks: %d of 5 pass", i): 0} {
			wantCount(t, fmt.Sprint("brief ", i+1), brief, phrase, map[bool]int{true: 1}[i >= from])
		}
		wantCount(t, fmt.Sprint("brief ", i+1), brief, fmt.Sprintf("You are leg %d ", i+1), 1)
	}
}

func TestARelayRotatesAndStopsForAQuestion(t *testing.T) {
	for _, client := range all6 {
		t.Run(client, func(t *testing.T) {
			w, d := newChecklist(t, "one", "two"), drivers()[client]
			name := w.install(client)
			half := d.shell("touch one")
			half.tokens = 90_000
			briefs := w.model.scriptLegs([]reply{half, {hang: true}}, []reply{{text: "Should two be a file or a folder?"}}, []reply{d.shell("touch two"), done})
			permissions := map[string][]string{
				"claude": {"--allowedTools=Bash"}, "codex": {"--sandbox", "danger-full-access"}, "gemini": {"--yolo"}, "copilot": {"--allow-all-tools"}, "opencode": {"--auto"},
			}[name]
			outcome, legs := w.relay(slices.Concat([]string{"--agents", name, "--rotate-at", "5", "--"}, permissions)...)
			if want := fmt.Sprintf("%s context 1; %[1]s asked 1", name); outcome != "question" || legs != want {
				t.Fatalf("%s: %s\nwant question: %s", outcome, legs, want)
			}
			if outcome, legs := w.relay(slices.Concat([]string{"--agents", name, "--say", "a file", "--"}, permissions)...); outcome != "passed" {
				t.Fatalf("%s: %s", outcome, legs)
			}
			wantCount(t, "the brief after the answer", briefs()[2], "Waiting on the user", 0)
			for _, phrase := range []string{"> a file", "a file or a folder?"} {
				if brief := briefs()[2]; !strings.Contains(brief, phrase) {
					t.Errorf("the brief lacks %q:\n%s", phrase, brief)
				}
			}
		})
	}
}

func TestARelayKnowsEachClientsLimit(t *testing.T) {
	for _, name := range main3 {
		w := newChecklist(t, "one")
		w.model.script(reply{limited: true})
		if outcome, legs := w.relay("--agents", name, "--max-legs", "1"); outcome != "max-legs" || legs != name+" limit 0" {
			t.Errorf("%s: %s", outcome, legs)
		}
	}
}

func TestARealAgentTakesLegsThroughACP(t *testing.T) {
	for _, client := range bothOpencodes {
		t.Run(client, func(t *testing.T) {
			w, d := newChecklist(t, "one", "two"), drivers()[client]
			briefs := w.model.scriptLegs([]reply{d.shell("touch one"), d.shell(testCommand), {text: "One is there."}}, []reply{d.shell("touch two"), done})
			outcome, legs := w.relay("--acp", "other="+w.install(client)+" acp", "--acp-allow", "execute")
			if want := "other ended 1; other resumed ended 2"; outcome != "passed" || legs != want {
				t.Fatalf("%s: %s\nwant passed: %s", outcome, legs, want)
			}
			for _, phrase := range []string{"One is there.", "FAILING `" + testCommand} {
				wantCount(t, "the second brief", briefs()[1], phrase, 1)
			}
		})
	}
}
