package server

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/baton/baton/internal/hosting/hub"
)

// A use is a request that a route accepts, and who may make it. It is written out apart
// from the route table, so that a slip there shows.
type use struct{ roles, query, body string }

const (
	anyone    = ""
	readers   = "reader agent reviewer admin"
	agents    = "agent reviewer admin"
	reviewers = "reviewer admin"
	admins    = "admin"
)

const someKey = `{"key":"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA5TNbo4GVKGe6Mw+1cVbpIn0WzUGiB0Z0PciLhzFCn9"}`

var uses = map[string]use{
	"health": {roles: anyone}, "readiness": {roles: anyone}, "openAPI": {roles: anyone}, "serverMetadata": {roles: anyone}, "mcpMetadata": {roles: anyone},
	"getBrief": {roles: readers}, "listEntries": {roles: readers}, "getEntry": {roles: readers}, "listPending": {roles: readers},
	"listTasks": {roles: readers}, "listEffects": {roles: readers}, "getEffect": {roles: readers}, "search": {readers, "?query=index", ""},
	"mcp":          {readers, "", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`},
	"useValues":    {readers, "", `{"operations":[{"op":"list"}]}`},
	"useMemory":    {readers, "", `{"command":"view","path":"/memories"}`},
	"addEntry":     {agents, "", `{"kind":"note","text":"note NAME"}`},
	"closeEntry":   {agents, "", `{"why":"done"}`},
	"redactEntry":  {roles: agents},
	"startTask":    {agents, "", `{"name":"other-NAME"}`},
	"finishTask":   {roles: agents},
	"beginEffect":  {agents, "", `{"key":"other-NAME"}`},
	"settleEffect": {agents, "", `{"outcome":"done"}`},
	"approveEntry": {roles: reviewers}, "rejectEntry": {roles: reviewers},
	"pullEvents": {roles: readers}, "listReviewers": {roles: readers}, "pushEvents": {agents, "", `{"events":[]}`},
	"addReviewer": {admins, "", someKey}, "removeReviewer": {admins, "", someKey},
	"setPolicy":  {admins, "", `{"policy":"rulings"}`},
	"listTokens": {roles: admins}, "revokeToken": {roles: admins}, "createToken": {admins, "", `{"name":"ci","role":"agent"}`},
}

// target makes what a route's path names, and returns the request line.
func (f *fixture) target(rt route, name string) string {
	id := ""
	switch {
	case strings.Contains(rt.path, "/entries/"):
		id = f.add(`{"kind":"decision","text":"Use the index ` + name + `"}`)
	case strings.Contains(rt.path, "/tokens/"):
		id = f.token("shop", hub.Reader, time.Now()).ID
	case strings.Contains(rt.path, "{task}"):
		f.want(200, hub.Agent, "POST /tasks", `{"name":"`+name+`"}`)
	case strings.Contains(rt.path, "{key}"):
		f.want(200, hub.Agent, "POST /tasks", `{"name":"mail"}`)
		f.want(201, hub.Agent, "POST /effects?task=mail", `{"key":"`+name+`"}`)
	}
	return rt.method + " " + strings.NewReplacer("{project}", "shop", "{id}", id, "{task}", name, "{key}", name).Replace(rt.path) + uses[rt.name].query
}

func TestEveryRouteAgainstEveryCaller(t *testing.T) {
	f := newFixture(t, Config{OIDC: OIDC{Issuer: newIssuer(t).url, Claim: "roles"}})
	project := must(f.hub.Project(t.Context(), "shop"))
	revoked := f.token("shop", hub.Admin, time.Now())
	must(f.hub.RevokeToken(t.Context(), project, revoked.ID))
	strangers := map[string]int{
		"": 401, "nonsense": 401, hub.TokenPrefix + "0": 401, revoked.Secret: 401,
		f.token("shop", hub.Admin, time.Now().AddDate(0, 0, -2)).Secret: 401, f.token("blog", hub.Admin, time.Now()).Secret: 403,
	}
	described := f.send("", "GET /v1/openapi.json", "")
	if len(uses) != len(routes()) {
		t.Errorf("%d uses for %d routes", len(uses), len(routes()))
	}
	for i, rt := range routes() {
		u, listed := uses[rt.name]
		if !listed {
			t.Fatalf("the route %s is not tested", rt.name)
		}
		try := func(who, token string, want int, line, name string) {
			before := must(f.hub.State(t.Context(), project)).End
			r := f.send(token, line, strings.ReplaceAll(u.body, "NAME", name))
			if u.roles == anyone {
				want = 200
			}
			if r.status != want || want >= 400 && must(f.hub.State(t.Context(), project)).End != before {
				t.Errorf("%s as %s: status %d, not %d, or a refusal that wrote: %s", line, who, r.status, want, r.body)
			}
			checkDescribed(t, described, rt, r)
		}
		line := f.target(rt, fmt.Sprint("n", i))
		for token, want := range strangers {
			try("a stranger", token, want, line, "stranger")
		}
		for _, role := range hub.Roles() {
			name, want := fmt.Sprint("n", i, "-", role), 403
			if strings.Contains(u.roles, string(role)) {
				want = rt.status
			}
			try(string(role), f.tokens[role], want, f.target(rt, name), name)
		}
	}
	if other, absent := f.send(f.tokens[hub.Admin], "GET /v1/projects/blog/brief", ""), f.send(f.tokens[hub.Admin], "GET /v1/projects/none/brief", ""); other.body != absent.body {
		t.Errorf("a token can tell which projects exist: %s%s", other.body, absent.body)
	}
}

// checkDescribed validates a response by the OpenAPI document that is served.
func checkDescribed(t *testing.T, described response, rt route, r response) {
	t.Helper()
	doc := response{body: strings.ReplaceAll(described.body, "#/components/schemas/", "#/$defs/")}.json()
	at := func(names ...string) map[string]any {
		v := doc
		for _, name := range names {
			if v, _ = v[name].(map[string]any); v == nil {
				t.Fatalf("the document has no %q", names)
			}
		}
		return v
	}
	status := strconv.Itoa(r.status)
	if r.status >= 400 {
		status = "default"
	}
	form := at("paths", rt.path, strings.ToLower(rt.method), "responses", status, "content", r.header.Get("Content-Type"), "schema")
	form["$defs"] = at("components", "schemas")
	var s jsonschema.Schema
	if err := s.UnmarshalJSON(must(json.Marshal(form))); err != nil {
		t.Fatal(err)
	}
	if err := must(s.Resolve(nil)).Validate(r.json()); err != nil {
		t.Errorf("%s does not answer as described: %v", rt.name, err)
	}
}

func TestOtherOriginsAreRefused(t *testing.T) {
	f := newFixture(t, Config{})
	f.want(403, hub.Admin, "GET /brief", "", "Origin", "https://example.com")
	f.want(200, hub.Admin, "GET /brief", "", "Origin", f.url)
}

func TestEachCallerHasARate(t *testing.T) {
	l, now := limits{perSecond: 2}, time.Now()
	for i := range 5 {
		if l.allow("a", now) != (i < 4) {
			t.Errorf("request %d of a burst", i+1)
		}
	}
	if !l.allow("b", now) || !l.allow("a", now.Add(time.Second)) || !l.allow("c", now.Add(time.Hour)) || len(l.buckets) != 1 {
		t.Errorf("callers are apart, refill, and are forgotten: %d buckets", len(l.buckets))
	}

	f := newFixture(t, Config{Rate: 1})
	reader := f.token("shop", hub.Reader, time.Now())
	for f.limits.allow(reader.ID, time.Now().Add(time.Hour)) { // ahead, so that it cannot refill meanwhile
	}
	if r := f.send(reader.Secret, "GET "+shop+"/brief", ""); r.status != 429 || r.header.Get("Retry-After") == "" {
		t.Errorf("over the rate: %v", r)
	}
}
