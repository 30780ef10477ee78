package brief

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/trail"
)

// backgroundSection lists the commands that run in the background, and then the subagents, the latest first.
func (w writer) backgroundSection() []*page.Item {
	var items []*page.Item
	for _, s := range slices.Backward(w.Trail.Background) {
		value, result := page.Useful, "none; it may still be running."
		switch s.Outcome {
		case trail.Running:
		case trail.Unknown:
			value, result = page.Whole, "none."
		default:
			value, result = page.Lavish, fmt.Sprintf("exit %d.", s.Exit)
			if s.Exit != 0 {
				value = page.Whole
			}
		}
		line := "- Background " + quote.Code(s.Text, 160) + ". Result: " + result
		items = append(items, page.NewItem("background command", page.At(value, line)))
	}
	return append(items, w.story.Subagents()...)
}
