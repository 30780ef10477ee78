package history_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

func search(p *opstest.Project, question string, f view.Filter) []view.Entry {
	p.Helper()
	found, err := query.Search(p.Context(), p.Person(), question, f)
	p.Must(err)
	return found
}

// passages returns what a search finds, sorted, with a bar between each two.
func passages(p *opstest.Project, question string, f view.Filter) string {
	p.Helper()
	var list []string
	for _, e := range search(p, question, f) {
		list = append(list, e.Passage)
	}
	slices.Sort(list)
	return strings.Join(list, "|")
}

func read(p *opstest.Project) int {
	p.Helper()
	n, err := history.Read(p.Context(), p.Person())
	p.Must(err)
	return n
}

func daysAgo(n int) time.Time { return time.Now().AddDate(0, 0, -n) }

// old starts a session of Claude Code that took place so many days ago.
func old(p *opstest.Project, days int) *agenttest.Transcript {
	s := p.Claude()
	s.Now = daysAgo(days)
	return s
}

func TestTheFirstSearchReadsEveryClientsSessions(t *testing.T) {
	p := opstest.NewProject(t)
	sessions := map[string]string{}
	for client, s := range map[string]*agenttest.Transcript{
		"claude": old(p, 400), "codex": p.Codex(), "gemini": agenttest.Gemini(t, p.Home, p.Dir),
		"copilot": agenttest.Copilot(t, p.Home, p.Dir), "cursor": agenttest.Cursor(t, p.Home, p.Dir),
		"pi": agenttest.Pi(t, p.Home, p.Dir),
	} {
		s.User("Why is the build slow?").Say("The linker runs twice, says " + client + ".")
		sessions[client] = s.ID
	}
	stored := agenttest.Opencode(t, p.Home, p.Dir, "").User("Why is the build slow?").Say("The linker runs twice, says opencode.")
	sessions["opencode"] = stored.ID
	agenttest.Claude(t, p.Home, t.TempDir()).User("The linker of another project")

	found := search(p, "what was wrong with linking?", view.Filter{})
	for _, e := range found {
		client := e.Actor.Client
		if e.Session != sessions[client] || e.Request != "Why is the build slow?" || !strings.Contains(e.Passage, client) {
			t.Errorf("got %+v", e)
		}
		p.Expect(p.Show(e.ID).Text, "says "+client)
	}
	if len(found) != len(sessions) {
		t.Errorf("found %d of %d sessions: %+v", len(found), len(sessions), found)
	}
	p.ExpectSound()
}

func TestOldSessionsMakeNoTasks(t *testing.T) {
	p := opstest.NewProject(t)
	old(p, 30).User("Feed the zebra").Edit("a.go") // its file is new, as in a home folder that was copied
	read(p)
	p.Expect(p.HookedClaude().On(hooks.OnStart), "!zebra")
	if tasks := search(p, "zebra", view.Filter{Kind: "task"}); len(tasks) > 0 {
		t.Errorf("got %+v", tasks)
	}
}

func TestASearchWithNoSessionsMakesNoLedger(t *testing.T) {
	p := opstest.NewProject(t)
	if found := search(p, "anything", view.Filter{}); len(found) > 0 || store.Exists(p.Person().StoreDir) {
		t.Errorf("found %+v, or made a ledger", found)
	}
}

func TestReadingGoesOnFromWhereItStopped(t *testing.T) {
	p := opstest.NewProject(t)
	first := old(p, 30).User("Look at the aardvark").Say("It is asleep.")
	old(p, 20).User("Look at the badger")
	if n, again := read(p), read(p); n != 2 || again != 0 {
		t.Fatalf("read %d sessions, and then %d", n, again)
	}
	first.User("Now the capybara").Say("It swims.")
	if n := read(p); n != 1 {
		t.Errorf("read %d sessions after one grew", n)
	}
	p.Must(os.Remove(first.Path))
	if got := passages(p, "aardvark capybara", view.Filter{}); got != "Look at the aardvark|Now the capybara" {
		t.Errorf("with the transcript gone: got %q", got)
	}
	p.ExpectSound()
}

func TestAReadingThatIsCutShortKeepsWhatItHas(t *testing.T) {
	p := opstest.NewProject(t)
	for i := range 3 { // each is a batch of its own
		old(p, 30-i).User(fmt.Sprint("Feed zebra ", i)).Raw(strings.Repeat(" ", 8<<20) + "\n")
	}
	ctx, cancel := context.WithCancel(t.Context())
	l := p.Open(txn.Options{Progress: func(_, _ int64) { cancel() }})
	before, err := history.Read(ctx, l)
	if after := read(p); !errors.Is(err, context.Canceled) || before != 1 || after != 2 {
		t.Errorf("read %d sessions, with the error %v, and then %d", before, err, after)
	}
}

