package overview_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/overview"
	"github.com/baton/baton/internal/ops/sharing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

var now = time.Now()

// shown returns the overview of p as a terminal of 80 columns shows it, where some agents are installed.
func shown(p *opstest.Project, installed ...string) string {
	p.Helper()
	dir := p.TempDir()
	for _, name := range installed {
		p.Must(os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	}
	git := opstest.Must(exec.LookPath("git"))
	p.Must(os.Symlink(git, filepath.Join(dir, "git")))
	o, err := overview.Of(p.Context(), p.Open(txn.Options{Terminal: true}, "PATH="+dir))
	p.Must(err)
	return render.Overview(screen.Screen{Columns: 80}, o, now)
}

func TestItShowsTheWorkWithNothingRecorded(t *testing.T) {
	p := opstest.NewProject(t)
	p.File("orders.go", "package shop")
	p.Claude().User("Page 2 of the orders is slow").Edit("orders.go").Say("The time goes into OFFSET.").
		Run("go test ./orders", 1, "--- FAIL: TestPageParam").Limit()
	p.Expect(shown(p, "claude", "codex"), "Page 2 of the orders is slow", "The time goes into OFFSET.",
		"usage limit", "Failing     go test ./orders", "TestPageParam", "not committed: orders.go", "baton pass codex")
	p.Expect(shown(p, "claude"), "baton pass --copy")
	if store.Exists(p.Person().StoreDir) {
		t.Error("it started a ledger")
	}
}

func TestItSaysWhatNeedsThePerson(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Speed up the orders").Say("Shall I add a cache, or an index?")
	draft := entries.Draft{Content: view.Content{Kind: "decision", Text: "Add an index"}}
	_, _, err := entries.Add(t.Context(), p.Agent("codex", "other"), draft)
	p.Must(err)
	p.Expect(shown(p, "claude", "codex"), "It asked: Shall I add a cache", "baton review", "baton pass claude --resume")
}

func TestItFitsOneScreen(t *testing.T) {
	p := opstest.NewProject(t)
	long := strings.Repeat("订单 pages \x1b[2J and more, ", 200)
	s := p.Claude().User("Fix the " + long).Edit("a.go").User("And then the " + long)
	for i := range 9 {
		p.File(fmt.Sprint(strings.Repeat("f", 60), i), "")
		s.Run(fmt.Sprint("go test ./p", i), 1, "--- FAIL: "+long)
	}
	s.Say("Is it the " + long + "?")
	lines := strings.Split(shown(p, "claude"), "\n")
	isBad := func(line string) bool { return screen.Width(line) > 80 || strings.Contains(line, "\x1b") }
	if len(lines) > 24 || slices.ContainsFunc(lines, isBad) {
		t.Errorf("got:\n%s", strings.Join(lines, "\n"))
	}
}

func TestWhatWasErasedIsNotShownOrListed(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Sell the zeppelin").Say("Done.")
	p.Must(history.Update(t.Context(), p.Person()))
	opstest.Must(everywhere.Redact(t.Context(), p.Person(), "t1.1"))
	listed := render.Sessions(screen.Screen{}, opstest.Must(source.List(t.Context(), p.Person())), now)
	if got := shown(p) + listed; strings.Contains(got, "zeppelin") || listed == "" {
		t.Errorf("got:\n%s", got)
	}
}

func TestAnEmptyProjectSaysHowToBegin(t *testing.T) {
	p := opstest.NewProject(t)
	p.Expect(shown(p, "codex"), "No work is under way", "baton start")
}

func TestOutsideAProjectItShowsThemAll(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Speed up the orders").Run("go test ./orders", 1, "--- FAIL: TestPageParam").Limit()
	home := &opstest.Project{TB: t, Home: p.Home, Dir: p.Home}
	list, more, err := overview.OfAll(t.Context(), home.Person(), 6)
	p.Must(err)
	p.Expect(render.Overviews(screen.Screen{}, list, len(more), p.Home, now),
		"Speed up the orders", "stopped at a limit; failing: go test ./orders", "cd ", "&& baton pass")
	if _, _, err := overview.OfAll(t.Context(), home.Agent("codex", "other"), 6); err == nil {
		t.Error("an agent is shown other projects")
	}
}

func TestResumingBringsInNoOlderWork(t *testing.T) {
	p := opstest.NewProject(t)
	agenttest.CodexAt(t, p.Home, p.Dir, now.AddDate(0, 0, -9), nil).User("Translate the mails").Edit("mail.go")
	own := p.Claude().User("Speed up the orders").Edit("orders.go")
	dir := t.TempDir()
	p.Must(os.WriteFile(filepath.Join(dir, "claude"), nil, 0o700))
	l := p.Open(txn.Options{Terminal: true}, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	h, err := handoff.Pass(t.Context(), l, handoff.PassOptions{To: "claude", Resume: true})
	if err != nil || h.From.ID != own.ID || h.Resumes.ID != own.ID || strings.Contains(h.Text, "mails") {
		t.Errorf("got %+v, error %v", h, err)
	}
}

func TestFinishedWorkIsNotOffered(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude()
	s.Now = now.Add(-time.Hour)
	s.User("Speed up the orders").Edit("orders.go").Run("go test ./orders", 1, "--- FAIL: TestPageParam")
	opstest.Must(entries.FinishTask(t.Context(), p.Person(), false))
	p.Expect(shown(p, "claude"), "Finished    Speed up the orders", "baton start", "!Failing")
}

func TestAForgottenSessionIsNotOffered(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Sell the zeppelin").Edit("orders.go")
	p.Pass(handoff.PassOptions{})
	opstest.Must(history.Forget(t.Context(), p.Person(), "t1"))
	p.Expect(shown(p, "claude")+p.Pass(handoff.PassOptions{}).Text, "!zeppelin", "!unknown time")
}

func TestATeammateSeesWhatWasShared(t *testing.T) {
	team := opstest.NewTeam(t, 2)
	sender, mate := team.Clones[0], team.Clones[1]
	sender.Sh("git switch -qc fast && git commit -q --allow-empty -m Begin && git push -qu origin fast")
	s := sender.Claude()
	s.Common = agenttest.Object{"gitBranch": "fast"}
	s.User("Speed up the orders").Edit("orders.go").Run("go test ./orders", 1, "--- FAIL: TestPageParam")
	state := opstest.Must(sharing.Prepare(t.Context(), sender.Person(), 0))
	sender.Must(state.Send(t.Context(), sender.Person(), "", func(*syncer.Disclosure) (bool, error) { return true, nil }))
	sender.Expect(shown(sender), "Working on  Speed up the orders")

	opstest.Must(syncer.Sync(t.Context(), mate.Person(), syncer.Options{PullOnly: true}))
	mate.Expect(shown(mate), "Unfinished  Speed up the orders", "baton task fast")
	mate.Sh("git fetch -q && git switch -q fast")
	mate.Expect(shown(mate), "Working on  Speed up the orders", "shared by", "for them: `go test ./orders`")
}

func TestProjectsComeInTheOrderOfTheirWork(t *testing.T) {
	p := opstest.NewProject(t)
	recent := p.Claude()
	recent.Now = now.Add(-time.Hour)
	recent.User("Speed up the orders").Edit("orders.go")
	p.Must(os.Chtimes(recent.Path, recent.Now, recent.Now))
	blog := &opstest.Project{TB: t, Home: p.Home, Dir: t.TempDir()}
	blog.Sh("git init -q")
	agenttest.CodexAt(t, p.Home, blog.Dir, now.AddDate(0, -6, 0), nil).User("Write a post").Edit("post.md")
	blog.Pass(handoff.PassOptions{})
	home := &opstest.Project{TB: t, Home: p.Home, Dir: p.Home}
	list, rest, err := overview.OfAll(t.Context(), home.Person(), 1)
	if err != nil || len(rest) != 1 || list[0].Title != "Speed up the orders" {
		t.Errorf("got %+v and %+v, error %v", list, rest, err)
	}
}
