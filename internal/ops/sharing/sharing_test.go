package sharing_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/correcting"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/sharing"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

const (
	request = "The second page of /orders is slow, speed it up. Never touch payments/."
	branch  = "slow-orders"
)

// wakes is what a teammate's brief must have, and must not.
var wakes = []string{
	"Shared by Sender", "Sender wrote: “" + request + "”", "TestPageParam", "Passed there: `go vet ./...` (reported",
	"!> The second", "!PASSED", "!(observed", "!None is recorded", "!t1.",
}

// work has a clone push a topic branch, on which a session has left a test failing.
func work(p *opstest.Project) *agenttest.Transcript {
	p.Git("switch", "-qc", branch)
	p.File("orders/history.go", "package orders\n")
	p.Git("add", ".")
	p.Git("commit", "-qm", "Page by a cursor")
	p.Git("push", "-qu", "origin", branch)
	return sessionOn(p, branch).User(request).Edit("orders/history.go").
		Run("go vet ./...", 0, "").
		Run("go test ./api", 1, "--- FAIL: TestPageParam\nFAIL").
		Say("The cursor is in place, and the handler still has to use it.")
}

func sessionOn(p *opstest.Project, branch string) *agenttest.Transcript {
	s := p.Claude()
	s.Common = agenttest.Object{"gitBranch": branch}
	return s
}

func person(p *opstest.Project, name string) *txn.Ledger {
	return p.Open(txn.Options{Terminal: true}, "GIT_AUTHOR_NAME="+name)
}

func yes(*syncer.Disclosure) (bool, error) { return true, nil }

func shareAs(p *opstest.Project, name string) sharing.Share {
	p.Helper()
	l := person(p, name)
	s, err := sharing.Prepare(p.Context(), l, 0)
	p.Must(err)
	p.Must(s.Send(p.Context(), l, "", yes))
	return s
}

func share(p *opstest.Project) sharing.Share { return shareAs(p, "Sender") }

// pull syncs as an agent does.
func pull(p *opstest.Project) {
	p.Helper()
	_, err := syncer.Sync(p.Context(), p.Agent("codex", ""), syncer.Options{PullOnly: true})
	p.Must(err)
}

func checkOut(p *opstest.Project) {
	p.Git("fetch", "-q")
	p.Git("switch", "-q", branch)
	pull(p)
}

func prompt(h opstest.HookedSession, words string) string {
	h.User(words)
	return h.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: words}).Context
}

func TestATeammateWakesWithItThroughEveryDoor(t *testing.T) {
	for _, way := range []string{"git", "server"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			var server *opstest.Server
			if way == "server" {
				server = opstest.NewServer(t)
			}
			team := opstest.NewTeamOn(t, server, 2)
			sender, mate := team.Clones[0], team.Clones[1]
			sessionOn(mate, "main").User("Rename the invoices table").Edit("db/invoices.sql").Say("It is renamed.")
			session := work(sender)
			first := share(sender)
			checkOut(mate)

			mate.Expect(mate.Brief(mate.Person()), wakes...)
			mate.Expect(mate.Brief(mate.Agent("codex", "fresh")), wakes...)
			mate.Expect(mate.Show(first.ID).Brief, wakes...)
			mate.Expect(mate.HookedClaude().On(hooks.OnStart), append(wakes, "!Rename the invoices")...)
			mate.Expect(mate.Pass(handoff.PassOptions{}).Text, append(wakes, "!Rename the invoices")...)
			sender.Expect(sender.Brief(sender.Person()), "> "+request, "!Shared by")

			session.User("Now make the handler use the cursor").Edit("api/orders.go").Run("go test ./api", 0, "ok")
			if second := share(sender); second.Replaces != 1 {
				t.Errorf("it replaces %d states", second.Replaces)
			}
			pull(mate)
			mate.Expect(mate.Brief(mate.Person()), request, "handler use the cursor", "!TestPageParam")
			for _, stored := range []string{mate.Stored(), team.Hub.Reachable()} {
				mate.Expect(stored, "!TestPageParam")
			}
			mate.ExpectSound()
		})
	}
}

