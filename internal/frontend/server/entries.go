package server

import (
	"context"

	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

type (
	draft struct {
		entries.Draft
		Reopen bool `json:"reopen,omitzero"`
	}
	added struct {
		view.Entry
		// Added is false if the ledger already had all that was sent.
		Added bool `json:"added"`
	}
	reason struct {
		Why string `json:"why,omitempty"`
	}
	matches struct {
		Items []view.Entry `json:"items"`
		Notes []string     `json:"notes,omitempty"` // what was left out
	}
	policy struct {
		Policy string `json:"policy"`
	}
)

func entryID(e view.Entry) string { return e.ID }

func (c *call) filter() view.Filter {
	return view.Filter{Kind: c.query("kind"), Key: c.query("key"), All: c.flag("all"), Limit: c.number("limit")}
}

// pageFilter asks for one entry more than a page, which shows whether there is a next.
func (c *call) pageFilter() view.Filter {
	f := c.filter()
	f.After, f.Limit = c.query("after"), c.limit()+1
	return f
}

func getBrief(ctx context.Context, c *call, l *txn.Ledger, _ none) (briefing.Brief, error) {
	return briefing.Current(ctx, l, briefing.Options{Budget: c.number("budget"), Query: c.query("query")})
}

func listEntries(ctx context.Context, c *call, l *txn.Ledger, _ none) (page[view.Entry], error) {
	list, err := query.Log(ctx, l, c.pageFilter())
	return firstPage(c, list, entryID), err
}

func listPending(ctx context.Context, c *call, l *txn.Ledger, _ none) (page[view.Entry], error) {
	list, err := query.Pending(ctx, l, c.pageFilter())
	return firstPage(c, list, entryID), err
}

func getEntry(ctx context.Context, c *call, l *txn.Ledger, _ none) (query.Detail, error) {
	return query.Show(ctx, l, c.r.PathValue("id"))
}

func search(ctx context.Context, c *call, l *txn.Ledger, _ none) (matches, error) {
	list, err := query.Search(ctx, l, c.query("query"), c.filter())
	return matches{list, c.notes}, err
}

func addEntry(ctx context.Context, _ *call, l *txn.Ledger, in draft) (added, error) {
	in.Draft.Reopen = in.Reopen
	e, changed, err := entries.Add(ctx, l, in.Draft)
	return added{e, changed}, err
}

func closeEntry(ctx context.Context, c *call, l *txn.Ledger, in reason) (view.Entry, error) {
	return entries.Close(ctx, l, c.r.PathValue("id"), in.Why)
}

func redactEntry(ctx context.Context, c *call, l *txn.Ledger, _ none) (view.Entry, error) {
	return entries.Redact(ctx, l, c.r.PathValue("id"))
}

func approveEntry(ctx context.Context, c *call, l *txn.Ledger, _ none) (view.Entry, error) {
	return single(entries.Approve(ctx, l, c.r.PathValue("id")))
}

func rejectEntry(ctx context.Context, c *call, l *txn.Ledger, in reason) (view.Entry, error) {
	return single(entries.Reject(ctx, l, in.Why, c.r.PathValue("id")))
}

func single(list []view.Entry, err error) (view.Entry, error) {
	if err != nil {
		return view.Entry{}, err
	}
	return list[0], nil
}

func setPolicy(ctx context.Context, _ *call, l *txn.Ledger, in policy) (policy, error) {
	return in, entries.SetPolicy(ctx, l, in.Policy)
}
