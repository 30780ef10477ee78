package handoff_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

const decimals = "Move the invoices to decimal amounts"

// workers has a session of each client start in dir, and change a file. Each returns the session's id.
var workers = map[string]func(p *opstest.Project, dir, file string) string{
	"claude": worker(agenttest.Claude), "copilot": worker(agenttest.Copilot), "gemini": worker(agenttest.Gemini),
	"pi": worker(agenttest.Pi), "vscode": worker(agenttest.VSCode), "cursor": worker(agenttest.Cursor),
	"codex": worker(func(t testing.TB, home, dir string) *agenttest.Transcript { return agenttest.Codex(t, home, dir, nil) }),
	"opencode": func(p *opstest.Project, dir, file string) string {
		change(p, dir, file)
		return agenttest.Opencode(p, p.Home, dir, "").User(decimals).Edit(file).Say("Half done.").ID
	},
}

func worker(start func(testing.TB, string, string) *agenttest.Transcript) func(*opstest.Project, string, string) string {
	return func(p *opstest.Project, dir, file string) string {
		change(p, dir, file)
		return start(p, p.Home, dir).User(decimals).Edit(file).Say("Half done.").ID
	}
}

func change(p *opstest.Project, dir, file string) {
	p.Must(os.WriteFile(filepath.Join(dir, file), []byte("changed"), 0o600))
}

// from returns the project as seen from another folder, given from its own.
func from(p *opstest.Project, dir string) *opstest.Project {
	return &opstest.Project{TB: p.TB, Home: p.Home, Dir: filepath.Join(p.Dir, dir)}
}

func listed(p *opstest.Project) (ids []string) {
	for _, s := range opstest.Must(source.List(p.Context(), p.Person())) {
		ids = append(ids, s.ID)
	}
	return ids
}

func expectListed(p *opstest.Project, want ...string) {
	p.Helper()
	if got := listed(p); !slices.Equal(got, want) {
		p.Errorf("in %s the sessions are %q, want %q", p.Dir, got, want)
	}
}

// expectHanded checks that a pass takes the session, names its file from the top, and goes on in tree.
func expectHanded(p *opstest.Project, id, tree string) {
	p.Helper()
	h := opstest.Must(handoff.Pass(p.Context(), p.Person(), handoff.PassOptions{}))
	if h.From == nil || h.From.ID != id {
		p.Fatalf("in %s, handed over %+v", p.Dir, h.From)
	}
	if !slices.Contains(h.Env(), "PWD="+tree) {
		p.Errorf("the successor does not start in %s: %q", tree, h.Env())
	}
	if !strings.Contains(h.Text, "README") || strings.Contains(h.Text, "/README") || strings.Contains(h.Text, "not in this") {
		p.Errorf("the brief is not of the tree that holds the work:\n%s", h.Text)
	}
}

func expectRecent(p *opstest.Project, id string) {
	p.Helper()
	p.Must(p.Person().Read(p.Context(), func(tx *txn.Tx) error {
		recent, err := tx.RecentSessions()
		if len(recent) != 1 || recent[0].ID != id {
			p.Errorf("in %s a hook would find %+v", p.Dir, recent)
		}
		return err
	}))
}

// refile moves a transcript to Claude Code's folder for dir.
func refile(p *opstest.Project, s *agenttest.Transcript, dir string) {
	folder := filepath.Join(p.Home, ".claude/projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-"))
	p.Must(os.MkdirAll(folder, 0o700))
	p.Must(os.Rename(s.Path, filepath.Join(folder, filepath.Base(s.Path))))
}

func TestEveryClientIsFoundWhereItWorked(t *testing.T) {
	for name, work := range workers {
		t.Run(name+" went into a worktree", func(t *testing.T) {
			p := opstest.NewProject(t)
			p.Sh("git worktree add -q -b invoices ../invoices; git worktree add -q -b other ../other")
			tree := from(p, "../invoices")
			id := work(p, p.Dir, "../invoices/README")
			expectRecent(tree, id)
			expectListed(from(p, "../other"))
			expectHanded(p, id, tree.Dir)
			expectHanded(tree, id, tree.Dir)
		})
		t.Run(name+" began above", func(t *testing.T) {
			p := opstest.NewProject(t)
			p.Sh("git clone -q . ../sibling")
			id := work(p, filepath.Dir(p.Dir), "shop/README")
			expectListed(from(p, "../sibling"))
			expectRecent(p, id)
			expectHanded(p, id, p.Dir)
		})
		t.Run(name+" was saved, and its folder moved", func(t *testing.T) {
			p := opstest.NewProject(t)
			id := work(p, p.Dir, "README")
			expectHanded(p, id, p.Dir)
			p.Sh("cp -Rp . ../copy")
			expectListed(from(p, "../copy"))
			p.Sh("touch -t 200001010000 README; mv ../shop ../billing")
			moved := from(p, "../billing")
			if b := opstest.Must(briefing.Current(t.Context(), moved.Person(), briefing.Options{})); !strings.Contains(b.Text, decimals) {
				t.Errorf("the task did not move with the folder:\n%s", b.Text)
			}
			expectRecent(moved, id)
			expectHanded(moved, id, moved.Dir)
		})
		if name == "cursor" { // its transcripts do not say which folder they are of
			continue
		}
		t.Run(name+" was never saved, and its folder moved", func(t *testing.T) {
			p := opstest.NewProject(t)
			p.Sh("git clone -q . ../clone")
			id := work(p, p.Dir, "README")
			p.Sh("mv ../shop ../billing")
			moved := from(p, "../billing")
			expectListed(from(p, "../clone"))
			expectRecent(moved, id)
			expectHanded(moved, id, moved.Dir)
			moved.Sh("touch -t 200001010000 README")
			expectListed(moved, id)
		})
	}
}

