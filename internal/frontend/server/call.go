package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// A call is one request in progress.
type call struct {
	*Server
	route  route
	w      http.ResponseWriter
	r      *http.Request
	caller caller
	body   []byte
	effect string        // if set, the ledger lists only the effect with this key
	turn   *replica.Turn // the project's turn to write, while this call has it
	notes  []string      // the ledger's remarks
	names  func() (hosted.Names, error)
}

func (c *call) readBody() error {
	tooLarge := problem{http.StatusRequestEntityTooLarge, "too-large", "a request's body is at most 32 MiB; send less"}
	if c.r.ContentLength > maxBody {
		return tooLarge
	}
	body, err := io.ReadAll(c.r.Body)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	}
	if err != nil {
		return invalid("the request's body did not arrive whole; send it again")
	}
	c.body = body
	return nil
}

// host returns the project as an agent with the caller's role may use it.
func (c *call) host() *hosted.Host {
	p := c.caller.project
	h := &hosted.Host{
		Project: p.Name,
		Name:    c.caller.name,
		ID:      c.caller.id,
		Effect:  c.effect,
		Names:   c.names,
		Read:    c.replica.Reader(p),
		Write:   c.replica.Writer(p),
	}
	if c.turn != nil {
		h.Read = c.turn.Transact
		h.Write = c.turn.Transact
	}
	h.Read = h.Read.Explained(c.hideInternal)
	h.Write = h.Write.Explained(c.hideInternal)
	if !c.caller.role.Includes(hub.Agent) {
		h.Write = nil
	}
	return h
}

// open opens the project for the JSON API or the pages, where a reviewer is a person.
func (c *call) open(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
	h := c.host()
	if c.caller.role.Includes(hub.Reviewer) {
		h.Reviewer = c.replica.Reviewer()
	}
	return ops.Open(hosted.With(ctx, h), opts)
}

// ledger opens the project for the task that the request names.
func (c *call) ledger(ctx context.Context) (*txn.Ledger, error) {
	task := c.r.PathValue("task")
	if task == "" {
		task = c.query("task")
	}
	return c.open(ctx, txn.Options{Task: task, Notify: func(s string) { c.notes = append(c.notes, s) }})
}

// serveMCP never signs as a reviewer: whatever the role, the caller is a model.
func serveMCP(ctx context.Context, c *call) {
	if err := jsonl.Check(c.body); err != nil {
		c.send(c.failure(invalid("bad request body: it is " + err.Error())))
		return
	}
	r := c.r.WithContext(hosted.With(ctx, c.host()))
	r.Body = io.NopCloser(bytes.NewReader(c.body))
	c.mcp.ServeHTTP(c.w, r)
}

func (c *call) query(name string) string { return c.r.URL.Query().Get(name) }

// number and flag return a parameter that checkQuery has accepted, or zero.
func (c *call) number(name string) int {
	n, _ := strconv.Atoi(c.query(name))
	return n
}

func (c *call) flag(name string) bool { return c.query(name) == "true" }

// checkQuery refuses a parameter that would otherwise be ignored.
func (c *call) checkQuery() error {
	for name, values := range c.r.URL.Query() {
		i := slices.IndexFunc(c.route.query, func(p parameter) bool { return p.name == name })
		if i < 0 || len(values) > 1 {
			return invalid(fmt.Sprintf("the parameter %q is unknown here, or repeated; see /v1/openapi.json", name))
		}
		p := c.route.query[i]
		switch {
		case p.kind == "boolean" && values[0] != "true" && values[0] != "false":
			return invalid(name + " must be true or false")
		case p.kind == "integer" && (c.number(name) < 1 || c.number(name) > p.maximum):
			return invalid(name + " must be a whole number from 1 to " + strconv.Itoa(p.maximum))
		}
	}
	return nil
}

// answer runs the route. If that fails, it returns both the error and the reply that reports it.
func (c *call) answer(ctx context.Context) (hub.Reply, error) {
	if err := c.checkQuery(); err != nil {
		return c.failure(err), err
	}
	value, err := c.route.do(ctx, c)
	if err != nil {
		return c.failure(err), err
	}
	return encode(c.route.status, value), nil
}

// encode is given only plain data, so it cannot fail.
func encode(status int, value any) hub.Reply {
	body, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return hub.Reply{Status: status, Body: append(body, '\n')}
}

func (c *call) send(r hub.Reply) {
	c.w.Header().Set("Content-Type", "application/json")
	if r.Status >= http.StatusBadRequest {
		c.w.Header().Set("Content-Type", problemType)
	}
	if r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable {
		c.w.Header().Set("Retry-After", "1")
	}
	c.w.WriteHeader(r.Status)
	_, _ = c.w.Write(r.Body) // it fails only if the client has gone
}
