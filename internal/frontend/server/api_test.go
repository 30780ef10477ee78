package server

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/local/store"
)

// another returns a second replica, with a cache of its own.
func (f *fixture) another() *fixture {
	other := serveHub(f.t, filepath.Join(f.data, "hub.db"), f.t.TempDir(), Config{})
	other.tokens = f.tokens
	return other
}

func TestATaskIsHandedOverBetweenReplicas(t *testing.T) {
	f := newFixture(t, Config{})
	f.add(`{"kind":"goal","text":"Order history under 50 ms","task":"slow-orders"}`)
	f.add(`{"kind":"dead-end","text":"Raise the pool limit","observed":"p99 moved 2 ms","on":["db/./pool.go"]}`)
	rule := f.add(`{"kind":"constraint","text":"Leave payments alone","task":"slow-orders"}`)
	other := f.another()
	other.has(other.want(200, hub.Reader, "GET /pending", "").body, rule)
	other.want(200, hub.Reviewer, "POST /entries/"+rule[:8]+"/approve", "")

	f.has(f.want(200, hub.Reader, "GET /brief?task=slow-orders", "").text("brief"), "Order history under 50 ms", "Leave payments alone", "Raise the pool limit")
	f.has(f.want(200, hub.Reader, "GET /search?query=pool", "").body, `"on":["db/pool.go"]`)
	f.has(f.want(200, hub.Agent, "POST /entries/"+rule+"/close", `{"why":"in my way"}`).body, `"status":"current"`, `"action":"close"`)
	f.has(f.want(200, hub.Agent, "GET /brief", "").text("brief"), "slow-orders") // it is listed, and is nobody's by default
	f.want(400, hub.Agent, "POST /entries", `{"kind":"todo","text":"Add the index"}`)

	// Only the reviewer's events are signed, and a fold of the hub's events agrees.
	events := must(f.hub.Since(t.Context(), must(f.hub.Project(t.Context(), "shop")), store.Cursor{}, 100)).Events
	for _, e := range events {
		if signed := e.Signer != ""; signed != (e.Op == ledger.OpApprove || e.Op == ledger.OpReviewers) || signed != e.Actor.Person || e.Private {
			t.Errorf("event %s", e.Data)
		}
	}
	if got := ledger.Fold(events)[ledger.Hash(rule)]; got.Authority != "approved" {
		t.Errorf("a clone would see %+v", got)
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	f := newFixture(t, Config{})
	for _, c := range []struct {
		status           int
		line, body, says string
	}{
		{400, "POST /entries", `{"kind":"goal","text":"a","task":"new","private":true}`, "no private entries"},
		{400, "POST /entries", `{"kind":"note","text":"a","on":["../b"]}`, "not in the project"},
		{400, "POST /entries", `{"kind":"note","text":"a","on":["/b"]}`, "not in the project"},
		{400, "POST /entries", `{"kind":"note","txet":"a"}`, "unknown field"},
		{400, "POST /entries", `{"kind":"note"`, "whole JSON object"},
		{400, "POST /entries", ``, "kind"},
		{400, "POST /entries", `{"kind":"note","text":"` + strings.Repeat("a ", 40_000) + `"}`, "KiB"},
		{413, "POST /entries", strings.Repeat(" ", maxBody+1), "32 MiB"},
		{404, "POST /entries", `{"kind":"note","text":"a","because":["abcdef12"]}`, "unknown id"},
		{404, "POST /effects/none/settle", `{"outcome":"done"}`, "no effect"},
		{400, "POST /tokens", `{"name":"ci","role":"owner"}`, "unknown role"},
		{404, "POST /tokens/%00/revoke", ``, "no token"},
		{404, "GET /brief?task=none", ``, "no task"},
		{404, "GET /entires", ``, "no such route"},
		{405, "PUT /entries", `{}`, "only GET, POST"},
		{405, "GET /effects/mail/settle", ``, "only POST"},
		{400, "GET /entries?limit=0", ``, "1 to 500"},
		{400, "GET /entries?all=yes", ``, "true or false"},
		{400, "GET /entries?knid=note", ``, "unknown"},
		{400, "GET /entries?after=abc", ``, "start again"},
		{400, "GET /tasks?after=abc", ``, "start again"},
	} {
		f.has(f.want(c.status, hub.Admin, c.line, c.body).text("detail"), c.says)
	}
	if end := must(f.hub.State(t.Context(), must(f.hub.Project(t.Context(), "shop")))).End; end.Seq != 1 {
		t.Errorf("the project has %d events", end.Seq)
	}
	f.has(f.want(200, hub.Reader, "GET /tasks", "").body, `"items":[]`)
}

func TestAPastedTokenIsNotStored(t *testing.T) {
	f := newFixture(t, Config{})
	if got := f.want(200, hub.Agent, "POST /entries", `{"kind":"note","text":"I was given `+f.tokens[hub.Agent]+`"}`).text("text"); got != "I was given [redacted]" {
		t.Errorf("the note says %q", got)
	}
}

func TestPagesCoverAListWhileItGrows(t *testing.T) {
	f := newFixture(t, Config{})
	for path, add := range map[string]func(name string) string{
		"/entries": func(name string) string { return f.add(`{"kind":"note","text":"` + name + `"}`) },
		"/pending": func(name string) string { return f.add(`{"kind":"decision","text":"` + name + `"}`) },
		"/tasks": func(name string) string {
			return f.want(200, hub.Agent, "POST /tasks", `{"name":"`+name+`"}`).text("id")
		},
		"/effects": func(name string) string {
			return f.want(201, hub.Agent, "POST /effects", `{"key":"`+name+`"}`).text("id")
		},
	} {
		var want, got []string
		for i := range 5 {
			want = slices.Insert(want, 0, add(fmt.Sprint("n", i)))
		}
		query := "?limit=2"
		if path == "/entries" {
			query += "&kind=note"
		}
		for r := f.want(200, hub.Reader, "GET "+path+query, ""); ; r = f.want(200, hub.Reader, "GET "+path+query+"&after="+r.text("next"), "") {
			for _, item := range r.json()["items"].([]any) {
				got = append(got, item.(map[string]any)["id"].(string))
			}
			if add(fmt.Sprint("later", len(got))); r.text("next") == "" {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q, not %q", path, got, want)
		}
	}
}

func TestAnEffectIsClaimedOnce(t *testing.T) {
	f := newFixture(t, Config{})
	other := f.another()
	const claim = `{"key":"mail/1.4","target":"list"}`
	first := f.want(201, hub.Agent, "POST /effects", claim, keyHeader, `"one"`)
	if again := other.want(201, hub.Agent, "POST /effects", claim, keyHeader, "one"); again.body != first.body || again.header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("the replay: %v", again)
	}
	f.has(f.want(422, hub.Agent, "POST /effects", `{"key":"other"}`, keyHeader, "one").body, "key-reused")
	f.has(f.want(409, hub.Reviewer, "POST /effects", claim, keyHeader, "one").body, `"refused"`, "in doubt") // keys are each caller's own
	f.has(f.want(409, hub.Agent, "POST /effects", `{"key":"reworded","target":"list"}`).body, "same target")
	f.want(400, hub.Agent, "POST /effects", claim, keyHeader, `""`)
	f.want(400, hub.Admin, "POST /tokens", `{"name":"ci","role":"agent"}`, keyHeader, "one")

	f.want(409, hub.Agent, "POST /effects/mail%2F1.4/settle", `{"outcome":"not-done"}`)
	other.want(200, hub.Reviewer, "POST /effects/mail%2F1.4/settle", `{"outcome":"not-done"}`)
	f.has(f.want(200, hub.Reader, "GET /effects/mail%2F1.4", "").body, `"state":"not-done"`)
	f.want(409, hub.Reviewer, "POST /effects", claim, keyHeader, "one") // a refusal is replayed too
	f.want(201, hub.Agent, "POST /effects", claim, keyHeader, "two")
	f.want(404, hub.Reader, "GET /effects/other", "")
}

func TestARepeatInProgressIsTurnedAway(t *testing.T) {
	f := newFixture(t, Config{})
	replies := make(chan response, 2)
	err := f.replica.Take(t.Context(), must(f.hub.Project(t.Context(), "shop")), "", func(*replica.Turn) error {
		for range 2 { // whichever comes first waits for this turn to end
			go func() {
				replies <- f.send(f.tokens[hub.Agent], "POST "+shop+"/effects", `{"key":"mail"}`, keyHeader, "one")
			}()
		}
		f.has((<-replies).body, `"status":409`, "in-progress")
		return nil
	})
	if r := <-replies; err != nil || r.status != 201 {
		t.Errorf("the first: %v, %v", r, err)
	}
}

func TestARedactionLeavesNoCopy(t *testing.T) {
	f := newFixture(t, Config{})
	other := f.another()
	const entry = `{"kind":"note","text":"The vault opens with quillwort"}`
	id := f.want(200, hub.Agent, "POST /entries", entry, keyHeader, "one").text("id")
	other.want(200, hub.Agent, "POST /entries/"+id+"/close", `{"why":"quillwort no longer works"}`)
	f.has(f.want(200, hub.Agent, "POST /entries/"+id+"/redact", "").body, "quillwort") // it only asks
	f.want(200, hub.Reviewer, "POST /entries/"+id+"/approve", "")
	other.has(other.want(200, hub.Reader, "GET /entries/"+id, "").body, `"status":"redacted"`)
	f.want(410, hub.Agent, "POST /entries", entry, keyHeader, "one")
	f.want(409, hub.Agent, "POST /entries", entry, keyHeader, "two")

	for _, dir := range []string{f.data, other.data} {
		err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && bytes.Contains(must(os.ReadFile(path)), []byte("quillwort")) {
				t.Errorf("%s still has the text", path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFaultIsCountedAndNotDisclosed(t *testing.T) {
	f := newFixture(t, Config{})
	if err := os.WriteFile(filepath.Join(f.data, "cache"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, r := range []response{
		f.want(503, hub.Agent, "POST /entries", `{"kind":"note","text":"a"}`),
		f.want(200, hub.Agent, "POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_brief"}}`),
	} {
		if f.has(r.body, "cannot use its storage"); strings.Contains(r.body, f.data) {
			t.Errorf("a path is disclosed: %s", r.body)
		}
	}
	if err := f.hub.Close(); err != nil || f.send("", "GET /readyz", "").status != 503 || f.send("", "GET /healthz", "").status != 200 {
		t.Errorf("with no database a server is alive and not ready: %v", err)
	}
	scraped := httptest.NewRecorder()
	f.Metrics().ServeHTTP(scraped, httptest.NewRequest("GET", "/metrics", nil))
	f.has(scraped.Body.String(), `baton_requests_total{route="addEntry",status="503"} 1`, `baton_request_duration_seconds_bucket{route="addEntry",le="+Inf"} 1`,
		`baton_request_duration_seconds_count{route="addEntry"} 1`, "# TYPE go_goroutines gauge\ngo_goroutines ")
}
