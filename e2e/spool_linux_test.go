package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// closeGit closes the repository's own folder to writes, from any worktree.
const closeGit = `
	git=$(git rev-parse --path-format=absolute --git-common-dir); mount --bind $git $git; mount -o remount,ro,bind $git`

// queue adds a todo from a sandbox, and returns the temporary folder that has a copy of it.
func (c checkout) queue(text string) (temp string) {
	c.Helper()
	c.confined(closeGit + `
		baton add todo "` + text + `" >/dev/null 2>` + c.beside("said"))
	temp = regexp.MustCompile(`/\S*baton-spool-\w+`).FindString(string(c.contents(c.beside("said"))))
	info, err := os.Stat(temp)
	if err != nil || info.Mode().Perm() != 0o700 {
		c.Fatalf("the folder %q is missing or open: %v\n%s", temp, err, c.contents(c.beside("said")))
	}
	copies := tempCopies(temp)
	c.Cleanup(func() { c.removeAll(copies) })
	return temp
}

// tempCopies returns temp, and the folders beside it that have one of its requests.
func tempCopies(temp string) (folders []string) {
	requests, _ := filepath.Glob(filepath.Join(temp, "*.json"))
	for _, request := range requests {
		copies, _ := filepath.Glob(filepath.Join(temp, "..", "baton-spool-*", filepath.Base(request)))
		for _, path := range copies {
			folders = append(folders, filepath.Dir(path))
		}
	}
	return folders
}

func (c checkout) removeAll(folders []string) {
	for _, folder := range folders {
		c.must(os.RemoveAll(folder))
	}
}

func (c checkout) wantApplied(text, temp string) {
	c.Helper()
	if log := c.run("baton", "log", "--all"); strings.Count(log, text) != 1 {
		c.Errorf("the ledger has:\n%s", log)
	}
	left, _ := filepath.Glob(c.beside("*/.baton-spool/*.json"))
	if _, err := os.Stat(temp); err == nil || len(left) > 0 {
		c.Errorf("%s or %q is left", temp, left)
	}
}

func TestAQueuedWriteSurvivesWhatEmptiesAFolder(t *testing.T) {
	for _, script := range []string{"git clean -ffdxq", "git stash -uq", "git stash -aq"} {
		c := newCheckout(t)
		temp := c.queue("Measure the query")
		c.run("sh", "-c", script)
		c.as("TMPDIR="+c.home).wantApplied("Measure the query", temp)
		_ = c.command("git", "stash", "pop").Run() // there may be none
		c.wantApplied("Measure the query", temp)
	}
}

func TestAQueuedWriteFollowsARenamedFolderAndNoCopy(t *testing.T) {
	for _, script := range []string{":", "git clean -fdxq"} {
		c := newCheckout(t)
		temp := c.queue("Measure the query")
		c.run("sh", "-c", script)
		c.run("cp", "-R", ".", "../copy")
		if log := c.in(c.beside("copy")).run("baton", "log"); log != "" {
			t.Errorf("a copy has:\n%s", log)
		}
		c.removeAll([]string{c.beside("copy")})
		c.must(os.Rename(c.dir, c.beside("renamed")))
		c.in(c.beside("renamed")).wantApplied("Measure the query", temp)
	}
}

func TestAQueuedWriteIsFoundFromAnyWorktree(t *testing.T) {
	for _, loss := range []string{"nothing", "the worktree", "the temporary folder"} {
		c := newCheckout(t)
		c.run("baton", "task", "other-work")
		c.run("git", "worktree", "add", "-q", "--detach", "../side")
		side := c.in(c.beside("side"))
		side.run("git", "switch", "-qc", "orders")
		side.run("baton", "task", "slow-orders")
		temp := side.queue("Measure the query")
		switch loss {
		case "the worktree":
			c.run("git", "worktree", "remove", "../side")
		case "the temporary folder":
			c.removeAll(tempCopies(temp))
		}
		if brief := c.run("baton", "brief", "--task", "slow-orders"); !strings.Contains(brief, "Measure the query") {
			t.Errorf("without %s, its task has:\n%s", loss, brief)
		}
		c.as("BATON_TASK=slow-orders").wantApplied("Measure the query", temp)
	}
}

func TestATemporaryFolderThatIsNotOursIsNotUsed(t *testing.T) {
	c := newCheckout(t)
	c.must(os.MkdirAll(c.beside("tmp"), 0o700))
	c = c.as("TMPDIR=" + c.beside("tmp"))
	first := c.queue("First")
	c.must(os.CopyFS(c.beside("elsewhere"), os.DirFS(first)))
	c.removeAll(tempCopies(first))
	c.Cleanup(func() { _ = os.Remove(first) })
	c.must(os.Symlink(c.beside("elsewhere"), first))
	c.run("git", "clean", "-fdxq")

	second := c.queue("Second")
	c.run("git", "clean", "-fdxq")
	c.wantApplied("Second", second)
	if log := c.run("baton", "log"); second == first || strings.Contains(log, "First") {
		t.Errorf("it followed the link:\n%s", log)
	}
}

func TestAQueuedWriteDoesNotReachTheNextRepositoryInItsFolder(t *testing.T) {
	c := newCheckout(t)
	temp := c.queue("Of the first project")
	c.must(os.RemoveAll(c.dir))
	c = c.in(c.dir)
	c.gitInit()
	c.run("git", "commit", "-qm", "Another start", "--allow-empty")
	out := c.output("log")
	if _, err := os.Stat(temp); err == nil || strings.Contains(out, "first project") || !strings.Contains(out, "is kept in") {
		t.Errorf("log says:\n%s", out)
	}
}
