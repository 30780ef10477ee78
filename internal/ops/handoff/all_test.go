package handoff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/txn"
)

// opened holds the state of each file that place.Map.All has returned.
type opened map[string]string

// news returns the sorted ids of the project's sessions in the files that have changed, and how many those are.
func (o opened) news(p *opstest.Project) (ids []string, files int) {
	l := p.Person()
	p.Must(l.Read(p.Context(), func(tx *txn.Tx) error {
		settled := func(_, path string, size int64, modified time.Time) bool {
			return o[path] == fmt.Sprint(size, modified)
		}
		for _, f := range opstest.Must(tx.Places()).All(l.Env, settled) {
			o[f.Path] = fmt.Sprint(f.Size, f.Modified)
			files++
			for _, s := range f.Sessions {
				ids = append(ids, s.ID)
			}
		}
		return nil
	}))
	slices.Sort(ids)
	return ids, files
}

func (o opened) expect(p *opstest.Project, want ...string) {
	p.Helper()
	slices.Sort(want)
	if got, _ := o.news(p); !slices.Equal(got, want) {
		p.Errorf("the new sessions are %q, want %q", got, want)
	}
	if _, files := o.news(p); files > 0 {
		p.Errorf("%d settled files were opened again", files)
	}
}

func TestAllHasTheSessionsOfEveryClientAndWorktree(t *testing.T) {
	for name, work := range workers {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			p.Sh("git worktree add -q -b invoices ../invoices; git clone -q . ../sibling")
			work(p, from(p, "../sibling").Dir, "README")
			known := opened{}
			known.expect(p, work(p, p.Dir, "README"), work(p, from(p, "../invoices").Dir, "README"),
				work(p, filepath.Dir(p.Dir), "shop/README"))
			if later := work(p, p.Dir, "README"); name != "opencode" { // a database lists them all again
				known.expect(p, later)
			}
		})
	}
}

func TestAllLooksIntoEverySessionThatBeganElsewhere(t *testing.T) {
	p := opstest.NewProject(t)
	var want []string
	for range 50 {
		want = append(want, workers["claude"](p, filepath.Dir(p.Dir), "shop/README"))
	}
	opened{}.expect(p, want...)
}

func TestAllKnowsAWorktreeThatAnOldSessionAdded(t *testing.T) {
	p := opstest.NewProject(t)
	want := []string{
		agenttest.Claude(t, p.Home, p.Dir).User(decimals).Run("git worktree add --detach ../trial", 0, "").ID,
		agenttest.Claude(t, p.Home, from(p, "../trial").Dir).User(decimals).Say("It would take a day.").ID,
	}
	agenttest.Claude(t, p.Home, from(p, "../unrelated").Dir).User(decimals).Say("It would take a day.")
	for range 25 {
		want = append(want, workers["claude"](p, p.Dir, "README"))
	}
	opened{}.expect(p, want...)
}

func TestAllLeavesOutWhatGitTracksAndWhatIsNotUnderstood(t *testing.T) {
	p := opstest.NewProject(t)
	broken := agenttest.Claude(t, p.Home, p.Dir).User(decimals)
	p.Must(os.WriteFile(broken.Path, []byte("no transcript\n"), 0o600))
	chat := "# aider chat started at 2026-03-01 10:00:00\n\n#### " + decimals + "\n\nDone.\n"
	p.Must(os.WriteFile(filepath.Join(p.Dir, ".aider.chat.history.md"), []byte(chat), 0o600))
	if ids, files := (opened{}).news(p); len(ids) != 1 || files != 2 {
		t.Errorf("found %q in %d files", ids, files)
	}
	p.Sh("git add -f .aider.chat.history.md")
	opened{}.expect(p)
}
