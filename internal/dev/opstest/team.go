package opstest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

// A Team is clones of one bare repository, each with a home of its own.
type Team struct {
	Hub    *Project
	Clones []*Project
	server *Server // if set, its clones sync with that
}

func NewTeam(t testing.TB, size int) Team { return NewTeamOn(t, nil, size) }

func NewTeamOn(t testing.TB, server *Server, size int) Team {
	first := NewProject(t)
	root := filepath.Dir(first.Dir)
	hub := &Project{TB: t, Home: first.Home, Dir: filepath.Join(root, "hub.git")}
	first.Git("clone", "-q", "--bare", ".", hub.Dir)
	tm := Team{Hub: hub, server: server}
	for range size {
		tm.Clones = append(tm.Clones, tm.Clone())
	}
	return tm
}

func (tm Team) Clone() *Project {
	root, err := os.MkdirTemp(filepath.Dir(tm.Hub.Dir), "clone: ") // a path that needs quoting
	tm.Hub.Must(err)
	p := &Project{TB: tm.Hub.TB, Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "shop")}
	tm.Hub.Git("clone", "-q", "--no-local", ".", p.Dir)
	if tm.server != nil {
		tm.server.Join(p)
	}
	return p
}

func Yes(syncer.Disclosure) (bool, error) { return true, nil }

func (p *Project) TrySync(opts syncer.SyncOptions) syncer.Synced {
	p.Helper()
	opts.Agree = Yes
	s, err := syncer.Sync(p.Context(), p.Person(), opts)
	p.Must(err)
	return s
}

// Sync must set nothing aside.
func (p *Project) Sync() syncer.Synced {
	p.Helper()
	s := p.TrySync(syncer.SyncOptions{})
	if len(s.SetAside) > 0 {
		p.Fatalf("set aside: %+v", s.SetAside)
	}
	return s
}

func (p *Project) Stdout(input string, args ...string) string {
	p.Helper()
	cmd := exec.Command("git", slices.Concat([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...)
	cmd.Dir, cmd.Env, cmd.Stdin = p.Dir, p.Env(), strings.NewReader(input)
	out, err := cmd.Output()
	p.Must(err)
	return strings.TrimSpace(string(out))
}

func (p *Project) LogRefs() []string {
	return strings.Fields(p.Stdout("", "for-each-ref", "--format=%(refname)", "refs/baton/"))
}

// Reachable returns the contents of every object that a ref reaches.
func (p *Project) Reachable() string {
	return p.Stdout(p.Stdout("", "rev-list", "--all", "--objects", "--no-object-names")+"\n", "cat-file", "--batch")
}

// Tamper rewrites one file of a ref's snapshot.
func (p *Project) Tamper(ref, name string, change func(string) string) {
	old := p.Stdout("", "rev-parse", ref+":"+name)
	blob := p.Stdout(change(p.Stdout("", "cat-file", "blob", old)+"\n"), "hash-object", "-w", "--stdin")
	tree := p.Stdout(strings.ReplaceAll(p.Stdout("", "ls-tree", ref), old, blob)+"\n", "mktree")
	p.Git("update-ref", ref, p.Stdout("", "commit-tree", "-m", "Tamper", tree))
}

// State returns all that clones which have synced must agree on.
func (p *Project) State() string {
	p.Helper()
	list, err := query.Log(p.Context(), p.Person(), view.Filter{All: true, Limit: 1 << 20})
	p.Must(err)
	var lines []string
	for _, e := range list {
		if !e.Private {
			d, err := query.Show(p.Context(), p.Person(), e.ID)
			p.Must(err)
			lines = append(lines, fmt.Sprintln(e.ID, e.Status, e.Authority, e.Text, len(e.Challenges), len(e.Conflicts), len(d.History)))
		}
	}
	return strings.Join(lines, "")
}

func (p *Project) Sound() {
	p.Helper()
	r, err := upkeep.Fsck(p.Context(), p.Person(), false)
	if p.Must(err); !r.OK {
		p.Errorf("fsck: %+v", r.Faults)
	}
}
