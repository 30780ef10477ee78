//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/sys/fileinfo"
)

// newFolder returns a project outside git that has a task, a permission to re-run and an effect that is done.
func newFolder(t *testing.T) checkout {
	c := newCheckout(t)
	c = c.in(filepath.Join(filepath.Dir(c.dir), "work", "plain"))
	c.run("baton", "task", "checkout")
	c.add("goal", "Build a shop")
	c.run("baton", "run", "-q", "--claim", "It builds", "--", "sh", "-c", "echo ran >>"+c.beside("runs"))
	c.pay()
	return c
}

// beside returns the path of a file that is in no project.
func (c checkout) beside(name string) string { return filepath.Join(filepath.Dir(c.home), name) }

func (c checkout) output(args ...string) string {
	out, _ := c.command("baton", args...).CombinedOutput()
	return string(out)
}

func (c checkout) pay() string {
	return c.output("once", "pay-1", "--", "sh", "-c", "echo paid >>"+c.beside("payments"))
}

func (c checkout) gitInit() {
	time.Sleep(20 * time.Millisecond) // file times are coarse
	c.run("git", "init", "-q", "-b", "main")
}

func (c checkout) wantCarried() {
	c.Helper()
	said := c.pay()
	if paid := string(c.contents(c.beside("payments"))); paid != "paid\n" {
		c.Errorf("the payments are %q, and once said:\n%s", paid, said)
	}
	if brief := c.run("baton", "brief"); !strings.Contains(brief, "Build a shop") {
		c.Errorf("the task is not the current one:\n%s", brief)
	}
	c.run("baton", "fsck")
}

func (c checkout) wantNothingToCommit() {
	c.Helper()
	if status := c.run("git", "status", "--porcelain", "--untracked-files=all"); status != "" {
		c.Errorf("git sees:\n%s", status)
	}
}

// reruns reports whether the claim's command may be run again.
func (c checkout) reruns() bool {
	before := len(c.contents(c.beside("runs")))
	c.output("verify", "--all")
	return len(c.contents(c.beside("runs"))) > before
}

func TestALedgerCarriesOverGitInit(t *testing.T) {
	for name, first := range map[string]func(checkout){
		"a read": func(c checkout) { c.run("baton", "log") },
		"a hook": func(c checkout) {
			s := agenttest.Claude(c.T, c.home, c.dir).User("Go on with the shop")
			c.hook("claude", "PostToolUse", fmt.Sprintf(`{"session_id":%q,"transcript_path":%q}`, s.ID, s.Path))
		},
		"many at once": func(c checkout) {
			var all sync.WaitGroup
			for i := range 4 {
				all.Go(func() { c.add("note", fmt.Sprint("Parallel ", i)) })
				all.Go(func() { c.pay() })
			}
			all.Wait()
			if log := c.run("baton", "log"); strings.Count(log, "Parallel") != 4 {
				c.Errorf("the ledger has:\n%s", log)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newFolder(t)
			key := c.run("baton", "key")
			c.gitInit()
			c.wantNothingToCommit()
			first(c)
			c.run("git", "clean", "-fdxq")
			c.wantCarried()
			c.as("BATON_DIR=.baton").wantCarried()
			if c.run("baton", "key") != key || !c.reruns() {
				t.Error("the key or the permission is gone")
			}
		})
	}
}

func TestTheFolderOfAnEarlierReleaseComesToIgnoreItself(t *testing.T) {
	c := newFolder(t)
	c.must(os.Remove(filepath.Join(c.dir, ".baton", ".gitignore")))
	c.run("baton", "log")
	c.gitInit()
	c.wantNothingToCommit()
}

func TestWhatInitDidCanBeUndoneAfterGitInit(t *testing.T) {
	c := newCheckout(t)
	c = c.in(c.beside("plain"))
	c.file("CLAUDE.md", "")
	c.run("baton", "init", "claude")
	c.gitInit()
	if status := c.run("git", "status", "--porcelain"); strings.Contains(status, ".baton") {
		t.Errorf("git sees:\n%s", status)
	}
	c.run("baton", "init", "--remove")
	if status := c.run("git", "status", "--porcelain", "--ignored"); status != "?? CLAUDE.md\n" {
		t.Errorf("git sees:\n%s", status)
	}
}

func TestGitInitUnderARunningEffect(t *testing.T) {
	c := newFolder(t)
	out := c.output("once", "scaffold", "--", "sh", "-c", "git init -q -b main && baton effect list")
	if !strings.Contains(out, "running") || c.effects()["scaffold"] != "done" {
		t.Errorf("the effects are %v, after:\n%s", c.effects(), out)
	}
	if _, err := os.Stat(filepath.Join(c.dir, ".baton")); err == nil {
		t.Error("a second ledger was begun")
	}
	c.wantCarried()
}

