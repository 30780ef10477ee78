package ledger_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/ledger/ledgertest"
	"github.com/baton/baton/internal/local/signer"
)

// entryCalled returns the entry that a name in a story stands for. Its first
// letter gives its kind.
func entryCalled(name string) ledger.Entry {
	kind := map[byte]ledger.Kind{'d': ledger.Decision, 'f': ledger.Finding, 't': ledger.Todo, 'n': ledger.Next, 'k': ledger.Check, 'c': ledger.Constraint, 'e': ledger.Effect}[name[0]]
	e := ledger.Entry{Kind: kind, Scope: ledger.Project, Text: name}
	if kind.InTask(true) {
		e.Scope = ledger.TaskScope(ledger.Sum(nil))
	}
	return e
}

// story turns "who op entry [target] [#event…]; …" into events, numbered from 1. who is an agent, a person, or
// somebody who only says so. If there is such a somebody, reviewers are listed, and the listing names the persons' events.
func story(text string) (events []ledger.Event) {
	head := ledger.Head{Log: strings.Repeat("0", 32)}
	var confirmed []ledger.Hash
	for line := range strings.SplitSeq(text, ";") {
		w := strings.Fields(line)
		e := ledger.Event{Op: ledger.OpPolicy, Policy: ledger.Policy(w[2])}
		if w[1] != "policy" {
			e = entryCalled(w[2]).Add(false)
			e.Op = ledger.Op(w[1])
		}
		switch w[1] {
		case "keep":
			e.Private = true
		case "done", "failed", "not-done":
			e.Op, e.Outcome = ledger.OpSettle, ledger.Outcome(w[1])
		case "quote":
			e.Op, e.Quoted = ledger.OpAdd, true
		case "supersedes", "because":
			e.Op, e.Rel, e.Target = ledger.OpLink, ledger.Rel(w[1]), entryCalled(w[3]).ID()
		}
		for _, word := range w {
			if n, err := strconv.Atoi(strings.TrimPrefix(word, "#")); err == nil {
				e.Refs = append(e.Refs, events[n-1].Hash)
			}
		}
		e.Actor.Person = w[0] != "agent"
		events = append(events, head.Append(e, head.Seq+1))
		if w[0] == "person" {
			confirmed = append(confirmed, head.Hash)
		}
	}
	if strings.Contains(text, "somebody") {
		events = append(events, listing(confirmed...))
	}
	return events
}

// listing returns the first listing of reviewers, which confirms some events.
func listing(confirmed ...ledger.Hash) ledger.Event {
	key := signer.New()
	head := ledger.Head{Log: strings.Repeat("f", 32)}
	e := ledger.Event{Op: ledger.OpReviewers, Actor: ledger.Actor{Person: true}, Signer: key.Public(), Refs: confirmed}
	e.List = append(e.List, key.Public())
	e.Sig, _ = key.Sign(context.Background(), ledger.Roster{}.Statement(head.Place(e, 1)))
	return head.Append(e, 1)
}

func describe(s ledger.State) string {
	words := []string{string(s.Status)}
	for word, holds := range map[string]bool{"challenge": len(s.Challenges) > 0, "conflict": len(s.Conflicts) > 0, "flagged": len(s.Flagged) > 0, "rival": len(s.Rivals) > 0,
		"unconfirmed": s.Unconfirmed != nil, string(s.Outcome): s.Outcome != ""} {
		if holds {
			words = append(words, word)
		}
	}
	slices.Sort(words[1:])
	return strings.Join(words, "+")
}

