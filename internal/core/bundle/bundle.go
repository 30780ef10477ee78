// Package bundle is the plain form of a handoff, which a person or a chat model
// can write and read: YAML or JSON, with no ids and no signature.
package bundle

import (
	"bytes"
	_ "embed" // for the prompt
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/core/ledger"
)

// Prompt is the request that gets a bundle out of a chat model.
//
//go:embed prompt.md
var Prompt string

// A Bundle is a handoff. Each of its objects may also be given as one text,
// which then fills the first field.
type Bundle struct {
	Task        string   `yaml:"task,omitempty"`
	DoneWhen    string   `yaml:"done_when,omitempty"`
	ReplyTo     string   `yaml:"reply_to,omitempty"`
	Constraints []string `yaml:"constraints,omitempty"`
	UserSaid    []string `yaml:"user_said,omitempty"`

	Decisions []Decision `yaml:"decisions,omitempty"`
	RuledOut  []DeadEnd  `yaml:"ruled_out,omitempty"`
	Results   []Result   `yaml:"verified_results,omitempty"`
	Checks    []Check    `yaml:"checks,omitempty"`
	Actions   []string   `yaml:"actions_taken,omitempty"`
	Todos     []string   `yaml:"todos,omitempty"`
	Notes     []string   `yaml:"notes,omitempty"`
	Next      Step       `yaml:"next_step,omitempty"`
}

// A Decision is a choice and its reason.
type Decision struct {
	Decision string `yaml:"decision"`
	Because  string `yaml:"because,omitempty"`
}

// A DeadEnd is something that was tried and given up.
type DeadEnd struct {
	Attempt  string `yaml:"attempt"`
	Observed string `yaml:"observed,omitempty"`
	Because  string `yaml:"abandoned_because,omitempty"`
}

// A Result is a claim, and what its writer offers for it.
type Result struct {
	Claim   string `yaml:"claim"`
	How     string `yaml:"how_verified,omitempty"`
	Receipt string `yaml:"receipt,omitempty"`
}

// A Check is something that must pass before the task is done.
type Check struct {
	Check   string `yaml:"check"`
	Command string `yaml:"command,omitempty"`
}

// A Step is the next thing to do.
type Step struct {
	Action    string `yaml:"action"`
	Command   string `yaml:"command,omitempty"`
	PassMeans string `yaml:"pass_means,omitempty"`
	FailMeans string `yaml:"fail_means,omitempty"`
}

// Entries returns what b says, not yet normalized and with no scope.
func (b Bundle) Entries() []ledger.Entry {
	list := []ledger.Entry{{Kind: ledger.Goal, Text: b.Task, DoneWhen: b.DoneWhen, ReplyTo: b.ReplyTo}}
	texts := func(kind ledger.Kind, prefix string, all []string) {
		for _, text := range all {
			list = append(list, ledger.Entry{Kind: kind, Text: prefix + text})
		}
	}
	texts(ledger.Constraint, "", b.Constraints)
	texts(ledger.Todo, "", b.Todos)
	texts(ledger.Note, "", b.Notes)
	texts(ledger.Constraint, "Do not repeat this action: ", b.Actions) // a constraint is never cut from a brief
	for _, d := range b.Decisions {
		list = append(list, ledger.Entry{Kind: ledger.Decision, Text: d.Decision, Why: d.Because})
	}
	for _, d := range b.RuledOut {
		list = append(list, ledger.Entry{Kind: ledger.DeadEnd, Text: d.Attempt, Observed: d.Observed, Why: d.Because})
	}
	for _, r := range b.Results {
		how := r.How
		if r.Receipt != "" {
			how = strings.TrimPrefix(how+"; offered as its receipt: ", "; ") + r.Receipt
		}
		list = append(list, ledger.Entry{Kind: ledger.Finding, Text: r.Claim, How: how})
	}
	for _, c := range b.Checks {
		list = append(list, ledger.Entry{Kind: ledger.Check, Text: c.Check, Command: c.Command})
	}
	list = append(list, ledger.Entry{
		Kind:      ledger.Next,
		Text:      b.Next.Action,
		Command:   b.Next.Command,
		PassMeans: b.Next.PassMeans,
		FailMeans: b.Next.FailMeans,
	})
	return slices.DeleteFunc(list, func(e ledger.Entry) bool { return len(e.Texts()) == 0 })
}

