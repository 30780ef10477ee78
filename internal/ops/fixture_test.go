package ops_test

import (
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

// A project is a scratch repository with a scratch home.
type project struct {
	testing.TB
	home, dir string
	notes     []string
}

func newProject(t testing.TB) *project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{TB: t, home: filepath.Join(root, "home"), dir: filepath.Join(root, "shop")}
	p.file("README", "shop")
	p.git("init", "-q", "-b", "main")
	p.git("add", ".")
	p.git("commit", "-qm", "Start")
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// env has git on its PATH, and no agent.
func (p *project) env(more ...string) []string {
	git, err := exec.LookPath("git")
	p.must(err)
	return append([]string{"HOME=" + p.home, "PATH=" + filepath.Dir(git), "GIT_CONFIG_NOSYSTEM=1"}, more...)
}

func (p *project) git(args ...string) {
	p.Helper()
	cmd := exec.Command("git", slices.Concat([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...)
	cmd.Dir, cmd.Env = p.dir, p.env()
	out, err := cmd.CombinedOutput()
	if err != nil && args[0] != "merge" {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p *project) file(name, content string) {
	path := filepath.Join(p.dir, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.must(os.WriteFile(path, []byte(content), 0o600))
}

func (p *project) open(opts txn.Options, env ...string) *txn.Ledger {
	p.Helper()
	opts.Dir, opts.Env = p.dir, p.env(env...)
	opts.Notify = func(note string) { p.notes = append(p.notes, note) }
	l, err := ops.Open(p.Context(), opts)
	p.must(err)
	return l
}

func (p *project) person() *txn.Ledger { return p.open(txn.Options{Terminal: true}) }

func (p *project) agent(client, session string) *txn.Ledger {
	return p.open(txn.Options{Client: client, Session: session})
}

func (p *project) claude() *agenttest.Transcript { return agenttest.Claude(p, p.home, p.dir) }
func (p *project) codex() *agenttest.Transcript  { return agenttest.Codex(p, p.home, p.dir, nil) }

func draft(kind, text string) entries.Draft {
	return entries.Draft{Content: view.Content{Kind: kind, Text: text}}
}

func (p *project) add(l *txn.Ledger, d entries.Draft) view.Entry {
	p.Helper()
	e, _, err := entries.Add(p.Context(), l, d)
	p.must(err)
	return e
}

func (p *project) pass(opts handoff.PassOptions) *handoff.Handoff {
	p.Helper()
	h, err := handoff.Pass(p.Context(), p.person(), opts)
	p.must(err)
	return h
}

func (p *project) brief(l *txn.Ledger) string {
	p.Helper()
	b, err := briefing.Current(p.Context(), l, briefing.BriefOptions{})
	p.must(err)
	return b.Text
}

// expect checks that text has each phrase, and none of those that start with "!".
func (p *project) expect(text string, phrases ...string) {
	p.Helper()
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			p.Errorf("%q present: %v, in:\n%s", phrase, absent, text)
		}
	}
}

// stored returns the bytes of every file of the ledger.
func (p *project) stored() string {
	paths, err := filepath.Glob(filepath.Join(p.dir, ".git", "baton", "*"))
	p.must(err)
	var all []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if filepath.Base(path) != "effects" { // a folder of empty locks
			p.must(err)
		}
		all = append(all, data...)
	}
	return string(all)
}