func TestARefiledSessionIsFoundWithoutEdits(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q -b invoices .claude/worktrees/invoices")
	tree := from(p, ".claude/worktrees/invoices")
	s := p.Claude().User(decimals)
	refile(p, s, tree.Dir)
	expectListed(tree, s.ID)
	expectListed(p, s.ID)

	p = opstest.NewProject(t)
	s = p.Claude().User(decimals)
	p.Sh("mv ../shop ../billing")
	moved := from(p, "../billing")
	expectListed(moved)
	if notes := strings.Join(moved.Notes, "\n"); !strings.Contains(notes, "--session "+s.ID) {
		t.Errorf("no word of the session that may be this project's: %q", notes)
	}
	refile(p, s, moved.Dir)
	expectListed(moved, s.ID)
}

func TestAWorktreeThatTheClientMade(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q -b invoices .claude/worktrees/invoices; git worktree add -q -b other ../other")
	tree := from(p, ".claude/worktrees/invoices")
	id := workers["claude"](p, tree.Dir, "README")
	workers["codex"](p, from(p, "../other").Dir, "README")
	expectListed(p, id)
	expectHanded(p, id, tree.Dir)

	p.Sh("git worktree remove --force .claude/worktrees/invoices")
	expectHanded(p, id, p.Dir)
}

func TestAWorktreeThatTheClientKeepsInItsOwnFolder(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q --detach ../home/.codex/worktrees/ac14/shop")
	tree := from(p, "../home/.codex/worktrees/ac14/shop")
	expectHanded(p, workers["codex"](p, tree.Dir, "README"), tree.Dir)
}

func TestAForkIntoAnotherWorktreeTakesTheWorkAlong(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q --detach ../fork")
	tree := from(p, "../fork")
	parent := p.Codex().User(decimals).Say("Shall I?")
	fork := agenttest.CodexAt(t, p.Home, tree.Dir, time.Now().Add(time.Minute), agenttest.Object{"forked_from_id": parent.ID})
	change(p, tree.Dir, "README")
	fork.User("Yes, begin with the README").Edit("README")
	expectHanded(p, fork.ID, tree.Dir)
}

func TestWorkInAnotherWorktreeYieldsToThisOnes(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q -b invoices .claude/worktrees/invoices")
	own := workers["codex"](p, p.Dir, "README")
	beside := workers["claude"](p, from(p, ".claude/worktrees/invoices").Dir, "README")
	expectListed(p, own, beside)
}

func TestASuccessorInTheWorktreeIsFoundFromWhereTheUserIs(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q -b invoices ../invoices")
	first := workers["claude"](p, p.Dir, "../invoices/README")
	h := opstest.Must(handoff.Pass(t.Context(), p.Person(), handoff.PassOptions{}))
	second := from(p, "../invoices").Codex().User(h.Text).Edit("README")
	expectListed(p, second.ID, first)
}

func TestARemovedWorktreeIsKnownByItsTraces(t *testing.T) {
	onBranch := func(p *opstest.Project, dir, branch string) *agenttest.Transcript {
		return from(p, dir).Claude().Message("user", decimals, agenttest.Object{"gitBranch": branch})
	}
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q -b invoices ../invoices; git worktree remove ../invoices")
	s := onBranch(p, "../invoices", "invoices").Edit("README")
	onBranch(p, "../backend", "invoices").Edit("server.go")
	onBranch(p, "../deleted", "main").Edit("README")
	expectListed(p, s.ID)
	expectHanded(p, s.ID, p.Dir)

	p = opstest.NewProject(t)
	p.Sh(`git worktree add -q -b fix ../fix; git -C ../fix commit --allow-empty -m Fix >../printed
		git merge -q fix; git worktree remove ../fix; git branch -qd fix; git clone -q . ../clone`)
	printed := opstest.Must(os.ReadFile(filepath.Join(p.Dir, "../printed")))
	s = onBranch(p, "../fix", "fix").Run("git commit -m Fix", 0, string(printed))
	expectListed(p, s.ID)
	expectListed(from(p, "../clone"))
}

