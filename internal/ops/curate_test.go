package ops_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/upkeep"
)

func TestCurateListsAndChangesNothing(t *testing.T) {
	p := newProject(t)
	for _, text := range []string{"Don't touch the payments path", "Do not touch payments path.", "Touch the payments path", "Keep 3 replicas of the db", "Keep 5 replicas of the db",
		"Never edit files in the billing folder without asking first", "Never edit files in the orders folder without asking first",
	} {
		p.add(p.person(), draft("constraint", text))
	}
	p.add(p.person(), draft("todo", "Write the docs"))
	p.add(p.person(), draft("goal", "Ship it"))
	_, err := entries.FinishTask(t.Context(), p.person(), false)
	p.must(err)
	p.prove("It builds")
	p.file("main.go", "changed")

	before := p.everything()
	c, err := upkeep.Curate(t.Context(), p.person(), upkeep.CurateOptions{})
	p.must(err)
	var got []string
	for _, s := range c.Suggestions {
		got = append(got, fmt.Sprint(s.Reason, ": ", s.Entry.Text, " ", len(s.Commands)))
	}
	const want = "duplicate: Do not touch payments path. 1; finished-task: Write the docs 2; stale: It builds 2"
	if strings.Join(got, "; ") != want || p.everything() != before {
		t.Errorf("got %q, want %q, and no change", got, want)
	}
}

func TestPruningSparesWhatIsWorkedOn(t *testing.T) {
	p := newProject(t)
	for _, words := range []string{"An old talk about walruses", "An old talk about orders"} {
		s := p.claude()
		s.Now = time.Now().AddDate(-1, 0, 0)
		s.User(words)
		p.pass(handoff.PassOptions{Transcript: s.Path})
		p.must(os.Remove(s.Path))
		if strings.Contains(words, "walruses") {
			_, err := entries.FinishTask(t.Context(), p.person(), false)
			p.must(err)
		}
	}
	if _, err := upkeep.Curate(t.Context(), p.agent("codex", ""), upkeep.CurateOptions{Prune: true}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("an agent's pruning: error %v", err)
	}
	claim := p.prove("It builds")
	if c, err := upkeep.Curate(t.Context(), p.person(), upkeep.CurateOptions{Prune: true}); err != nil || c.Sessions != 1 || c.Steps != 1 {
		t.Errorf("got %+v, error %v", c, err)
	}
	p.file("main.go", "changed")
	p.expect(p.stored(), "!walruses", "about orders")
	if report, err := upkeep.Fsck(t.Context(), p.person(), false); err != nil || !report.OK || len(p.show(claim.ID).Changed) != 1 {
		t.Errorf("fsck: %+v, error %v; the claim is %+v", report, err, p.show(claim.ID))
	}
}
