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
	"rule":    judgeRule,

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
	before, err := beforeVerdict(q)
	if err != nil {
		return "", err
	}
	after, err := entries.Approve(q.r.Context(), q.ledger, q.form["id"]...)
	return outcome(approvalVerb, before, after), err
}

func reject(q *request) (string, error) {
	why := q.form.Get("why")
	if strings.TrimSpace(why) == "" {
		return "", failure{http.StatusBadRequest, "Say why, so that the next agent does not propose it again."}
	}
	before, err := beforeVerdict(q)
	if err != nil {
		return "", err
	}
	after, err := entries.Reject(q.r.Context(), q.ledger, why, q.form["id"]...)
	return outcome(rejectionVerb, before, after), err
}

func revise(q *request) (string, error) {
	var c view.Content
	for _, f := range render.Fields(&c) {
		*f.Value = q.form.Get(f.Name)
	}
	e, err := entries.Revise(q.r.Context(), q.ledger, q.form.Get("id"), c)
	return "Approved " + named(e) + conflictWarning(e), err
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
	return "Settled " + text.Line(e.Key) + " as " + strings.ReplaceAll(e.State, "-", " "), err
}

// beforeVerdict returns the entries that the form names.
func beforeVerdict(q *request) ([]view.Entry, error) {
	return query.Entries(q.r.Context(), q.ledger, view.BareIDs(q.form["id"]))
}
