package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

const stepsLead = "Steps:"

// A feature is an item of the list.
type feature struct {
	Category    string   `json:"category"`
	Description string   `json:"description"`
	Steps       []string `json:"steps"`
	Passes      *bool    `json:"passes"`
	Baton       extra    `json:"baton,omitzero"`
}

// extra is what an export adds, so that a check reads back as it was.
type extra struct {
	Tags    string   `json:"tags"`
	Why     string   `json:"why,omitempty"`
	Command string   `json:"command,omitempty"`
	On      []string `json:"on,omitempty"`
}

// A listed is a feature with the members that people's own harnesses often have.
type listed struct {
	feature
	ID         jsontext.Value            `json:"id"`
	Name       string                    `json:"name"`
	Title      string                    `json:"title"`
	Acceptance []string                  `json:"acceptance"`
	Status     string                    `json:"status"`
	Others     map[string]jsontext.Value `json:",embed"`
}

type list struct {
	Project     string                    `json:"project"`
	Description string                    `json:"description"`
	Rules       []string                  `json:"rules"`
	Features    []listed                  `json:"features"`
	Others      map[string]jsontext.Value `json:",embed"`
}

func readList(f *bridge.Source, state *bridge.State) error {
	var l list
	var into any = &l.Features
	if strings.HasPrefix(strings.TrimSpace(f.Head()), "{") {
		into = &l
	}
	if err := f.JSON(into); err != nil {
		return err
	}
	if l.Features == nil {
		return f.Invalidf(`it is neither an array of features nor an object with "features"`)
	}
	add := func(it bridge.Item) {
		it.From = f
		state.Add(it)
	}
	state.Leave(len(l.Others), "other members of the list")
	if about := markdown.Under(l.Project, l.Description); l.Description != "" {
		add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Note, Text: about}, InTask: true})
	}
	if rules := bulleted("Rules of the feature list:", l.Rules); len(rules) > markdown.RulesSize {
		state.Leave(1, "kinds of sections that are too long for every brief, and became notes")
		add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Note, Text: rules}, InTask: true})
	} else if rules != "" {
		add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Constraint, Text: rules}, InTask: true})
	}
	for i, one := range l.Features {
		check := one.check(state)
		if check.Entry.Text == "" {
			return f.Invalidf("feature %d has no description", i+1)
		}
		if add(check); one.passes() {
			claim := check
			claim.InTask, claim.Entry = !check.Project, ledger.Entry{Kind: ledger.Finding, Text: "Listed as passing: " + cmp.Or(strings.TrimSpace(one.Title), check.Entry.Text)}
			add(claim)
		}
	}
	return nil
}

// check holds nothing of whether the feature passes, so it is the same entry either way.
func (f listed) check(state *bridge.State) bridge.Item {
	var it bridge.Item
	if f.Baton.Tags != "" {
		it = markdown.Tagged(state, f.Baton.Tags)
	} else if f.Category != "" {
		state.Leave(1, "categories")
	}
	state.Leave(len(f.Others), "other members of features")
	it.Key, it.Closed = cmp.Or(text.Line(strings.Trim(string(f.ID), `"`)), it.Key), ""
	title, description := strings.TrimSpace(cmp.Or(f.Title, f.Name)), strings.TrimSpace(f.Description)
	if title != "" && description != "" && title != description {
		title += ": " + description
	}
	steps := slices.DeleteFunc(slices.Concat(f.Steps, f.Acceptance), func(s string) bool { return f.Baton.Command != "" && s == runStep(f.Baton.Command) })
	it.Entry = ledger.Entry{
		Kind: ledger.Check, Text: cmp.Or(title, description), Command: f.Baton.Command, On: f.Baton.On,
		Why: strings.TrimSpace(f.Baton.Why + "\n\n" + bulleted(stepsLead, steps)),
	}
	return it
}

func (f listed) passes() bool {
	if f.Passes != nil {
		return *f.Passes
	}
	return slices.Contains([]string{"done", "pass", "passed", "passes", "passing", "complete", "completed"}, markdown.Words(f.Status))
}

func runStep(command string) string { return fmt.Sprintf("Run this, which must succeed: %s", command) }

// bulleted returns a list after its lead, or "" if it is empty.
func bulleted(lead string, items []string) string {
	var b strings.Builder
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			b.WriteString("\n- " + item)
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return lead + b.String()
}
