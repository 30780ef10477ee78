package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops/txn"
)

// routes is the whole API. The server and its OpenAPI document are both made from it.
func routes() []route {
	const project = "/v1/projects/{project}"
	var (
		task   = parameter{name: "task", kind: "string", about: "a task's name or id"}
		kind   = parameter{name: "kind", kind: "string", about: "only entries of this kind"}
		key    = parameter{name: "key", kind: "string", about: "only the versions of the value with this key"}
		all    = parameter{name: "all", kind: "boolean", about: "withdrawn entries too"}
		limit  = parameter{name: "limit", kind: "integer", about: "the most items to return", maximum: 500}
		after  = parameter{name: "after", kind: "string", about: "the next of the page before"}
		cursor = parameter{name: "after", kind: "string", about: "the cursor of the page before"}
		words  = parameter{name: "query", kind: "string", about: "words to look for"}
		size   = parameter{name: "budget", kind: "integer", about: "in estimated tokens", maximum: 100_000}
	)
	return []route{
		get("health", "/healthz", "",
			"Say that the process is running", plain(alive)),
		get("readiness", "/readyz", "",
			"Say whether the database answers", plain(ready)),
		get("openAPI", "/v1/openapi.json", "",
			"Get this document", plain(describeAPI)),
		get("serverMetadata", metadataPath, "",
			"Find the OIDC issuer", plain(describeResource)),
		get("mcpMetadata", metadataPath+project+"/mcp", "",
			"Find the OIDC issuer for a project's MCP address", plain(describeResource)),

		get("getBrief", project+"/brief", hub.Reader,
			"Get the brief of a task, or of the project", onLedger(getBrief), task, words, size),
		get("listEntries", project+"/entries", hub.Reader,
			"List entries, newest first", onLedger(listEntries), task, kind, key, all, limit, after),
		get("getEntry", project+"/entries/{id}", hub.Reader,
			"Get an entry with its history", onLedger(getEntry)),
		get("search", project+"/search", hub.Reader,
			"Find the entries that best match some words", onLedger(search), words, kind, all, limit),
		get("listPending", project+"/pending", hub.Reader,
			"List what waits for review, newest first", onLedger(listPending), limit, after),
		get("listTasks", project+"/tasks", hub.Reader,
			"List tasks, unfinished ones first", onLedger(listTasks), limit, after),
		get("listEffects", project+"/effects", hub.Reader,
			"List effects, newest first", onLedger(listEffects), limit, after),
		get("getEffect", project+"/effects/{key}", hub.Reader,
			"Get the state of an effect", onLedger(getEffect).keyed()),

		write("addEntry", project+"/entries", hub.Agent,
			"Record an entry", onLedger(addEntry), task),
		write("closeEntry", project+"/entries/{id}/close", hub.Agent,
			"Close an entry, or ask a reviewer to", onLedger(closeEntry)),
		write("redactEntry", project+"/entries/{id}/redact", hub.Agent,
			"Erase an entry's text, or ask a reviewer to", onLedger(redactEntry)),
		write("startTask", project+"/tasks", hub.Agent,
			"Start or reopen a task", onLedger(startTask)),
		write("finishTask", project+"/tasks/{task}/finish", hub.Agent,
			"Finish a task", onLedger(finishTask)),
		write("beginEffect", project+"/effects", hub.Agent,
			"Claim an outside action; act only on 201", onLedger(beginEffect).created(), task),
		write("settleEffect", project+"/effects/{key}/settle", hub.Agent,
			"Say how an effect ended", onLedger(settleEffect)),

		readOrWrite("useValues", project+"/values",
			"Get, list, put and delete values, all or none; a reader only reads", onLedger(useValues)),
		readOrWrite("useMemory", project+"/memory",
			"Carry out a command of Anthropic's memory tool; a reader only views", onLedger(useMemory)),

		write("approveEntry", project+"/entries/{id}/approve", hub.Reviewer,
			"Approve a proposal or a challenge", onLedger(approveEntry)),
		write("rejectEntry", project+"/entries/{id}/reject", hub.Reviewer,
			"Reject a proposal or a challenge", onLedger(rejectEntry)),
		write("setPolicy", project+"/policy", hub.Admin,
			"Say which entries wait for review", onLedger(setPolicy)),

		get("pullEvents", project+"/events", hub.Reader,
			"Get events for a clone, in the order of their arrival", plain(pullEvents), cursor),
		write("pushEvents", project+"/events", hub.Agent,
			"Store a clone's events", plain(pushEvents)),
		get("listReviewers", project+"/reviewers", hub.Reader,
			"List the keys whose signature makes an event a person's", onLedger(listReviewers)),
		write("addReviewer", project+"/reviewers", hub.Admin,
			"List a public SSH key, so that its holder can approve in a clone", onLedger(addReviewer)),
		write("removeReviewer", project+"/reviewers/remove", hub.Admin,
			"Take a key off that list", onLedger(removeReviewer)),

		get("listTokens", project+"/tokens", hub.Admin,
			"List tokens, newest first", plain(listTokens), limit, after),
		post("createToken", project+"/tokens", hub.Admin,
			"Make a token; only this reply has its secret", plain(createToken).created()),
		post("revokeToken", project+"/tokens/{id}/revoke", hub.Admin,
			"Revoke a token", plain(revokeToken)),

		post("mcp", project+"/mcp", hub.Reader, "Send one message of MCP's stateless streamable HTTP",
			handler{
				stream: serveMCP,
				status: http.StatusOK,
				in:     reflect.TypeFor[schema](),
				out:    reflect.TypeFor[schema](),
			}),
	}
}

