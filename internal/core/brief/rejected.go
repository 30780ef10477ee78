package brief

import (
	"fmt"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/text"
)

// rejectedSection lists the rulings that a person turned down, so that no agent proposes them again.
func (w writer) rejectedSection() []*page.Item {
	var items []*page.Item
	for _, r := range w.Rejected {
		sizes := []int{shortEntry, quote.All}
		item := page.LazyItem("rejected proposal", []page.Worth{page.Useful + 0.5, page.Lavish}, func(n int) string {
			return "- " + r.words(sizes[n-1])
		})
		items = append(items, item)
	}
	return items
}

// words says what was rejected and why, with each text in about n bytes.
func (r Rejection) words(n int) string {
	line := fmt.Sprintf("%s REJECTED the %s %s", r.Who, r.Kind, quote.Text(text.Head(r.Text, n)))
	if r.Reason != "" {
		line += ", because " + quote.Text(text.Head(r.Reason, n))
	}
	if r.Unconfirmed != "" {
		return line + " (" + r.Unconfirmed + ", " + r.Ref + ")"
	}
	return line + " (" + r.Ref + ")"
}
