package bridge

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
)

// Names returns the names of the members of the object that a file starts with, or of the
// first object in its array, as far as [Source.Head] reaches. They are in lower case.
func (s *Source) Names() (names []string) {
	dec := jsontext.NewDecoder(strings.NewReader(strings.TrimPrefix(strings.TrimSpace(s.Head()), "[")), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	token, err := dec.ReadToken()
	for object := token.Kind() == '{'; object && err == nil; err = dec.SkipValue() {
		if token, err = dec.ReadToken(); err != nil || token.Kind() != '"' {
			break
		}
		names = append(names, strings.ToLower(token.String()))
	}
	return names
}

// Has reports whether all of names are among [Source.Names].
func (s *Source) Has(names ...string) bool {
	found := s.Names()
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(found, name) })
}

// JSON reads a file that is one value into v.
func (s *Source) JSON(v any) error {
	text, err := s.Text()
	if err != nil {
		return err
	}
	return s.Decode(text, 1, v)
}

// Lines calls fn with each line of a file that is not blank, and its number.
func (s *Source) Lines(fn func(line string, number int) error) error {
	text, err := s.Text()
	number := 0
	for line := range strings.Lines(text) {
		if number++; strings.TrimSpace(line) != "" && err == nil {
			err = fn(line, number)
		}
	}
	return err
}

// Decode reads text, which starts on a line of the file, into v. Names match in any letter
// case, and members that v lacks are passed over. An error names the line and the cause.
func (s *Source) Decode(text string, line int, v any) error {
	data := []byte(text)
	if jsonl.TooDeep(data) {
		return s.Invalidf("it is %v", jsonl.ErrTooDeep)
	}
	// JavaScript writes half a surrogate pair where it cuts a text, which becomes U+FFFD.
	err := json.Unmarshal(data, v, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	at := func(offset int64) int {
		return line + strings.Count(strings.TrimRight(text[:min(int(offset), len(text))], "\n"), "\n")
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return s.Invalidf("line %d is not valid JSON: %v", at(e.ByteOffset+1), e.Err)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return s.Invalidf("line %d: the value at %q is not of the type that this format has there", at(e.ByteOffset+1), cmp.Or(string(e.JSONPointer), "/"))
	}
	if err != nil {
		return s.Invalidf("%v", err)
	}
	return nil
}
