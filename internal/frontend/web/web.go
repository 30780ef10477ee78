// Package web serves the pages of baton ui and baton serve: a thin front end over package
// ops. They are rendered here, load nothing from elsewhere, and work without their script.
//
// A project's pages all lie in one folder of the URL, so their links are relative.
package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// A Visit is a project, as somebody who has been let in may use it.
type Visit struct {
	Project string
	// Open opens its ledger for the visitor, with the Task and Notify of opts.
	Open func(ctx context.Context, opts txn.Options) (*txn.Ledger, error)
	// ReadOnly is why the visitor cannot give verdicts, or "" if they can.
	ReadOnly string
	// Account names the visitor, if they signed in to a server.
	Account string
	// Server is the address at which clients reach that server.
	Server string

	local *Local // if that serves it
}

// A request is a request in progress, for a page or with a verdict.
type request struct {
	Visit
	w      http.ResponseWriter
	r      *http.Request
	name   string
	form   url.Values // the query, or what was posted
	ledger *txn.Ledger
	notes  []string
}

// maxForm has room for an entry of the largest size, with every byte escaped.
const maxForm = 1 << 20

// Serve answers a request that [Admit] let in. name is its path within the project's folder.
func (v Visit) Serve(w http.ResponseWriter, r *http.Request, name string) {
	q := &request{Visit: v, w: w, r: r, name: name, form: r.URL.Query()}
	handle := pageNamed(name)
	if r.Method == http.MethodPost {
		handle = verdictNamed(name)
	}
	err := q.run(handle)
	if to, ok := errors.AsType[moved](err); ok {
		w.Header().Set("Location", string(to))
		w.WriteHeader(http.StatusSeeOther)
		return
	}
	if err != nil {
		q.tell(statusOf(err), render.Message(err.Error()))
	}
}

// run checks the request, opens the ledger and calls handle, which is nil for an unknown path.
func (q *request) run(handle func(*request) error) error {
	switch q.r.Method {
	case http.MethodGet, http.MethodHead:
	case http.MethodPost:
		if q.ReadOnly != "" {
			return failure{http.StatusForbidden, "These pages are read-only: " + q.ReadOnly + "."}
		}
		form, err := ReadForm(q.w, q.r)
		if err != nil {
			return err
		}
		q.form = form
	default:
		q.w.Header().Set("Allow", "GET, HEAD, POST")
		return failure{http.StatusMethodNotAllowed, "These pages take only GET and POST."}
	}
	if handle == nil {
		return failure{http.StatusNotFound, "There is no such page."}
	}
	l, err := q.Open(q.r.Context(), txn.Options{
		Task:   q.form.Get("task"),
		Notify: func(s string) { q.notes = append(q.notes, render.Message(s)) },
	})
	if err != nil {
		return err
	}
	q.ledger = l
	return handle(q)
}

// ReadForm returns what was posted.
func ReadForm(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if r.ParseForm() != nil {
		return nil, failure{http.StatusBadRequest, "The form is damaged, or over 1 MiB; send less."}
	}
	return r.PostForm, nil
}

// A failure is an error that is not the ledger's.
type failure struct {
	status  int
	message string
}

func (f failure) Error() string { return f.message }

// moved says that a page is at another address, which is relative to its own.
type moved string

func (m moved) Error() string { return "the page is at " + string(m) }

func statusOf(err error) int {
	if f, ok := errors.AsType[failure](err); ok {
		return f.status
	}
	switch {
	case errors.Is(err, ops.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, ops.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, ops.ErrRefused):
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}

// tell answers with one message, and any remarks of the ledger's.
func (q *request) tell(status int, message string) {
	back := link{"Back to the start", strings.Repeat("../", strings.Count(q.name, "/")) + "./"}
	if q.r.Method == http.MethodPost {
		back = link{"Back to the review", "review"}
	}
	writeMessage(q.w, q.r, status, strings.Join(append([]string{message}, q.notes...), "\n"), back)
}
