package snapshot

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
)

var rule = ledger.Entry{Kind: ledger.Constraint, Scope: ledger.Project, Text: "Leave <payments> alone\u2028"}

// signed returns a log of one event.
func signed(e ledger.Event, bodies ...[]byte) Log {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public, _ := ssh.NewPublicKey(private.Public())
	head := ledger.Head{Log: e.Log, Seq: e.Seq, Hash: e.Hash}
	return Log{ID: e.Log, Lines: []Line{{e, bodies}}, Heads: []ledger.SignedHead{{Head: head, Key: pubkey.Of(public), Sig: ed25519.Sign(private, head.Statement())}}}
}

func first(log string, clock int64, e ledger.Event) ledger.Event {
	return (&ledger.Head{Log: strings.Repeat(log, 32)}).Append(e, clock)
}

func TestAdmit(t *testing.T) {
	asNote := rule.Add(false)
	asNote.Kind = ledger.Note
	holds := Known{Entry: func(id ledger.Hash) (ledger.Entry, bool) { return rule, id == rule.ID() }}
	for name, c := range map[string]struct {
		log  Log
		want string
	}{
		"sound":                   {signed(first("b", 7, rule.Add(false)), rule.Body()), "<nil>"},
		"another kind":            {signed(first("b", 1, asNote), rule.Body()), "does not describe"},
		"another kind, no body":   {signed(first("b", 1, asNote)), "does not describe"},
		"a clock that leaps":      {signed(first("b", 1<<53-1, rule.Add(false))), "leaps"},
		"a clock that is carried": {signed(first("b", 2*maxLeap, rule.Add(false))), "<nil>"},
	} {
		other := signed(first("a", maxLeap, rule.Add(false)))
		if aside := Admit(holds, []Log{c.log, other}); aside[other.ID] != nil || !strings.Contains(fmt.Sprint(aside[c.log.ID]), c.want) {
			t.Errorf("%s: %v", name, aside)
		}
	}
}

func TestParseRefusesWhatMustNotTravel(t *testing.T) {
	shared, private := signed(first("a", 1, rule.Add(false))), signed(first("a", 1, rule.Add(true)))
	if _, err := Parse(private.ID, private.Files()); err == nil {
		t.Error("a private event was taken")
	}
	if _, err := Parse(strings.Repeat("b", 32), shared.Files()); err == nil {
		t.Error("an event of another log was taken")
	}
}

func TestANewerEventPassesThrough(t *testing.T) {
	e, err := ledger.ParseEvent(fmt.Appendf(nil, `{"clock":1,"log":%q,"seq":1,"v":3,"what":[1]}`, strings.Repeat("a", 32)))
	if err != nil {
		t.Fatal(err)
	}
	files := signed(e, rule.Body()).Files()
	l, err := Parse(e.Log, files)
	if err != nil || l.Files().Digest() != files.Digest() || !bytes.Equal(l.Bodies()[0], rule.Body()) {
		t.Fatalf("%v: %s", err, l.Files())
	}
	if left := l.Without(map[ledger.Hash]bool{rule.ID(): true}).Bodies(); len(left) > 0 {
		t.Errorf("a redacted body stays: %s", left)
	}
}

// Whatever is taken must be written again in a form that is taken, and is stable.
func FuzzParse(f *testing.F) {
	seed := signed(first("a", 1, rule.Add(false)), rule.Body())
	f.Add(seed.Files()["events-000000.jsonl"], seed.Files()[headsFile])
	f.Fuzz(func(t *testing.T, events, heads []byte) {
		l, err := Parse(seed.ID, Files{formatFile: []byte(format), "events-000000.jsonl": events, headsFile: heads})
		if err != nil {
			return
		}
		if again, err := Parse(seed.ID, l.Files()); err != nil || again.Files().Digest() != l.Files().Digest() {
			t.Fatalf("%v: %s", err, l.Files())
		}
	})
}
