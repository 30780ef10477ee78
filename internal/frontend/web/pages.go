package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

const (
	pageSize  = 25
	mostTasks = 40
)

func pageNamed(name string) func(*request) error {
	if name == "pulse" {
		return pulse
	}
	gather := map[string]func(*request) (any, error){"": now, "review": review, "timeline": timeline, "entry": entry, "search": search}[name]
	if gather == nil {
		return nil
	}
	return func(q *request) error {
		// The pulse is taken first, so a write that the page misses still changes it.
		p := page{Visit: q.Visit, Name: cmp.Or(name, "now"), Form: q.form}
		var err error
		if p.Pulse, err = query.ChangeSummaryOf(q.r.Context(), q.ledger); err != nil {
			return err
		}
		if p.Data, err = gather(q); err != nil {
			return err
		}
		p.Notes = q.notes
		writeHTML(q.w, http.StatusOK, p.Name, p)
		return nil
	}
}

// A page is what a project's templates are given.
type page struct {
	Visit
	Name  string
	Form  url.Values
	Pulse query.ChangeSummary
	Notes []string
	Data  any
}

// Waiting counts all that the review page lists.
func (p page) Waiting() int { return p.Pulse.Pending + p.Pulse.Conflicts + p.Pulse.InDoubt }

// With returns the page's own address with one parameter changed.
func (p page) With(name, value string) string {
	form := maps.Clone(p.Form)
	form.Set(name, value)
	return "?" + form.Encode()
}

// pulse tells the script whether to load its page again.
func pulse(q *request) error {
	p, err := query.ChangeSummaryOf(q.r.Context(), q.ledger)
	if err == nil {
		q.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprint(q.w, p.Revision)
	}
	return err
}

func now(q *request) (any, error) {
	var data struct {
		query.Overview
		Tasks []view.Task
		Empty bool
	}
	var err error
	if data.Overview, err = query.OverviewOf(q.r.Context(), q.ledger); err != nil {
		return nil, err
	}
	if data.Tasks, err = entries.Tasks(q.r.Context(), q.ledger, mostTasks); err != nil || len(data.Tasks)+len(data.InDoubt) > 0 {
		return data, err
	}
	some, err := query.Log(q.r.Context(), q.ledger, view.Filter{Limit: 1})
	data.Empty = len(some) == 0
	return data, err
}

func review(q *request) (any, error) {
	var data struct {
		query.Agenda
		Next string
	}
	var err error
	data.Agenda, err = query.AgendaOf(q.r.Context(), q.ledger, view.Filter{After: q.form.Get("after"), Limit: pageSize + 1})
	if len(data.Proposals) > pageSize {
		data.Proposals, data.Next = data.Proposals[:pageSize], data.Proposals[pageSize-1].ID
	}
	return data, err
}

func timeline(q *request) (any, error) {
	var data struct {
		query.Timeline
		Chart chart
		Tasks []view.Task
	}
	var before time.Time
	if given := q.form.Get("before"); given != "" && before.UnmarshalText([]byte(given)) != nil {
		return nil, failure{http.StatusBadRequest, "before is a time like 2026-01-31T14:00:00Z."}
	}
	var err error
	if data.Timeline, err = query.TimelineOf(q.r.Context(), q.ledger, before); err != nil {
		return nil, err
	}
	data.Chart = drawChart(data.Stints)
	slices.Reverse(data.Stints)
	data.Tasks, err = entries.Tasks(q.r.Context(), q.ledger, mostTasks)
	return data, err
}

func entry(q *request) (any, error) {
	const mostReceipts, mostEvents = 5, 200
	var data struct {
		query.Detail
		Approval *query.Event
		Receipts []view.Receipt // the one that its standing rests on first
		Older    int            // events that are not shown
		Graph    graph
	}
	show := func(id string) (query.Detail, error) { return query.Show(q.r.Context(), q.ledger, id) }
	var err error
	if data.Detail, err = show(q.form.Get("id")); err != nil {
		return nil, err
	}
	if data.Effect != nil {
		data.Receipt = data.Effect.Receipt
	}
	if data.Receipt != nil {
		data.Receipts = append(data.Receipts, *data.Receipt)
	}
	for _, e := range slices.Backward(data.History) {
		if e.Action == "approve" && e.Actor.Person && data.Approval == nil && data.Authority == "approved" {
			data.Approval = &e
		}
		if e.Action != "evidence" || e.Target == nil || e.Target.Kind != "receipt" || len(data.Receipts) == mostReceipts ||
			slices.ContainsFunc(data.Receipts, func(r view.Receipt) bool { return r.ID == e.Target.ID }) {
			continue
		}
		d, err := show(e.Target.ID)
		if err != nil {
			return nil, err
		}
		if d.Receipt != nil {
			data.Receipts = append(data.Receipts, *d.Receipt)
		}
	}
	data.Older = max(0, len(data.History)-mostEvents)
	data.History = data.History[data.Older:]
	data.Graph, err = drawGraph(data.Detail, show)
	return data, err
}

func search(q *request) (any, error) {
	var data struct {
		Found []view.Entry
		Next  string
		Kinds []string
		Tasks []view.Task
	}
	data.Kinds = append(view.Kinds(), "effect", "receipt", "handoff", "trail")
	ctx, words := q.r.Context(), strings.TrimSpace(q.form.Get("q"))
	f := view.Filter{Kind: q.form.Get("kind"), Status: q.form.Get("status"), Authority: q.form.Get("by"), After: q.form.Get("after"), Limit: 2 * pageSize}
	if f.Status == "any" {
		f.Status, f.All = "", true
	}
	var err error
	switch {
	case words != "":
		data.Found, err = query.Search(ctx, q.ledger, words, f)
	case f.Kind != "trail":
		f.Limit++
		if data.Found, err = query.Log(ctx, q.ledger, f); len(data.Found) == f.Limit {
			data.Found, data.Next = data.Found[:f.Limit-1], data.Found[f.Limit-2].ID
		}
	}
	if err != nil {
		return nil, err
	}
	data.Tasks, err = entries.Tasks(ctx, q.ledger, mostTasks)
	return data, err
}
