package syncer_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

func TestSyncSharesOnlyTheSharedLog(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	a.Add(a.Person(), opstest.Draft("decision", "Drop leftpad"))
	private := opstest.Draft("note", "my own reminder")
	private.Private = true
	a.Add(a.Person(), private)
	a.Claude().User("words of the trail")
	a.Pass(handoff.PassOptions{})
	repository := func() string {
		return a.GitOutput("", "for-each-ref") + a.GitOutput("", "count-objects", "-v") + a.GitOutput("", "status", "--porcelain", "--ignored")
	}
	before := repository()

	for name, opts := range map[string]txn.Options{"a person who says no": {Terminal: true}, "an agent that says yes": {Client: "codex"}} {
		_, err := syncer.Sync(t.Context(), a.Open(opts), syncer.Options{Agree: func(d syncer.Disclosure) (bool, error) {
			a.Expect(fmt.Sprint(d), "Drop leftpad", "!reminder")
			return !opts.Terminal, nil
		}})
		if !errors.Is(err, ops.ErrRefused) || len(tm.Hub.LogRefs()) > 0 {
			t.Fatalf("%s: %v, and the remote has %v", name, err, tm.Hub.LogRefs())
		}
	}
	sent := a.Sync().Sent
	a.Expect(tm.Hub.Reachable(), "Drop leftpad", "!reminder", "!words of the trail", `!"private"`, "!\nparent ")
	if after := repository(); after != before {
		t.Errorf("the repository changed from\n%s\nto\n%s", before, after)
	}

	// To fetch needs nobody's permission.
	got, err := syncer.Sync(t.Context(), b.Agent("codex", "s1"), syncer.Options{})
	if b.Must(err); got.Received != sent || sent == 0 || got.Pushed != 0 {
		t.Errorf("sent %d, and then %+v", sent, got)
	}
	b.Expect(b.Brief(b.Agent("codex", "s1")), "Drop leftpad")
	if again := a.Sync(); again.Pushed+again.Received > 0 {
		t.Errorf("with nothing new: %+v", again)
	}
	tm.Hub.Git("fsck", "--strict")
	b.ExpectSound()
}

func TestSyncSendsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 1)
	a := tm.Clones[0]
	tm.Hub.Git("config", "receive.unpackLimit", "1") // so each push is kept as it came
	packed := func() (size int64) {
		packs, _ := filepath.Glob(filepath.Join(tm.Hub.Dir, "objects", "pack", "*.pack"))
		for _, pack := range packs {
			info, err := os.Stat(pack)
			a.Must(err)
			size += info.Size()
		}
		return size
	}
	var lines strings.Builder
	for range 1280 {
		fmt.Fprintf(&lines, `{"kind":"note","text":%q}`+"\n", strings.ToLower(rand.Text()))
	}
	_, err := transfer.Import(t.Context(), a.Person(), strings.NewReader(lines.String()), transfer.ImportOptions{Format: "entries"})
	a.Must(err)
	a.Sync()
	first := packed()
	a.Add(a.Person(), opstest.Draft("note", "one more"))
	if s := a.Sync(); s.Sent != 1 || (packed()-first)*20 > first {
		t.Errorf("%+v took %d bytes, and the whole log %d", s, packed()-first, first)
	}
	if s := tm.Clone().Sync(); s.Received != 1281 {
		t.Errorf("a new clone: %+v", s)
	}
}

func TestARedactionLeavesEveryRef(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 3)
	a, b, late := tm.Clones[0], tm.Clones[1], tm.Clones[2]
	const leak = "the door opens to tangerine walrus"
	e := a.Add(a.Person(), opstest.Draft("note", leak))
	_, err := entries.Close(t.Context(), a.Person(), e.ID, "walrus was changed")
	a.Must(err)
	a.Add(a.Person(), opstest.Draft("note", "this one stays"))
	a.Sync()
	b.Sync()
	late.Sync()

	_, err = entries.Redact(t.Context(), b.Person(), e.ID)
	b.Must(err)
	b.Sync()
	b.Expect(tm.Hub.Reachable(), "!walrus", "this one stays")

	// The refs are lost, and a clone that has not heard of the redaction brings the text back.
	tm.Clone().Git("push", "-q", "--mirror")
	if refs := tm.Hub.LogRefs(); len(refs) > 0 {
		t.Fatalf("a mirror push left %v", refs)
	}
	late.Sync()
	late.Expect(tm.Hub.Reachable(), leak)
	for _, p := range []*opstest.Project{b, late, a, tm.Clone()} {
		p.Sync()
		p.Expect(tm.Hub.Reachable(), "!walrus", "this one stays")
		p.Expect(p.Stored()+p.GitOutput("", "cat-file", "--batch-all-objects", "--batch"), "!walrus", "this one stays")
		p.ExpectSound()
	}
}

