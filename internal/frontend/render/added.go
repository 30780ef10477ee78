package render

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/view"
)

// A Syntax is how a front end spells the arguments that a message suggests.
type Syntax struct {
	project    string
	supersedes string // a format for an id
}

// The syntax of the command line, and that of an MCP tool.
var (
	Flags     = Syntax{project: "--project", supersedes: "--supersedes %s"}
	Arguments = Syntax{project: "project: true", supersedes: `supersedes: ["%s"]`}
)

// Added says what became of a draft: the entry that it is now, and where that applies.
func Added(d entries.Draft, e view.Entry, changed bool, syntax Syntax) string {
	outcome := addedAs(e, changed, d.Private) + holdOf(e)
	if e.RejectedBefore != nil {
		return outcome + ". Ask the user before you act on it, since a person rejected " + rejection(*e.RejectedBefore)
	}
	if e.Task == "" || e.Status != "current" && e.Status != "proposed" {
		return outcome
	}
	if e.Kind != "constraint" { // it is seldom meant for more than its task
		return outcome + " (" + syntax.project + " is for every task)"
	}
	return fmt.Sprintf("%s. If it is meant for every task, record it again with %s and %s",
		outcome, syntax.project, fmt.Sprintf(syntax.supersedes, e.Ref))
}

func addedAs(e view.Entry, changed, wantedPrivate bool) string {
	subject := e.Kind + " " + e.Ref
	scope := " for " + scopeOf(e)
	switch {
	case wantedPrivate && !e.Private:
		return subject + " was already shared, and stays so"
	case e.Status == "closed" && len(e.Challenges) > 0:
		return subject + " stays closed until a person agrees to reopen it (baton review)"
	case e.Status == "closed":
		return subject + " was closed, and stays so" + suffix(e.Reason)
	case !changed && e.Private && !wantedPrivate && !e.Everywhere:
		return subject + " was already recorded" + scope + ", and stays private"
	case !changed:
		return subject + " was already recorded (" + e.Status + ")" + scope
	case e.Status == "proposed" || len(e.Challenges) > 0:
		return "recorded " + subject + scope + ", as a proposal, which waits for a person (baton review)"
	case len(e.Conflicts) > 0:
		return "recorded " + subject + scope + ", in CONFLICT with " + e.Conflicts[0].Ref +
			", which replaces the same entry; close or supersede one"
	}
	return "recorded " + subject + scope
}

// holdOf says what a live entry's hold does, if it has one.
func holdOf(e view.Entry) string {
	switch {
	case e.Holding:
		return ". baton's hooks refuse agents' edits of " + text.Line(strings.Join(e.On, ", "))
	case e.Hold && (e.Status == "current" || e.Status == "proposed"):
		return ". It refuses no edit until a person runs: baton approve " + e.Ref
	}
	return ""
}

func scopeOf(e view.Entry) string {
	if e.Everywhere {
		return "all your projects"
	}
	if e.Task == "" {
		return "the whole project"
	}
	return fmt.Sprintf("the task %q only", text.Line(e.Task))
}
