package web

import (
	"time"

	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/correcting"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/overview"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/reading"
	"github.com/baton/baton/internal/ops/view"
)

// This file has the page Now, and the forms with which a person corrects a brief there.

type nowData struct {
	query.Overview
	Work    overview.Work
	Rules   []correcting.Point
	Lessons []correcting.Point
	Struck  []strike.Cut
	Tasks   []view.Task
	// Sessions are the project's latest, if the brief tells of none.
	Sessions []reading.Listed
	Empty    bool // nothing at all is known
}

func loadNow(q *request) (any, error) {
	ctx := q.r.Context()
	if err := history.Update(ctx, q.ledger); err != nil { // so that each step has an id to link to
		return nil, err
	}
	stands, err := query.OverviewOf(ctx, q.ledger)
	if err != nil {
		return nil, err
	}
	state := stands.Brief.State
	data := nowData{Overview: stands, Work: overview.WorkOf(state), Struck: state.Struck}
	data.Rules, data.Lessons = correcting.Rules(state), correcting.Lessons(state)
	data.Tasks, err = entries.Tasks(ctx, q.ledger, maxTasks)
	if err != nil || state.Source != nil {
		return data, err
	}
	data.Sessions, _, err = reading.List(ctx, q.ledger, time.Time{}, 5)
	if err != nil || len(data.Tasks)+len(data.Sessions)+len(stands.InDoubt) > 0 {
		return data, err
	}
	newest, err := query.Log(ctx, q.ledger, view.Filter{Limit: 1})
	data.Empty = len(newest) == 0
	return data, err
}

func keepPoint(q *request) (string, error) {
	e, err := correcting.Keep(q.r.Context(), q.ledger, q.form.Get("id"))
	return "Kept for the project: " + named(e), err
}

func strikePoint(q *request) (string, error) {
	p, err := correcting.Strike(q.r.Context(), q.ledger, q.form.Get("id"))
	return "Struck from later briefs: “" + text.Head(text.Line(p.Text), 80) + "”", err
}

func restorePoint(q *request) (string, error) {
	return "Put back into later briefs", correcting.Restore(q.r.Context(), q.ledger, q.form.Get("id"))
}