func TestAPrivateRedactionErasesNothingOfATeammates(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	same := opstest.Draft("note", "both thought of this")
	shared := a.Add(a.Person(), same)
	other := a.Add(a.Person(), opstest.Draft("note", "a mistake"))
	a.Sync()
	same.Private = true
	for _, id := range []string{b.Add(b.Person(), same).ID, other.ID} {
		_, err := entries.Redact(t.Context(), b.Person(), id)
		b.Must(err)
		b.Sync()
	}
	b.Expect(tm.Hub.Reachable(), "both thought of this", "!a mistake")

	// Once it is known to be shared, it can be redacted for all.
	opstest.Must(entries.Redact(t.Context(), b.Person(), shared.ID))
	b.Sync()
	b.Expect(tm.Hub.Reachable(), "!both thought of this")
}

func TestABadLogIsSetAside(t *testing.T) {
	t.Parallel()
	const events = "events-000000.jsonl"
	line := func(s string, i int) string { return strings.SplitAfter(s, "\n")[i] }
	for name, c := range map[string]struct {
		file, reason string
		change       func(string) string
	}{
		"changed text":  {events, "text that was changed", func(s string) string { return strings.Replace(s, "first", "forged", 1) }},
		"changed event": {events, "removed or replaced", func(s string) string { return strings.Replace(s, `"person":true`, `"client":"x"`, 1) }},
		"removed event": {events, "removed or replaced", func(s string) string { return line(s, 1) }},
		"cut tail":      {events, "cut off", func(s string) string { return line(s, 0) }},
		"not JSON":      {events, "is damaged", func(s string) string { return s + "\x1b[2J<<<<<<<\n" }},
		"no signature":  {"heads.jsonl", "not signed", func(string) string { return "" }},
		"bad signature": {"heads.jsonl", "is wrong", func(s string) string { return strings.Replace(s, `"seq":2`, `"seq":1`, 1) }},
		"newer":         {"format", "newer", func(string) string { return "baton log 2\n" }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tm := opstest.NewTeam(t, 3)
			a, b, reader := tm.Clones[0], tm.Clones[1], tm.Clones[2]
			a.Add(a.Person(), opstest.Draft("note", "first of a"))
			a.Add(a.Person(), opstest.Draft("note", "second of a"))
			a.Sync()
			ref := tm.Hub.LogRefs()[0]
			b.Add(b.Person(), opstest.Draft("note", "sound"))
			b.Sync()
			tm.Hub.Tamper(ref, c.file, c.change)
			bad := tm.Hub.GitOutput("", "rev-parse", ref)

			for _, p := range []*opstest.Project{reader, b} {
				s := p.TrySync(syncer.Options{})
				if len(s.SetAside) != 1 || !strings.HasSuffix(ref, s.SetAside[0].Log) || !strings.Contains(s.SetAside[0].Reason, c.reason) {
					t.Fatalf("%+v", s)
				}
			}
			reader.Expect(reader.State(), "sound", "!of a")
			if tm.Hub.GitOutput("", "rev-parse", ref) != bad {
				t.Error("the ref was replaced unasked")
			}
			if b.TrySync(syncer.Options{Repair: true}); name == "newer" {
				b.Expect(tm.Hub.GitOutput("", "rev-parse", ref), bad)
				return
			}
			reader.Sync()
			reader.Expect(reader.State(), "first of a", "second of a")
		})
	}
}

func TestStrippedTextAndStrayRefsAreFixed(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	a.Add(a.Person(), opstest.Draft("constraint", "Leave payments alone"))
	a.Sync()
	tm.Hub.Tamper(tm.Hub.LogRefs()[0], "events-000000.jsonl", func(s string) string {
		return regexp.MustCompile(`"bodies":\[.*\],"event"`).ReplaceAllString(s, `"bodies":[],"event"`)
	})
	b.Sync()
	b.Expect(strings.Join(b.Notes, "\n"), "1 entry came without text")
	a.Sync()
	b.Sync()
	b.Expect(b.State(), "Leave payments alone")

	tm.Hub.Git("update-ref", "refs/baton/logs/stray", "main")
	tm.Hub.Git("update-ref", "refs/baton/logs/"+strings.Repeat("a", 32), "main")
	tm.Hub.Git("update-ref", "refs/baton/logs/"+strings.Repeat("b", 32), "main:README")
	if s := b.TrySync(syncer.Options{}); len(s.SetAside) != 3 {
		t.Errorf("%+v", s)
	}
	if s := b.TrySync(syncer.Options{Repair: true}); len(s.SetAside) != 0 || len(tm.Hub.LogRefs()) != 1 {
		t.Errorf("%+v left %v", s, tm.Hub.LogRefs())
	}
}