// A route is one operation of the API.
type route struct {
	name, method, path, summary string
	role                        hub.Role // the lowest that may use it; "" if it needs no token
	writes                      bool     // it may write to the ledger, and so takes an Idempotency-Key
	mayOnlyRead                 bool     // it may not write after all, so it waits for a turn only if it has a key
	query                       []parameter
	handler
}

// A parameter is one that a route accepts in its query.
type parameter struct {
	name, kind, about string
	maximum           int // of an integer
}

// A handler has do, whose value is the reply, or stream, which writes its own.
type handler struct {
	do      func(context.Context, *call) (any, error)
	stream  func(context.Context, *call)
	status  int
	in, out reflect.Type
}

// none is the body of a request that has none.
type none struct{}

func get(name, path string, role hub.Role, summary string, h handler, query ...parameter) route {
	return route{name: name, method: http.MethodGet, path: path, summary: summary, role: role, query: query, handler: h}
}

func post(name, path string, role hub.Role, summary string, h handler) route {
	return route{name: name, method: http.MethodPost, path: path, summary: summary, role: role, handler: h}
}

func write(name, path string, role hub.Role, summary string, h handler, query ...parameter) route {
	rt := post(name, path, role, summary, h)
	rt.writes = true
	rt.query = query
	return rt
}

// readOrWrite is for a request whose body says which. The ledger refuses a reader's write.
func readOrWrite(name, path, summary string, h handler) route {
	rt := write(name, path, hub.Reader, summary, h)
	rt.mayOnlyRead = true
	return rt
}

// plain returns a handler that decodes the request's body into In, and replies with Out.
func plain[In, Out any](fn func(context.Context, *call, In) (Out, error)) handler {
	do := func(ctx context.Context, c *call) (any, error) {
		var in In
		if len(c.body) > 0 {
			if err := jsonl.DecodeStrict(c.body, &in); err != nil {
				return nil, invalid("bad request body: " + err.Error())
			}
		}
		return fn(ctx, c, in)
	}
	return handler{do: do, status: http.StatusOK, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out]()}
}

// onLedger is [plain] for a function that needs the project's ledger.
func onLedger[In, Out any](fn func(context.Context, *call, *txn.Ledger, In) (Out, error)) handler {
	return plain(func(ctx context.Context, c *call, in In) (out Out, err error) {
		l, err := c.ledger(ctx)
		if err != nil {
			return out, err
		}
		return fn(ctx, c, l, in)
	})
}

func (h handler) created() handler {
	h.status = http.StatusCreated
	return h
}

// keyed has the ledger return only the effect that the path names.
func (h handler) keyed() handler {
	do := h.do
	h.do = func(ctx context.Context, c *call) (any, error) {
		c.effect = c.r.PathValue("key")
		return do(ctx, c)
	}
	return h
}
