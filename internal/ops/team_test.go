package ops_test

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

// A team is clones of one bare repository, each with a home of its own.
type team struct {
	hub    *project
	clones []*project
	server *host // if set, its clones sync with that
}

func newTeam(t testing.TB, size int) team { return newTeamOn(t, nil, size) }

func newTeamOn(t testing.TB, server *host, size int) team {
	first := newProject(t)
	root := filepath.Dir(first.dir)
	hub := &project{TB: t, home: first.home, dir: filepath.Join(root, "hub.git")}
	first.git("clone", "-q", "--bare", ".", hub.dir)
	tm := team{hub: hub, server: server}
	for range size {
		tm.clones = append(tm.clones, tm.clone())
	}
	return tm
}

func (tm team) clone() *project {
	root, err := os.MkdirTemp(filepath.Dir(tm.hub.dir), "clone: ") // a path that needs quoting
	tm.hub.must(err)
	p := &project{TB: tm.hub.TB, home: filepath.Join(root, "home"), dir: filepath.Join(root, "shop")}
	tm.hub.git("clone", "-q", "--no-local", ".", p.dir)
	if tm.server != nil {
		tm.server.join(p)
	}
	return p
}

func yes(syncer.Disclosure) (bool, error) { return true, nil }

func (p *project) trySync(opts syncer.SyncOptions) syncer.Synced {
	p.Helper()
	opts.Agree = yes
	s, err := syncer.Sync(p.Context(), p.person(), opts)
	p.must(err)
	return s
}

// sync must set nothing aside.
func (p *project) sync() syncer.Synced {
	p.Helper()
	s := p.trySync(syncer.SyncOptions{})
	if len(s.SetAside) > 0 {
		p.Fatalf("set aside: %+v", s.SetAside)
	}
	return s
}

func (p *project) output(input string, args ...string) string {
	p.Helper()
	cmd := exec.Command("git", slices.Concat([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...)
	cmd.Dir, cmd.Env, cmd.Stdin = p.dir, p.env(), strings.NewReader(input)
	out, err := cmd.Output()
	p.must(err)
	return strings.TrimSpace(string(out))
}

func (p *project) logRefs() []string {
	return strings.Fields(p.output("", "for-each-ref", "--format=%(refname)", "refs/baton/"))
}

// reachable returns the contents of every object that a ref reaches.
func (p *project) reachable() string {
	return p.output(p.output("", "rev-list", "--all", "--objects", "--no-object-names")+"\n", "cat-file", "--batch")
}

// tamper rewrites one file of a ref's snapshot.
func (p *project) tamper(ref, name string, change func(string) string) {
	old := p.output("", "rev-parse", ref+":"+name)
	blob := p.output(change(p.output("", "cat-file", "blob", old)+"\n"), "hash-object", "-w", "--stdin")
	tree := p.output(strings.ReplaceAll(p.output("", "ls-tree", ref), old, blob)+"\n", "mktree")
	p.git("update-ref", ref, p.output("", "commit-tree", "-m", "Tamper", tree))
}

// state returns all that clones which have synced must agree on.
func (p *project) state() string {
	p.Helper()
	list, err := query.Log(p.Context(), p.person(), view.Filter{All: true, Limit: 1 << 20})
	p.must(err)
	var lines []string
	for _, e := range list {
		if !e.Private {
			d, err := query.Show(p.Context(), p.person(), e.ID)
			p.must(err)
			lines = append(lines, fmt.Sprintln(e.ID, e.Status, e.Authority, e.Text, len(e.Challenges), len(e.Conflicts), len(d.History)))
		}
	}
	return strings.Join(lines, "")
}

func (p *project) sound() {
	p.Helper()
	r, err := upkeep.Fsck(p.Context(), p.person(), false)
	if p.must(err); !r.OK {
		p.Errorf("fsck: %+v", r.Faults)
	}
}