// Add puts a live entry in b. For a claim, proof says how it stands.
func (b *Bundle) Add(r ledger.Record, proof ledger.Proof) {
	e := r.Entry
	switch r.Kind {
	case ledger.Goal:
		if b.Task != "" {
			b.Todos = append(b.Todos, b.Task)
		}
		b.Task, b.DoneWhen, b.ReplyTo = e.Text, e.DoneWhen, e.ReplyTo
	case ledger.Constraint:
		b.Constraints = append(b.Constraints, e.Text)
	case ledger.Decision:
		b.Decisions = append(b.Decisions, Decision{e.Text, e.Why})
	case ledger.DeadEnd:
		b.RuledOut = append(b.RuledOut, DeadEnd{e.Text, join(e.Observed, doubt(proof)), e.Why})
	case ledger.Finding:
		if proof.Standing == ledger.Refuted {
			attempt := "To rely on this claim: " + e.Text
			b.RuledOut = append(b.RuledOut, DeadEnd{attempt, receipt(proof), "it was refuted"})
		} else {
			b.Results = append(b.Results, Result{e.Text, join(string(proof.Standing), e.How), receipt(proof)})
		}
	case ledger.Check:
		b.Checks = append(b.Checks, Check{e.Text, e.Command})
	case ledger.Effect:
		b.Actions = append(b.Actions, e.Text+" ("+join(outcomeWords[r.Outcome], e.Command)+")")
	case ledger.Todo:
		b.Todos = append(b.Todos, e.Text)
	case ledger.Note, ledger.Profile:
		b.Notes = append(b.Notes, e.Text)
	case ledger.Next:
		b.Next = Step{e.Text, e.Command, e.PassMeans, e.FailMeans}
	}
}

// outcomeWords say how an effect ended.
var outcomeWords = map[ledger.Outcome]string{
	ledger.Done:   "done",
	ledger.Failed: "failed, and may have half happened",
	"":            "outcome unknown",
}

// receipt words the run that a proof rests on, if there is one.
func receipt(p ledger.Proof) string {
	if p.Receipt.Entry.Run == nil {
		return ""
	}
	return p.Receipt.Entry.Text + " gave " + p.Receipt.Entry.Run.Seen()
}

// doubt returns a warning for a dead end whose evidence no longer holds, or "".
func doubt(p ledger.Proof) string {
	if p.Standing != ledger.Stale && p.Standing != ledger.Refuted {
		return ""
	}
	return string(p.Standing) + ", so it may work now"
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "; ")
}

// YAML returns the form that [Parse] reads.
func (b Bundle) YAML() ([]byte, error) {
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	err := enc.Encode(map[string]Bundle{"handoff": b})
	return out.Bytes(), err
}

// Repeats reports whether an entry of a bundle says no more than one with the
// same text that the ledger has, as when the bundle was made from that.
func Repeats(e, had ledger.Entry) bool {
	if e.Kind == ledger.Finding {
		standing, _, _ := strings.Cut(e.How, ";")
		switch ledger.Standing(standing) { // as [Bundle.Add] writes it
		case ledger.Verified, ledger.Stale, ledger.Observed, ledger.Unconfirmed:
			return true
		}
	}
	e.Observed, _, _ = strings.Cut(e.Observed, "; "+doubt(ledger.Proof{Standing: ledger.Stale}))
	return !slices.ContainsFunc(e.Texts(), func(text string) bool { return !slices.Contains(had.Texts(), text) })
}
