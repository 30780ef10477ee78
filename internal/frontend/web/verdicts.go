package web

import (
	"net/http"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// The forms name entries by [view.Entry.AsSeen], so a verdict is on what the page showed.

// verdicts carry out what a form posts, by its path. Each returns a message that says what was done.
var verdicts = map[string]func(*request) (string, error){
	"approve": approve,
	"reject":  reject,
	"revise":  revise,
	"keep":    keep,
	"settle":  settle,

	"keep-point": keepPoint,
	"strike":     strikePoint,
	"restore":    restorePoint,
}

// verdictNamed returns the handler of a form, or nil if there is no such form.
func verdictNamed(name string) func(*request) error {
	give := verdicts[name]
	if give == nil {
		return nil
	}
	return func(q *request) error {
		if q.form.Get("id") == "" {
			return failure{http.StatusBadRequest, "Select something first."}
		}
		done, err := give(q)
		if err != nil {
			return err
		}
		q.tell(http.StatusOK, done)
		return nil
	}
}

func approve(q *request) (string, error) {
	list, err := entries.Approve(q.r.Context(), q.ledger, q.form["id"]...)
	return "Approved " + named(list...), err
}

func reject(q *request) (string, error) {
	why := q.form.Get("why")
	if strings.TrimSpace(why) == "" {
		return "", failure{http.StatusBadRequest, "Say why, so that the next agent does not propose it again."}
	}
	list, err := entries.Reject(q.r.Context(), q.ledger, why, q.form["id"]...)
	if len(list) == 1 && list[0].Status != "rejected" {
		return "Turned down the request about " + named(list...), err
	}
	return "Rejected " + named(list...), err
}

func revise(q *request) (string, error) {
	var c view.Content
	for _, f := range render.Fields(&c) {
		*f.Value = q.form.Get(f.Name)
	}
	e, err := entries.Revise(q.r.Context(), q.ledger, q.form.Get("id"), c)
	return "Approved " + named(e), err
}

func keep(q *request) (string, error) {
	e, err := entries.Keep(q.r.Context(), q.ledger, q.form.Get("id"))
	return "Kept " + named(e), err
}

func settle(q *request) (string, error) {
	// Settle lets a person overrule an outcome, so make sure that none came since the page was shown.
	d, err := query.Show(q.r.Context(), q.ledger, q.form.Get("id"))
	if err != nil {
		return "", err
	}
	if d.Effect == nil || d.Effect.State != "in-doubt" {
		return "", failure{http.StatusConflict,
			d.Ref + " is no longer in doubt, so nothing was done; look at it again."}
	}
	if d.Status == "redacted" {
		return "", failure{http.StatusConflict,
			"The key of " + d.Ref + " was erased. Whoever knows it can settle it with baton effect resolve KEY."}
	}
	e, err := effects.Settle(q.r.Context(), q.ledger, d.Effect.Key, q.form.Get("outcome"), q.form.Get("why"))
	return "Settled " + text.Line(e.Key) + " as " + e.State, err
}

func named(list ...view.Entry) string {
	if len(list) != 1 {
		return text.Count(len(list), "entry")
	}
	return list[0].Kind + " “" + text.Head(text.Line(list[0].Text), 80) + "”"
}
