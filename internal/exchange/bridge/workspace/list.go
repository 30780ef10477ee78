package workspace

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// takeListItems adds the items of lists that are entries by themselves, and returns the other blocks.
func (r *reader) takeListItems(s outline.Section, kind ledger.Kind) (rest []outline.Block) {
	every := r.every(s)
	if every != "" {
		kind = ledger.Todo
	}
	takesAll := kind == ledger.Todo || kind == ledger.Decision || kind == ledger.DeadEnd
	takesBoxes := (r.role.isTasks() || r.role == heartbeat) && kind != ledger.Goal && kind != ledger.Constraint

	lead := ""          // the line that introduces the list in hand
	leadIsLast := false // of rest
	for _, b := range s.Blocks {
		box := checkbox().FindStringSubmatch(b.Body())
		isTodo := takesBoxes && box != nil
		if taken := b.Item && (isTodo || takesAll); !taken {
			rest = append(rest, b)
			leadIsLast = b.Leads()
			if leadIsLast {
				lead = b.Text
			} else if !b.Item {
				lead = ""
			}
			continue
		}
		if leadIsLast { // it goes with the items, and is no note by itself
			rest = rest[:len(rest)-1]
			leadIsLast = false
		}
		context := markdown.Context(r.itemHeading(s, kind), lead)
		if isTodo {
			r.item(ledger.Todo, b.Body()[len(box[0]):], context, every, box[1] != " ")
		} else {
			r.item(kind, b.Body(), context, every, false)
		}
	}
	return rest
}

// itemHeading returns the heading that an item needs: the innermost that says more than its kind.
func (r *reader) itemHeading(s outline.Section, kind ledger.Kind) string {
	path := s.Path
	if kind != ledger.Note && r.role != heartbeat {
		if m := parenthesis().FindStringSubmatch(s.Heading()); m != nil {
			return m[1]
		}
		path = path[:len(path)-1]
	}
	if len(path) == 0 || len(path) == 1 && titled().MatchString(path[0]) {
		return ""
	}
	return path[len(path)-1]
}

func (r *reader) item(kind ledger.Kind, text, context, every string, ticked bool) {
	if context != "" && text != "" {
		text += " (" + context + ")"
	}
	it := r.add(kind, text)
	it.InTask = false // its kind decides its scope, as for an entry that is added by hand
	switch {
	case r.role == heartbeat:
		it.Project = true
		it.Entry.Every = cmp.Or(every, "heartbeat")
	case ticked:
		it.Closed = "it is ticked"
	}
}

// every returns how often the items of a section recur, or "" if they are not a heartbeat's
// checks. In a file that is more than a checklist, a heading has to say so.
func (r *reader) every(s outline.Section) string {
	if r.role != heartbeat {
		return ""
	}
	if often := recurs().FindString(markdown.Words(s.Heading())); often != "" {
		return strings.NewReplacer(
			"on every ", "", "on each ", "", "every ", "", "each ", "",
			"hourly", "hour", "daily", "day", "nightly", "night", "weekly", "week", "monthly", "month",
		).Replace(often)
	}
	if len(r.doc.Sections) <= 2 {
		return "heartbeat"
	}
	return ""
}
