package web

import (
	"net/http"
	"net/url"
	"time"

	"github.com/baton/baton/internal/ops/reading"
)

// This file has the list of sessions, and the page on which one is read.

type sessionsData struct {
	Sessions []reading.Listed
	Older    time.Time
}

func loadSessions(q *request) (any, error) {
	before, err := q.before()
	if err != nil {
		return nil, err
	}
	list, older, err := reading.List(q.r.Context(), q.ledger, before, 2*pageSize)
	return sessionsData{list, older}, err
}

// before returns the time before which a page is to show things, or zero for the latest.
func (q *request) before() (t time.Time, err error) {
	if given := q.form.Get("before"); given != "" && t.UnmarshalText([]byte(given)) != nil {
		return t, failure{http.StatusBadRequest, "before must be a time like 2026-01-31T14:00:00Z."}
	}
	return t, nil
}

func loadSession(q *request) (any, error) {
	return reading.Open(q.r.Context(), q.ledger, q.form.Get("id"))
}

// addressOf returns where an id leads: for a step or a session, to that place in the reader.
func addressOf(id string) string {
	if reading.IsStep(id) {
		return "session?id=" + id + "#" + id
	}
	if reading.IsSession(id) {
		return "session?id=" + id
	}
	return "entry?id=" + url.QueryEscape(id)
}
