package brief

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// todoSection lists what is left to do: by the agent's own list, in the ledger, and in other tasks.
func (w writer) todoSection() []*page.Item {
	return slices.Concat(w.listedTodos(), w.entryItems(ledger.Todo), w.dueTodos())
}

func (w writer) listedTodos() []*page.Item {
	var items []*page.Item
	if done := w.Trail.TodosDone; len(done) > 0 && len(w.Trail.OpenExchanges())+len(w.Trail.Todos) > 0 {
		var steps []string
		for _, step := range done {
			steps = append(steps, quote.Inline(text.Head(step, 100)))
		}
		lead := "- Done, by the agent's list: "
		count := lead + text.Count(len(done), "step") + "."
		list := lead + strings.Join(steps, "; ") + "."
		items = append(items, page.NewItem("", page.At(page.Useful, count), page.At(page.Useful, list)))
	}
	for _, t := range w.Trail.Todos {
		note := "the agent's list"
		switch {
		case t.Inherited:
			note = "an earlier agent's list; may be done since"
		case t.Stale:
			note += ", from many edits ago"
		case t.Status == "in_progress":
			note += "; in progress"
		}
		note = " (" + note + ")"
		if w.terse() && !t.Inherited {
			note = ""
		}
		line := func(n int) string { return "- " + quote.Inline(text.Head(t.Text, n)) + note }
		it := page.NewItem("listed step",
			page.At(page.Essential+0.2, line(200)),
			page.At(page.Extra, line(quote.All)),
		)
		items = append(items, it)
	}
	return items
}

func (w writer) dueTodos() []*page.Item {
	var items []*page.Item
	for _, d := range w.Due {
		line := w.entry(Entry{Record: d.Record}, 160) + " Task: " + quote.Name(d.Task) + "."
		items = append(items, page.NewItem("due todo", page.At(page.Essential, line)))
	}
	return items
}

// taskSection lists the unfinished tasks, for a reader who was handed none.
func (w writer) taskSection() []*page.Item {
	var items []*page.Item
	for _, t := range w.Tasks {
		line := "- " + quote.Name(t.Name)
		if t.Title != "" {
			line += ": " + quote.Text(t.Title)
		}
		facts := []string{text.Ago(t.Last, w.Now)}
		if t.Branch != "" && t.Branch != t.Name {
			facts = append(facts, "on "+quote.Code(t.Branch, 60))
		}
		if t.Left != "" {
			facts = append(facts, t.Left)
		}
		line += " (" + strings.Join(facts, ", ") + ")"
		items = append(items, page.NewItem("unfinished task", page.At(page.Useful, line)))
	}
	if w.MoreTasks {
		line := "- More: `baton task`"
		items = append(items, page.NewItem("", page.At(page.Essential, line)))
	}
	return items
}