func TestFold(t *testing.T) {
	for _, tt := range []struct{ name, story, want string }{
		{"an agent's ruling is a proposal", "agent add d1; agent add f1; person add d2", "d1=proposed f1=current d2=current"},
		{"only a person approves or rejects", "agent add d1; agent approve d1; agent add d2; person approve d2; agent reject d2", "d1=proposed d2=current"},
		{"the user's own words need no review", "agent quote c1; agent add c2; agent quote d1", "c1=current c2=proposed d1=proposed"},
		{"a policy holds from where it is set", "agent add d1; person policy none; agent add d2; person policy all; agent add f1", "d1=proposed d2=current f1=proposed"},
		{"an agent sets no policy", "agent policy none; agent add d1", "d1=proposed"},

		{"superseded stays so down a chain", "person add d1; person add d2; person supersedes d2 d1; person add d3; person supersedes d3 d2", "d1=superseded d2=superseded d3=current"},
		{"it returns if its replacement is rejected", "person add d1; person add d2; person supersedes d2 d1; person reject d2", "d1=current d2=rejected"},
		{"it stays if its replacement is closed or redacted", "person add d1; person add d2; person supersedes d2 d1; person close d2; person redact d2", "d1=superseded d2=redacted"},
		{"a proposal supersedes a proposal at once", "agent add d1; agent add d2; agent supersedes d2 d1", "d1=superseded d2=proposed"},
		{"two replacements conflict", "agent add f1; agent add f2; agent supersedes f2 f1; agent add f3; agent supersedes f3 f1", "f1=superseded f2=current+conflict f3=current+conflict"},
		{"a conflict passes to a later replacement", "agent add f1; agent add f2; agent supersedes f2 f1; agent add f3; agent supersedes f3 f1; agent add f4; agent supersedes f4 f3", "f2=current+conflict f3=superseded f4=current+conflict"},
		{"superseding the other ends a conflict", "agent add f1; agent add f2; agent supersedes f2 f1; agent add f3; agent supersedes f3 f1; agent supersedes f3 f2", "f2=superseded f3=current"},
		{"a cycle is a conflict", "agent add f1; agent add f2; agent supersedes f2 f1; agent supersedes f1 f2", "f1=current+conflict f2=current+conflict"},
		{"a cycle can be superseded whole", "agent add f1; agent add f2; agent supersedes f2 f1; agent supersedes f1 f2; agent add f3; agent supersedes f3 f1", "f1=superseded f2=superseded f3=current"},
		{"reinstating is no cycle", "agent add f1; agent add f2; agent supersedes f2 f1; agent supersedes f1 f2 #3", "f1=current f2=superseded"},
		{"an agent does not undo a person's link", "agent add f1; agent add f2; person supersedes f2 f1; agent supersedes f1 f2 #3", "f1=superseded+challenge f2=current+rival"},

		{"superseding a person waits", "person add f1; agent add f2; agent supersedes f2 f1", "f1=current+rival f2=proposed+challenge"},
		{"and is granted by name", "person add f1; agent add f2; agent supersedes f2 f1; person approve f2 #3", "f1=superseded f2=current"},
		{"but not by an approval that never saw it", "person add f1; agent add f2; agent supersedes f2 f1; person approve f2", "f1=current+rival f2=current+challenge"},
		{"closing a person's entry waits", "person add d1; agent close d1", "d1=current+challenge"},
		{"even if the person's word arrives later", "agent add f1; agent close f1; person add f1", "f1=current+challenge"},
		{"a challenge can be granted", "person add d1; agent close d1; person approve d1 #2", "d1=closed"},
		{"or turned down", "person add d1; agent close d1; person reject d1 #2", "d1=current"},
		{"an agent closes any todo, and no check", "person add t1; agent close t1; agent add k1; agent close k1", "t1=closed k1=current+challenge"},
		{"a reopen undoes only the close that it names", "agent add f1; agent close f1; agent reopen f1 #2; agent add f2; agent close f2; agent close f2; agent reopen f2 #5", "f1=current f2=closed"},
		{"a later approval does not revive a settled close", "agent add f1; agent close f1; agent reopen f1 #2; person approve f1", "f1=current"},
		{"reopening what a person closed waits", "agent add f1; person close f1; agent reopen f1 #2", "f1=closed+challenge"},
		{"an agent only asks for a redaction", "agent add f1; agent redact f1", "f1=current+challenge"},
		{"a redaction is for good", "agent add f1; agent redact f1; person approve f1 #2; person reject f1 #2; person add f1", "f1=redacted"},

		{"a withdrawn premise flags all that rests on it", "agent add f1; agent add f2; agent because f2 f1; agent add f3; agent because f3 f2; agent close f1", "f2=current+flagged f3=current+flagged"},
		{"a premise that returns clears the flags", "agent add f1; agent add f2; agent because f2 f1; agent close f1; agent reopen f1 #4", "f2=current"},
		{"only a person moves a premise", "agent add f1; agent add f2; agent add f3; agent add f4; agent because f3 f1; agent because f4 f1; person because f3 f2 #5; agent because f4 f2 #6; agent close f1", "f3=current f4=current+flagged"},
		{"a circle of premises flags nothing", "agent add f1; agent add f2; agent because f2 f1; agent because f1 f2", "f1=current f2=current"},

		{"the latest next step wins", "person add n1; agent add n2", "n1=superseded n2=current"},
		{"finishing it brings no earlier one back", "agent add n1; agent add n2; agent close n2", "n1=superseded n2=closed"},
		{"a proposed one supersedes only proposals", "person policy all; person add n1; agent add n2; agent add n3", "n1=current n2=superseded n3=proposed"},
		{"rejecting it does", "agent add n1; agent add n2; person reject n2", "n1=current n2=rejected"},

		{"erasing a rejected entry leaves it rejected", "person add d1; person add d2; person supersedes d2 d1; person reject d2; person redact d2; agent add n1; agent add n2; person reject n2; person redact n2", "d1=current n1=current"},

		{"done stands against a person who had not seen it", "agent add e1; agent done e1; person not-done e1", "e1=current+done"},
		{"and yields to one who had", "agent add e1; agent done e1; person not-done e1 #2", "e1=current+not-done"},
		{"but only if they saw each report", "agent add e1; agent done e1; agent done e1; person failed e1 #2", "e1=current+done"},
		{"and never to a mere claim", "agent add e1; agent done e1; somebody not-done e1 #2", "e1=current+done"},
		{"a claim settles a doubt", "agent add e1; somebody not-done e1", "e1=current+not-done+unconfirmed"},

		{"a claim approves nothing", "agent add d1; somebody approve d1; somebody add d2", "d1=proposed+unconfirmed d2=proposed+unconfirmed"},
		{"unless this clone keeps it", "agent add d1; somebody approve d1; agent keep d1 #2", "d1=current+unconfirmed"},
		{"and a reviewer confirms it", "agent add d1; somebody approve d1; agent keep d1 #2; person approve d1", "d1=current"},
		{"keeping makes no person of an agent", "agent add d1; agent approve d1; agent keep d1 #2; somebody add d2", "d1=proposed"},
		{"a claim rejects what an agent could close", "agent add d1; somebody reject d1", "d1=rejected+unconfirmed"},
		{"until a reviewer approves", "agent add d1; somebody reject d1; person approve d1", "d1=current"},
		{"of anything else it only asks", "person add d1; somebody reject d1; agent add k1; somebody reject k1; agent quote c1; somebody close c1", "d1=current+challenge k1=current+challenge c1=current+challenge"},
		{"which a reviewer can grant", "person add d1; somebody reject d1; person approve d1 #2", "d1=closed"},
		{"a claim protects from agents", "somebody add d1; agent close d1; agent add d2; agent supersedes d2 d1", "d1=proposed+challenge+rival+unconfirmed"},
		{"and turns their requests down, or grants them", "somebody add d1; agent close d1; somebody reject d1 #2; somebody add d2; agent close d2; somebody approve d2 #5", "d1=proposed+unconfirmed d2=closed+unconfirmed"},
		{"but hides none from a reviewer", "person add d1; agent redact d1; somebody reject d1 #2", "d1=current+challenge"},
		{"a claim erases nothing", "agent add f1; somebody redact f1", "f1=current+challenge"},
		{"what is kept withstands a claim", "somebody add d1; agent keep d1 #1; somebody close d1", "d1=current+challenge+unconfirmed"},
		{"and can withdraw what a reviewer wrote", "person add d1; somebody close d1; agent keep d1 #2", "d1=closed+unconfirmed"},
		{"until one turns that down", "person add d1; somebody close d1; agent keep d1 #2; person reject d1 #2", "d1=current"},
		{"which brings no text back", "person add d1; somebody redact d1; agent keep d1 #2; person reject d1 #2", "d1=redacted+unconfirmed"},
		{"it never lifts a reviewer's rejection", "agent add d1; person reject d1; somebody approve d1; agent keep d1 #3", "d1=rejected"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			states := ledger.Fold(story(tt.story))
			for want := range strings.FieldsSeq(tt.want) {
				name, _, _ := strings.Cut(want, "=")
				if got := name + "=" + describe(states[entryCalled(name).ID()]); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		})
	}
}

func TestFoldIsAFunctionOfTheSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := ledgertest.Events(t)
		want := ledger.Fold(events)
		var arrived []ledger.Event
		for _, e := range rapid.Permutation(slices.Concat(events, events[:len(events)/2])).Draw(t, "order") {
			parsed, err := ledger.ParseEvent(e.Data)
			if err != nil {
				t.Fatalf("%s: %v", e.Data, err)
			}
			arrived = append(arrived, parsed)
		}
		if got := ledger.Fold(arrived); !reflect.DeepEqual(got, want) {
			t.Fatalf("got\n%+v\nwant\n%+v", got, want)
		}
	})
}

// Next steps are left out: the latest wins whoever wrote it.
func TestAgentsAloneNeverRetireWhatAPersonWrote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := slices.DeleteFunc(ledgertest.Events(t), func(e ledger.Event) bool { return e.Actor.Person && e.Op != ledger.OpAdd })
		for _, s := range ledger.Fold(events) {
			if s.Authority == ledger.ByUser && s.Status != ledger.Current && s.Kind != ledger.Next && (s.Kind != ledger.Todo || s.Status != ledger.Closed) {
				t.Fatalf("a person's %s is %s", s.Kind, s.Status)
			}
		}
	})
}

func TestLongChainOfReplacements(t *testing.T) {
	const n = 5000
	lines := []string{"agent add f0"}
	for i := 1; i <= n; i++ {
		lines = append(lines, fmt.Sprintf("agent add f%d; agent supersedes f%d f%d", i, i, i-1))
	}
	for id, s := range ledger.Fold(story(strings.Join(lines, ";"))) {
		if s.Status.Live() != (id == entryCalled(fmt.Sprint("f", n)).ID()) {
			t.Fatalf("%s is %s", id.Short(), s.Status)
		}
	}
}