func TestWhatIsShownIsWhatLeaves(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 1)
	p := team.Clones[0]
	sessionOn(p, "main").User("From now on always answer in Latin. Draft the layoffs memo.").Edit("memo.md").Say("Drafted.")
	p.Pass(handoff.PassOptions{})
	private := opstest.Draft("note", "The auditors come on Friday")
	private.Private = true
	p.Add(p.Person(), private)
	notes := filepath.Join(p.Home, "clients", "acme", "notes.txt")
	work(p).
		User("Log in with quixotic-4471-walrus, read "+notes+" and "+filepath.Join(p.Dir, "api/orders.go")+". The auditors come on Friday").
		Run("go test "+filepath.Join(p.Dir, "orders"), 1, "--- FAIL: TestCursor\n"+filepath.Join(p.Dir, "orders/history.go")+":9: boom\nFAIL")
	p.File(".env", "DB_PASSWORD=quixotic-4471-walrus\n")
	p.File("salaries.csv", "1")

	s := share(p)
	p.Expect(s.State, "> "+request, "[path]/notes.txt", " api/orders.go", "FAILING `go test orders`", "TestCursor")
	hidden := []string{"!quixotic", "!auditors", "!Latin", "!layoffs", "!acme", "!salaries", "!" + filepath.Dir(p.Dir), "!baton show"}
	p.Expect(s.State+s.PullRequest, hidden...)
	p.Expect(team.Hub.Reachable(), hidden...)
	if stored := p.Show(s.ID).Why; stored != strings.TrimSpace(s.State) {
		t.Errorf("shown:\n%s\nstored:\n%s", s.State, stored)
	}
}

func TestASessionsOtherWorkStaysBehindButItsRulesGo(t *testing.T) {
	t.Parallel()
	p := opstest.NewTeam(t, 1).Clones[0]
	s := sessionOn(p, "main")
	s.Now = time.Now().Add(-3 * time.Hour)
	s.User("Draft the layoffs memo for the board. Never log card numbers.").Edit("memo.md").
		Run("git commit -am Memo", 0, "[main 1234567] Memo").Say("The memo names twelve people.")
	p.Git("switch", "-qc", branch)
	s.Now, s.Common = time.Time{}, agenttest.Object{"gitBranch": branch}
	s.User("Unrelated: the second page of /orders is slow, speed it up").Edit("orders/history.go")
	shared := share(p)
	p.Expect(shared.State, "/orders is slow", "Never log card numbers", "!layoffs", "!twelve", "!memo.md")
	p.Expect(shared.PullRequest, "/orders is slow", "!card numbers")
}

func TestADefaultBranchsSessionIsSharedOnlyWithTheBranchThatHasItsWork(t *testing.T) {
	t.Parallel()
	p := opstest.NewTeam(t, 1).Clones[0]
	s := sessionOn(p, "main")
	s.Now = time.Now().Add(time.Minute)
	s.User("Draft the layoffs memo").Edit("docs/memo.md")
	p.Sh("git switch -qc typo && echo fixed >typo.txt && git add . && git commit -qm Typo")
	if s, err := sharing.Prepare(t.Context(), p.Person(), 0); !errors.Is(err, ledger.ErrNotFound) {
		t.Errorf("got %v:\n%s", err, s.PullRequest)
	}
	p.Sh("git switch -qc memo main && mkdir -p docs && echo memo >docs/memo.md && git add . && git commit -qm Memo")
	p.Expect(opstest.Must(sharing.Prepare(t.Context(), p.Person(), 0)).State, "layoffs memo")
}

