package brief

import (
	"fmt"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/text"
)

// searchSection lists the steps that match the reader's query.
func (w writer) searchSection() []*page.Item {
	var items []*page.Item
	for _, s := range w.Hits {
		line := func(n int) string {
			return fmt.Sprintf("- %s %s: %s", s.Ref, s.Kind, quote.Text(text.Head(s.Words(), n)))
		}
		it := page.NewItem("search hit",
			page.At(page.Essential, line(200)),
			page.At(page.Extra, line(500)),
		)
		items = append(items, it)
	}
	return items
}
