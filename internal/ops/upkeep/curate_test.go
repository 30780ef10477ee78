package upkeep_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/upkeep"
)

func TestCurateListsAndChangesNothing(t *testing.T) {
	p := opstest.NewProject(t)
	for _, text := range []string{"Don't touch the payments path", "Do not touch payments path.", "Touch the payments path", "Keep 3 replicas of the db", "Keep 5 replicas of the db",
		"Never edit files in the billing folder without asking first", "Never edit files in the orders folder without asking first",
	} {
		p.Add(p.Person(), opstest.Draft("constraint", text))
	}
	p.Add(p.Person(), opstest.Draft("todo", "Write the docs"))
	p.Add(p.Person(), opstest.Draft("goal", "Ship it"))
	_, err := entries.FinishTask(t.Context(), p.Person(), false)
	p.Must(err)
	p.Prove("It builds")
	p.File("main.go", "changed")

	before := wholeState(p)
	c, err := upkeep.Curate(t.Context(), p.Person(), upkeep.CurateOptions{})
	p.Must(err)
	var got []string
	for _, s := range c.Suggestions {
		got = append(got, fmt.Sprint(s.Reason, ": ", s.Entry.Text, " ", len(s.Commands)))
	}
	const want = "duplicate: Do not touch payments path. 1; finished-task: Write the docs 2; stale: It builds 2"
	if strings.Join(got, "; ") != want || wholeState(p) != before {
		t.Errorf("got %q, want %q, and no change", got, want)
	}
}

func TestPruningSparesWhatIsWorkedOn(t *testing.T) {
	p := opstest.NewProject(t)
	for _, words := range []string{"An old talk about walruses", "An old talk about orders"} {
		s := p.Claude()
		s.Now = time.Now().AddDate(-1, 0, 0)
		s.User(words)
		p.Pass(handoff.PassOptions{Transcript: s.Path})
		p.Must(os.Remove(s.Path))
		if strings.Contains(words, "walruses") {
			_, err := entries.FinishTask(t.Context(), p.Person(), false)
			p.Must(err)
		}
	}
	if _, err := upkeep.Curate(t.Context(), p.Agent("codex", ""), upkeep.CurateOptions{Prune: true}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("an agent's pruning: error %v", err)
	}
	claim := p.Prove("It builds")
	if c, err := upkeep.Curate(t.Context(), p.Person(), upkeep.CurateOptions{Prune: true}); err != nil || c.Sessions != 1 || c.Steps != 1 {
		t.Errorf("got %+v, error %v", c, err)
	}
	p.File("main.go", "changed")
	p.Expect(p.Stored(), "!walruses", "about orders")
	if report, err := upkeep.Fsck(t.Context(), p.Person(), false); err != nil || !report.OK || len(p.Show(claim.ID).Changed) != 1 {
		t.Errorf("fsck: %+v, error %v; the claim is %+v", report, err, p.Show(claim.ID))
	}
}
