package bundle_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/bundle"
)

func TestTheWaysThatABundleIsWritten(t *testing.T) {
	const (
		yaml = "handoff:\n  task: Ship it\n  constraints:\n    - No Redis\n  next_step:\n    action: Test\n"
		json = `{"handoff": {"task": "Ship it", "constraints": ["No Redis"], "next_step": {"action": "Test"}}}`
	)
	want := bundle.Bundle{Task: "Ship it", Constraints: []string{"No Redis"}, Next: bundle.Step{Action: "Test"}}
	for name, text := range map[string]string{
		"YAML": yaml, "JSON": json, "CRLF": strings.ReplaceAll(yaml, "\n", "\r\n"), "a document": "---\n" + yaml + "...\n",
		"JSON with tabs and escapes": strings.NewReplacer(" {", "\n\t{", "Test", `\u0054est`).Replace(json),
		"fenced":                     "Sure! Here: it is.\n\n```yaml\n" + yaml + "```\n\nGood luck.",
		"fenced JSON":                "```json\n" + json + "\n```",
		"after another block":        "```sh\nls\n```\n~~~\n" + yaml + "~~~",
		"a fence that is not closed": "Here:\n```\n" + yaml,
		"in a quotation":             "> ```yaml\n> " + strings.ReplaceAll(yaml, "\n", "\n> ") + "```",
		"between paragraphs":         "Here is the handoff you asked for.\n\n" + yaml + "\nLet me know if it helps.\n",
		"with a rule and a farewell": "Task: you asked: for this\n" + yaml + "Let me know!\n---\n- or ask: me: again\n",
		"before another file":        "```\n" + yaml + "```\n```yaml\nsteps:\n- a: b\n  task: Docker@2\n```",
		"in two blocks":              "```\n" + strings.Replace(yaml, "  next_step", "```\nAnd:\n```\n  next_step", 1) + "```",
		"in two paragraphs":          strings.Replace(yaml, "  next_step", "\nAnd then, the rest.\n\n  next_step", 1),
		"from a web page":            strings.ReplaceAll(strings.ReplaceAll(yaml, "  ", "\u00a0\u00a0"), ": ", ":\u00a0"),
		"with nothing to say":        yaml + "  ruled_out: N/A\n  notes: [None]\n",
		"JSON in a sentence":         "Here: " + json + " Enjoy.",
		"with no wrapper":            "Task: Ship it\nConstraints: No Redis\nNext Step: Test\nruled-out: []\nverified_results:\n",
	} {
		if got, warnings, err := bundle.Parse(text); err != nil || len(warnings) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, warnings %q, error %v", name, got, warnings, err)
		}
	}
}

func TestNoWordIsLost(t *testing.T) {
	got, warnings, err := bundle.Parse(`handoff:
  task: Fix issue #12 today
  constraints:
    - Rule: never push
    - 1.10
    - no
    - !important keep it small
    - Ask first # a real comment
  ruled_out:
    - Raise the pool
    - attempt: Cache
      cost: high
  open_questions: [Why, When]
  next_step: [{action: Index}, Deploy]
`)
	want := bundle.Bundle{
		Task: "Fix issue #12 today", Constraints: []string{"Rule: never push", "1.10", "no", "!important keep it small", "Ask first"},
		RuledOut: []bundle.DeadEnd{{Attempt: "Raise the pool"}, {Attempt: "Cache"}}, Notes: []string{"cost: high", "open_questions: Why; When"},
		Next: bundle.Step{Action: "Index"}, Todos: []string{"Deploy"},
	}
	if err != nil || len(warnings) != 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, warnings %q, error %v", got, warnings, err)
	}
}

func TestBadBundles(t *testing.T) {
	bomb := "handoff:\n  a: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c < 'm'; c++ {
		bomb += "  " + string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 9) + "]\n"
	}
	for text, want := range map[string]string{
		"Here:\n```\nhandoff:\n  task: a: b\n```":                 "line 4",
		"handoff:\n  task: a\n  task: b":                          "given twice",
		"```\nhandoff:\n  task: a\n---\nhandoff:\n  task: b\n```": "several documents",
		"handoff:\n  ruled_out:\n  - observed: x\n    why: y\n":   `"attempt" is missing`,
		"handoff: {}":               "empty",
		"handoff:\n  task: caf\xe9": "UTF-8",
		"handoff:\n  task: &a [*a]": "nested too deeply",
		bomb:                        "aliases",
		bundle.Prompt:               "placeholder",
	} {
		if _, _, err := bundle.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: error %v, want %q", text, err, want)
		}
	}
	if _, _, err := bundle.Parse("I could not finish, sorry."); !errors.Is(err, bundle.ErrNone) {
		t.Errorf("prose: error %v", err)
	}
}

func TestAnyTextSurvivesTheYAMLForm(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "```", "handoff:", "#1", ": ", "- ", `"`, "null", "~", "é", "\t", "*x", "---"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "text"), "") + "z")
		want := bundle.Bundle{Task: text, Results: []bundle.Result{{Claim: text, How: text}}}
		data, _ := want.YAML()
		if got, _, err := bundle.Parse(string(data)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngives %+v, error %v", data, got, err)
		}
	})
}
