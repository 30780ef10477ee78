package server

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/view"
)

const problemType = "application/problem+json"

// A problem is an error in the form of RFC 9457. Code is for programs, and Detail for people.
type problem struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (p problem) Error() string { return p.Detail }

// An effectProblem is a problem together with the earlier effect, if any, that blocks a new one.
type effectProblem struct {
	problem
	Effect *view.Effect `json:"effect,omitempty"`
}

func invalid(detail string) problem { return problem{http.StatusBadRequest, "invalid", detail} }

func notFound(detail string) problem { return problem{http.StatusNotFound, "not-found", detail} }

func forbidden(detail string) problem { return problem{http.StatusForbidden, "forbidden", detail} }

// conflict is for a request that the project's state does not allow.
func conflict(code, detail string) problem { return problem{http.StatusConflict, code, detail} }

// problemOf returns what a caller is told of an error. A fault of the server's own may
// name its files and hosts, so that goes only to the log.
func (c *call) problemOf(err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	detail := render.Message(err.Error())
	switch {
	case errors.Is(err, ops.ErrInvalid):
		return invalid(detail)
	case errors.Is(err, ops.ErrNotFound):
		return notFound(detail)
	case errors.Is(err, ops.ErrRefused):
		return conflict("refused", detail)
	case errors.Is(err, hub.ErrInProgress):
		return conflict("in-progress",
			"a request with this "+keyHeader+" is still being carried out; send it again in a moment")
	}
	clientGone := c.r.Context().Err() != nil
	if !clientGone {
		c.config.Log.Error("a request failed", "route", c.route.name, "project", c.caller.project.Name, "error", err)
	}
	return problem{http.StatusServiceUnavailable, "unavailable",
		"the server cannot use its storage just now, and a write may or may not have been made; try again"}
}

func (c *call) failure(err error) hub.Reply {
	p, ok := errors.AsType[effectProblem](err)
	if !ok {
		p.problem = c.problemOf(err)
	}
	return encode(p.Status, p)
}

// hideInternal lets the ledger's own errors through, and hides the server's.
func (c *call) hideInternal(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, ops.ErrInvalid) || errors.Is(err, ops.ErrNotFound) || errors.Is(err, ops.ErrRefused) {
		return err
	}
	return c.problemOf(err)
}

const apiRoot = "/v1/"

// refuseUnknown answers a request that matches no route of the API. The mux would send plain text, not a problem.
func (s *Server) refuseUnknown(w http.ResponseWriter, r *http.Request) {
	p := notFound("there is no such route; /v1/openapi.json lists them")
	if allowed := s.methodsAt(r.URL); allowed != "" {
		w.Header().Set("Allow", allowed)
		p = problem{http.StatusMethodNotAllowed, "wrong-method", "this route takes only " + allowed}
	}
	c := &call{Server: s, w: w, r: r}
	c.send(c.failure(p))
}

// methodsAt lists the methods for which an address has a route, as the header Allow does.
func (s *Server) methodsAt(address *url.URL) string {
	var methods []string
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		_, pattern := s.mux.Handler(&http.Request{Method: method, URL: address})
		if pattern != apiRoot && pattern != anyPath {
			methods = append(methods, method)
		}
	}
	return strings.Join(methods, ", ")
}
