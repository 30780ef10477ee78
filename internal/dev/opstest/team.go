package opstest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/view"
)

// A Team is clones of one bare repository, each with a home of its own.
type Team struct {
	Hub    *Project   // the bare repository
	Clones []*Project // those that the team began with
	server *Server    // if set, its clones sync with that
}

// NewTeam returns a team of size clones that sync through git.
func NewTeam(t testing.TB, size int) Team { return NewTeamOn(t, nil, size) }

// NewTeamOn returns a team of size clones that sync with a server, or through git if that is nil.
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

// Clone makes one more clone. It does not add it to tm.Clones.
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

// ExpectStatus syncs every clone and a new one, and checks that each is sound and gives each
// entry, by id, the wanted status.
func (tm Team) ExpectStatus(want map[string]string) {
	tm.Hub.Helper()
	all := append([]*Project{tm.Clone()}, tm.Clones...)
	for _, p := range slices.Concat(all, all) { // twice, so that the first gets what the last sent
		p.Sync()
	}
	for i, p := range all {
		for id, status := range want {
			if d := p.Show(id); d.Status != status {
				p.Errorf("in clone %d, %q is %s, want %s", i, d.Text, d.Status, status)
			}
		}
		p.ExpectSound()
	}
}

// Yes agrees to share whatever a sync asks about.
func Yes(syncer.Disclosure) (bool, error) { return true, nil }

// TrySync syncs as a person who agrees to share. The sync may set things aside.
func (p *Project) TrySync(opts syncer.Options) syncer.Synced {
	p.Helper()
	opts.Agree = Yes
	s, err := syncer.Sync(p.Context(), p.Person(), opts)
	p.Must(err)
	return s
}

// Sync is [Project.TrySync] for a sync that must set nothing aside.
func (p *Project) Sync() syncer.Synced {
	p.Helper()
	s := p.TrySync(syncer.Options{})
	if len(s.SetAside) > 0 {
		p.Fatalf("set aside: %+v", s.SetAside)
	}
	return s
}

// State returns all that clones which have synced must agree on.
func (p *Project) State() string {
	p.Helper()
	list, err := query.Log(p.Context(), p.Person(), view.Filter{All: true, Limit: 1 << 20})
	p.Must(err)
	var state strings.Builder
	for _, e := range list {
		if e.Private {
			continue
		}
		history := p.Show(e.ID).History
		fmt.Fprintln(&state, e.ID, e.Status, e.Authority, e.Text, len(e.Challenges), len(e.Conflicts), len(history))
	}
	return state.String()
}
