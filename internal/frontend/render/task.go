package render

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/view"
)

// Tasks returns a table of tasks, with a "*" before the current one.
func Tasks(s screen.Screen, tasks []view.Task, now time.Time) string {
	var rows [][]screen.Cell
	for _, t := range tasks {
		mark := "  "
		if t.Current {
			mark = "* "
		}
		state := t.State
		if t.Left != "" {
			state += ", " + t.Left
		}
		rows = append(rows, []screen.Cell{
			{Text: mark + t.Ref, Style: screen.Name},
			{Text: text.Line(t.Name), Style: screen.Strong, Elastic: s.Columns > 0},
			{Text: state, Elastic: s.Columns > 0},
			{Text: text.Ago(t.Last, now), Style: screen.Faint},
			{Text: cmp.Or(t.Branch, "-"), Style: screen.Faint, Elastic: true},
			{Text: t.Title, Elastic: true},
		})
	}
	return s.Table(rows)
}