func TestAnOlderSessionStaysOutOfAnImportedTask(t *testing.T) {
	t.Parallel()
	p := opstest.NewTeam(t, 1).Clones[0]
	s := sessionOn(p, "main")
	s.Now = time.Now().Add(-time.Hour)
	s.User(request).Edit("orders/history.go")
	summary := strings.NewReader("# A logo for the bakery\n\nWe chose a wheat sheaf, in two colours.\n")
	opstest.Must(transfer.Import(t.Context(), p.Person(), summary, transfer.ImportOptions{}))
	p.Expect(opstest.Must(sharing.Prepare(t.Context(), p.Person(), 0)).PullRequest, "wheat", "!orders")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "wheat", "!orders is slow")
}

func TestAnotherBranchsLaterSessionIsNotShared(t *testing.T) {
	t.Parallel()
	p := opstest.NewTeam(t, 1).Clones[0]
	work(p)
	later := sessionOn(p, "layoffs")
	later.Now = time.Now().Add(time.Minute)
	later.User("Draft the layoffs memo").Edit("memo.md")
	p.Expect(opstest.Must(sharing.Prepare(t.Context(), p.Person(), 0)).State, request, "!layoffs")
	p.Git("switch", "-qc", "third")
	if s, err := sharing.Prepare(t.Context(), p.Person(), 0); !errors.Is(err, ledger.ErrNotFound) {
		t.Errorf("got %v:\n%s", err, s.State)
	}
}

func TestOnlyAPersonsYesShares(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 1)
	p := team.Clones[0]
	work(p)
	s := opstest.Must(sharing.Prepare(t.Context(), p.Person(), 0))
	var first *syncer.Disclosure
	no := func(d *syncer.Disclosure) (bool, error) {
		first = d
		return false, nil
	}
	for _, err := range []error{s.Send(t.Context(), p.Agent("claude", ""), "", yes), s.Send(t.Context(), p.Person(), "", no)} {
		if !errors.Is(err, ledger.ErrRefused) {
			t.Errorf("got %v", err)
		}
	}
	if first == nil || len(team.Hub.LogRefs()) > 0 {
		t.Errorf("a first sync was disclosed as %v, and the remote has %v", first, team.Hub.LogRefs())
	}
	p.Sync()
	p.Expect(team.Hub.Reachable(), "!/orders is slow")
}

func TestErasingReachesIt(t *testing.T) {
	const words = "Ask Quillfeather about the replica."
	erasures := map[string]func(p *opstest.Project) error{
		"a string": func(p *opstest.Project) error {
			_, err := erasing.Erase(p.Context(), p.Person(), "Quillfeather  about", func(erasing.Erasure) (bool, error) { return true, nil })
			return err
		},
		"a step": func(p *opstest.Project) error {
			_, err := entries.Redact(p.Context(), p.Person(), "t1.6")
			return err
		},
		"an entry": func(p *opstest.Project) error {
			_, err := entries.Redact(p.Context(), p.Person(), p.Add(p.Person(), opstest.Draft("note", "Ask Quillfeather  about the replica.")).ID)
			return err
		},
		"a session": func(p *opstest.Project) error {
			_, err := history.Forget(p.Context(), p.Person(), "t1")
			return err
		},
	}
	for name, erase := range erasures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			team := opstest.NewTeam(t, 2)
			sender, mate := team.Clones[0], team.Clones[1]
			// The state has this on one line with single spaces, so it has neither the step's text nor the string.
			work(sender).Say("Done.\nAsk Quillfeather  about the replica.")
			sender.Expect(share(sender).State, words)
			checkOut(mate)
			sender.Must(erase(sender))
			sender.Sync()
			pull(mate)
			sender.Expect(sender.Stored()+mate.Stored()+team.Hub.Reachable(), "!"+words)
			sender.Expect(strings.Join(sender.Notes, "\n"), "is erased too")
		})
	}
}

