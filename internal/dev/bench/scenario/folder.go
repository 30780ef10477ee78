package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	strict "github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	wholeSuffix = ".expect.json" // the labels of a whole transcript
	cutsSuffix  = ".cuts.json"   // a list of labels, each for its first lines
	keySuffix   = ".key.json"    // the key of an exam
)

// Load returns the labelled sessions in dir and below it. The labels of
// NAME.jsonl are in NAME.expect.json, NAME.cuts.json and NAME.key.json.
func Load(dir string) ([]Case, error) {
	var cases []Case
	// With the separator, a link to a folder is followed.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		for _, suffix := range []string{wholeSuffix, cutsSuffix, keySuffix} {
			stem, ok := strings.CutSuffix(path, suffix)
			if !ok {
				continue
			}
			found, err := load(stem, suffix)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			cases = append(cases, found...)
		}
		return nil
	})
	if err != nil {
		return cases, err
	}
	if cases == nil {
		return nil, fmt.Errorf("%s has no labelled session: put NAME%s beside NAME.jsonl", dir, wholeSuffix)
	}
	return cases, nil
}

// readLabels returns the labels in a file, one set for each case.
func readLabels(stem, suffix string) ([]Labels, error) {
	data, err := os.ReadFile(stem + suffix)
	if err != nil {
		return nil, err
	}
	list := make([]Labels, 1)
	switch suffix {
	case wholeSuffix:
		err = decode(data, &list[0])
	case cutsSuffix:
		err = decode(data, &list)
	case keySuffix:
		var k key
		if err := decode(data, &k); err != nil {
			return nil, err
		}
		list[0], err = k.labels()
	}
	return list, err
}

func decode(data []byte, into any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("it is not in the label format: %w", err)
	}
	// A misspelt or repeated field would drop its labels, and raise the score.
	if err := strict.Unmarshal(data, into, strict.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("it is not in the label format: %w", err)
	}
	return nil
}

func load(stem, suffix string) ([]Case, error) {
	list, err := readLabels(stem, suffix)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(stem + ".jsonl")
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(data))
	var cases []Case
	for _, labels := range list {
		if err := labels.validate(len(lines)); err != nil {
			return nil, err
		}
		c := Case{filepath.Base(stem), data, labels}
		if n := labels.ThroughLine; n > 0 {
			c.Name = fmt.Sprint(c.Name, ":", n)
			c.Transcript = bytes.Join(lines[:n], nil)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func (l Labels) validate(lines int) error {
	phrases := slices.Concat(l.Goal, l.Constraints, l.Files, l.Failures, l.Todos, l.Next, l.Lessons, l.Retracted)
	for _, c := range l.Checks {
		phrases = append(phrases, c.Command)
	}
	for _, e := range l.Effects {
		phrases = append(phrases, e.Term)
	}
	for _, claim := range slices.Sorted(maps.Keys(l.Corrections)) {
		if !slices.Contains(l.Retracted, claim) {
			return fmt.Errorf("corrections has %q, which must_not_present_as_current lacks", claim)
		}
	}
	switch {
	case l.ThroughLine < 0 || l.ThroughLine > lines:
		return fmt.Errorf("through_line is %d, and the transcript has %d lines", l.ThroughLine, lines)
	case len(phrases) == 0:
		return errors.New("it labels nothing: give goal_terms, constraints or another field")
	case slices.ContainsFunc(phrases, func(s string) bool { return strings.Trim(s, "` \t\r\n") == "" }):
		return errors.New("a label is blank, and any text would match it")
	case slices.ContainsFunc(l.Probes, Probe.malformed):
		return errors.New("a probe needs at most 25 choices, and an answer that is the index of one")
	}
	return nil
}

func (p Probe) malformed() bool {
	return p.Answer < 0 || p.Answer >= len(p.Choices) || len(p.Choices) > 25
}

// Save writes cases for [Load], into a folder that is new or empty.
func Save(dir string, cases []Case) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, c := range cases {
		labels, err := json.MarshalIndent(c.Labels, "", "  ")
		if err != nil {
			return err
		}
		stem := filepath.Join(dir, c.Name)
		transcriptErr := os.WriteFile(stem+".jsonl", c.Transcript, 0o644)
		labelsErr := os.WriteFile(stem+wholeSuffix, append(labels, '\n'), 0o644)
		if err := errors.Join(transcriptErr, labelsErr); err != nil {
			return err
		}
	}
	return nil
}
