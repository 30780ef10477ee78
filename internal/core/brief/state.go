package brief

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/share"
)

// This file chooses what a person shares of a task. shared.go shows that to its readers.

// State returns what the trail of in says of the work, for a reader who has only the branch.
func State(in Input) share.State {
	w := newWriter(in)
	var summary []*page.Item
	if len(w.Trail.Exchanges) == 0 { // else it could only add what was said of other work
		summary = w.story.SummarySection()
	}
	results := slices.Concat(w.runItems(), w.pushItems())
	return w.state([]*page.Section{
		w.section(share.Working, 1.5, w.story.LiveSection()),
		w.section("Imported summary", 1.5, w.story.ImportedSection()),
		w.section(share.Next, 0.15, append(w.nextSection(), w.unanswered()...)),
		w.section(share.Rules, 0.4, w.story.RuleSection()),
		w.section(share.Actions, 0.08, w.actionSection()),
		w.section(share.Results, 0.25, results),
		w.section("Plan", 0.5, w.story.PlanSection()),
		w.section("Learned", 0.6, w.story.LessonSection()),
		w.section("Files changed", 0.12, w.fileSection()),
		w.section("To do", 0.1, w.listedTodos()),
		w.section("Before that, oldest first", 1.5, w.story.FinishedSection()),
		w.section("Summary", 0.8, summary),
	})
}

// Recorded returns the entries of in as the sections of a state.
func Recorded(in Input) share.State {
	w := newWriter(in)
	return w.state([]*page.Section{
		w.section("Goal", 0.15, w.entryItems(ledger.Goal)),
		w.section("Next step", 0.15, w.entryItems(ledger.Next)),
		w.section("Constraints", 0.15, w.entryItems(ledger.Constraint)),
		w.section("Decided", 0.12, w.entryItems(ledger.Decision)),
		w.section("Ruled out", 0.12, w.entryItems(ledger.DeadEnd)),
		w.section("Refuted", 0.15, w.refutedSection()),
		w.section("Checks", 0.12, w.entryItems(ledger.Check)),
		w.section("Findings", 0.12, w.entryItems(ledger.Finding)),
		w.section("Todos", 0.1, w.entryItems(ledger.Todo)),
		w.section("Notes", 0.06, w.entryItems(ledger.Note)),
	})
}

func (w writer) state(sections []*page.Section) share.State {
	p := &page.Page{Sections: sections, More: w.notShared}
	p.Fill(page.Cost{Tokens: float64(w.Budget) * margin, Bytes: w.bytes()}, page.Extra)
	state := share.Parse(p.String())
	state.Title = w.Title
	return state
}

// notShared counts what a state leaves out. It names no command, since its reader has no trail to look in.
func (w writer) notShared(omitted page.Omitted) string {
	counts := w.countOthers(omitted.ByNoun)
	if omitted.Shortened {
		counts = append(counts, "parts of what was said")
	}
	if counts == nil {
		return ""
	}
	return "## Left out\n" + strings.Join(counts, ", ") + ".\n"
}
