package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// A request is a turn with its number among all turns.
type request struct {
	trail.Request
	n        int
	passages []trail.Passage
}

// requests divides the turns, so that each is quoted once: the one from which
// a goal is inferred, those still open, and the rest.
func (w writer) requests() (goal *request, open, history []request) {
	const mostOpen = 5
	for i, r := range w.Trail.Requests {
		history = append(history, request{r, i + 1, trail.Passages(r.Text)})
	}
	start := len(history)
	for start > 0 && history[start-1].Progress == trail.Open && len(history)-start < mostOpen {
		start--
	}
	if start == len(history) && start > 0 && history[start-1].Progress == trail.Cut {
		start--
	}
	history, open = history[:start], history[start:]

	if w.Audience == Successor && !w.has(ledger.Goal) {
		if i := slices.IndexFunc(history, func(r request) bool { return trail.Substantial(r.Text) }); i >= 0 {
			first := history[i]
			goal, history = &first, slices.Delete(slices.Clone(history), i, i+1)
		}
	}
	return goal, open, history
}

func (r request) state() string {
	switch r.Progress {
	case trail.Open:
		return "not answered"
	case trail.Stopped:
		return "cut short by a limit or an error, so perhaps unfinished"
	}
	return string(r.Progress)
}

// words returns r after prefix, shortened to the given sizes.
func (r request) words(prefix string, typed, pasted int, context string) string {
	said := shorten(r.passages, typed, pasted)
	out := blockquote(prefix, said)
	if r.Source == trail.ImportedUser {
		out = prefix + "Imported, as the sender's user: " + quoted(said)
	} else if r.Source != "" {
		out = fmt.Sprintf("%sNot the user's words, but from %s: %s", prefix, r.Source, quoted(said))
	}
	if context != "" {
		out += "\n" + strings.Repeat(" ", len(prefix)) + "(in reply to: " + quoted(text.Ends(context, 320)) + ")"
	}
	return out
}

func (w writer) goal(inferred *request, open []request) []*item {
	switch {
	case w.has(ledger.Goal) || w.Audience != Successor:
		return w.entries(ledger.Goal)
	case inferred == nil && len(open) > 0:
		return []*item{fixed("Inferred: the request below.")}
	case inferred == nil && w.Leg != nil:
		return []*item{fixed("That the checks pass.")}
	case inferred == nil:
		return []*item{fixed("None is recorded. Ask the user.")}
	}
	state := inferred.state()
	lead := fmt.Sprintf("Inferred from the request that began the work (%s; its rules hold unless later words change them):\n", state)
	prefix := fmt.Sprintf("%d. ", inferred.n)
	it := newItem("user turn",
		form{always, lead + inferred.words(prefix, 1000, 200, inferred.Context)},
		form{useful, lead + inferred.words(prefix, 2000, 200, inferred.Context)},
		form{whole, lead + inferred.words(prefix, all, 200, inferred.Context)},
		form{extra, lead + inferred.words(prefix, all, 600, inferred.Context)},
		form{lavish, lead + inferred.words(prefix, all, all, inferred.Context)})
	it.quote = true
	return []*item{it}
}

func openTitle(open []request) string {
	if len(open) > 0 && open[0].Progress == trail.Cut {
		return "Last request, which the user interrupted"
	}
	return "Open request"
}

func (w writer) open(open []request) []*item {
	var items []*item
	for i, r := range open {
		context := r.Context
		if context == "" && r.LeansOnBefore() {
			context = r.Before
		}
		typed, lead := all/3, ""
		if !r.ByAPerson() {
			typed = 1500 // only the user's own words are never cut
		}
		if i > 0 {
			lead = "Then:\n"
		}
		it := newItem("user turn",
			form{always, lead + r.words("", typed, 700, context)},
			form{whole, lead + r.words("", 2*typed, 2000, context)},
			form{extra, lead + r.words("", 3*typed, 4000, context)},
			form{lavish, lead + r.words("", all, all, context)})
		it.quote = true
		items = append(items, it)
	}
	return items
}

