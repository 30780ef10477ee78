package syncer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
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

func list(h *opstest.Server, key entries.Key) {
	if answer := h.Call(hub.Admin, "POST", "/reviewers", fmt.Sprintf(`{"key":%q}`, key.Public)); !strings.Contains(answer, key.Fingerprint) {
		h.Fatal(answer)
	}
}

func TestFiveClonesConvergeThroughAServer(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 5)
	for _, p := range tm.Clones {
		list(h, p.SSHKey())
		p.Sync()
	}
	converge(tm, t, h.Restore)
	for _, e := range opstest.Must(query.Log(t.Context(), tm.Clones[0].Person(), view.Filter{All: true})) {
		tm.Hub.Expect(h.Call(hub.Reader, "GET", "/entries/"+e.ID, ""), fmt.Sprintf(`"text":%q`, e.Text), fmt.Sprintf(`"status":%q`, e.Status))
	}
	if refs := tm.Hub.LogRefs(); len(refs) > 0 {
		t.Errorf("git got %v", refs)
	}
}

func TestAnAgentsTokenCannotApproveInsideALog(t *testing.T) {
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	id := p.Propose("Drop leftpad")
	p.Approve(id)
	private := opstest.Draft("note", "my own reminder")
	private.Private = true
	p.Add(p.Person(), private)
	var lines strings.Builder
	for i := range 450 { // more than a batch and a page
		fmt.Fprintf(&lines, `{"kind":"note","text":"note %d"}`+"\n", i)
	}
	opstest.Must(transfer.Import(t.Context(), p.Person(), strings.NewReader(lines.String()), transfer.ImportOptions{Format: "entries"}))
	// Even to pull would change what the approval counts for.
	_, err := syncer.Sync(t.Context(), p.Open(txn.Options{Client: "codex"}, "BATON_TOKEN="+h.Tokens[hub.Agent]), syncer.Options{Remote: h.URL, PullOnly: true, Agree: opstest.Yes})
	if !errors.Is(err, ops.ErrRefused) || p.Show(id).Status != "current" {
		t.Fatalf("an agent joined: %v", err)
	}
	h.Join(p)
	p.Expect(h.Call(hub.Reader, "GET", "/entries/"+id, ""), `"status":"proposed"`, `"unconfirmed":{"action":"approve"`)
	p.Expect(p.Show(id).Status+", "+p.Show(id).Unconfirmed.Phrase(), "current, approved by a person in this clone")
	p.Expect(h.Call(hub.Reader, "GET", "/search?query=reminder", ""), "200", "!reminder")

	p.Expect(h.Call(hub.Reviewer, "POST", "/entries/"+id+"/approve", ""), "200")
	p.Sync()
	p.Expect(p.Show(id).Status, "current")
	p.Expect(h.Call(hub.Reviewer, "POST", "/entries/"+id+"/redact", ""), "200")
	p.Sync()
	p.Expect(p.Stored(), "!leftpad")
	p.ExpectSound()

	reader := opstest.NewProject(t)
	s := opstest.Must(syncer.Sync(t.Context(), reader.Open(txn.Options{Client: "codex"}, "BATON_TOKEN="+h.Tokens[hub.Reader]), syncer.Options{Remote: h.URL, PullOnly: true}))
	if s.Received != 455 || strings.Count(reader.State(), "\n") != strings.Count(p.State(), "\n") {
		t.Errorf("a reader: %+v", s)
	}
	onDisk := reader.SSHKey().SSH + ".pub" // which the server must not read
	p.Expect(h.Call(hub.Admin, "POST", "/reviewers", fmt.Sprintf(`{"key":%q}`, onDisk)), "400 Bad")
}

