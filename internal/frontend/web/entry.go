package web

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// The most that an entry's page shows.
const (
	maxReceipts = 5
	maxEvents   = 200
)

type entryData struct {
	query.Detail
	Events   []query.Happening
	Approval *query.Happening
	Receipts []view.Receipt // the first is the one that its standing rests on
	Older    int            // how many events are not shown
	Graph    graph
}

func loadEntry(q *request) (any, error) {
	if address := addressOf(q.form.Get("id")); !strings.HasPrefix(address, "entry") {
		return nil, moved(address)
	}
	show := func(id string) (query.Detail, error) { return query.Show(q.r.Context(), q.ledger, id) }
	d, err := show(q.form.Get("id"))
	if err != nil {
		return nil, err
	}
	if d.Effect != nil {
		d.Receipt = d.Effect.Receipt
	}
	receipts, err := receiptsOf(d, show)
	if err != nil {
		return nil, err
	}
	g, err := drawGraph(d, show)
	if err != nil {
		return nil, err
	}
	events, err := query.ChronicleOf(q.r.Context(), q.ledger, d.ID)
	if err != nil {
		return nil, err
	}
	data := entryData{Detail: d, Approval: approvalOf(d.Entry, events), Receipts: receipts, Graph: g}
	data.Older = max(0, len(events)-maxEvents)
	data.Events = events[data.Older:]
	return data, nil
}

// approvalOf returns the latest approval by a person, or nil if the entry is not approved.
func approvalOf(e view.Entry, events []query.Happening) *query.Happening {
	if e.Authority != "approved" {
		return nil
	}
	for _, h := range slices.Backward(events) {
		if isApproval(h) && h.Actor.Person {
			return &h
		}
	}
	return nil
}

// isApproval reports whether h is a yes to the entry itself, and not to a request to close, reopen or erase it.
func isApproval(h query.Happening) bool {
	isOther := func(asked string) bool { return asked != "supersedes" }
	return h.Action == "approve" && !slices.ContainsFunc(h.Answers, isOther)
}

// receiptsOf returns an entry's own receipt, and then the newest others in its history.
func receiptsOf(d query.Detail, show func(id string) (query.Detail, error)) ([]view.Receipt, error) {
	var receipts []view.Receipt
	if d.Receipt != nil {
		receipts = append(receipts, *d.Receipt)
	}
	for _, e := range slices.Backward(d.History) {
		if len(receipts) == maxReceipts {
			break
		}
		if e.Action != "evidence" || e.Target == nil || e.Target.Kind != "receipt" {
			continue
		}
		if slices.ContainsFunc(receipts, func(r view.Receipt) bool { return r.ID == e.Target.ID }) {
			continue
		}
		other, err := show(e.Target.ID)
		if err != nil {
			return nil, err
		}
		if other.Receipt != nil {
			receipts = append(receipts, *other.Receipt)
		}
	}
	return receipts, nil
}
