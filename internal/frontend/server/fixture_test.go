package server

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
)

const shop = "/v1/projects/shop"

// A fixture is a server on loopback with the projects shop and blog.
type fixture struct {
	*Server
	t         testing.TB
	data, url string
	tokens    map[hub.Role]string // shop's
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newFixture(t testing.TB, c Config) *fixture {
	data := t.TempDir()
	f := serveHub(t, filepath.Join(data, "hub.db"), data, c)
	for _, name := range []string{"shop", "blog"} {
		must(replica.CreateProject(t.Context(), f.hub, name))
	}
	for _, role := range hub.Roles() {
		f.tokens[role] = f.token("shop", role, time.Now()).Secret
	}
	return f
}

func serveHub(t testing.TB, db, data string, c Config) *fixture {
	h := must(hub.Open(t.Context(), db))
	t.Cleanup(func() { _ = h.Close() })
	web := httptest.NewUnstartedServer(nil)
	f := &fixture{t: t, data: data, url: "http://" + web.Listener.Addr().String(), tokens: map[hub.Role]string{}}
	if c.Cache, c.URL = filepath.Join(data, "cache"), f.url; c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	c.Journal = must(hub.OpenJournal(t.Context(), filepath.Join(t.TempDir(), "journal.db")))
	t.Cleanup(func() { _ = c.Journal.Close() })
	f.Server = must(New(t.Context(), h, c))
	web.Config.Handler = f.Server
	web.Start()
	t.Cleanup(web.Close)
	return f
}

// token makes one that was valid for a day from a time.
func (f *fixture) token(project string, role hub.Role, from time.Time) hub.Token {
	ctx := f.t.Context()
	return must(f.hub.CreateToken(ctx, must(f.hub.Project(ctx, project)), "a-"+string(role), role, from, 1))
}

type response struct {
	status int
	header http.Header
	body   string
}

func (r response) json() (v map[string]any) {
	_ = json.Unmarshal([]byte(r.body), &v) // a test then misses what it looks for
	return v
}

func (r response) text(member string) string {
	s, _ := r.json()[member].(string)
	return s
}

// send makes a request like "GET /healthz". headers are names and values.
func (f *fixture) send(token, line, body string, headers ...string) response {
	method, path, _ := strings.Cut(line, " ")
	req := must(http.NewRequestWithContext(f.t.Context(), method, f.url+path, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	res := must(http.DefaultClient.Do(req))
	defer func() { _ = res.Body.Close() }()
	return response{res.StatusCode, res.Header, string(must(io.ReadAll(res.Body)))}
}

// want makes a request like "GET /brief" in shop, and checks its status.
func (f *fixture) want(status int, role hub.Role, line, body string, headers ...string) response {
	f.t.Helper()
	r := f.send(f.tokens[role], strings.Replace(line, " ", " "+shop, 1), body, headers...)
	if r.status != status {
		f.t.Fatalf("%s as %s: status %d, not %d: %s", line, role, r.status, status, r.body)
	}
	return r
}

func (f *fixture) add(body string) (id string) {
	f.t.Helper()
	return f.want(200, hub.Agent, "POST /entries", body).text("id")
}

func (f *fixture) has(text string, parts ...string) {
	f.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
