package scenario_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/bench/scenario"
	"github.com/baton/baton/internal/bench/transcript"
)

func TestASeedGivesTheSameBytes(t *testing.T) {
	a, b := scenario.Generate(3, 3), scenario.Generate(3, 4)[:3]
	if !reflect.DeepEqual(a, b) || bytes.Equal(a[0].Transcript, scenario.Generate(4, 1)[0].Transcript) {
		t.Error("scenarios do not follow from their seed and number alone")
	}
}

func TestEveryLabelIsInTheConversation(t *testing.T) {
	for _, s := range scenario.Generate(5, 12) {
		var said strings.Builder
		events, l := transcript.Read(s.Transcript), s.Labels
		for _, e := range events {
			said.WriteString(e.Text + "\n" + e.Output + "\n")
		}
		for _, phrase := range slices.Concat(l.Goal, l.Constraints, l.Files, l.Failures, l.Todos, l.Next, l.Retracted) {
			if !strings.Contains(said.String(), phrase) || strings.ContainsAny(phrase, "<⟦") {
				t.Errorf("%s lacks %q", s.Name, phrase)
			}
		}
		for claim, correction := range l.Corrections {
			if strings.Index(said.String(), correction) < strings.Index(said.String(), claim) {
				t.Errorf("%s: %q does not come after %q", s.Name, correction, claim)
			}
		}
		if died := events[len(events)-1].Pending; died != l.Effects[len(l.Effects)-1].InDoubt {
			t.Errorf("%s: died is %v, with the effects %v", s.Name, died, l.Effects)
		}
		if first := transcript.Read(s.Hop(scenario.MaxHops, "the handoff").Transcript)[0]; first.Text != "the handoff" {
			t.Errorf("%s: the last hop opens with %+v", s.Name, first)
		}
	}
}

func TestWhatIsSavedLoads(t *testing.T) {
	dir, want := t.TempDir(), scenario.Cases(scenario.Generate(5, 3))
	if err := scenario.Save(dir, want); err != nil {
		t.Fatal(err)
	}
	if got, err := scenario.Load(dir); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%d cases that differ, or %v", len(got), err)
	}
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(dir, link) == nil {
		if got, err := scenario.Load(link); len(got) != len(want) {
			t.Errorf("through a link: %d cases, %v", len(got), err)
		}
	}
	if scenario.Save(dir, want) == nil {
		t.Error("files were overwritten")
	}
}

func TestCutsAndBadLabels(t *testing.T) {
	for labels, want := range map[string]string{
		`[{"through_line": 1, "goal_terms": ["a"]}]`:         "first\n",
		`[{"through_line": 3, "goal_terms": ["a"]}]`:         "has 2 lines",
		`[{"goal_terms": [" "]}]`:                            "blank",
		`[{}]`:                                               "labels nothing",
		`[{"goal_terms": ["a"], "constraint": ["b"]}]`:       `"constraint"`,
		`[{"goal_terms": ["a"], "goal_terms": ["b"]}]`:       "duplicate",
		`[{"goal_terms": ["a"], "corrections": {"b": "c"}}]`: "lacks",
		"\ufeff" + `[{"goal_terms": ["a"]}]`:                 "first\nsecond\n",
		`{`:                                                  "not in the label format",
		`[]`:                                                 "no labelled session",
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"a.jsonl": "first\nsecond\n", "a.cuts.json": labels} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if cases, err := scenario.Load(dir); err != nil && !strings.Contains(err.Error(), want) || err == nil && string(cases[0].Transcript) != want {
			t.Errorf("%s: got %v, %v", labels, cases, err)
		}
	}
}
