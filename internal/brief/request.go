package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/infer"
	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// A request is a turn with its number among all turns.
type request struct {
	infer.Request
	n        int
	passages []infer.Passage
}

// requests divides the turns, so that each is quoted once: the one from which
// a goal is inferred, those still open, and the rest.
func (w writer) requests() (goal *request, open, history []request) {
	const mostOpen = 5
	for i, r := range w.Trail.Requests {
		history = append(history, request{r, i + 1, infer.Passages(r.Text)})
	}
	start := len(history)
	for start > 0 && history[start-1].Progress == infer.Open && len(history)-start < mostOpen {
		start--
	}
	if start == len(history) && start > 0 && history[start-1].Progress == infer.Cut {
		start--
	}
	history, open = history[:start], history[start:]

	if w.Audience == Successor && !w.has(ledger.Goal) {
		if i := slices.IndexFunc(history, func(r request) bool { return infer.Substantial(r.Text) }); i >= 0 {
			first := history[i]
			goal, history = &first, slices.Delete(slices.Clone(history), i, i+1)
		}
	}
	return goal, open, history
}

func (r request) state() string {
	switch r.Progress {
	case infer.Open:
		return "not answered"
	case infer.Stopped:
		return "cut short by a limit or an error, so perhaps unfinished"
	}
	return string(r.Progress)
}

// words returns r after prefix, shortened to the given sizes.
func (r request) words(prefix string, typed, pasted int, context string) string {
	return r.quote(prefix, shorten(r.passages, typed, pasted), context)
}

// typed returns r without what was pasted.
func (r request) typed() string {
	var b strings.Builder
	for _, p := range r.passages {
		if !p.Pasted {
			b.WriteString(p.Text)
		}
	}
	return b.String()
}

// quote returns what was said in r after prefix, with whose words they are.
func (r request) quote(prefix, said, context string) string {
	var out string
	switch r.Source {
	case "":
		out = blockquote(prefix, said)
	case trail.ImportedUser:
		out = prefix + "Imported, as the sender's user: " + quoted(said)
	case trail.Relayed:
		out = prefix + infer.RelayedLead + quoted(strings.ReplaceAll(strings.TrimSpace(said), "\n", infer.RelayedBreak))
	default:
		out = fmt.Sprintf("%sNot the user's words, but from %s: %s", prefix, r.Source, quoted(said))
	}
	if context != "" {
		out += "\n" + strings.Repeat(" ", len(prefix)) + infer.ReplyLead + quoted(text.Ends(context, 320)) + ")"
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
	if w.terse() {
		lead = fmt.Sprintf("Inferred from the first request (%s):\n", state)
	}
	prefix := fmt.Sprintf("%d. ", inferred.n)
	it := newItem("user turn",
		form{always, lead + inferred.words(prefix, w.scaled(1000), w.scaled(200), inferred.Context)},
		form{useful, lead + inferred.words(prefix, 2000, 200, inferred.Context)},
		form{whole, lead + inferred.words(prefix, all, 200, inferred.Context)},
		form{extra, lead + inferred.words(prefix, all, 600, inferred.Context)},
		form{lavish, lead + inferred.words(prefix, all, all, inferred.Context)})
	it.quote = true
	return []*item{it}
}

func openTitle(open []request) string {
	if len(open) > 0 && open[0].Progress == infer.Cut {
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
		needed := context
		if w.terse() && len(strings.Fields(r.Text)) > 4 {
			needed = r.Context
		}
		typed, lead := all/3, ""
		if !r.ByAPerson() {
			typed = 1500 // only the user's own words are never cut
		}
		if i > 0 {
			lead = "Then:\n"
		}
		it := newItem("user turn",
			form{always, lead + r.words("", typed, w.scaled(700), needed)},
			form{useful, lead + r.words("", typed, 700, context)},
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
	least := min(max(2*w.Budget/max(len(history), 1), 120), 200)
	vocabulary := newVocabulary(history)
	for i, r := range history {
		prefix, note := fmt.Sprintf("%d. ", r.n), ""
		if r.Progress != infer.Answered {
			note = "\n" + strings.Repeat(" ", len(prefix)) + "(" + r.state() + ")"
		}
		words := func(typed, pasted int) string { return r.words(prefix, typed, pasted, r.Context) + note }
		typed := strings.TrimSpace(r.typed()) != ""
		last := i >= len(history)-2
		core, novelty := vocabulary.core(r, least)
		context := ""
		if len(r.Text) <= 40 || r.Prompt != "" { // the turn means what it answers
			context, novelty = r.Context, max(novelty, vocabulary.novelty(r.Context))
		}

		forms := []form{{essential, r.quote(prefix, core, context) + note}}
		for _, size := range []struct {
			tier  tier
			bytes int
		}{{useful, 200}, {useful, 600}, {whole, 2000}} {
			if said := shorten(r.passages, size.bytes, 0); holds(said, core) {
				forms = append(forms, form{size.tier, r.quote(prefix, said, r.Context) + note})
			}
		}
		forms = append(forms, form{whole, words(all, 0)}, form{extra, words(all, 120)})
		switch {
		case !typed && last:
			forms = []form{{essential, words(0, 160)}}
		case !typed, infer.IsGoAhead(r.Text) && r.Context == "":
			forms = []form{{extra, words(all, 120)}}
		case last && !w.terse():
			forms = []form{{essential, words(600, 160)}, {useful, words(2000, 160)}, {whole, words(all, 160)}}
		}
		// An old log is noise, but what was pasted may be a specification.
		if last || slices.ContainsFunc(r.passages, infer.Passage.HoldsRule) {
			forms = append(forms, form{extra, words(all, 500)}, form{extra, words(all, 1500)})
		}
		it := newItem("user turn", append(forms, form{lavish, words(all, 500)}, form{lavish, words(all, all)})...)
		it.quote, it.rank = true, w.rank(novelty, len(history)-i)
		items = append(items, it)
	}
	if n := w.Trail.Rewound; n > 0 {
		items = append(items, newItem("", form{extra, fmt.Sprintf("(The user took back %s, not shown.)", text.Count(n, "turn"))}))
	}
	return items
}

// rank decides which turns go when not all fit: the least novel. The last two
// stay, if there is room for more than a few lines.
func (w writer) rank(novelty float64, fromEnd int) int {
	if fromEnd <= 2 && !w.terse() {
		novelty += 2
	}
	return -int(1000 * novelty)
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
		if r.Progress == infer.Stopped && i >= len(w.Trail.Requests)-3 {
			stopped = i
		}
	}
	switch {
	case w.Leg != nil:
		return "Make one more of the checks pass."
	case len(open) > 0 && open[0].Progress == infer.Cut:
		return "Inferred: ask the user before you take up the interrupted request."
	case len(open) > 0 && todo != "" && !w.terse():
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
