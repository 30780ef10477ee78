package e2e

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// filesIn lists all that is below dir.
func filesIn(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		paths = append(paths, path)
		return nil
	})
	return paths
}

// in returns the checkout's user at work in another folder, which it makes.
func (c checkout) in(dir string) checkout {
	c.must(os.MkdirAll(dir, 0o700))
	c.dir = dir
	return c
}

// callTools calls tools of baton mcp, each given as its name and its arguments, and waits for each answer.
func (c checkout) callTools(calls ...[2]string) {
	cmd := c.command("baton", "mcp")
	in, err := cmd.StdinPipe()
	c.must(err)
	out, err := cmd.StdoutPipe()
	c.must(err)
	c.must(cmd.Start())
	answers := bufio.NewReader(out)
	ask := func(method, params string) {
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		if answer, _ := answers.ReadString('\n'); !strings.Contains(answer, `"result"`) {
			c.Errorf("%s: %s", params, answer)
		}
	}
	ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"claude-code","version":"1"}}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	for _, call := range calls {
		ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, call[0], call[1]))
	}
	c.must(in.Close())
	c.must(cmd.Wait())
}

func TestACommandWithNothingToSaveCreatesNothing(t *testing.T) {
	fresh := newCheckout(t)
	top := filepath.Dir(fresh.dir)
	fresh.run("git", "init", "-q", "--bare", "../origin.git")
	fresh.run("git", "remote", "add", "origin", "../origin.git")
	fresh.run("git", "remote", "add", "broken", "../nowhere.git")
	commands := []string{
		"pass", "pass --json", "pass codex", "pass --from claude", "pass --session 0", "brief", "brief --task none",
		"sessions", "status", "relay", "add", "add nothing x", "add finding x --on ../../x", "close abcd", "curate",
		"distill", "distill --with claude", "effect", "once", "redact abcd", "run", "task", "task --done", "log",
		"search x", "show abcd", "why x", "approve abcd", "doctor", "fsck", "reject abcd", "review", "verify",
		"verify abcd", "backup ../backup", "export", "export --format md", "export --format decisions", "import none",
		"import --format entries -", "restore none", "sync", "sync broken", "sync broken --yes",
		"init --dry-run", "init --remove", "init nobody", "memory", "values list", "values get a b", "values delete a b",
	}
	for _, c := range []checkout{fresh, fresh.in(filepath.Join(top, "plain")), fresh.in(fresh.home)} {
		before := filesIn(top)
		check := func(what string) {
			after := filesIn(top)
			made := slices.DeleteFunc(slices.Clone(after), func(path string) bool { return slices.Contains(before, path) })
			if len(made) > 0 {
				t.Errorf("%s in %s made %q", what, filepath.Base(c.dir), made)
			}
			for _, path := range made {
				c.must(os.RemoveAll(path))
			}
		}
		for _, line := range commands {
			_ = c.command("baton", strings.Fields(line)...).Run() // many of them fail
			check(line)
		}
		c.callTools([2]string{"get_brief", `{}`}, [2]string{"search", `{"query":"x"}`}, [2]string{"show", `{"id":"abcd"}`},
			[2]string{"close_entry", `{"id":"abcd","reason":"done"}`})
		check("mcp")
	}
}

func TestHomeIsNoProject(t *testing.T) {
	for _, dotfiles := range []bool{false, true} {
		c := newCheckout(t)
		home, taxes, novel := c.in(c.home), c.in(filepath.Join(c.home, "taxes")), c.in(filepath.Join(c.home, "novel"))
		old := filepath.Join(c.home, ".baton")
		if dotfiles {
			home.run("git", "init", "-q")
			old = filepath.Join(c.home, ".git", "baton")
		}
		for _, line := range []string{"add note x", "task taxes", "pass --say x", "key", "run -- git init ran", "once k -- git init ran"} {
			before := filesIn(c.home)
			out, err := home.command("baton", strings.Fields(line)...).CombinedOutput()
			if err == nil || !strings.Contains(string(out), "BATON_DIR") || !slices.Equal(before, filesIn(c.home)) {
				t.Errorf("%s in the home folder: %v, %s", line, err, out)
			}
		}

		home.as("BATON_DIR="+old).add("note", "Stored by an earlier release")
		home.add("note", "Stored since")
		if log := home.run("baton", "log"); !strings.Contains(log, "earlier release") || !strings.Contains(log, "Stored since") {
			t.Errorf("the ledger in the home folder does not open: %s", log)
		}
		taxes.add("note", "The receipts are in the blue box")
		if log := novel.run("baton", "log"); log != "" {
			t.Errorf("another folder has: %s", log)
		}
		if log := taxes.in(filepath.Join(taxes.dir, "2026")).run("baton", "log"); !strings.Contains(log, "blue box") || strings.Contains(log, "Stored") {
			t.Errorf("the project below the home folder has: %s", log)
		}
	}
}
