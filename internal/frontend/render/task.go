package render

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/view"
)

// Tasks returns a table of tasks, with a "*" before the current one.
func Tasks(tasks []view.Task, now time.Time) string {
	var rows [][]string
	for _, t := range tasks {
		mark := "  "
		if t.Current {
			mark = "* "
		}
		state := t.State
		if t.Left != "" {
			state += ", " + t.Left
		}
		rows = append(rows, []string{
			mark + t.Ref, text.Line(t.Name), state, text.Ago(t.Last, now), cmp.Or(text.Line(t.Branch), "-"), t.Title,
		})
	}
	return Table(rows)
}
