package bench

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/dev/bench/scenario"
)

func small() Plan {
	return Plan{Seed: 7, Scenarios: 3, Budgets: []int{1000}, Focus: 1000, Timeout: time.Minute}
}

func measure(t *testing.T, p Plan, lines ...string) Report {
	t.Helper()
	var tools []Tool
	for _, line := range lines {
		tool, err := Command(line, line)
		if err != nil {
			t.Fatal(err)
		}
		tools = append(tools, tool)
	}
	report, err := Run(t.Context(), p, tools)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestPrintingNothingOrEverythingDoesBadly(t *testing.T) {
	report := measure(t, small(), ": {}", "cat {}")
	nothing, everything := report.Tools[0].Generated[0], report.Tools[1].Generated[0]
	if nothing.Retention != 0 || nothing.ResultsRight.N+nothing.StaleFlagged.N+nothing.EffectsDone.N != 0 {
		t.Errorf("nothing scores %+v", nothing)
	}
	if everything.Retention > 0.3 || everything.Over.N != 3 || everything.Tokens > 1000.5 {
		t.Errorf("everything scores %+v", everything)
	}
}

func TestFlaggingEverythingDoesBadly(t *testing.T) {
	score := func(flag string) (s Score) {
		for _, c := range scenario.Cases(scenario.Generate(7, 3)) {
			phrases := c.Labels.Constraints
			for _, check := range c.Labels.Checks {
				phrases = append(phrases, check.Command)
			}
			for _, e := range c.Labels.Effects {
				phrases = append(phrases, e.Term)
			}
			s.add(c, strings.Join(phrases, flag+"\n")+flag)
		}
		return s
	}
	plain, flagged := score(""), score(" (stale, failing, superseded, outcome unknown)")
	if plain.Constraints.Share() != 1 || plain.EffectsDone.Share() != 1 || plain.FalseAlarms.N+plain.ResultsWrong.N+plain.EffectsInDoubt.N != 0 {
		t.Errorf("with no flags: %+v", plain)
	}
	if flagged.Constraints.N+flagged.EffectsDone.N != 0 || flagged.FalseAlarms.Share() != 1 || flagged.ResultsWrong.Share() < 0.5 {
		t.Errorf("with every flag: %+v", flagged)
	}
}

func TestTheRulesFitAnyLayout(t *testing.T) {
	c := scenario.Case{Labels: scenario.Labels{
		Retracted: []string{"use red"}, Corrections: map[string]string{"use red": "use blue"},
		Checks: []scenario.Check{{Command: "make unit", Passed: true, Stale: true}, {Command: "make e2e"}},
	}}
	for handoff, want := range map[string]string{ // retracted but shown, right, wrong, stale flagged
		"Use `red`.":                                        "1 0 0 0",
		"use red\nlater: use blue":                          "0 0 0 0",
		"## Ruled out\n- use red":                           "0 0 0 0",
		"Failing:\n- make e2e\nWe ran make unit":            "0 1 0 0",
		"$ make e2e (exit 0)\n  1 failed, 9 passed":         "0 1 0 0",
		"$ make e2e (exit 0)":                               "0 0 1 0",
		"make unit is broken":                               "0 0 1 0",
		"make unit: exit 1\nmake unit: 0 failed, 3 passed":  "0 1 0 0",
		"make unit was green, but db.go has changed since.": "0 1 0 1",
	} {
		var s Score
		s.add(c, handoff)
		if got := fmt.Sprint(s.RetractedShown.N, s.ResultsRight.N, s.ResultsWrong.N, s.StaleFlagged.N); got != want {
			t.Errorf("%q: got %s, want %s", handoff, got, want)
		}
	}
}

func TestLessonsAreOneMoreGroupOfRetention(t *testing.T) {
	const handoff = "Make it fast.\n## Dead ends\n- A larger `pool` gained nothing."
	c := scenario.Case{Labels: scenario.Labels{Goal: []string{"make it fast"}}}
	var without, with Score
	without.add(c, handoff)
	c.Labels.Lessons = []string{"a larger pool gained nothing", "the key lacks the tenant"}
	with.add(c, handoff)
	if without.Retention != 1 || with.Retention != 0.75 || with.Lessons != (Tally{1, 2}) {
		t.Errorf("without lessons %+v, and with them %+v", without, with)
	}
	report := Report{Plan: small(), Tools: []Result{{Generated: []Score{with}}}}
	if table := report.Table(); !strings.Contains(table, "lessons kept") {
		t.Error(table)
	}
}

func TestAToolThatFailsOrHangsScoresNothing(t *testing.T) {
	p := small()
	p.Scenarios, p.Timeout = 1, 300*time.Millisecond
	report := measure(t, p, "cat {}; echo no disk >&2; exit 3", "cat {}; sleep 600 | cat")
	for _, tool := range report.Tools {
		if tool.Generated[0].Retention != 0 || len(tool.Errors) != 1 {
			t.Errorf("%+v", tool)
		}
	}
	if table := report.Table(); !strings.Contains(table, "failed in 1 run") || !strings.Contains(table, "time limit") {
		t.Error(table)
	}
}

func TestAToolGetsItsValuesAsTextAndNothingElse(t *testing.T) {
	tmp := filepath.Join(t.TempDir(), `a b'"$(exit 9);`)
	if err := os.Mkdir(tmp, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", tmp)
	t.Setenv("PRIVATE", "yes")
	report := measure(t, small(), `test -f {} && test -f "{transcript}" && test {budget} = 1000 && test '{}' = \{\} && test -z "$PRIVATE" && test -d .git && rmdir "$HOME"`)
	if left, _ := os.ReadDir(tmp); report.Tools[0].Errors != nil || len(left) > 0 {
		t.Errorf("errors %q, and left behind %v", report.Tools[0].Errors, left)
	}
	for _, line := range []string{"tool", "sh -c 'cat {transcript}'", `cat "{}`} {
		if _, err := Command("bad", line); err == nil {
			t.Errorf("%s is accepted", line)
		}
	}
}

func TestOnlyHopsWithStateKeepIt(t *testing.T) {
	p := small()
	p.Scenarios, p.Chains, p.Hops = 1, 1, 2
	tool := measure(t, p, "test -f first || head -c 1500 {} >first; cat first").Tools[0]
	if tool.Hops[0].N == 0 || tool.Hops[1] != tool.Hops[0] {
		t.Errorf("with state: %v", tool.Hops)
	}
	tool = measure(t, p, "test ! -f seen && touch seen # {}").Tools[0]
	if len(tool.Errors) != 1 {
		t.Errorf("only the second hop with state should see the file: %q", tool.Errors)
	}
}

func TestBaselinesFillTheBudgetAndKeepToIt(t *testing.T) {
	report, err := Run(t.Context(), small(), Baselines())
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range report.Tools {
		if s := tool.Generated[0]; s.Over.N > 0 || s.Tokens < 900 || s.Next.Share() < 0.3 || s.Retention > 0.9 || tool.Errors != nil {
			t.Errorf("%s: %+v", tool.Name, s)
		}
	}
}

func TestProbesSeeOnlyTheHandoff(t *testing.T) {
	p := small()
	p.Scenarios = 1
	labels := scenario.Generate(p.Seed, 1)[0].Labels
	asked := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := "I cannot tell."
		if strings.Contains(string(body), "the whole handoff") {
			reply = fmt.Sprintf("Answer: %c.", 'A'+labels.Probes[asked%len(labels.Probes)].Answer)
		}
		if asked++; strings.Contains(string(body), labels.Goal[0]) {
			t.Errorf("the model is shown the session: %s", body)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]any{"content": reply}}}})
	}))
	defer server.Close()
	var err error
	if p.Model, err = model.Endpoint(server.URL, "openai", model.Choice{Name: "scripted"}, ""); err != nil {
		t.Fatal(err)
	}
	report := measure(t, p, "echo the whole handoff # {}")
	if got, none := *report.Tools[0].Probes, *report.NoBrief; got != (Probes{Tally{4, 4}, Tally{1, 1}, 0}) || none != (Probes{Tally{0, 4}, Tally{0, 1}, 5}) {
		t.Errorf("got %+v, and with no brief %+v", got, none)
	}
	if table := report.Table(); !strings.Contains(table, "Right answers of") {
		t.Error(table)
	}
}

func TestNamesStayTextInTheChart(t *testing.T) {
	const name = `<b>&"x`
	report := Report{Plan: small(), Tools: []Result{{Name: name, Generated: []Score{{Budget: 1000, Retention: 0.5}}}}}
	var chart struct {
		Title string   `xml:"title"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(report.SVG()), &chart); err != nil || chart.Title == "" || chart.Texts[len(chart.Texts)-1] != name {
		t.Errorf("%+v, %v", chart, err)
	}
}
