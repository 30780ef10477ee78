package harness

import (
	"cmp"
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

// A customFeature is a feature with the members that people's own harnesses often have.
type customFeature struct {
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
	Features    []customFeature           `json:"features"`
	Others      map[string]jsontext.Value `json:",embed"`
}

func readList(f *bridge.Source, state *bridge.State) error {
	var l list
	var into any = &l.Features
	if f.StartsWith("{") {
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
	state.Omit(len(l.Others), "other members of the list")
	if l.Description != "" {
		about := markdown.Under(l.Project, l.Description)
		add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Note, Text: about}, InTask: true})
	}
	if rules := bulleted("Rules of the feature list:", l.Rules); len(rules) > markdown.RulesSize {
		state.Omit(1, "kinds of sections that are too long for every brief, and became notes")
		add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Note, Text: rules}, InTask: true})
	} else if rules != "" {
		add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Constraint, Text: rules}, InTask: true})
	}
	for i, one := range l.Features {
		check := one.check(state)
		if check.Entry.Text == "" {
			return f.Invalidf("feature %d has no description", i+1)
		}
		add(check)
		if one.passes() {
			add(one.passingClaim(check))
		}
	}
	return nil
}

// passingClaim returns the finding that the feature with this check is listed as passing.
func (f customFeature) passingClaim(check bridge.Item) bridge.Item {
	title := cmp.Or(strings.TrimSpace(f.Title), check.Entry.Text)
	claim := check
	claim.Entry = ledger.Entry{Kind: ledger.Finding, Text: "Listed as passing: " + title}
	claim.InTask = !check.Project
	return claim
}

// check returns the feature as a check. That does not say whether the feature passes, so it is
// the same entry either way.
func (f customFeature) check(state *bridge.State) bridge.Item {
	var it bridge.Item
	if f.Baton.Tags != "" {
		it = markdown.Tagged(state, f.Baton.Tags)
	} else if f.Category != "" {
		state.Omit(1, "categories")
	}
	state.Omit(len(f.Others), "other members of features")
	it.Key = cmp.Or(text.Line(strings.Trim(string(f.ID), `"`)), it.Key)
	it.Closed = ""
	title := strings.TrimSpace(cmp.Or(f.Title, f.Name))
	description := strings.TrimSpace(f.Description)
	if title != "" && description != "" && title != description {
		title += ": " + description
	}
	steps := slices.Concat(f.Steps, f.Acceptance)
	if f.Baton.Command != "" { // an export lists the command among the steps too
		steps = slices.DeleteFunc(steps, func(s string) bool { return s == runStep(f.Baton.Command) })
	}
	it.Entry = ledger.Entry{
		Kind:    ledger.Check,
		Text:    cmp.Or(title, description),
		Why:     strings.TrimSpace(f.Baton.Why + "\n\n" + bulleted(stepsLead, steps)),
		Command: f.Baton.Command,
		On:      f.Baton.On,
	}
	return it
}

func (f customFeature) passes() bool {
	if f.Passes != nil {
		return *f.Passes
	}
	switch markdown.Words(f.Status) {
	case "done", "pass", "passed", "passes", "passing", "complete", "completed":
		return true
	}
	return false
}

func runStep(command string) string { return "Run this, which must succeed: " + command }

// bulleted returns a list after its lead, or "" if it is empty.
func bulleted(lead string, items []string) string {
	var b strings.Builder
	for _, item := range items {
		item = strings.TrimSpace(item)
		if item != "" {
			b.WriteString("\n- " + item)
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return lead + b.String()
}
