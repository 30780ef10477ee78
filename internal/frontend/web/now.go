package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/correcting"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/reading"
	"github.com/baton/baton/internal/ops/view"
)

// This file has the page Now, and the forms with which a person corrects a brief there.

type nowData struct {
	query.Overview
	Work    work
	Rules   []correcting.Point
	Lessons []correcting.Point
	Struck  []strike.Cut
	Tasks   []view.Task
	// Sessions are the project's latest, if the brief tells of none.
	Sessions []reading.Listed
	Empty    bool // nothing at all is known
}

// work is what the trail says of the task.
type work struct {
	infer.Digest
	Source *brief.Source
	Git    *brief.Git
	Ended  string // why the last turn ended early, if it did
	// Live is the last few exchanges of the live piece of work, after its first. Skipped counts those between.
	Live    []*infer.Exchange
	Skipped int
	Results []result
	Files   []changedFile // the latest first
}

type result struct {
	activity.Run
	Verdict, Class string
}

type changedFile struct {
	Path, Ref   string
	Uncommitted bool
}

func loadNow(q *request) (any, error) {
	ctx := q.r.Context()
	if err := history.Update(ctx, q.ledger); err != nil { // so that each step has an id to link to
		return nil, err
	}
	overview, err := query.OverviewOf(ctx, q.ledger)
	if err != nil {
		return nil, err
	}
	state := overview.Brief.State
	data := nowData{Overview: overview, Work: workOf(state), Struck: state.Struck}
	data.Rules, data.Lessons = correcting.Rules(state), correcting.Lessons(state)
	data.Tasks, err = entries.Tasks(ctx, q.ledger, maxTasks)
	if err != nil || state.Source != nil {
		return data, err
	}
	data.Sessions, _, err = reading.List(ctx, q.ledger, time.Time{}, 5)
	if err != nil || len(data.Tasks)+len(data.Sessions)+len(overview.InDoubt) > 0 {
		return data, err
	}
	newest, err := query.Log(ctx, q.ledger, view.Filter{Limit: 1})
	data.Empty = len(newest) == 0
	return data, err
}

func workOf(state brief.Input) work {
	const latest = 3
	d := state.Trail
	w := work{Digest: d, Source: state.Source, Git: state.Git, Ended: brief.HowItEnded(d, state.Now)}
	w.Live = slices.Clone(d.Live().Exchanges)
	if w.Skipped = max(len(w.Live)-1-latest, 0); w.Skipped > 0 {
		w.Live = slices.Delete(w.Live, 1, 1+w.Skipped)
	}
	w.addResults()
	w.addFiles()
	return w
}

func (w *work) addResults() {
	for _, run := range w.Failing {
		switch {
		case run.Faded:
		case run.Doubtful():
			w.Results = append(w.Results, result{run, "may be fixed", "stale"})
		default:
			w.Results = append(w.Results, result{run, "failing", "failed"})
		}
	}
	for _, s := range w.InFlight {
		if s.Kind == trail.Command {
			w.Results = append(w.Results, result{activity.Run{Step: s, Line: s.Text}, "no result", "stale"})
		}
	}
	for _, run := range w.Passing {
		w.Results = append(w.Results, result{run, "passed", "done"})
	}
	for _, run := range w.Unclear {
		w.Results = append(w.Results, result{run, "unclear", ""})
	}
}

// addFiles lists what the agents changed, each with its last edit, and then what else is not committed.
func (w *work) addFiles() {
	dirty := cmp.Or(w.Git, &brief.Git{}).Dirty
	lastEdit := map[string]string{}
	for _, e := range w.Exchanges {
		edited := e.Edited()
		for _, s := range e.Work {
			for _, f := range s.Files {
				if i := slices.IndexFunc(edited, func(path string) bool { return strings.HasSuffix(f.Path, "/"+path) }); i >= 0 {
					lastEdit[edited[i]] = s.Ref
				}
			}
		}
	}
	for _, path := range slices.Backward(w.Edited) {
		w.Files = append(w.Files, changedFile{path, lastEdit[path], slices.Contains(dirty, path)})
	}
	for _, path := range dirty {
		if !slices.Contains(w.Edited, path) {
			w.Files = append(w.Files, changedFile{Path: path, Uncommitted: true})
		}
	}
}

// lastSaid returns the statement that shows where an exchange stands, or nil.
func lastSaid(e *infer.Exchange) *infer.Statement {
	if said := e.Said(); e.Progress != infer.Answered && len(said) > 0 {
		return said[len(said)-1]
	}
	return e.Conclusion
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