func TestACopiedCloneMergesLikeAnyOther(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	a, twin := tm.Clones[0], tm.Clones[1]
	a.Add(a.Person(), opstest.Draft("note", "before the copy"))
	a.Must(os.CopyFS(filepath.Join(twin.Dir, ".git", "baton"), os.DirFS(filepath.Join(a.Dir, ".git", "baton"))))
	for round := range 2 {
		for i, p := range tm.Clones {
			p.Add(p.Person(), opstest.Draft("note", fmt.Sprint("clone ", i, " round ", round)))
		}
		for _, p := range []*opstest.Project{a, twin, a} {
			p.Sync()
		}
	}
	fresh := tm.Clone()
	fresh.Sync()
	if got := fresh.State(); strings.Count(got, "\n") != 5 || got != a.State() || got != twin.State() {
		t.Errorf("states differ:\n%s\n%s\n%s", got, a.State(), twin.State())
	}
	fresh.ExpectSound()
}

func TestFiveClonesConvergeThroughGit(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 5)
	converge(tm, t, func() { tm.Clone().Git("push", "-q", "--mirror") })
}

func TestSyncGoesWhereGitPushGoes(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"a pushurl is not rewritten for pushes": {"remote.origin.pushurl=HUB", "url.OTHER.pushInsteadOf=HUB"},
		"a url is rewritten once":               {"remote.origin.url=STEM.gi", "url.HUB.insteadOf=STEM.gi"},
		"a pushurl of another repository":       {"remote.origin.url=OTHER", "remote.origin.pushurl=HUB"},
		"a mirror's refspec":                    {"remote.origin.fetch=+refs/*:refs/*", "remote.origin.mirror=true"},
		"a partial clone":                       {"remote.origin.promisor=true", "remote.origin.partialclonefilter=blob:none"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tm, other := opstest.NewTeam(t, 1), opstest.NewTeam(t, 0).Hub
			p := tm.Clones[0]
			tm.Hub.Git("config", "uploadpack.allowFilter", "true")
			tm.Hub.Git("config", "uploadpack.allowAnySHA1InWant", "true")
			for _, setting := range settings {
				key, value, _ := strings.Cut(strings.NewReplacer("HUB", tm.Hub.Dir, "STEM", strings.TrimSuffix(tm.Hub.Dir, ".git"), "OTHER", other.Dir).Replace(setting), "=")
				p.Git("config", key, value)
			}
			objects := p.GitOutput("", "count-objects", "-v")
			for _, text := range []string{"first note", "second note"} {
				p.Add(p.Person(), opstest.Draft("note", text))
				p.Sync()
				p.Expect(tm.Hub.Reachable(), text)
			}
			p.Expect(opstest.Must(syncer.Disclose(t.Context(), p.Person(), "")).URL, tm.Hub.Dir)
			if strays := append(other.LogRefs(), p.LogRefs()...); len(strays) > 0 || p.GitOutput("", "count-objects", "-v") != objects {
				t.Errorf("stray refs %v, or objects in the clone", strays)
			}
		})
	}
}

func TestApprovingAProposalDoesNotEraseIt(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	id := p.Propose("Drop leftpad")
	opstest.Must(entries.Redact(t.Context(), p.Agent("claude", "s2"), id))
	if p.Approve(id); p.Show(id).Status != "current" || len(p.Show(id).Challenges) != 1 {
		t.Errorf("%+v", p.Show(id))
	}
}

func TestAWriteBetweenPullAndPushIsSent(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	for i, p := range tm.Clones {
		p.Add(p.Person(), opstest.Draft("note", fmt.Sprint("note of clone ", i)))
	}
	a.Sync()
	b.Sync()
	// With both refs stripped, a fetches its own log too, and remarks on b's once it has pulled.
	for _, ref := range tm.Hub.LogRefs() {
		tm.Hub.Tamper(ref, "events-000000.jsonl", func(s string) string {
			return regexp.MustCompile(`"bodies":\[.*\],"event"`).ReplaceAllString(s, `"bodies":[],"event"`)
		})
	}
	l := a.Person()
	l.Opts.Notify = func(note string) {
		if strings.Contains(note, "came without text") {
			a.Add(a.Person(), opstest.Draft("note", "written during the sync"))
		}
	}
	opstest.Must(syncer.Sync(t.Context(), l, syncer.Options{}))
	a.Expect(tm.Hub.Reachable(), "note of clone 0", "written during the sync")
}