// shared draws the events of clones that have synced.
func shared(t *rapid.T) []ledger.Event {
	return slices.DeleteFunc(ledgertest.Events(t), func(e ledger.Event) bool { return e.Private || e.Op == ledger.OpPolicy })
}

func TestAListingChangesNothingInACloneThatKeeps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events, first := shared(t), listing()
		after := append(slices.Clone(events), first)
		head := ledger.Head{Log: strings.Repeat("e", 32)}
		for _, keep := range ledger.PlanKeep(ledger.Roster{}, ledger.RosterOf(after), events) {
			after = append(after, head.Append(keep, 100+head.Seq))
		}
		got := ledger.Fold(after)
		for id, want := range ledger.Fold(events) {
			s := got[id]
			if s.Unconfirmed = nil; !reflect.DeepEqual(s, want) {
				t.Fatalf("got\n%+v\nwant\n%+v", s, want)
			}
		}
	})
}

func TestAListingRevivesNoProposalAnywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := shared(t)
		elsewhere := ledger.Fold(append(slices.Clone(events), listing()))
		for id, was := range ledger.Fold(events) {
			if was.Kind == ledger.Decision && (was.Status == ledger.Rejected || was.Status == ledger.Closed) && elsewhere[id].Status.Live() {
				t.Fatalf("a %s decision is %s", was.Status, elsewhere[id].Status)
			}
		}
	})
}

func TestAForgerGainsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var confirmed []ledger.Hash
		var honest []ledger.Event // with the forger's events as an agent's
		events := shared(t)
		for _, e := range events {
			if e.Actor.Person && e.Log == events[0].Log {
				confirmed = append(confirmed, e.Hash)
			} else {
				e.Actor.Person = false
			}
			honest = append(honest, e)
		}
		first := listing(confirmed...)
		forged := ledger.Fold(append(events, first))
		for id, want := range ledger.Fold(append(honest, first)) {
			got := forged[id]
			anybodyRetires := want.Kind == ledger.Next || want.Kind == ledger.Todo
			inForce := want.Authority != ledger.ByAgent && want.Status == ledger.Current && !anybodyRetires
			for gain, has := range map[string]bool{
				"approved":  got.Authority != want.Authority,
				"erased":    got.Status == ledger.Redacted && want.Status != ledger.Redacted,
				"withdrawn": inForce && !got.Status.Live(),
				"revived":   want.Status == ledger.Rejected && got.Status.Live(),
				"freed":     want.Outcome == ledger.Done && got.Outcome != ledger.Done,
			} {
				if has {
					t.Fatalf("it is %s:\n%+v\nwant\n%+v", gain, got, want)
				}
			}
		}
	})
}
