package web

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/view"
)

// This file words what a verdict did. That depends on what was asked: a yes may close an entry, or erase it.

// A wording returns the verb for what became of an entry.
type wording func(before, after view.Entry) string

func approvalVerb(before, after view.Entry) string {
	switch {
	case after.Status == "redacted":
		return "Erased"
	case after.Status == "closed":
		return "Closed"
	case before.Status == "closed":
		return "Reopened"
	}
	return "Approved"
}

func rejectionVerb(before, _ view.Entry) string {
	if before.Status != "proposed" && waits(before) {
		return "Turned down the request about"
	}
	return "Rejected"
}

// outcome has a line for each thing that a verdict did, and for each conflict that it leaves.
func outcome(verb wording, before, after []view.Entry) string {
	var verbs []string
	byVerb := map[string][]view.Entry{}
	for i, e := range after {
		v := verb(before[i], e)
		if !slices.Contains(verbs, v) {
			verbs = append(verbs, v)
		}
		byVerb[v] = append(byVerb[v], e)
	}
	var lines []string
	for _, v := range verbs {
		lines = append(lines, v+" "+named(byVerb[v]...))
	}
	return strings.Join(lines, "\n") + conflictWarning(after...)
}

// conflictWarning names the first conflict that any of list is in, on a line of its own.
func conflictWarning(list ...view.Entry) string {
	for _, e := range list {
		if len(e.Conflicts) > 0 {
			other := quoted(e.Conflicts[0].Text)
			return "\n" + quoted(e.Text) + " now conflicts with " + other + "; keep one in Review."
		}
	}
	return ""
}

func named(list ...view.Entry) string {
	switch {
	case len(list) != 1:
		return text.Count(len(list), "entry")
	case list[0].Status == "redacted":
		return list[0].Kind + " " + list[0].Ref
	}
	return list[0].Kind + " " + quoted(list[0].Text)
}

func quoted(s string) string { return "“" + text.Head(text.Line(s), 80) + "”" }
