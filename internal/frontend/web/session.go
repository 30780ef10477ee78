package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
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
	if _, _, isStep := trail.ParseStepRef(id); isStep {
		return "session?id=" + id + "#" + id
	}
	if _, _, isSession := trail.ParseSessionRef(id); isSession {
		return "session?id=" + id
	}
	return "entry?id=" + url.QueryEscape(id)
}

// A stretch is steps in a row that are all the agent's own, or all its subagents'.
type stretch struct {
	Sub   bool
	Steps []trail.Step
}

func stretches(steps []trail.Step) (list []stretch) {
	for _, s := range steps {
		if len(list) == 0 || list[len(list)-1].Sub != s.Sub {
			list = append(list, stretch{Sub: s.Sub})
		}
		list[len(list)-1].Steps = append(list[len(list)-1].Steps, s)
	}
	return list
}

// hasStep reports whether one of steps has an id.
func hasStep(steps []trail.Step, id string) bool {
	return slices.ContainsFunc(steps, func(s trail.Step) bool { return s.Ref == id })
}

// workDone counts what some steps did.
func workDone(steps []trail.Step) string {
	var commands, failed, subagents int
	files := map[string]bool{}
	for _, s := range steps {
		for _, f := range s.Files {
			files[f.Path] = true
		}
		if s.Kind == trail.Subagent {
			subagents++
		}
		if s.Kind == trail.Command {
			commands++
		}
		if s.Kind == trail.Command && s.Outcome == trail.Failed {
			failed++
		}
	}
	var parts []string
	add := func(n int, part string) {
		if n > 0 {
			parts = append(parts, part)
		}
	}
	add(commands, text.Count(commands, "command"))
	add(failed, fmt.Sprint(failed, " failed"))
	add(len(files), text.Count(len(files), "file")+" changed")
	add(subagents, text.Count(subagents, "subagent"))
	return cmp.Or(strings.Join(parts, ", "), text.Count(len(steps), "step"))
}