func TestLetterCaseJoinsOnlyWhatIsOneFolder(t *testing.T) {
	p := opstest.NewProject(t)
	typed := from(p, "../SHOP")
	s := typed.Claude().User(decimals)
	expectListed(p, s.ID)
	if err := os.Mkdir(typed.Dir, 0o700); err == nil { // the file system tells them apart
		expectListed(p)
	}
}

func TestALimitWinsUntilSomethingIsWorkedOn(t *testing.T) {
	tests := map[string]struct {
		then func(*agenttest.Transcript)
		wins bool
	}{
		"work":           {func(s *agenttest.Transcript) { s.User("fix it").Run("go test ./...", 1, "FAIL") }, false},
		"a discussion":   {func(s *agenttest.Transcript) { s.User("How do sessions expire?").Say("By a timer.") }, false},
		"a greeting":     {func(s *agenttest.Transcript) { s.User("hi").Say("Hello! What shall we do?") }, true},
		"the same limit": {func(s *agenttest.Transcript) { s.User("Go on with the invoices").Limit() }, true},
	}
	for name, test := range tests {
		p := opstest.NewProject(t)
		old := p.Claude()
		old.Now = time.Now().Add(-4 * time.Hour)
		old.User(decimals).Edit("README").Limit()
		test.then(p.Claude())
		if ids := listed(p); len(ids) != 2 || (ids[0] == old.ID) != test.wins {
			t.Errorf("after %s: %q, and the limit is %s", name, ids, old.ID)
		}
	}
}

func TestAForkContinuesItsOriginUntilThatGoesOn(t *testing.T) {
	p := opstest.NewProject(t)
	origin, fork := p.Claude(), p.Claude()
	origin.Now = time.Now().Add(-time.Hour)
	fork.Now = origin.Now
	origin.User(decimals)
	fork.Message("user", decimals, agenttest.Object{"forkedFrom": agenttest.Object{"sessionId": origin.ID}})
	fork.Now = fork.Now.Add(time.Minute)
	fork.User("Try it with integers")
	fork.Now = time.Now()
	fork.Edit("README")
	continued := func() bool {
		return slices.ContainsFunc(opstest.Must(source.List(t.Context(), p.Person())), func(s source.Session) bool { return s.Continued })
	}
	if !continued() {
		t.Error("the origin is not continued")
	}
	origin.Now = origin.Now.Add(10 * time.Minute)
	origin.User("Keep the decimals here")
	if continued() {
		t.Error("the origin went on after the fork, and counts as continued")
	}
}

func TestAStoreThatIsNotUnderstoodIsNamed(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().Raw("")
	p.Claude().Raw(`{"type":"user","mess`)
	p.Claude().Record(agenttest.Object{"type": "system", "subtype": "local_command", "content": "/usage"})
	from(p, "../other").Claude().Raw(`{"v":9,"speaker":"human","says":"go"}` + "\n")
	if expectListed(p); len(p.Notes) > 0 {
		t.Errorf("remarks on stubs, or on another folder: %q", p.Notes)
	}

	file := p.Claude().Raw(`{"v":9,"speaker":"human","says":"go"}` + "\n").Path
	database := agenttest.Opencode(t, p.Home, p.Dir, "").Exec("ALTER TABLE session RENAME TO threads").Path
	expectListed(p)
	notes := strings.Join(p.Notes, "\n")
	for _, want := range []string{"Claude Code keeps sessions in " + file, "opencode keeps sessions in " + database} {
		if !strings.Contains(notes, want) {
			t.Errorf("no %q in %q", want, notes)
		}
	}
}

func TestLookingOrReachingOverDoesNotMoveASession(t *testing.T) {
	p := opstest.NewProject(t)
	p.Sh("git worktree add -q -b invoices ../invoices")
	tree := from(p, "../invoices")
	s := tree.Claude().User(decimals).Edit("README").Edit("../shop/NOTES")
	expectListed(p)
	p.Codex().User("What is in the other worktree?").Run("cd ../invoices && git status", 0, "clean")
	expectListed(tree, s.ID)
}

func TestAWorktreeThatTheSessionAddedAndRemoved(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude().User(decimals).Run("git worktree add -b invoices ../invoices", 0, "").Edit("../invoices/README")
	expectHanded(p, s.ID, p.Dir)
}

func TestHomeHasOnlyItsOwnSessions(t *testing.T) {
	p := opstest.NewProject(t)
	home := from(p, "../home")
	from(home, "taxes").Claude().User(decimals)
	expectListed(home, home.Codex().User("Which shell am I using?").ID)
}
