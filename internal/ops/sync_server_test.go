package ops_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton/internal/frontend/server"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

// A host is a real server on loopback, whose database can be put back and whose network can fail.
type host struct {
	*testing.T
	url    string
	tokens map[hub.Role]string
	empty  string // a copy of the database with no events but the first

	serving atomic.Pointer[server.Server]
	down    atomic.Bool
	deaf    atomic.Bool // pushes are carried out, and their answers lost
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newHost(t *testing.T) *host {
	h := &host{T: t, tokens: map[hub.Role]string{}, empty: t.TempDir()}
	db := must(hub.Open(t.Context(), filepath.Join(h.empty, "hub.db")))
	shop := must(replica.CreateProject(t.Context(), db, "shop"))
	for _, role := range hub.Roles() {
		h.tokens[role] = must(db.CreateToken(t.Context(), shop, string(role), role, time.Now(), 1)).Secret
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	h.restore()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case h.down.Load():
			panic(http.ErrAbortHandler)
		case h.deaf.Load() && r.Method == http.MethodPost:
			h.serving.Load().ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		h.serving.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	h.url = web.URL + "/v1/projects/shop"
	return h
}

func (h *host) restore() {
	dir := h.TempDir()
	if err := os.CopyFS(dir, os.DirFS(h.empty)); err != nil {
		h.Fatal(err)
	}
	db := must(hub.Open(h.Context(), filepath.Join(dir, "hub.db")))
	h.Cleanup(func() { _ = db.Close() })
	h.serving.Store(must(server.New(h.Context(), db, server.Config{Cache: filepath.Join(dir, "cache"), Log: slog.New(slog.DiscardHandler)})))
}

func (h *host) join(p *project) {
	p.Helper()
	_, err := syncer.Sync(h.Context(), p.open(txn.Options{}, "BATON_TOKEN="+h.tokens[hub.Agent]), syncer.SyncOptions{Remote: h.url + "/", Agree: yes})
	p.must(err)
}

func (h *host) call(role hub.Role, method, path, body string) string {
	h.Helper()
	req := must(http.NewRequestWithContext(h.Context(), method, h.url+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+h.tokens[role])
	resp := must(http.DefaultClient.Do(req))
	defer func() { _ = resp.Body.Close() }()
	return resp.Status + " " + string(must(io.ReadAll(resp.Body)))
}

func (h *host) list(key entries.Key) {
	if answer := h.call(hub.Admin, "POST", "/reviewers", fmt.Sprintf(`{"key":%q}`, key.Public)); !strings.Contains(answer, key.Fingerprint) {
		h.Fatal(answer)
	}
}

func TestFiveClonesConvergeThroughAServer(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	tm := newTeamOn(t, h, 5)
	for _, p := range tm.clones[:3] {
		h.list(p.sshKey())
		p.sync()
	}
	tm.converge(t, h.restore)
	for _, e := range must(query.Log(t.Context(), tm.clones[0].person(), view.Filter{All: true})) {
		tm.hub.expect(h.call(hub.Reader, "GET", "/entries/"+e.ID, ""), fmt.Sprintf(`"text":%q`, e.Text), fmt.Sprintf(`"status":%q`, e.Status))
	}
	if refs := tm.hub.logRefs(); len(refs) > 0 {
		t.Errorf("git got %v", refs)
	}
}

func TestAnAgentsTokenCannotApproveInsideALog(t *testing.T) {
	t.Parallel()
	h, p := newHost(t), newProject(t)
	id := p.propose("Drop leftpad")
	p.approve(id)
	private := draft("note", "my own reminder")
	private.Private = true
	p.add(p.person(), private)
	var lines strings.Builder
	for i := range 450 { // more than a batch and a page
		fmt.Fprintf(&lines, `{"kind":"note","text":"note %d"}`+"\n", i)
	}
	must(transfer.Import(t.Context(), p.person(), strings.NewReader(lines.String()), transfer.ImportOptions{Format: "entries"}))
	// Even to pull would change what the approval counts for.
	_, err := syncer.Sync(t.Context(), p.open(txn.Options{Client: "codex"}, "BATON_TOKEN="+h.tokens[hub.Agent]), syncer.SyncOptions{Remote: h.url, PullOnly: true, Agree: yes})
	if !errors.Is(err, ops.ErrRefused) || p.show(id).Status != "current" {
		t.Fatalf("an agent joined: %v", err)
	}
	h.join(p)
	p.expect(h.call(hub.Reader, "GET", "/entries/"+id, "")+p.show(id).Status, `"status":"proposed"`, "!current")
	p.expect(h.call(hub.Reader, "GET", "/search?query=reminder", ""), "200", "!reminder")

	p.expect(h.call(hub.Reviewer, "POST", "/entries/"+id+"/approve", ""), "200")
	p.sync()
	p.expect(p.show(id).Status, "current")
	p.expect(h.call(hub.Reviewer, "POST", "/entries/"+id+"/redact", ""), "200")
	p.sync()
	p.expect(p.stored(), "!leftpad")
	p.sound()

	reader := newProject(t)
	s := must(syncer.Sync(t.Context(), reader.open(txn.Options{Client: "codex"}, "BATON_TOKEN="+h.tokens[hub.Reader]), syncer.SyncOptions{Remote: h.url, PullOnly: true}))
	if s.Received != 455 || reader.state() != p.state() {
		t.Errorf("a reader: %+v", s)
	}
	onDisk := reader.sshKey().SSH + ".pub" // which the server must not read
	p.expect(h.call(hub.Admin, "POST", "/reviewers", fmt.Sprintf(`{"key":%q}`, onDisk)), "400 Bad")
}

func TestAServerSetsABadPartAside(t *testing.T) {
	t.Parallel()
	from, to := newHost(t), newHost(t)
	tm := newTeamOn(t, from, 2)
	for i, p := range tm.clones {
		p.add(p.agent("codex", "s1"), draft("note", fmt.Sprint("note of clone ", i)))
		p.sync()
	}
	page := strings.TrimPrefix(from.call(hub.Reader, "GET", "/events", ""), "200 OK ")
	batch, _, _ := strings.Cut(page, `,"cursor"`)
	batch += "}"
	tm.hub.expect(to.call(hub.Agent, "POST", "/events", strings.Replace(batch, "clone 0", "a forger", 1)), "200", "text that was changed")
	tm.hub.expect(to.call(hub.Reader, "GET", "/entries", ""), "clone 1", "!clone 0", "!forger")
	tm.hub.expect(to.call(hub.Agent, "POST", "/events", `{"events":[{"event":"{}"}]}`), "400")
	tm.hub.expect(to.call(hub.Reader, "GET", "/events?after=1", ""), "400")
}

func TestOneKeyRunsOnceAcrossClones(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	tm := newTeamOn(t, h, 5)
	tally := filepath.Join(t.TempDir(), "tally")
	once := func(p *project, key string) (effects.Attempt, error) {
		command := evidence.Command{Argv: []string{"/bin/sh", "-c", `echo "$BATON_IDEMPOTENCY_KEY" >> "$0"`, tally}}
		return effects.Once(t.Context(), p.open(txn.Options{}), command, effects.OnceOptions{Intent: effects.Intent{Key: key}})
	}
	want := ""
	for round := range 4 {
		key := fmt.Sprint("mail-", round)
		var racing sync.WaitGroup
		for _, p := range tm.clones {
			racing.Go(func() {
				if _, err := once(p, key); err != nil && !errors.Is(err, ops.ErrRefused) {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		want += key + "\n"
		if a, err := once(tm.clones[round], key); err != nil || a.Ran || a.State != "done" {
			t.Errorf("afterwards: %+v, %v", a, err)
		}
	}
	a, b := tm.clones[0], tm.clones[1]
	refused := func(p *project, key, phrase string) {
		t.Helper()
		if _, err := once(p, key); !errors.Is(err, ops.ErrRefused) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v, want %q", key, err, phrase)
		}
	}
	a.expect(h.call(hub.Agent, "POST", "/effects", `{"key":"mail-0"}`), "already done")
	must(effects.Begin(t.Context(), b.agent("codex", "s1"), effects.Intent{Key: "begun"}))
	refused(a, "begun", "in doubt")

	h.down.Store(true)
	refused(a, "offline", "does not answer")
	a.add(a.person(), draft("note", "the rest works offline"))
	h.down.Store(false)
	a.sync()

	// The server took the claim, and nobody heard so. It is not run, and not free either.
	h.deaf.Store(true)
	refused(a, "unheard", "does not answer")
	h.deaf.Store(false)
	a.add(a.person(), draft("note", "in the claim's place in the log"))
	refused(a, "unheard", "in doubt")
	refused(b, "unheard", "in doubt")
	b.expect(b.state(), "in the claim's place")
	a.sound()

	outsider := newProject(t)
	outsider.file(".baton.toml", fmt.Sprintf("server = %q", h.url))
	refused(outsider, "alone", "has not joined")
	if ran := string(must(os.ReadFile(tally))); ran != want {
		t.Errorf("ran:\n%s", ran)
	}
}

func TestAnAttemptElsewhereIsNotFreedBlindly(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	tm := newTeamOn(t, h, 2)
	a, b := tm.clones[0], tm.clones[1]
	h.list(b.sshKey())
	probe := func(key, line string) (effects.Attempt, error) {
		must(effects.Begin(t.Context(), a.agent("codex", "s1"), effects.Intent{Key: key}))
		return effects.Once(t.Context(), b.open(txn.Options{}), evidence.Command{Argv: []string{"/bin/sh", "-c", ":"}}, effects.OnceOptions{Intent: effects.Intent{Key: key}, Probe: line})
	}
	if attempt, err := probe("running", "exit 1"); attempt.Ran || !errors.Is(err, ops.ErrRefused) {
		t.Errorf("a probe freed it: %+v, %v", attempt, err)
	}
	must(probe("happened", "exit 0"))
	b.expect(h.call(hub.Reader, "GET", "/effects/happened", ""), `"state":"done"`)

	must(effects.Settle(t.Context(), a.agent("codex", "s1"), "running", "done", ""))
	if e, err := effects.Settle(t.Context(), b.person(), "running", "not-done", ""); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("a stale word freed it: %+v, %v", e, err)
	}
}

func TestAServerKeepsItsReviewers(t *testing.T) {
	t.Parallel()
	h, p := newHost(t), newProject(t)
	key := p.sshKey()
	p.must(entries.AddReviewer(t.Context(), p.person(), key.Public))
	join := func(overrule bool) (syncer.Synced, error) {
		l := p.open(txn.Options{Terminal: true}, "BATON_TOKEN="+h.tokens[hub.Agent])
		return syncer.Sync(t.Context(), l, syncer.SyncOptions{Remote: h.url, Agree: yes, NewReviewers: overrule})
	}
	if _, err := join(false); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("a clone with its own list: %v", err)
	}
	if s := must(join(true)); len(s.SetAside) > 0 {
		t.Fatalf("%+v", s)
	}
	servers := must(entries.Reviewers(t.Context(), p.person()))[0]
	h.list(key)
	must(syncer.Sync(t.Context(), p.open(txn.Options{}, "BATON_TOKEN="+h.tokens[hub.Admin]), syncer.SyncOptions{}))
	p.expect(p.stored(), "!"+h.tokens[hub.Admin])
	if err := entries.RemoveReviewer(t.Context(), p.person(), servers.Fingerprint); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("in a clone that has joined: %v", err)
	}

	p.must(os.Remove(filepath.Join(p.dir, ".git", "baton", "server")))
	p.must(entries.RemoveReviewer(t.Context(), p.person(), servers.Fingerprint))
	p.expect(fmt.Sprint(must(join(false)))+h.call(hub.Reader, "GET", "/reviewers", ""), "only an admin", servers.Fingerprint)
}

func TestACloneNoticesARestoreThatEndsInTheSameEvent(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	tm := newTeamOn(t, h, 3)
	first, other, last := tm.clones[0], tm.clones[1], tm.clones[2]
	for i, p := range tm.clones {
		p.add(p.person(), draft("note", fmt.Sprint("note of clone ", i)))
	}
	twin := tm.clone() // which sends the last event again, and knows nothing of the first
	twin.must(os.RemoveAll(filepath.Join(twin.dir, ".git", "baton")))
	twin.must(os.CopyFS(filepath.Join(twin.dir, ".git", "baton"), os.DirFS(filepath.Join(last.dir, ".git", "baton"))))
	first.sync()
	last.sync()
	h.restore()
	for _, p := range []*project{other, twin, last} {
		p.sync()
	}
	last.expect(last.state(), "clone 1")
	last.expect(h.call(hub.Reader, "GET", "/entries", ""), "clone 0")
}

func TestDoctorSaysWhetherTheServerWasJoined(t *testing.T) {
	t.Parallel()
	h, p := newHost(t), newProject(t)
	finds := func(level, says string) {
		t.Helper()
		found := upkeep.Doctor(t.Context(), p.person()).Findings
		if !slices.ContainsFunc(found, func(f upkeep.Finding) bool {
			return f.Subject == "server" && f.Level == level && strings.Contains(f.Text, says)
		}) {
			t.Errorf("no %s with %q among %+v", level, says, found)
		}
	}
	p.must(os.WriteFile(filepath.Join(p.dir, ".baton.toml"), fmt.Appendf(nil, "server = %q\n", h.url), 0o600))
	finds("warning", "has not joined")
	h.join(p)
	finds("ok", h.url)
	p.must(os.WriteFile(filepath.Join(p.person().LedgerDir(), "server"), []byte("{"), 0o600))
	finds("problem", "damaged")
}
