package ops_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

func TestSyncSharesOnlyTheSharedLog(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 2)
	a, b := tm.clones[0], tm.clones[1]
	a.add(a.person(), draft("decision", "Drop leftpad"))
	private := draft("note", "my own reminder")
	private.Private = true
	a.add(a.person(), private)
	a.claude().User("words of the trail")
	a.pass(handoff.PassOptions{})
	repository := func() string {
		return a.output("", "for-each-ref") + a.output("", "count-objects", "-v") + a.output("", "status", "--porcelain", "--ignored")
	}
	before := repository()

	for name, opts := range map[string]txn.Options{"a person who says no": {Terminal: true}, "an agent that says yes": {Client: "codex"}} {
		_, err := syncer.Sync(t.Context(), a.open(opts), syncer.SyncOptions{Agree: func(d syncer.Disclosure) (bool, error) {
			a.expect(fmt.Sprint(d), "Drop leftpad", "!reminder")
			return !opts.Terminal, nil
		}})
		if !errors.Is(err, ops.ErrRefused) || len(tm.hub.logRefs()) > 0 {
			t.Fatalf("%s: %v, and the remote has %v", name, err, tm.hub.logRefs())
		}
	}
	sent := a.sync().Sent
	a.expect(tm.hub.reachable(), "Drop leftpad", "!reminder", "!words of the trail", `!"private"`, "!\nparent ")
	if after := repository(); after != before {
		t.Errorf("the repository changed from\n%s\nto\n%s", before, after)
	}

	// To fetch needs nobody's leave.
	got, err := syncer.Sync(t.Context(), b.agent("codex", "s1"), syncer.SyncOptions{})
	if b.must(err); got.Received != sent || sent == 0 || got.Pushed != 0 {
		t.Errorf("sent %d, and then %+v", sent, got)
	}
	b.expect(b.brief(b.agent("codex", "s1")), "Drop leftpad")
	if again := a.sync(); again.Pushed+again.Received > 0 {
		t.Errorf("with nothing new: %+v", again)
	}
	tm.hub.git("fsck", "--strict")
	b.sound()
}

func TestSyncSendsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 1)
	a := tm.clones[0]
	tm.hub.git("config", "receive.unpackLimit", "1") // so each push is kept as it came
	packed := func() (size int64) {
		packs, _ := filepath.Glob(filepath.Join(tm.hub.dir, "objects", "pack", "*.pack"))
		for _, pack := range packs {
			info, err := os.Stat(pack)
			a.must(err)
			size += info.Size()
		}
		return size
	}
	var lines strings.Builder
	for range 1280 {
		fmt.Fprintf(&lines, `{"kind":"note","text":%q}`+"\n", strings.ToLower(rand.Text()))
	}
	_, err := transfer.Import(t.Context(), a.person(), strings.NewReader(lines.String()), transfer.ImportOptions{Format: "entries"})
	a.must(err)
	a.sync()
	first := packed()
	a.add(a.person(), draft("note", "one more"))
	if s := a.sync(); s.Sent != 1 || (packed()-first)*20 > first {
		t.Errorf("%+v took %d bytes, and the whole log %d", s, packed()-first, first)
	}
	if s := tm.clone().sync(); s.Received != 1281 {
		t.Errorf("a new clone: %+v", s)
	}
}

func TestARedactionLeavesEveryRef(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 3)
	a, b, late := tm.clones[0], tm.clones[1], tm.clones[2]
	const leak = "the door opens to tangerine walrus"
	e := a.add(a.person(), draft("note", leak))
	_, err := entries.Close(t.Context(), a.person(), e.ID, "walrus was changed")
	a.must(err)
	a.add(a.person(), draft("note", "this one stays"))
	a.sync()
	b.sync()
	late.sync()

	_, err = entries.Redact(t.Context(), b.person(), e.ID)
	b.must(err)
	b.sync()
	b.expect(tm.hub.reachable(), "!walrus", "this one stays")

	// The refs are lost, and a clone that has not heard of the redaction brings the text back.
	tm.clone().git("push", "-q", "--mirror")
	if refs := tm.hub.logRefs(); len(refs) > 0 {
		t.Fatalf("a mirror push left %v", refs)
	}
	late.sync()
	late.expect(tm.hub.reachable(), leak)
	for _, p := range []*project{b, late, a, tm.clone()} {
		p.sync()
		p.expect(tm.hub.reachable(), "!walrus", "this one stays")
		p.expect(p.stored()+p.output("", "cat-file", "--batch-all-objects", "--batch"), "!walrus", "this one stays")
		p.sound()
	}
}

