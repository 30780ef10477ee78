package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
)

// actionSection lists what would do harm if it were done again: the recorded effects, and
// what the trail saw. What may or may not have happened comes first.
func (w writer) actionSection() []*page.Item {
	var unsure, done []*page.Item
	for _, e := range w.Effects {
		if e.Outcome == "" {
			unsure = append(unsure, page.Fixed(w.effect(e, 200)))
			continue
		}
		it := page.NewItem("", page.At(page.Essential, w.effect(e, 100)), page.At(page.Extra, w.effect(e, 400)))
		it.Kind = string(ledger.Effect)
		done = append(done, it)
	}
	first := page.Always // for the latest in doubt, which a successor is the most likely to repeat
	for _, act := range slices.Backward(w.Trail.Acts) {
		switch {
		case act.Repeatable, act.Missed():
		case act.Done():
			it := page.NewItem("outside action",
				page.At(page.Essential, acted(act, 100)),
				page.At(page.Extra, acted(act, 200)),
			)
			done = append(done, it)
		default:
			unsure = append(unsure, page.NewItem("outside action", page.At(first, acted(act, 160))))
			first = page.Essential
		}
	}
	return append(unsure, done...)
}

// isAmongFailures reports whether an act is all of a command that the brief lists as failing.
func (w writer) isAmongFailures(act activity.Act) bool {
	return act.Fate == shell.Failed && slices.ContainsFunc(w.Trail.Failing, func(run activity.Run) bool {
		return run.Ref == act.Ref && len(shell.Parse(run.Text, run.Dir).Actions()) == 1
	})
}

// missedItem says that an act failed or did not run. Each later one that is listed lowers its worth.
func missedItem(act activity.Act, later int) *page.Item {
	what := quote.Code(act.What, 120)
	line := "- FAILED " + what
	switch {
	case act.Fate == shell.NotRun:
		line = "- DID NOT RUN " + what + ": its line of commands never came to it."
	case act.Fate == shell.NotDone:
		line = "- FAILED or DID NOT RUN " + what + "."
	case act.Why != "":
		line += ": " + quote.Text(text.Head(text.Line(act.Why), 120)) + "."
	default:
		line += "."
	}
	if act.Fate != shell.NotRun && !act.Repeatable {
		line += " Check for a partial effect before you try it again."
	}
	return page.NewItem("failed outside action", page.At(max(page.Essential-page.Worth(later)/2, page.Extra), line))
}

// pushItems says what was pushed or copied elsewhere. That sets a state, and so comes with no warning not to repeat it.
// Nor do the actions of any kind that failed or did not run.
func (w writer) pushItems() []*page.Item {
	var items []*page.Item
	said := map[string]bool{}
	acts := slices.Clone(w.Trail.Acts)
	acts = slices.DeleteFunc(acts, func(act activity.Act) bool { return !act.Repeatable && !act.Missed() })
	for i, act := range slices.Backward(acts) {
		value, line := page.Useful, "- Ran "+quote.Code(act.What, 120)+" (observed)"
		switch {
		case w.isAmongFailures(act):
			continue
		case act.Missed():
			items = append(items, missedItem(act, len(items)))
			continue
		case !act.Done():
			value, line = page.Essential, "- OUTCOME UNKNOWN "+quote.Code(act.What, 120)
		case i > 0 && pushesLike(act, acts[i-1]):
			continue
		case act.Push != nil:
			line = "- " + pushed(act) + " (observed)"
		}
		if !said[line] {
			items = append(items, page.NewItem("push", page.At(value-page.Worth(len(items))/2, line)))
		}
		said[line] = true
	}
	return items
}

// pushesLike reports whether act is a push that names no branch, and so went where the one before did.
func pushesLike(act, before activity.Act) bool {
	unnamed := act.Push != nil && act.Push.Ref == ""
	return unnamed && before.Push != nil && before.Done() && before.BranchLeft == act.BranchLeft
}

func pushed(act activity.Act) string {
	p := act.Push
	verb, what, where := "Pushed", "the branch", " to "
	if act.BranchLeft {
		what = "an earlier branch"
	}
	switch {
	case p.Delete:
		verb, where = "Deleted", " on "
	case p.Force:
		verb = "Force-pushed"
	}
	if p.Ref != "" {
		what = quote.Code(p.Ref, 100)
	}
	if p.Remote == "" {
		return verb + " " + what
	}
	return verb + " " + what + where + quote.Name(p.Remote)
}

// effect words a recorded effect, with its text in about n bytes.
func (w writer) effect(e Effect, n int) string {
	what := "effect " + quote.Code(cmp.Or(e.Entry.Key, e.Text()), 200)
	if e.Entry.Text != e.Entry.Key {
		what += " " + quote.Text(text.Head(e.Text(), n))
	} else if e.Entry.Command != "" {
		what += ", " + quote.Code(e.Entry.Command, n)
	}
	if e.Entry.Target != "" {
		what += ", to " + quote.Code(e.Entry.Target, 80)
	}
	notes := "(" + text.Ago(e.When(), w.Now) + ", " + e.Ref + ")"
	if e.Origin != nil {
		notes = "(imported, " + notes[1:]
	}
	switch {
	case e.Outcome == ledger.Done:
		return fmt.Sprintf("- ALREADY DONE %s %s", what, notes)
	case e.Outcome == ledger.Failed:
		return fmt.Sprintf("- FAILED %s: it may have half happened. %s", what, notes)
	case e.Running:
		return fmt.Sprintf("- RUNNING %s: another process is at it. %s", what, notes)
	}
	const advice = "Do not repeat it; find out, then `baton effect resolve`."
	return fmt.Sprintf("- IN DOUBT %s: started, outcome unknown. %s %s", what, advice, notes)
}

// acted words an outside action that the trail saw, with its command in about n bytes.
func acted(act activity.Act, n int) string {
	what := quote.Code(act.What, n)
	if act.URL != "" {
		what += ": PR #" + act.URL[strings.LastIndexByte(act.URL, '/')+1:] + " " + quote.Code(act.URL, 200)
	}
	switch {
	case !act.Done():
		return "- OUTCOME UNKNOWN " + what + ": find out whether it happened before you try it again."
	case act.Times > 1:
		return fmt.Sprintf("- ALREADY DONE %s (observed, %d times)", what, act.Times)
	}
	return "- ALREADY DONE " + what + " (observed)"
}