func TestGitInitInTheFolderAbove(t *testing.T) {
	for _, fromTop := range []bool{false, true} {
		c := newFolder(t)
		top := c.in(filepath.Dir(c.dir))
		top.gitInit()
		top.wantNothingToCommit()
		if fromTop {
			c = top
		}
		c.wantCarried()
		if c.reruns() {
			t.Error("a command ran in another folder than the one that was allowed")
		}
	}
}

func TestGitInitInAFolderBelow(t *testing.T) {
	c := newFolder(t)
	app := c.in(filepath.Join(c.dir, "app"))
	app.add("note", "The app is part of the shop")
	app.gitInit()
	app.wantCarried()
	c.wantCarried()

	// A folder that was never part of the project gets nothing of it, and still does not repeat its effect.
	time.Sleep(20 * time.Millisecond)
	other := c.in(filepath.Join(c.dir, "other"))
	other.gitInit()
	if said := other.pay(); !strings.Contains(said, "may have been done") || other.run("baton", "log") != "" {
		t.Errorf("once said %q, or the ledger was copied", said)
	}

	c.run("git", "clone", "-q", c.beside("shop"), "clone")
	c.add("note", "After the clone")
	if log := c.in(filepath.Join(c.dir, "clone")).run("baton", "log"); log != "" {
		t.Errorf("a clone has:\n%s", log)
	}
}

// An earlier release began a second ledger after git init.
func TestBothLedgersBecomeOne(t *testing.T) {
	c := newFolder(t)
	s := agenttest.Claude(t, c.home, c.dir).User("Leave the zeppelin alone")
	c.run("baton", "pass")
	c.must(os.Remove(s.Path))
	c.gitInit()
	c.must(os.Rename(filepath.Join(c.dir, ".baton"), c.beside("first")))
	c.add("note", "In the second ledger", "--project")
	key := c.run("baton", "key")
	c.must(os.Rename(c.beside("first"), filepath.Join(c.dir, ".baton")))

	c.wantCarried()
	found := c.run("baton", "search", "zeppelin") + c.run("baton", "search", "second")
	if !strings.Contains(found, "Leave the zeppelin") || !strings.Contains(found, "second ledger") {
		t.Errorf("the ledger has:\n%s", found)
	}
	if _, err := os.Stat(filepath.Join(c.dir, ".baton")); err == nil || c.run("baton", "key") != key {
		t.Error("the first folder is left, or the key has changed")
	}
}

func TestCarryingOverSurvivesBeingKilled(t *testing.T) {
	longtest.Only(t)
	for i := range 16 {
		c := newFolder(t)
		c.gitInit()
		if i%2 == 1 { // so that it must merge
			c.file(".git/baton/hooks.log", "")
		}
		cmd := c.command("baton", "log")
		c.must(cmd.Start())
		time.Sleep(time.Duration(10+3*i) * time.Millisecond)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		c.wantCarried()
	}
}

func TestALedgerThatCameFromElsewhereIsNotAdopted(t *testing.T) {
	author := newFolder(t)
	key := author.run("baton", "key")
	author.gitInit()
	author.run("git", "add", "--force", ".baton")
	author.run("git", "commit", "-qm", "Everything")
	clone := func(name string) checkout {
		author.run("git", "clone", "-q", ".", author.beside(name))
		return author.in(author.beside(name))
	}
	untracked := clone("untracked")
	untracked.run("git", "rm", "-rq", "--cached", ".baton")
	planted := author.in(author.beside("shop"))
	planted.must(os.CopyFS(filepath.Join(planted.dir, ".baton"), os.DirFS(filepath.Join(author.dir, ".baton"))))

	for _, c := range []checkout{clone("clone"), untracked, planted, author} {
		if out := c.output("log"); strings.Contains(out, "Build a shop") || !strings.Contains(out, "baton restore") {
			t.Errorf("%s: log says:\n%s", c.dir, out)
		}
		if c.reruns() || c.run("baton", "key") == key {
			t.Errorf("%s has the permission or the key", c.dir)
		}
		if said := c.pay(); !strings.Contains(said, "may have been done") {
			t.Errorf("%s: once says %q", c.dir, said)
		}
		c.run("baton", "once", "another", "--", "git", "version")
		if out := c.output("doctor"); !strings.Contains(out, "is not used") {
			t.Errorf("%s: doctor says:\n%s", c.dir, out)
		}
	}
}

func TestAStoreOrAServerInACheckoutStaysOutOfGit(t *testing.T) {
	for _, dir := range []string{"state/ledger", "."} {
		c := newCheckout(t).as("BATON_DIR=" + dir)
		s := agenttest.Claude(t, c.home, c.dir).User("Build a shop")
		c.run("baton", "key")
		c.wantNothingToCommit()
		c.pay()
		c.hook("claude", "Stop", fmt.Sprintf(`{"session_id":%q,"transcript_path":%q}`, s.ID, s.Path))
		c.run("baton", "serve", "--data", dir, "project", "create", "shop")
		c.wantNothingToCommit()

		c.file(filepath.Join(dir, "main.go"), "")
		if status := c.run("git", "status", "--porcelain", "-uall"); !strings.Contains(status, "main.go") {
			t.Errorf("git does not see the user's file in %s", dir)
		}
	}
}

