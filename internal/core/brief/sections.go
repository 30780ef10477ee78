package brief

import (
	"math"
	"slices"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/ledger"
)

// sections lists the sections of a brief, in the order in which they are read. One that has
// no items is not shown. The number is a relative weight: a higher one lets the section grow longer.
// See [page.Section].
func (w writer) sections() []*page.Section {
	const standingTitle = "Standing rules, from earlier sessions; unreviewed, and later words win"
	const tasksTitle = "Unfinished tasks (take one up only if asked: `baton task NAME`, then `baton brief`)"
	first := []*page.Section{
		w.section("Refuted: do not build on these", 0.15, w.refutedSection()),
		w.section("Profile", 0.05, w.entryItems(ledger.Profile)),
		w.section("Goal", 0.15, w.goalSection()),
	}
	own := []*page.Section{
		w.section(w.liveTitle(), 1.5, w.story.LiveSection()),
		w.section("Imported summary", 1.5, w.story.ImportedSection()),
		w.section("Next", 0.15, append(w.nextSection(), w.unanswered()...)),
		w.section("Constraints", 0.15, w.entryItems(ledger.Constraint)),
		w.section(standingTitle, 0.2, w.standingSection()),
		w.section("Rules from the user; later words win", 0.4, w.story.RuleSection()),
		w.section("No longer in force", 0.1, w.endedSection()),
		w.section("Gaps in the record", 0.2, w.gapSection()),
		w.section("Outside actions: do not repeat these", 0.08, w.actionSection()),
		w.section("Plan", 0.5, w.story.PlanSection()),
		w.section("Learned earlier", 0.6, w.story.LessonSection()),
		w.section("Ruled out", 0.12, w.entryItems(ledger.DeadEnd)),
		w.section("Decided", 0.12, w.entryItems(ledger.Decision)),
		w.section("Turned down: do not propose these again", 0.08, w.rejectedSection()),
		w.section(w.checkTitle(), 0.12, w.checkSection()),
		w.section("Where things stand", 0.25, w.statusSection()),
		w.section("Files changed", 0.12, w.fileSection()),
		w.section("To do", 0.1, w.todoSection()),
		w.section("Subagents and background commands", 0.3, w.backgroundSection()),
		w.section("Notes", 0.06, w.entryItems(ledger.Note)),
		w.section("Finished before, oldest first; only rules in these still hold", 1.5, w.story.FinishedSection()),
		w.section("The client's summary", 0.8, w.story.SummarySection()),
		w.section(tasksTitle, 0.1, w.taskSection()),
		w.section("From the trail, for the query", 0.15, w.searchSection()),
	}
	return slices.Concat(first, w.sharedSections(true), own, w.sharedSections(false))
}

func (w writer) section(title string, share float64, items []*page.Item) *page.Section {
	// A small budget holds only a line or two of each section, so each may take a larger part of it.
	share *= math.Sqrt(max(1, DefaultBudget/float64(w.Budget)))
	return &page.Section{Title: title, Share: share, Items: items}
}

func (w writer) liveTitle() string {
	if len(w.Trail.OpenExchanges()) == 0 {
		return "Worked on last; no request is open"
	}
	return "Working on"
}
