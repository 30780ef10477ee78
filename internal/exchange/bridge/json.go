package bridge

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
)

// Names returns the names of the members of the object that a file starts with, or of the
// first object in its array, as far as [Source.Head] reaches. They are in lower case.
func (s *Source) Names() (names []string) {
	head := strings.NewReader(strings.TrimPrefix(strings.TrimSpace(s.Head()), "["))
	dec := jsontext.NewDecoder(head, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for {
		name, err := dec.ReadToken()
		if err != nil || name.Kind() != '"' {
			return names
		}
		names = append(names, strings.ToLower(name.String()))
		if err := dec.SkipValue(); err != nil {
			return names
		}
	}
}

// Has reports whether all of names are among [Source.Names].
func (s *Source) Has(names ...string) bool {
	found := s.Names()
	for _, name := range names {
		if !slices.Contains(found, name) {
			return false
		}
	}
	return true
}

// JSON reads a file that is one value into v.
func (s *Source) JSON(v any) error {
	text, err := s.Text()
	if err != nil {
		return err
	}
	return s.Decode(text, 1, v)
}

// EachLine calls fn with each line of a text that is not blank, and its number.
func EachLine(text string, fn func(line string, number int) error) error {
	if err := checkLines(text); err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := fn(line, number); err != nil {
			return err
		}
	}
	return nil
}

func checkLines(text string) error {
	if strings.Count(text, "\n") > jsonl.MaxItems {
		return ledger.Invalidf("it has more than 100,000 lines, the limit for one file; split it")
	}
	return nil
}

// Decode reads text, which starts on a line of the file, into v. Names match in any letter
// case, and members that v lacks are passed over. An error names the line and the cause.
func (s *Source) Decode(text string, line int, v any) error {
	data := []byte(text)
	if jsonl.TooDeep(data) {
		return s.Invalidf("it is %v", jsonl.ErrTooDeep)
	}
	// JavaScript writes half a surrogate pair where it cuts a text, which becomes U+FFFD.
	err := json.Unmarshal(data, v, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true),
		jsonl.Bounded(data))
	if errors.Is(err, jsonl.ErrTooMany) {
		return s.Invalidf("it is %v; split it", jsonl.ErrTooMany)
	}
	lineAt := func(offset int64) int {
		return line + strings.Count(strings.TrimRight(text[:min(int(offset), len(text))], "\n"), "\n")
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return s.Invalidf("line %d is not valid JSON: %v", lineAt(e.ByteOffset+1), e.Err)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return s.Invalidf("line %d: the value at %q is not of the type that this format has there",
			lineAt(e.ByteOffset+1), cmp.Or(string(e.JSONPointer), "/"))
	}
	if err != nil {
		return s.Invalidf("%v", err)
	}
	return nil
}