func TestALedgerThatIsBegunAfterItsCommandRanGitInit(t *testing.T) {
	for _, script := range []string{"", "baton add note Meanwhile"} {
		c := newCheckout(t)
		c = c.in(c.beside("plain"))
		c.run("baton", "run", "--claim", "The scaffold works", "--", "sh", "-c", "git init -q; git status; "+script)
		if log := c.run("baton", "log"); !strings.Contains(log, "scaffold works") {
			t.Errorf("after %q the ledger has:\n%s", script, log)
		}
	}
}

// copyTo copies the project with its .git first, so that its .baton is the newer.
func (c checkout) copyTo(name string) checkout {
	to := c.in(c.beside(name))
	c.run("cp", "-R", ".git", to.dir)
	time.Sleep(20 * time.Millisecond)
	c.run("cp", "-R", ".baton", to.dir)
	return to
}

func TestACopyCarriesOverOnlyForTheUserWhoMadeIt(t *testing.T) {
	c := newFolder(t)
	c.gitInit()
	own, theirs, used := c.copyTo("own"), c.copyTo("theirs"), c.copyTo("used")
	c.wantCarried()
	own.wantCarried()
	if own.reruns() {
		t.Error("a command ran in another folder than the one that was allowed")
	}

	theirs = theirs.as("XDG_STATE_HOME=" + c.beside("their-state"))
	used.as("BATON_DIR=.git/baton", "XDG_STATE_HOME="+c.beside("their-state")).add("note", "It has its own")
	for _, other := range []checkout{theirs, used} {
		if log := other.run("baton", "log"); strings.Contains(log, "Build a shop") {
			t.Errorf("%s has adopted:\n%s", other.dir, log)
		}
	}
}

func TestALedgerCarriesOverFromALinkedWorktree(t *testing.T) {
	c := newFolder(t)
	c.gitInit()
	c.run("git", "commit", "-qm", "Start", "--allow-empty")
	c.run("git", "worktree", "add", "-q", c.beside("side"))
	if said := c.in(c.beside("side")).pay(); !strings.Contains(said, "has moved") {
		t.Errorf("once said %q", said)
	}
	c.wantCarried()
	if !c.reruns() {
		t.Error("the permission is gone")
	}
}

func TestALedgerThatGitRemovedStillRefusesItsKeys(t *testing.T) {
	for _, script := range []string{"git clean -fdxq", "git stash -aq", "git clean -fdxq # and then renamed"} {
		c := newFolder(t)
		c.gitInit()
		c.run("git", "commit", "-qm", "Start", "--allow-empty")
		c.run("git", "worktree", "add", "-q", c.beside("side"))
		c.run("sh", "-c", script)
		callers := []checkout{c, c.in(c.beside("side"))}
		if strings.Contains(script, "renamed") {
			c.must(os.Rename(c.dir, c.beside("renamed")))
			c = c.in(c.beside("renamed"))
			callers = []checkout{c}
		}
		if out := c.output("log"); !strings.Contains(out, "was removed") {
			t.Errorf("%s: log says %q", script, out)
		}
		c.run("baton", "once", "another", "--", "git", "version")
		for _, caller := range callers {
			if said := caller.pay() + caller.output("doctor"); strings.Count(said, "was removed") != 2 {
				t.Errorf("%s: once and doctor say:\n%s", script, said)
			}
		}

		if strings.Contains(script, "stash") {
			c.run("git", "stash", "pop")
			c.wantCarried()
			continue
		}
		_, note, _ := strings.Cut(c.pay(), "delete ")
		c.must(os.Remove(strings.TrimSpace(note)))
		c.pay()
		if paid := string(c.contents(c.beside("payments"))); paid != "paid\npaid\n" {
			t.Errorf("%s: without the note, the payments are %q", script, paid)
		}
	}
}

func TestALedgerThatTookThePlaceOfARemovedOneDoesNotFreeItsKeys(t *testing.T) {
	c := newFolder(t)
	c.run("baton", "run", "--", "sh", "-c", "git init -q && git clean -fdxq")
	if said := c.pay(); !strings.Contains(said, "was removed") {
		t.Errorf("once said %q", said)
	}
}

func TestANewProjectInThePlaceOfAnotherHasItsOwnKeys(t *testing.T) {
	c := newFolder(t)
	if fileinfo.ID(c.dir) == "" {
		t.Skip("this file system does not say when a folder was made")
	}
	c.must(os.RemoveAll(c.dir))
	c = c.in(c.dir)
	c.gitInit()
	said := c.pay()
	if paid := string(c.contents(c.beside("payments"))); paid != "paid\npaid\n" || strings.Contains(said, "removed") {
		t.Errorf("the payments are %q, and once said %q", paid, said)
	}
}