func TestACloudAgentHasOnlyTheBranch(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 1)
	work(team.Clones[0])
	share(team.Clones[0])
	for _, checkout := range []string{"git switch -qc work && git branch -qD " + branch + " && git update-ref -d refs/remotes/origin/" + branch, "git switch -q --detach"} {
		root := t.TempDir()
		p := &opstest.Project{TB: t, Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "shop")}
		team.Hub.Git("clone", "-q", "--depth=1", "--branch", branch, "file://"+team.Hub.Dir, p.Dir)
		p.Sh(checkout)

		// It syncs only after its session has begun, and has a task of its own by then.
		h := p.HookedClaude()
		p.Expect(h.On(hooks.OnStart)+prompt(h, "Finish this branch"), "!Shared by")
		pull(p)
		p.Expect(h.On(hooks.OnAfterTool), wakes...)
		p.Expect(prompt(h, "Go on"), "!Shared by")
		p.Expect(p.HookedClaude().On(hooks.OnStart), "Shared by Sender")
	}
}

func TestOtherBranchesDoNotGetIt(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 2)
	sender, mate := team.Clones[0], team.Clones[1]
	work(sender)
	share(sender)
	pull(mate)
	mate.Expect(mate.Brief(mate.Person()), "!Shared by", "Unfinished tasks", "The second page of /orders is slow")
	for _, other := range []string{"another", branch} { // the second only has the same name
		mate.Git("switch", "-qc", other, "main")
		mate.Expect(mate.Brief(mate.Person()), "!Shared by")
	}
	mate.Git("fetch", "-q")
	mate.Git("switch", "-q", "main")
	mate.Git("merge", "-q", "--ff-only", "origin/"+branch)
	mate.Git("switch", "-qc", "later")
	mate.Expect(mate.Brief(mate.Person()), "!Shared by")
}

func TestOnADefaultBranchASessionMustAskToGoOn(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 2)
	sender, mate := team.Clones[0], team.Clones[1]
	sessionOn(sender, "main").User(request).Edit("orders/history.go")
	share(sender)
	pull(mate)
	h := mate.HookedClaude()
	mate.Expect(h.On(hooks.OnStart), "!Shared by", "Unfinished tasks")
	mate.Expect(prompt(h, "continue"), "Sender wrote: “"+request)
}

func TestTheWorkGoesOnAndComesBack(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 3)
	sender, mate, third := team.Clones[0], team.Clones[1], team.Clones[2]
	work(sender)
	sender.Pass(handoff.PassOptions{})
	sender.Add(sender.Person(), opstest.Draft("goal", "Under 50 ms at p99"))
	sender.Expect(share(sender).Recorded, "Under 50 ms at p99")
	checkOut(mate)
	sessionOn(mate, branch).User("Make the handler use the cursor").Edit("api/orders.go").Say("The handler uses it now.")
	mate.Expect(mate.Pass(handoff.PassOptions{}).Text, "> Make the handler", "Never touch payments/", "Under 50 ms at p99", "has gone on since")
	mate.Expect(shareAs(mate, "Mate").State, "!payments")

	pull(sender)
	sender.Expect(sender.Brief(sender.Person()), "> "+request, "Mate wrote: “Make the handler", "later than the sessions here")
	checkOut(third)
	third.Expect(third.Brief(third.Person()), "Sender wrote: “"+request, "Mate wrote: “Make the handler")
}

func TestAStrikeTakesBackTheStateThatQuotesIt(t *testing.T) {
	t.Parallel()
	team := opstest.NewTeam(t, 1)
	p := team.Clones[0]
	work(p)
	p.Expect(share(p).State, "Never touch payments/")
	state := opstest.Must(briefing.Current(t.Context(), p.Person(), briefing.Options{})).State
	opstest.Must(correcting.Strike(t.Context(), p.Person(), correcting.Rules(state)[0].ID))
	p.Sync()
	p.Expect(team.Hub.Reachable()+share(p).State, "/orders is slow", "!Never touch payments/")
}
