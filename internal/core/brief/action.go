package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// actions lists what would do harm if it were done again: the recorded effects, and
// what the trail saw. What may or may not have happened comes first.
func (w writer) actions() []*item {
	var unsure, done []*item
	for _, e := range w.Effects {
		if e.Outcome == "" {
			unsure = append(unsure, fixed(w.effect(e, 200)))
			continue
		}
		it := newItem("", form{essential, w.effect(e, 100)}, form{extra, w.effect(e, 400)})
		it.kind = ledger.Effect
		done = append(done, it)
	}
	first := always // for the latest in doubt, which a successor is the most likely to repeat
	for _, act := range slices.Backward(w.Trail.Acts) {
		switch {
		case act.Repeatable:
		case act.Done:
			done = append(done, newItem("outside action", form{essential, acted(act, 100)}, form{extra, acted(act, 200)}))
		default:
			unsure = append(unsure, newItem("outside action", form{first, acted(act, 160)}))
			first = essential
		}
	}
	return append(unsure, done...)
}

// sent says what was pushed or copied elsewhere. That sets a state, and so comes with no warning not to repeat it.
func (w writer) sent() []*item {
	var items []*item
	said := map[string]bool{}
	acts := slices.DeleteFunc(slices.Clone(w.Trail.Acts), func(act activity.Act) bool { return !act.Repeatable })
	for i, act := range slices.Backward(acts) {
		value, line := useful, "- Ran "+code(act.What, 120)+" (observed)"
		switch {
		case !act.Done:
			value, line = essential, "- OUTCOME UNKNOWN "+code(act.What, 120)
		case act.Push != nil && act.Push.Ref == "" && i > 0 && acts[i-1].Push != nil && acts[i-1].Done && acts[i-1].BranchLeft == act.BranchLeft:
			continue // it went where the one before did
		case act.Push != nil:
			line = "- " + pushed(act) + " (observed)"
		}
		if !said[line] {
			items = append(items, newItem("push", form{value - worth(len(items))/2, line}))
		}
		said[line] = true
	}
	return items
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
		what = code(p.Ref, 100)
	}
	if p.Remote == "" {
		return verb + " " + what
	}
	return verb + " " + what + where + name(p.Remote)
}

func (w writer) effect(e Effect, n int) string {
	what := "effect " + code(cmp.Or(e.Entry.Key, e.Text()), 200)
	if e.Entry.Text != e.Entry.Key {
		what += " " + quoted(text.Head(e.Text(), n))
	} else if e.Entry.Command != "" {
		what += ", " + code(e.Entry.Command, n)
	}
	if e.Entry.Target != "" {
		what += ", to " + code(e.Entry.Target, 80)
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
	return fmt.Sprintf("- IN DOUBT %s: started, outcome unknown. Do not repeat it; find out, then `baton effect resolve`. %s", what, notes)
}

func acted(act activity.Act, n int) string {
	what := code(act.What, n)
	if act.URL != "" {
		what += ": PR #" + act.URL[strings.LastIndexByte(act.URL, '/')+1:] + " " + code(act.URL, 200)
	}
	switch {
	case !act.Done:
		return "- OUTCOME UNKNOWN " + what + ": find out whether it happened before you try it again."
	case act.Times > 1:
		return fmt.Sprintf("- ALREADY DONE %s (observed, %d times)", what, act.Times)
	}
	return "- ALREADY DONE " + what + " (observed)"
}
