package web

import (
	"net/http"
	"slices"

	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/view"
)

// This file has the standing rules of the review page, and the verdicts on them.

type ruleCard struct {
	view.Entry
	Seen           string // names it in a verdict
	Sessions       int
	ReplyingTo     string
	Earlier, Later string
}

// loadRules returns a page of the rules that wait for a verdict, the newest first.
func loadRules(q *request) (cards []ruleCard, err error) {
	if q.Server != "" { // it has no transcripts
		return nil, nil
	}
	rules, err := standing.Pending(q.r.Context(), q.ledger)
	if err != nil {
		return nil, err
	}
	slices.Reverse(rules)
	for _, r := range rules[:min(len(rules), pageSize)] {
		card := ruleCard{Entry: r.Entry(), Seen: r.AsSeen(), Sessions: len(r.Sessions), ReplyingTo: r.ReplyTo}
		if r.Earlier != nil {
			card.Earlier = r.Earlier.Text
		}
		if r.Later != nil {
			card.Later = r.Later.Text
		}
		cards = append(cards, card)
	}
	err = q.ledger.Secrets.Known().MaskFields(&cards)
	return cards, err
}

var ruleVerdicts = map[string]struct {
	standing.Verdict
	done string
}{
	"keep":       {standing.Keep, "Kept for the project: "},
	"hold":       {standing.Hold, "Kept, and hooks will refuse edits of its files: "},
	"everywhere": {standing.Everywhere, "Kept for all your projects: "},
	"drop":       {standing.Drop, "Dropped from later briefs: "},
}

func judgeRule(q *request) (string, error) {
	given, known := ruleVerdicts[q.form.Get("verdict")]
	if !known {
		return "", failure{http.StatusBadRequest, "The verdict on a rule is keep, hold, everywhere or drop."}
	}
	rule, err := standing.Find(q.r.Context(), q.ledger, q.form.Get("id"))
	if err != nil {
		return "", err
	}
	_, err = standing.Judge(q.r.Context(), q.ledger, rule, given.Verdict)
	return given.done + quoted(q.ledger.Secrets.Known().Mask(rule.Text)), err
}
