package entries_test

import (
	"errors"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

func TestAVerdictIsOnWhatWasSeen(t *testing.T) {
	p := opstest.NewProject(t)
	me, agent := p.Person(), p.Agent("codex", "one")
	rule, proposal := p.Add(me, opstest.Draft("decision", "Page by offset")), opstest.Draft("decision", "Page by cursor")
	other, seen := p.Add(agent, opstest.Draft("decision", "Use the index")), p.Add(agent, proposal)
	proposal.Supersedes = []string{rule.ID}
	now := p.Add(agent, proposal)

	_, approving := entries.Approve(t.Context(), me, other.AsSeen(), seen.AsSeen())
	_, revising := entries.Revise(t.Context(), me, seen.AsSeen(), view.Content{Text: "Page by key"})
	if !errors.Is(approving, ops.ErrRefused) || !errors.Is(revising, ops.ErrRefused) {
		t.Errorf("errors %v and %v", approving, revising)
	}
	p.Expect(p.Brief(me), "!(approved", "!by key")
	_, err := entries.Approve(t.Context(), me, now.AsSeen())
	p.Must(err)
	p.Expect(p.Brief(me), "Page by cursor", "(approved")
}

func TestRevise(t *testing.T) {
	p := opstest.NewProject(t)
	me, agent := p.Person(), p.Agent("codex", "one")
	rule, premise := p.Add(me, opstest.Draft("constraint", "No new services")), p.Add(agent, opstest.Draft("finding", "Redis is there already"))
	d := opstest.Draft("constraint", "Any service will do")
	d.On, d.Supersedes, d.Because = []string{"db"}, []string{rule.ID}, []string{premise.ID}
	proposal := p.Add(agent, d)

	if _, err := entries.Revise(t.Context(), agent, proposal.ID, view.Content{Text: "Anything goes"}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("an agent revising: %v", err)
	}
	e, err := entries.Revise(t.Context(), me, proposal.AsSeen(), view.Content{Text: "No service but Redis", Why: "it is there"})
	p.Must(err)
	if e.Status != "current" || e.Authority != "user" || e.Kind != "constraint" || e.Task != proposal.Task || e.Task == "" ||
		len(e.On) != 1 || len(e.Supersedes) != 2 || len(e.Because) != 1 {
		t.Errorf("%+v", e)
	}
	if pulse, err := query.ChangeSummaryOf(t.Context(), me); err != nil || pulse.Pending+pulse.Conflicts > 0 {
		t.Errorf("%+v, error %v", pulse, err)
	}
	if _, err := entries.Revise(t.Context(), me, e.ID, view.Content{Text: "Again"}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("revising what is no proposal: %v", err)
	}

	same := p.Add(agent, opstest.Draft("decision", "Use the index"))
	if e, err = entries.Revise(t.Context(), me, same.ID, view.Content{Text: " Use the index\r\n"}); err != nil || e.ID != same.ID || e.Authority != "approved" {
		t.Errorf("with no change: %+v, error %v", e, err)
	}
}

func TestKeep(t *testing.T) {
	p := opstest.NewProject(t)
	me, agent := p.Person(), p.Agent("codex", "one")
	old := p.Add(agent, opstest.Draft("decision", "Deploy on Fridays"))
	for _, text := range []string{"Deploy on Mondays", "Deploy at night", "Deploy any day"} {
		d := opstest.Draft("decision", text)
		d.Supersedes = []string{old.ID}
		p.Add(agent, d)
	}
	agenda, err := query.AgendaOf(t.Context(), me, view.Filter{})
	if err != nil || len(agenda.Conflicts) != 1 || len(agenda.Conflicts[0]) != 3 {
		t.Fatalf("%+v, error %v", agenda, err)
	}
	sides := agenda.Conflicts[0]
	if _, err := entries.Keep(t.Context(), agent, sides[0].ID); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("an agent choosing: %v", err)
	}
	if e, err := entries.Keep(t.Context(), me, sides[0].AsSeen()); err != nil || e.Authority != "approved" || len(e.Conflicts) > 0 {
		t.Errorf("%+v, error %v", e, err)
	}
	// A second reviewer, whose page is older, must not close the one that was kept.
	if _, err := entries.Keep(t.Context(), me, sides[1].AsSeen()); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("keeping the other too: %v", err)
	}
	if live, err := query.Log(t.Context(), me, view.Filter{}); err != nil || len(live) != 1 || live[0].ID != sides[0].ID {
		t.Errorf("%+v, error %v", live, err)
	}
}

func TestWhatRestsOnAProposalMovesToItsRevision(t *testing.T) {
	p := opstest.NewProject(t)
	me, agent := p.Person(), p.Agent("codex", "one")
	proposal, other := p.Add(agent, opstest.Draft("decision", "Page by cursor")), p.Add(agent, opstest.Draft("finding", "OFFSET is slow"))
	d := opstest.Draft("todo", "Drop the offset")
	d.Because = []string{proposal.ID, other.ID}
	todo := p.Add(agent, d)
	d = opstest.Draft("note", "The handler gets shorter")
	d.Because = []string{todo.ID}
	note := p.Add(agent, d)

	revised, err := entries.Revise(t.Context(), me, proposal.ID, view.Content{Text: "Page by a cursor on created_at"})
	p.Must(err)
	now := p.Show(todo.ID)
	if len(now.Flagged)+len(p.Show(note.ID).Flagged) > 0 || len(now.Because) != 2 || now.Authority != "agent" {
		t.Errorf("%+v", now)
	}
	if len(p.Show(proposal.ID).Dependents) != 0 || len(p.Show(revised.ID).Dependents) != 1 {
		t.Error("the todo is not listed under the revision alone")
	}
	_, err = entries.Close(t.Context(), me, revised.ID, "")
	p.Must(err)
	if flagged := p.Show(todo.ID).Flagged; len(flagged) != 1 || flagged[0].ID != revised.ID {
		t.Errorf("once the revision is closed: %+v", flagged)
	}
}

func TestAReplacementIsNotApprovedInIgnoranceOfAnother(t *testing.T) {
	p := opstest.NewProject(t)
	me, agent := p.Person(), p.Agent("codex", "one")
	old := p.Add(me, opstest.Draft("decision", "Page by offset"))
	first, second := opstest.Draft("decision", "Page by cursor"), opstest.Draft("decision", "Page by date")
	first.Supersedes, second.Supersedes = []string{old.ID}, []string{old.ID}
	approved, waiting := p.Add(agent, first), p.Add(agent, second)
	_, err := entries.Approve(t.Context(), me, approved.AsSeen())
	p.Must(err)
	if _, err := entries.Approve(t.Context(), me, waiting.AsSeen()); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("from a page that did not show the other: %v", err)
	}

	latest := opstest.Draft("decision", "Page by key")
	latest.Supersedes = []string{approved.ID}
	end := p.Add(me, latest)
	if got := p.Show(waiting.ID).Challenges[0].Successors; len(got) != 1 || got[0].ID != end.ID {
		t.Errorf("it competes with %+v", got)
	}
}
