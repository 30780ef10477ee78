package scenario_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/bench/scenario"
	"github.com/baton/baton/internal/dev/bench/transcript"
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
		phrases := slices.Concat(l.Goal, l.Constraints, l.Files, l.Failures, l.Todos, l.Next, l.Lessons, l.Retracted)
		for _, phrase := range phrases {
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

func TestLessonsAreSaidOnceAndSpreadOverTheSession(t *testing.T) {
	for _, s := range scenario.Generate(5, 24) {
		events := transcript.Read(s.Transcript)
		var thirds [3]int
		for _, lesson := range s.Labels.Lessons {
			said := 0
			for i, e := range events {
				if strings.Contains(e.Text, lesson) {
					said++
					thirds[3*i/len(events)]++
				}
			}
			if said != 1 {
				t.Errorf("%s says %q %d times", s.Name, lesson, said)
			}
		}
		if len(s.Labels.Lessons) < 7 || slices.Contains(thirds[:], 0) {
			t.Errorf("%s has %v lessons in its thirds", s.Name, thirds)
		}
	}
}

func TestAnUndoneOrRefusedEditIsNoEditedFile(t *testing.T) {
	var refused, checkedOut, inverted int
	for _, s := range scenario.Generate(5, 24) {
		unlabelled := 0
		for _, e := range transcript.Read(s.Transcript) {
			file, checkout := strings.CutPrefix(e.Text, "git checkout -- ")
			labelled := slices.Contains(s.Labels.Files, strings.TrimPrefix(file, "/srv/app/"))
			switch {
			case labelled && (checkout || e.Refused):
				t.Errorf("%s has %s as edited", s.Name, file)
			case checkout:
				checkedOut++
				unlabelled--
			case e.Kind == transcript.Edit && e.Refused:
				refused++
			case e.Kind == transcript.Edit && !labelled:
				unlabelled++
			}
		}
		if unlabelled == 2 {
			inverted++
		} else if unlabelled != 0 {
			t.Errorf("%s has %d edits that are neither labelled nor undone", s.Name, unlabelled)
		}
	}
	if refused == 0 || checkedOut == 0 || inverted == 0 {
		t.Errorf("%d edits are refused, %d checked out and %d inverted", refused, checkedOut, inverted)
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

func TestAnExamKeyLoadsAsLabels(t *testing.T) {
	const key = `{"labelled_by": "a model", "through_line": 1, "items": [
		{"type": "goal", "question": "What for?", "answer": "Speed.", "lines": [1], "phrases": ["a", "b"]},
		{"type": "next", "phrases": ["c"]},
		{"type": "progress", "phrases": ["d"]},
		{"type": "learned", "phrases": ["e"]},
		{"type": "rule", "phrases": ["f"]}]}`
	load := func(key string) ([]scenario.Case, error) {
		dir := t.TempDir()
		for name, content := range map[string]string{"a.jsonl": "first\nsecond\n", "a.key.json": key} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return scenario.Load(dir)
	}
	want := []scenario.Case{{Name: "a:1", Transcript: []byte("first\n"), Labels: scenario.Labels{
		LabelledBy: "a model", ThroughLine: 1,
		Goal: []string{"a", "b"}, Next: []string{"c", "d"}, Lessons: []string{"e"}, Constraints: []string{"f"},
	}}}
	if got, err := load(key); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err := load(strings.Replace(key, "learned", "lesson", 1))
	if err == nil || !strings.Contains(err.Error(), `the type "lesson"`) {
		t.Errorf("with an unknown type: %v", err)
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
