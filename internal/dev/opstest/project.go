package opstest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// A Project is a scratch repository with a scratch home. Its methods fail the test on any error,
// unless they return one.
type Project struct {
	testing.TB
	Home  string   // the home folder
	Dir   string   // the top of the worktree
	Notes []string // the remarks of every ledger that it has opened
}

// NewProject returns a repository with one commit on main, and no ledger yet.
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

// Env returns an environment with the scratch home, and then more. It has git on its PATH,
// and names no agent.
func (p *Project) Env(more ...string) []string {
	return append([]string{"HOME=" + p.Home, "PATH=" + p.gitBinDir(), "GIT_CONFIG_NOSYSTEM=1"}, more...)
}

// File writes a file of the worktree, and any folders that it needs.
func (p *Project) File(name, content string) {
	path := filepath.Join(p.Dir, name)
	p.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.Must(os.WriteFile(path, []byte(content), 0o600))
}

// Sh runs a script in the project, as its user would.
func (p *Project) Sh(script string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.Dir
	cmd.Env = p.Env(
		"PATH="+p.gitBinDir()+":/usr/bin:/bin",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// Open opens the ledger. It sets the Dir, Env and Notify of opts, and adds env to [Project.Env].
func (p *Project) Open(opts txn.Options, env ...string) *txn.Ledger {
	p.Helper()
	opts.Dir = p.Dir
	opts.Env = p.Env(env...)
	opts.Notify = func(note string) { p.Notes = append(p.Notes, note) }
	l, err := ops.Open(p.Context(), opts)
	p.Must(err)
	return l
}

// Person opens the ledger as a person at a terminal.
func (p *Project) Person() *txn.Ledger { return p.Open(txn.Options{Terminal: true}) }

// Agent opens the ledger as an agent. The session may be empty.
func (p *Project) Agent(client, session string) *txn.Ledger {
	return p.Open(txn.Options{Client: client, Session: session})
}

// Claude starts the transcript of a Claude Code session in the project.
func (p *Project) Claude() *agenttest.Transcript { return agenttest.Claude(p, p.Home, p.Dir) }

// Codex starts the transcript of a Codex session in the project.
func (p *Project) Codex() *agenttest.Transcript { return agenttest.Codex(p, p.Home, p.Dir, nil) }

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
