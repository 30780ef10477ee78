package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A checkout is a scratch repository, for tests that a script cannot express.
type checkout struct {
	*testing.T
	dir, home string
	env       []string
}

func newCheckout(t *testing.T) checkout {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := checkout{T: t, dir: root, home: filepath.Join(root, "home")}
	if c.env, err = environment(root); err != nil {
		t.Fatal(err)
	}
	c.run("git", "init", "-q", "-b", "main", "shop")
	c.dir = filepath.Join(root, "shop")
	c.run("git", "commit", "-qm", "Start", "--allow-empty")
	return c
}

func (c checkout) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.Context(), name, args...)
	cmd.Dir, cmd.Env = c.dir, c.env
	return cmd
}

// run returns the output of a command that must succeed. Any goroutine may call it.
func (c checkout) run(name string, args ...string) string {
	c.Helper()
	var stderr bytes.Buffer
	cmd := c.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		c.Errorf("%s %q: %v\n%s%s", name, args, err, out, &stderr)
	}
	return string(out)
}

// as returns the checkout with an agent's session in its environment.
func (c checkout) as(variables ...string) checkout {
	c.env = slices.Concat(c.env, variables)
	return c
}

func (c checkout) add(kind, text string, flags ...string) (id string) {
	c.Helper()
	return strings.TrimSpace(c.run("baton", append([]string{"add", kind, text}, flags...)...))
}

func (c checkout) person() *txn.Ledger {
	l, err := ops.Open(c.Context(), txn.Options{Dir: c.dir, Env: c.env, Terminal: true})
	c.must(err)
	return l
}

func (c checkout) says(content view.Content) (id string) {
	c.Helper()
	e, _, err := entries.Add(c.Context(), c.person(), entries.Draft{Content: content})
	c.must(err)
	return e.Ref
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) file(name, content string) {
	c.must(os.MkdirAll(filepath.Dir(filepath.Join(c.dir, name)), 0o700))
	c.must(os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o700))
}