func TestAPrivateRedactionErasesNothingOfATeammates(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 2)
	a, b := tm.clones[0], tm.clones[1]
	same := draft("note", "both thought of this")
	shared := a.add(a.person(), same)
	other := a.add(a.person(), draft("note", "a mistake"))
	a.sync()
	same.Private = true
	for _, id := range []string{b.add(b.person(), same).ID, other.ID} {
		_, err := entries.Redact(t.Context(), b.person(), id)
		b.must(err)
		b.sync()
	}
	b.expect(tm.hub.reachable(), "both thought of this", "!a mistake")

	// Once it is known to be shared, it can be redacted for all.
	must(entries.Redact(t.Context(), b.person(), shared.ID))
	b.sync()
	b.expect(tm.hub.reachable(), "!both thought of this")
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
			tm := newTeam(t, 3)
			a, b, reader := tm.clones[0], tm.clones[1], tm.clones[2]
			a.add(a.person(), draft("note", "first of a"))
			a.add(a.person(), draft("note", "second of a"))
			a.sync()
			ref := tm.hub.logRefs()[0]
			b.add(b.person(), draft("note", "sound"))
			b.sync()
			tm.hub.tamper(ref, c.file, c.change)
			bad := tm.hub.output("", "rev-parse", ref)

			for _, p := range []*project{reader, b} {
				s := p.trySync(syncer.SyncOptions{})
				if len(s.SetAside) != 1 || !strings.HasSuffix(ref, s.SetAside[0].Log) || !strings.Contains(s.SetAside[0].Reason, c.reason) {
					t.Fatalf("%+v", s)
				}
			}
			reader.expect(reader.state(), "sound", "!of a")
			if tm.hub.output("", "rev-parse", ref) != bad {
				t.Error("the ref was replaced unasked")
			}
			if b.trySync(syncer.SyncOptions{Repair: true}); name == "newer" {
				b.expect(tm.hub.output("", "rev-parse", ref), bad)
				return
			}
			reader.sync()
			reader.expect(reader.state(), "first of a", "second of a")
		})
	}
}

func TestStrippedTextAndStrayRefsAreMended(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 2)
	a, b := tm.clones[0], tm.clones[1]
	a.add(a.person(), draft("constraint", "Leave payments alone"))
	a.sync()
	tm.hub.tamper(tm.hub.logRefs()[0], "events-000000.jsonl", func(s string) string {
		return regexp.MustCompile(`"bodies":\[.*\],"event"`).ReplaceAllString(s, `"bodies":[],"event"`)
	})
	b.sync()
	b.expect(strings.Join(b.notes, "\n"), "1 entry came without text")
	a.sync()
	b.sync()
	b.expect(b.state(), "Leave payments alone")

	tm.hub.git("update-ref", "refs/baton/logs/stray", "main")
	tm.hub.git("update-ref", "refs/baton/logs/"+strings.Repeat("a", 32), "main")
	tm.hub.git("update-ref", "refs/baton/logs/"+strings.Repeat("b", 32), "main:README")
	if s := b.trySync(syncer.SyncOptions{}); len(s.SetAside) != 3 {
		t.Errorf("%+v", s)
	}
	if s := b.trySync(syncer.SyncOptions{Repair: true}); len(s.SetAside) != 0 || len(tm.hub.logRefs()) != 1 {
		t.Errorf("%+v left %v", s, tm.hub.logRefs())
	}
}

func TestACopiedCloneMergesLikeAnyOther(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 2)
	a, twin := tm.clones[0], tm.clones[1]
	a.add(a.person(), draft("note", "before the copy"))
	a.must(os.CopyFS(filepath.Join(twin.dir, ".git", "baton"), os.DirFS(filepath.Join(a.dir, ".git", "baton"))))
	for round := range 2 {
		for i, p := range tm.clones {
			p.add(p.person(), draft("note", fmt.Sprint("clone ", i, " round ", round)))
		}
		for _, p := range []*project{a, twin, a} {
			p.sync()
		}
	}
	fresh := tm.clone()
	fresh.sync()
	if got := fresh.state(); strings.Count(got, "\n") != 5 || got != a.state() || got != twin.state() {
		t.Errorf("states differ:\n%s\n%s\n%s", got, a.state(), twin.state())
	}
	fresh.sound()
}

func TestFiveClonesConvergeThroughGit(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 5)
	tm.converge(t, func() { tm.clone().git("push", "-q", "--mirror") })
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
			tm, other := newTeam(t, 1), newTeam(t, 0).hub
			p := tm.clones[0]
			tm.hub.git("config", "uploadpack.allowFilter", "true")
			tm.hub.git("config", "uploadpack.allowAnySHA1InWant", "true")
			for _, setting := range settings {
				key, value, _ := strings.Cut(strings.NewReplacer("HUB", tm.hub.dir, "STEM", strings.TrimSuffix(tm.hub.dir, ".git"), "OTHER", other.dir).Replace(setting), "=")
				p.git("config", key, value)
			}
			objects := p.output("", "count-objects", "-v")
			for _, text := range []string{"first note", "second note"} {
				p.add(p.person(), draft("note", text))
				p.sync()
				p.expect(tm.hub.reachable(), text)
			}
			p.expect(must(syncer.Disclose(t.Context(), p.person(), "")).URL, tm.hub.dir)
			if strays := append(other.logRefs(), p.logRefs()...); len(strays) > 0 || p.output("", "count-objects", "-v") != objects {
				t.Errorf("stray refs %v, or objects in the clone", strays)
			}
		})
	}
}

func TestApprovingAProposalDoesNotEraseIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.propose("Drop leftpad")
	must(entries.Redact(t.Context(), p.agent("claude", "s2"), id))
	if p.approve(id); p.show(id).Status != "current" || len(p.show(id).Challenges) != 1 {
		t.Errorf("%+v", p.show(id))
	}
}