func TestReadersAtOnceStoreEachSessionOnce(t *testing.T) {
	p := opstest.NewProject(t)
	for i := range 5 {
		old(p, 30+i).User(fmt.Sprint("Feed zebra ", i))
	}
	var readers sync.WaitGroup
	for range 3 {
		l := p.Person()
		readers.Go(func() {
			if err := history.Update(t.Context(), l); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	if found := search(p, "zebra", view.Filter{}); len(found) != 5 {
		t.Errorf("found %d", len(found))
	}
	p.ExpectSound()
}

func TestFilters(t *testing.T) {
	p := opstest.NewProject(t)
	old(p, 40).User("pool one").Edit("db/pool.go").Say("Done.")
	old(p, 10).User("look").Say("pool two").Edit("db2/x.go")
	p.Codex().User("pool three")
	for want, f := range map[string]view.Filter{
		"pool one|pool three|pool two": {},
		"pool one|pool three":          {Authority: "user"},
		"pool two":                     {Since: daysAgo(11), Until: daysAgo(9)},
		"pool three":                   {Client: "codex"},
		"pool one":                     {Path: "db"},
		"":                             {Path: "db", Since: daysAgo(20)},
	} {
		if got := passages(p, "pool", f); got != want {
			t.Errorf("%+v: got %q, want %q", f, got, want)
		}
	}
	if _, err := query.Search(t.Context(), p.Person(), "pool", view.Filter{Client: "clyde"}); !errors.Is(err, ops.ErrInvalid) {
		t.Errorf("an unknown agent: %v", err)
	}
}

func TestIdsAreFoundAsTheyArePrinted(t *testing.T) {
	p := opstest.NewProject(t)
	s := old(p, 30).User("Fix PAY-1432").Say("Committed as 3f9a2c1e77b0.")
	e := p.Add(p.Person(), opstest.Draft("note", "Use the index"))
	for id, want := range map[string]string{
		"t1.2": "t1.2", "(t1.1)": "t1.1", "t1": "t1", s.ID: "t1", s.ID[:8]: "t1", e.Ref: e.Ref, "baton:" + e.Ref: e.Ref,
		"3f9a2c1": "t1.2", "pay-1432": "t1.1",
	} {
		if found := search(p, id, view.Filter{}); len(found) == 0 || found[0].Ref != want {
			t.Errorf("%s: got %+v, want %s", id, found, want)
		}
	}
}

func TestASessionThatWasOnlyReadCanBeHandedOver(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude().User("Make /orders fast, and leave payments/ alone").Run("go test ./api", 1, "FAIL TestPage")
	read(p)
	s.User("go with the cursor").Limit()
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "leave payments/ alone", "go with the cursor", "FAILING")
	if got := passages(p, "cursor payments", view.Filter{Authority: "user"}); strings.Count(got, "|") != 1 {
		t.Errorf("got %q", got)
	}
	p.ExpectSound()
}

// expectGone checks that a word is in no file of the ledger, and that nothing finds or recalls it.
func expectGone(p *opstest.Project, word string) {
	p.Helper()
	if found := search(p, word, view.Filter{All: true}); len(found) > 0 {
		p.Errorf("a search finds %+v", found)
	}
	s := p.HookedClaude()
	p.Expect(s.On(hooks.OnStart), "!"+word)
	if strings.Contains(p.Stored(), word) {
		p.Errorf("%q is still in the ledger's files", word)
	}
	p.ExpectSound()
}

func TestAForgottenSessionStaysForgotten(t *testing.T) {
	for _, hooked := range []bool{false, true} {
		p := opstest.NewProject(t)
		s := p.HookedClaude()
		s.User("From now on call it quokka").Say("The quokka is named.")
		if hooked {
			s.On(hooks.OnStop)
		}
		old(p, 30).User("Feed the zebra")
		read(p)
		if _, err := history.Forget(t.Context(), p.Agent("codex", "s"), s.ID); !errors.Is(err, ops.ErrRefused) {
			t.Errorf("an agent: %v", err)
		}
		before := p.Backup(upkeep.BackupOptions{})
		opstest.Must(history.Forget(t.Context(), p.Person(), s.ID[:8]))
		expectGone(p, "quok")

		s.User("more of the quokka")
		s.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: "more of the quokka"})
		s.On(hooks.OnStop)
		opstest.Must(p.Restore(before, upkeep.RestoreOptions{}))
		listed := opstest.Must(source.List(t.Context(), p.Person()))
		p.Expect(fmt.Sprint(listed), "!quokka")
		expectGone(p, "quok")
		p.Expect(passages(p, "zebra", view.Filter{}), "Feed the zebra")

		fresh := opstest.NewProject(t)
		opstest.Must(fresh.Restore(p.Backup(upkeep.BackupOptions{}), upkeep.RestoreOptions{}))
		fresh.Expect(passages(fresh, "zebra quokka", view.Filter{}), "Feed the zebra", "!quokka")
	}
}

