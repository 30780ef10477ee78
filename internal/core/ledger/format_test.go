package ledger_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/gowebpki/jcs"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/ledger"
)

func vectors[T any](t testing.TB, name string) []T {
	t.Helper()
	data, err := os.ReadFile("../../../docs/vectors/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var list []T
	if err := json.Unmarshal(data, &list); err != nil || len(list) == 0 {
		t.Fatalf("%s: %d vectors, error %v", name, len(list), err)
	}
	return list
}

func TestEntryVectors(t *testing.T) {
	for _, v := range vectors[struct {
		Name, Body, ID string
		Entry          ledger.Entry
	}](t, "entries.json") {
		e, err := v.Entry.Normalize()
		if err != nil || string(e.Body()) != v.Body || string(e.ID()) != v.ID {
			t.Errorf("%s: got %s with id %s (error %v), want %s with id %s", v.Name, e.Body(), e.ID(), err, v.Body, v.ID)
		}
	}
}

type eventVector struct {
	Name, Event, Hash string
	Invalid           bool
}

func TestEventVectors(t *testing.T) {
	for _, v := range vectors[eventVector](t, "events.json") {
		e, err := ledger.ParseEvent([]byte(v.Event))
		if (err != nil) != v.Invalid || !v.Invalid && string(e.Hash) != v.Hash {
			t.Errorf("%s: got hash %s, error %v", v.Name, e.Hash, err)
		}
		if err != nil || e.Newer() {
			continue
		}
		head := ledger.Head{Log: e.Log, Seq: e.Seq - 1, Hash: e.Prev}
		if written := head.Append(e, e.Clock); string(written.Data) != v.Event {
			t.Errorf("%s: written again as %s", v.Name, written.Data)
		}
	}
}

func TestBodyIsCanonicalAndNormalizingIsIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, err := ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: rapid.String().Draw(t, "text"), Why: rapid.String().Draw(t, "why")}.Normalize()
		if err != nil {
			t.Skip()
		}
		if independent, err := jcs.Transform(e.Body()); err != nil || !bytes.Equal(independent, e.Body()) {
			t.Fatalf("body %s; another RFC 8785 gives %s, error %v", e.Body(), independent, err)
		}
		if again, err := e.Normalize(); err != nil || again.ID() != e.ID() {
			t.Fatalf("normalized again: %s, error %v; want %s", again.Body(), err, e.Body())
		}
	})
}

func TestInvalidEntries(t *testing.T) {
	for want, e := range map[string]ledger.Entry{
		"text is empty":                  {Kind: ledger.Note, Text: " \n\t"},
		"not UTF-8":                      {Kind: ledger.Note, Text: "caf\xe9"},
		"a note has no observed":         {Kind: ledger.Note, Text: "x", Observed: "y"},
		"text is 65537 bytes":            {Kind: ledger.Note, Text: strings.Repeat("x", ledger.MaxBody+1)},
		"the entry is 80052 bytes, over": {Kind: ledger.Note, Text: strings.Repeat("x", 40000), Why: strings.Repeat("y", 40000)},
	} {
		e.Scope = ledger.Project
		if _, err := e.Normalize(); !errors.Is(err, ledger.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func FuzzParseEvent(f *testing.F) {
	for _, v := range vectors[eventVector](f, "events.json") {
		f.Add([]byte(v.Event))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := ledger.ParseEvent(data)
		if err != nil {
			return
		}
		if independent, err := jcs.Transform(data); err != nil || !bytes.Equal(independent, data) {
			t.Fatalf("accepted %s, whose canonical form is %s (error %v)", data, independent, err)
		}
		if states := ledger.Fold([]ledger.Event{e}); (len(states) == 1) != (e.Op == ledger.OpAdd) {
			t.Fatalf("%s folds to %d entries", data, len(states))
		}
	})
}
