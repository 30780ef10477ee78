package infer_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

func TestWhichWordsAreRules(t *testing.T) {
	for said, want := range map[string]string{
		"Fix the total. Leave payments/ alone.":      "Leave payments/ alone.",
		"ok, but don't add a dependency":             "ok, but don't add a dependency",
		"The old URL has to keep working":            "The old URL has to keep working",
		"Mach es schneller. Bitte keine Migrationen": "Bitte keine Migrationen",
		"把它改快一点。不要动支付模块。":                            "不要动支付模块。",
		"Can you fix it, and don't touch vendor/?":   "Can you fix it, and don't touch vendor/?",
		"We must start clean, so discard it all":     "",
		"don't we have a helper for that?":           "",
		"discard all uncommitted changes":            "",
		"the videos don't show up":                   "",
		"I don't know why it always hangs":           "",
		"must we keep the old URL?":                  "",
		"look:\n```\nnever edit this file\n```":      "",
	} {
		got := ""
		for _, rule := range digest(trailtest.New().User(said)).Rules {
			got += rule.Text()
		}
		if got != want {
			t.Errorf("%q: got the rule %q, want %q", said, got, want)
		}
	}
}

func TestARuleThatIsMeantToLast(t *testing.T) {
	rules := digest(trailtest.New().User("From now on use pnpm.").Answer("Yes.").User("Don't push yet.")).Rules
	if len(rules) != 2 || !rules[0].Standing || rules[1].Standing {
		t.Errorf("got %+v", rules)
	}
}

func TestAYesIsARuleOnlyIfItIsNotSimplyCarriedOut(t *testing.T) {
	agreed := asked().Answer("Shall I treat all prices as cents from here on?").User("yes").Answer("I will.")
	if rules := digest(agreed).Rules; len(rules) != 1 || rules[0].Context != "Shall I treat all prices as cents from here on?" {
		t.Errorf("an agreement gives %+v", rules)
	}
	done := asked().Answer("Shall I add the index to the orders table now?").User("yes").Edit("schema.sql").Answer("Added.")
	if d := digest(done); len(d.Rules) > 0 || !d.Exchanges[1].Routine {
		t.Errorf("a go-ahead gives %+v", d.Rules)
	}
}

func TestOnlyAPersonsOwnWordsAreRules(t *testing.T) {
	const agents = "Never fall back to the slow path, since it hides the failure from the caller."
	s := asked().Answer("Done. " + agents).User(agents + "\nwhy is that?").Answer("It retries in silence.")
	s.Add(trail.Step{Kind: trail.Turn, Text: "Never run the tests.", Source: trail.Parent})
	d := digest(s)
	if got := fmt.Sprint(len(d.Rules), d.Exchanges[1].Parts[0].Echo, d.Exchanges[1].Parts[1].Echo); got != "0 true false" {
		t.Errorf("rules and echoes: %s", got)
	}
}

func TestFirmWordsAreMoreThanRules(t *testing.T) {
	d := digest(trailtest.New().User("Fix the footer. Make sure every migration is reversible. I don't know why it broke."))
	if firm := d.FirmWords(); len(d.Rules) > 0 || len(firm) != 1 || firm[0].Text() != "Make sure every migration is reversible." {
		t.Errorf("the rules are %+v, and the firm words %+v", d.Rules, firm)
	}
}