func TestAServerSetsABadPartAside(t *testing.T) {
	t.Parallel()
	from, to := opstest.NewServer(t), opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, from, 2)
	for i, p := range tm.Clones {
		p.Add(p.Agent("codex", "s1"), opstest.Draft("note", fmt.Sprint("note of clone ", i)))
		p.Sync()
	}
	page := strings.TrimPrefix(from.Call(hub.Reader, "GET", "/events", ""), "200 OK ")
	batch, _, _ := strings.Cut(page, `,"cursor"`)
	batch += "}"
	tm.Hub.Expect(to.Call(hub.Agent, "POST", "/events", strings.Replace(batch, "clone 0", "a forger", 1)), "200", "text that was changed")
	tm.Hub.Expect(to.Call(hub.Reader, "GET", "/entries", ""), "clone 1", "!clone 0", "!forger")
	tm.Hub.Expect(to.Call(hub.Agent, "POST", "/events", `{"events":[{"event":"{}"}]}`), "400")
	tm.Hub.Expect(to.Call(hub.Reader, "GET", "/events?after=1", ""), "400")
}

func TestOneKeyRunsOnceAcrossClones(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 5)
	tally := filepath.Join(t.TempDir(), "tally")
	once := func(p *opstest.Project, key string) (effects.Attempt, error) {
		command := evidence.Command{Argv: []string{"/bin/sh", "-c", `echo "$BATON_IDEMPOTENCY_KEY" >> "$0"`, tally}}
		return effects.Once(t.Context(), p.Open(txn.Options{}), command, effects.OnceOptions{Intent: effects.Intent{Key: key}})
	}
	want := ""
	for round := range 4 {
		key := fmt.Sprint("mail-", round)
		var racing sync.WaitGroup
		for _, p := range tm.Clones {
			racing.Go(func() {
				if _, err := once(p, key); err != nil && !errors.Is(err, ops.ErrRefused) {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		want += key + "\n"
		if a, err := once(tm.Clones[round], key); err != nil || a.Ran || a.State != "done" {
			t.Errorf("afterwards: %+v, %v", a, err)
		}
	}
	a, b := tm.Clones[0], tm.Clones[1]
	refused := func(p *opstest.Project, key, phrase string) {
		t.Helper()
		if _, err := once(p, key); !errors.Is(err, ops.ErrRefused) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v, want %q", key, err, phrase)
		}
	}
	a.Expect(h.Call(hub.Agent, "POST", "/effects", `{"key":"mail-0"}`), "already done")
	opstest.Must(effects.Begin(t.Context(), b.Agent("codex", "s1"), effects.Intent{Key: "begun"}))
	refused(a, "begun", "in doubt")

	h.Down.Store(true)
	refused(a, "offline", "does not answer")
	a.Add(a.Person(), opstest.Draft("note", "the rest works offline"))
	h.Down.Store(false)
	a.Sync()

	// The server took the claim, and nobody heard so. It is not run, and not free either.
	h.LosesAnswers.Store(true)
	refused(a, "unheard", "does not answer")
	h.LosesAnswers.Store(false)
	a.Add(a.Person(), opstest.Draft("note", "in the claim's place in the log"))
	refused(a, "unheard", "in doubt")
	refused(b, "unheard", "in doubt")
	b.Expect(b.State(), "in the claim's place")
	a.ExpectSound()

	outsider := opstest.NewProject(t)
	outsider.File(".baton.toml", fmt.Sprintf("server = %q", h.URL))
	refused(outsider, "alone", "has not joined")
	if ran := string(opstest.Must(os.ReadFile(tally))); ran != want {
		t.Errorf("ran:\n%s", ran)
	}
}

func TestAnAttemptElsewhereIsNotFreedBlindly(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	list(h, b.SSHKey())
	probe := func(key, line string) (effects.Attempt, error) {
		opstest.Must(effects.Begin(t.Context(), a.Agent("codex", "s1"), effects.Intent{Key: key}))
		return effects.Once(t.Context(), b.Open(txn.Options{}), evidence.Command{Argv: []string{"/bin/sh", "-c", ":"}}, effects.OnceOptions{Intent: effects.Intent{Key: key}, Probe: line})
	}
	if attempt, err := probe("running", "exit 1"); attempt.Ran || !errors.Is(err, ops.ErrRefused) {
		t.Errorf("a probe freed it: %+v, %v", attempt, err)
	}
	opstest.Must(probe("happened", "exit 0"))
	b.Expect(h.Call(hub.Reader, "GET", "/effects/happened", ""), `"state":"done"`)

	opstest.Must(effects.Settle(t.Context(), a.Agent("codex", "s1"), "running", "done", ""))
	if e, err := effects.Settle(t.Context(), b.Person(), "running", "not-done", ""); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("a stale word freed it: %+v, %v", e, err)
	}
}

func TestAServerKeepsItsReviewers(t *testing.T) {
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	key := p.SSHKey()
	p.Must(entries.AddReviewer(t.Context(), p.Person(), key.Public))
	join := func(overrule bool) (syncer.Synced, error) {
		l := p.Open(txn.Options{Terminal: true}, "BATON_TOKEN="+h.Tokens[hub.Agent])
		return syncer.Sync(t.Context(), l, syncer.Options{Remote: h.URL, Agree: opstest.Yes, NewReviewers: overrule})
	}
	if _, err := join(false); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("a clone with its own list: %v", err)
	}
	if s := opstest.Must(join(true)); len(s.SetAside) > 0 {
		t.Fatalf("%+v", s)
	}
	servers := opstest.Must(entries.Reviewers(t.Context(), p.Person()))[0]
	list(h, key)
	opstest.Must(syncer.Sync(t.Context(), p.Open(txn.Options{}, "BATON_TOKEN="+h.Tokens[hub.Admin]), syncer.Options{}))
	p.Expect(p.Stored(), "!"+h.Tokens[hub.Admin])
	if err := entries.RemoveReviewer(t.Context(), p.Person(), servers.Fingerprint); !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("in a clone that has joined: %v", err)
	}

	p.Must(os.Remove(filepath.Join(p.Dir, ".git", "baton", "server")))
	p.Must(entries.RemoveReviewer(t.Context(), p.Person(), servers.Fingerprint))
	p.Expect(fmt.Sprint(opstest.Must(join(false)))+h.Call(hub.Reader, "GET", "/reviewers", ""), "only an admin", servers.Fingerprint)
}

