package opstest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Project is a scratch repository with a scratch home.
type Project struct {
	testing.TB
	Home, Dir string
	Notes     []string
}

func NewProject(t testing.TB) *Project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{TB: t, Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "shop")}
	p.File("README", "shop")
	p.Git("init", "-q", "-b", "main")
	p.Git("add", ".")
	p.Git("commit", "-qm", "Start")
	return p
}

func (p *Project) Must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// Env has git on its PATH, and no agent.
func (p *Project) Env(more ...string) []string {
	git, err := exec.LookPath("git")
	p.Must(err)
	return append([]string{"HOME=" + p.Home, "PATH=" + filepath.Dir(git), "GIT_CONFIG_NOSYSTEM=1"}, more...)
}

func (p *Project) Git(args ...string) {
	p.Helper()
	cmd := exec.Command("git", slices.Concat([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...)
	cmd.Dir, cmd.Env = p.Dir, p.Env()
	out, err := cmd.CombinedOutput()
	if err != nil && args[0] != "merge" {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p *Project) File(name, content string) {
	path := filepath.Join(p.Dir, name)
	p.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.Must(os.WriteFile(path, []byte(content), 0o600))
}

func (p *Project) Open(opts txn.Options, env ...string) *txn.Ledger {
	p.Helper()
	opts.Dir, opts.Env = p.Dir, p.Env(env...)
	opts.Notify = func(note string) { p.Notes = append(p.Notes, note) }
	l, err := ops.Open(p.Context(), opts)
	p.Must(err)
	return l
}

func (p *Project) Person() *txn.Ledger { return p.Open(txn.Options{Terminal: true}) }

func (p *Project) Agent(client, session string) *txn.Ledger {
	return p.Open(txn.Options{Client: client, Session: session})
}

func (p *Project) Claude() *agenttest.Transcript { return agenttest.Claude(p, p.Home, p.Dir) }

func (p *Project) Codex() *agenttest.Transcript { return agenttest.Codex(p, p.Home, p.Dir, nil) }

func Draft(kind, text string) entries.Draft {
	return entries.Draft{Content: view.Content{Kind: kind, Text: text}}
}

func (p *Project) Add(l *txn.Ledger, d entries.Draft) view.Entry {
	p.Helper()
	e, _, err := entries.Add(p.Context(), l, d)
	p.Must(err)
	return e
}

func (p *Project) Pass(opts handoff.PassOptions) *handoff.Handoff {
	p.Helper()
	h, err := handoff.Pass(p.Context(), p.Person(), opts)
	p.Must(err)
	return h
}

func (p *Project) Brief(l *txn.Ledger) string {
	p.Helper()
	b, err := briefing.Current(p.Context(), l, briefing.BriefOptions{})
	p.Must(err)
	return b.Text
}

// Expect checks that text has each phrase, and none of those that start with "!".
func (p *Project) Expect(text string, phrases ...string) {
	p.Helper()
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			p.Errorf("%q present: %v, in:\n%s", phrase, absent, text)
		}
	}
}

// Stored returns the bytes of every file of the ledger.
func (p *Project) Stored() string {
	paths, err := filepath.Glob(filepath.Join(p.Dir, ".git", "baton", "*"))
	p.Must(err)
	var all []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if filepath.Base(path) != "effects" { // a folder of empty locks
			p.Must(err)
		}
		all = append(all, data...)
	}
	return string(all)
}

func (p *Project) NeverActs(context.Context, string) (string, error) {
	p.Error("the function was called")
	return "", nil
}