// history quotes the earlier turns. All get their typed words before any gets
// more than a line of what was pasted.
func (w writer) history(history []request) []*item {
	var items []*item
	// In a long session a little of every turn is worth more than all of a few.
	least := min(max(2*w.Budget/max(len(history), 1), 60), 200)
	for i, r := range history {
		prefix, note := fmt.Sprintf("%d. ", r.n), ""
		if r.Progress != trail.Answered {
			note = "\n" + strings.Repeat(" ", len(prefix)) + "(" + r.state() + ")"
		}
		words := func(typed, pasted int) string { return r.words(prefix, typed, pasted, r.Context) + note }
		typed := slices.ContainsFunc(r.passages, func(p trail.Passage) bool { return !p.Pasted && strings.TrimSpace(p.Text) != "" })
		last := i >= len(history)-2

		forms := []form{{essential, words(least, 0)}, {useful, words(200, 0)}, {useful, words(600, 0)}, {whole, words(2000, 0)}, {whole, words(all, 0)}, {extra, words(all, 120)}}
		switch {
		case !typed && last:
			forms = []form{{essential, words(0, 160)}}
		case !typed, trail.IsGoAhead(r.Text) && r.Context == "":
			forms = []form{{extra, words(all, 120)}}
		case last:
			forms = []form{{essential, words(600, 160)}, {useful, words(2000, 160)}, {whole, words(all, 160)}}
		}
		// An old log is noise, but what was pasted may be a specification.
		if last || slices.ContainsFunc(r.passages, trail.Passage.HoldsRule) {
			forms = append(forms, form{extra, words(all, 500)}, form{extra, words(all, 1500)})
		}
		it := newItem("user turn", append(forms, form{lavish, words(all, 500)}, form{lavish, words(all, all)})...)
		it.quote, it.rank = true, r.rank(i, len(history))
		items = append(items, it)
	}
	if n := w.Trail.Rewound; n > 0 {
		items = append(items, newItem("", form{extra, fmt.Sprintf("(The user took back %s, not shown.)", text.Count(n, "turn"))}))
	}
	return items
}

// rank decides which of n turns go when not all fit: first the long ones from
// the middle of the session that have no firm word. The early ones set the terms.
func (r request) rank(i, n int) int {
	typed := shorten(r.passages, all, 0)
	switch {
	case i >= n-2:
		return -3
	case r.ByAPerson() && trail.SoundsFirm(typed):
		return -2
	case i < 6 || i >= n-6:
		return -1
	}
	return len(typed)
}

func (w writer) next(open []request) []*item {
	items := w.entries(ledger.Next)
	if w.Audience == Fresh {
		return nil
	}
	if waiting := w.Trail.Waiting; waiting != "" {
		items = append(items, fixed("Waiting on the user. The agent asked: "+quoted(text.Ends(waiting, 400))))
	}
	if len(items) == 0 && (w.Audience != Resumed || len(open)+len(w.Trail.Todos) > 0) {
		items = append(items, fixed(w.inferNext(open)))
	}
	if plan := w.plan(); plan != "" {
		items = append(items, fixed(plan))
	}
	return items
}

func (w writer) inferNext(open []request) string {
	todo := ""
	if len(w.Trail.Todos) > 0 {
		todo = quoted(text.Head(w.Trail.Todos[0].Text, 200))
	}
	stopped := -1
	for i, r := range w.Trail.Requests {
		if r.Progress == trail.Stopped && i >= len(w.Trail.Requests)-3 {
			stopped = i
		}
	}
	switch {
	case w.Leg != nil:
		return "Make one more of the checks pass."
	case len(open) > 0 && open[0].Progress == trail.Cut:
		return "Inferred: ask the user before you take up the interrupted request."
	case len(open) > 0 && todo != "":
		return "Inferred: finish the open request. The agent's list goes on with " + todo
	case len(open) > 0:
		return "Inferred: finish the open request."
	case todo != "":
		return "Inferred: no request is open, but the agent's list goes on with " + todo
	case w.has(ledger.Todo):
		return "Inferred: no request is open; see To do."
	case len(w.Trail.Failing) > 0 && !w.Trail.Failing[0].Doubtful():
		return "Inferred: no request is open, but " + code(w.Trail.Failing[0].Line, 100) + " last failed. Ask the user what comes next."
	case stopped >= 0:
		return fmt.Sprintf("Inferred: the last request was answered, but request %d was cut short. Ask the user whether to finish it.", stopped+1)
	case len(w.Trail.Requests) > 0:
		return "Inferred: the last request was answered and nothing is open. Ask the user what comes next."
	}
	return "None is recorded."
}

func (w writer) plan() string {
	p := w.Trail.Plan
	if p == nil {
		return ""
	}
	title, _, _ := strings.Cut(strings.TrimLeft(p.Text, "# \n"), "\n")
	var parts []string
	if title != "" {
		parts = append(parts, quoted(text.Head(title, 100)))
	}
	if len(p.Files) > 0 {
		parts = append(parts, code(p.Files[0].Path, 160))
	}
	switch p.Outcome {
	case trail.OK:
		parts = append(parts, "approved")
	case trail.Rejected:
		parts = append(parts, "turned down by the user")
	default:
		parts = append(parts, "not approved yet")
	}
	if done, total := w.Trail.TodosDone, w.Trail.TodosAll; done < total && !w.Trail.PlanStale {
		parts = append(parts, fmt.Sprintf("at step %d of %d", done+1, total))
	}
	if w.Trail.PlanStale {
		parts = append(parts, "older than the last requests")
	}
	line := "Plan: " + strings.Join(parts, ", ") + "."
	if p.Text != "" {
		line += " Whole: `baton show " + p.Ref + "`."
	}
	return line
}