func TestACloneNoticesARestoreThatEndsInTheSameEvent(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 3)
	first, other, last := tm.Clones[0], tm.Clones[1], tm.Clones[2]
	for i, p := range tm.Clones {
		p.Add(p.Person(), opstest.Draft("note", fmt.Sprint("note of clone ", i)))
	}
	twin := tm.Clone() // which sends the last event again, and knows nothing of the first
	twin.Must(os.RemoveAll(filepath.Join(twin.Dir, ".git", "baton")))
	twin.Must(os.CopyFS(filepath.Join(twin.Dir, ".git", "baton"), os.DirFS(filepath.Join(last.Dir, ".git", "baton"))))
	first.Sync()
	last.Sync()
	h.Restore()
	for _, p := range []*opstest.Project{other, twin, last} {
		p.Sync()
	}
	last.Expect(last.State(), "clone 1")
	last.Expect(h.Call(hub.Reader, "GET", "/entries", ""), "clone 0")
}

func TestDoctorSaysWhetherTheServerWasJoined(t *testing.T) {
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	finds := func(level, says string) {
		t.Helper()
		found := upkeep.Doctor(t.Context(), p.Person()).Findings
		if !slices.ContainsFunc(found, func(f upkeep.Finding) bool {
			return f.Subject == "server" && f.Level == level && strings.Contains(f.Text, says)
		}) {
			t.Errorf("no %s with %q among %+v", level, says, found)
		}
	}
	p.Must(os.WriteFile(filepath.Join(p.Dir, ".baton.toml"), fmt.Appendf(nil, "server = %q\n", h.URL), 0o600))
	finds("warning", "has not joined")
	h.Join(p)
	finds("ok", h.URL)
	p.Must(os.WriteFile(filepath.Join(p.Person().StoreDir, "server"), []byte("{"), 0o600))
	finds("problem", "damaged")
}
