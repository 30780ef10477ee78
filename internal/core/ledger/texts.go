package ledger

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/secret"
)

// This file lists all the free text of a body, for searching it and for erasing from it.

// allTexts returns every member of e that holds free text.
func (e *Entry) allTexts() []*string {
	texts := []*string{&e.Value}
	for _, f := range e.fields() {
		texts = append(texts, f.value)
	}
	lists := [][]string{e.On}
	if r := e.Run; r != nil {
		texts = append(texts, &r.Dir, &r.Output, &r.Stdout, &r.ExpectOutput)
		lists = append(lists, r.Argv, r.Changed)
	}
	for _, list := range lists {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	return texts
}

// Masked returns a normalized entry with mask applied to all its free text but the key of an effect or
// a value, by which that is found again. A receipt loses an argv that can no longer be run.
func (e Entry) Masked(mask func(string) string) Entry {
	before := e
	e.On = slices.Clone(e.On)
	if e.Run != nil {
		e.Run = new(*e.Run)
		e.Run.Argv, e.Run.Changed = slices.Clone(e.Run.Argv), slices.Clone(e.Run.Changed)
	}
	for _, text := range e.allTexts() {
		*text = mask(*text)
	}
	e.Key = before.Key
	if e.Kind == Value {
		e.Text = before.Text
	}
	slices.Sort(e.On)
	e.On = slices.Compact(e.On)
	if r := e.Run; r != nil {
		needed := mask(strings.Join(r.Argv, " ")) + r.Dir
		if strings.Contains(needed, secret.Marker) || r.ExpectOutput != before.Run.ExpectOutput {
			r.Argv = nil
		}
	}
	return e
}

// Masked returns r with mask applied to its text and its result.
func (r Reason) Masked(mask func(string) string) Reason {
	value := mask(r.Value)
	r.Text, r.Result = mask(r.Text), Result{Value: value, Whole: r.Whole && value == r.Value}
	return r
}

// TextsOf returns the free text of the body of an entry or a reason, and the id of the entry that it belongs to.
// A body that cannot be parsed is all text.
func TextsOf(body []byte) (Hash, []string) {
	var parsed struct {
		Entry
		Of     Hash   `json:"entry"`
		Reason string `json:"reason"`
		Result string `json:"result"`
	}
	if err := json.Unmarshal(body, &parsed); err != nil {
		return Sum(body), []string{string(body)}
	}
	texts := []string{parsed.Reason, parsed.Result}
	for _, text := range parsed.allTexts() {
		texts = append(texts, *text)
	}
	if parsed.Of == "" {
		return Sum(body), texts
	}
	return parsed.Of, texts
}
