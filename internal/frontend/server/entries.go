package server

import (
	"context"

	"github.com/baton/baton/internal/ops"
)

type (
	draft struct {
		ops.Draft
		Reopen bool `json:"reopen,omitzero"`
	}
	added struct {
		ops.Entry
		// Added is false if the ledger already had all that was sent.
		Added bool `json:"added"`
	}
	reason struct {
		Why string `json:"why,omitempty"`
	}
	matches struct {
		Items []ops.Entry `json:"items"`
		Notes []string    `json:"notes,omitempty"` // what was left out
	}
	policy struct {
		Policy string `json:"policy"`
	}
)

func entryID(e ops.Entry) string { return e.ID }

func (c *call) filter() ops.Filter {
	return ops.Filter{Kind: c.query("kind"), Key: c.query("key"), All: c.flag("all"), Limit: c.number("limit")}
}

// pageFilter asks for one entry more than a page, which shows whether there is a next.
func (c *call) pageFilter() ops.Filter {
	f := c.filter()
	f.After, f.Limit = c.query("after"), c.limit()+1
	return f
}

func getBrief(ctx context.Context, c *call, l *ops.Ledger, _ none) (ops.Brief, error) {
	return l.Brief(ctx, ops.BriefOptions{Budget: c.number("budget"), Query: c.query("query")})
}

func listEntries(ctx context.Context, c *call, l *ops.Ledger, _ none) (page[ops.Entry], error) {
	list, err := l.Log(ctx, c.pageFilter())
	return firstPage(c, list, entryID), err
}

func listPending(ctx context.Context, c *call, l *ops.Ledger, _ none) (page[ops.Entry], error) {
	list, err := l.Pending(ctx, c.pageFilter())
	return firstPage(c, list, entryID), err
}

func getEntry(ctx context.Context, c *call, l *ops.Ledger, _ none) (ops.Detail, error) {
	return l.Show(ctx, c.r.PathValue("id"))
}

func search(ctx context.Context, c *call, l *ops.Ledger, _ none) (matches, error) {
	list, err := l.Search(ctx, c.query("query"), c.filter())
	return matches{list, c.notes}, err
}

func addEntry(ctx context.Context, _ *call, l *ops.Ledger, in draft) (added, error) {
	in.Draft.Reopen = in.Reopen
	e, changed, err := l.Add(ctx, in.Draft)
	return added{e, changed}, err
}

func closeEntry(ctx context.Context, c *call, l *ops.Ledger, in reason) (ops.Entry, error) {
	return l.CloseEntry(ctx, c.r.PathValue("id"), in.Why)
}

func redactEntry(ctx context.Context, c *call, l *ops.Ledger, _ none) (ops.Entry, error) {
	return l.Redact(ctx, c.r.PathValue("id"))
}

func approveEntry(ctx context.Context, c *call, l *ops.Ledger, _ none) (ops.Entry, error) {
	return only(l.Approve(ctx, c.r.PathValue("id")))
}

func rejectEntry(ctx context.Context, c *call, l *ops.Ledger, in reason) (ops.Entry, error) {
	return only(l.Reject(ctx, in.Why, c.r.PathValue("id")))
}

func only(list []ops.Entry, err error) (ops.Entry, error) {
	if err != nil {
		return ops.Entry{}, err
	}
	return list[0], nil
}

func setPolicy(ctx context.Context, _ *call, l *ops.Ledger, in policy) (policy, error) {
	return in, l.SetPolicy(ctx, in.Policy)
}