func TestRedactionReachesTheArchiveAndTheIndex(t *testing.T) {
	for name, redact := range map[string]func(*opstest.Project){
		"a step": func(p *opstest.Project) { opstest.Must(entries.Redact(p.Context(), p.Person(), "t1.1")) },
		"a string": func(p *opstest.Project) {
			opstest.Must(erasing.Erase(p.Context(), p.Person(), "quokka99x", func(erasing.Erasure) (bool, error) { return true, nil }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			s := old(p, 30).User("From now on log in as quokka99x").Say("The zebra is fed.")
			read(p)
			redact(p)
			p.Expect(p.Stored(), "!uokka99")
			s.Say("And watered.")
			expectGone(p, "quokka99x")
			p.Expect(passages(p, "zebra", view.Filter{}), "The zebra is fed.")
		})
	}
}

func TestAnExcludedFolderIsNeitherSearchedNorRecalled(t *testing.T) {
	p := opstest.NewProject(t)
	p.File("private/notes", "")
	private := agenttest.Claude(t, p.Home, filepath.Join(p.Dir, "private"))
	private.Now = daysAgo(30)
	private.User("From now on call it quokka")
	old(p, 30).User("Feed the zebra")
	p.Expect(passages(p, "quokka zebra", view.Filter{}), "quokka", "zebra")

	p.File(".baton.toml", "[history]\nexclude = ['private/']")
	p.Expect(p.HookedClaude().On(hooks.OnStart), "!quokka")
	expectGone(p, "quok")
	p.Expect(passages(p, "zebra", view.Filter{}), "zebra")

	p.File(".baton.toml", "[history]\nexclude = 'private/")
	p.Expect(passages(p, "quokka", view.Filter{}), "!quokka")
	p.Expect(strings.Join(p.Notes, "\n"), "no past session was read", ".baton.toml")

	p.File(".baton.toml", "")
	p.Expect(passages(p, "quokka", view.Filter{}), "quokka")
}

func TestPruningKeepsTheSessionsOfStandingRules(t *testing.T) {
	p := opstest.NewProject(t)
	old(p, 400).User("Never feed the zebra")
	old(p, 400).User("Look at the aardvark")
	p.Add(p.Person(), opstest.Draft("note", "The zoo is open"))
	opstest.Must(upkeep.Curate(t.Context(), p.Person(), upkeep.CurateOptions{Prune: true}))
	p.Expect(passages(p, "zebra aardvark", view.Filter{}), "zebra", "!aardvark")
}

func TestARebuiltIndexHasTheSameAnswers(t *testing.T) {
	p := opstest.NewProject(t)
	old(p, 30).User("Never feed the zebra").Say("I will not.")
	before := passages(p, "zebra", view.Filter{})
	p.Must(store.Write(t.Context(), p.Person().StoreDir, (*store.Tx).Reindex))
	p.Expect(p.HookedClaude().On(hooks.OnStart), "Never feed the zebra")
	if after := passages(p, "zebra", view.Filter{}); after != before || after == "" {
		t.Errorf("got %q, and before %q", after, before)
	}
}

func TestAHookLeavesOldSessionsToAnotherProcess(t *testing.T) {
	p := opstest.NewProject(t)
	s := old(p, 30).User("Never feed the zebra")
	p.Must(os.Chtimes(s.Path, daysAgo(30), daysAgo(30)))
	if reply := p.HookedClaude().At(hooks.Event{Kind: hooks.OnStart}); !reply.ReadHistory || reply.Context != "" {
		t.Errorf("before the reading: %+v", reply)
	}
	read(p)
	if reply := p.HookedClaude().At(hooks.Event{Kind: hooks.OnStart}); reply.ReadHistory || !strings.Contains(reply.Context, "zebra") {
		t.Errorf("after it: %+v", reply)
	}
}
