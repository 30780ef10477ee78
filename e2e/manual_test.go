//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/ops"
)

// These are the examples that need no agent, server or keyboard. internal/manual checks
// the commands and flags of all of them.
func TestTheManualsExamplesRun(t *testing.T) {
	for _, example := range []struct {
		page, start string // the block of the page that starts so
		before      string // a script that leads up to it
		says        string // a part of its output
	}{
		{"../README.md", "baton add dead-end", "", "nothing waits for review"},
		{"../README.md", "baton run --claim", "", "PASSED"},
		{"effects.md", "baton once release", "", `"release-1.4-mail" is done`},
		{"effects.md", "baton effect begin", "", "Refund order 8841"},
		{"evidence.md", "baton run --claim", "", "PASSED"},
		{"evidence.md", "baton add check", "", "finished the task"},
		{"ledger.md", "baton add constraint", "", "closed"},
		{"moving.md", "baton export -o handoff.json", "", "exported the task"},
		{"moving.md", "baton export --format decisions", "", "exported 1 decision"},
		{"moving.md", "baton backup", "", "restored"},
		{"secrets.md", "baton search swordfish", "", "erased"},
		{"setup.md", "baton init --dry-run", "", "delete  .claude/settings.json"},
		{"sync.md", "baton sync  ", "git init -q --bare ../hub.git; git remote add origin ../hub.git; baton sync --yes", "origin"},
	} {
		t.Run(filepath.Base(example.page)+" "+example.start, func(t *testing.T) {
			t.Parallel()
			c, ids := newShop(t)
			_, block, found := strings.Cut(string(c.contents("../docs", example.page)), "```sh\n"+example.start)
			if !found {
				t.Fatal("the page has no such example")
			}
			block, _, _ = strings.Cut(example.start+block, "```")
			c.atTerminal(example.before)
			if out := c.atTerminal(ids.Replace(block)); !strings.Contains(out, example.says) {
				t.Errorf("it does not say %q:\n%s", example.says, out)
			}
		})
	}
}

// newShop returns the project that the manual speaks of, and real ids for those that it makes up.
func newShop(t *testing.T) (checkout, *strings.Replacer) {
	c := newCheckout(t).as("BATON_PASSPHRASE=for the example")
	c.file("../.bin/go", "#!/bin/sh\necho ok\n") // the shop's tests
	c.file("announce.sh", "#!/bin/sh\necho sent\n")
	c.file("db/schema.sql", "")
	c.file("payments/charge.go", "")
	c.must(os.MkdirAll(filepath.Join(c.home, ".codex"), 0o700))
	c.run("git", "add", ".")
	c.run("git", "commit", "-qm", "Open the shop")
	c.run("baton", "pass", "--transcript", agenttest.Claude(c, c.home, c.dir).User("Log in with swordfish").Path)
	return c, strings.NewReplacer("88ac03fe", c.says(ops.Content{Kind: "decision", Text: "Add a cache"}), "5d21f8c3", c.add("todo", "Add the index"), "t3.41", "t1.1")
}

// atTerminal runs a script as a person does, and returns all that it printed.
func (c checkout) atTerminal(script string) string {
	terminal, hangUp := c.idleTerminal()
	defer hangUp()
	cmd := c.command("sh", "-ec", script)
	cmd.Stdin = terminal
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("%s\n%v:\n%s", script, err, out)
	}
	return string(out)
}
