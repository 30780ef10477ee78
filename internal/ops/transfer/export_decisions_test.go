package transfer_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

func decisionLog(p *opstest.Project, private bool) string {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.Person(), transfer.ExportOptions{Format: "decisions", Private: private})
	p.Must(err)
	return string(x.Data)
}

func TestTheDecisionLogSaysWhatBecameOfEach(t *testing.T) {
	t.Parallel()
	p, ctx := opstest.NewProject(t), t.Context()
	me, agent := p.Person(), p.Agent("codex", "s1")
	pool := p.Add(me, entries.Draft{Content: view.Content{Kind: "dead-end", Text: "Raise the pool limit", Observed: "p99 moved 2 ms"}})
	p.Add(me, opstest.Draft("constraint", "No decision rests on this"))
	redis := p.Add(me, opstest.Draft("decision", "Cache in Redis"))
	d := opstest.Replacing(opstest.Draft("decision", "Fix it in the query"), redis)
	d.Why, d.On, d.Because = "no new service", []string{"db/schema.sql"}, []string{pool.ID}
	query := p.Add(agent, d)
	p.Approve(query.ID)
	rival := p.Add(agent, opstest.Replacing(opstest.Draft("decision", "Shard the table"), query))
	d = opstest.Draft("decision", "Ship on Friday")
	d.Task = "release"
	opstest.Must(entries.Close(ctx, me, p.Add(me, d).ID, "it shipped"))
	opstest.Must(entries.Reject(ctx, me, "too costly", p.Propose("Rewrite it all")))
	slip := p.Add(me, opstest.Draft("decision", "Keep the launch date quiet"))
	p.Add(me, opstest.Replacing(opstest.Draft("decision", "Announce it"), slip))
	opstest.Must(entries.Close(ctx, me, pool.ID, "the pool is gone"))
	opstest.Must(entries.Redact(ctx, me, slip.ID))

	link := func(e view.Entry) string { return "[" + e.ID[:12] + "](#decision-" + e.ID[:12] + ")" }
	log := decisionLog(p, false)
	p.Expect(log, "## Decision "+query.ID[:12]+"\n\n> Fix it in the query\n\n- **Date:** "+query.Time.UTC().Format("2006-01-02")+`
- **Status:** current
- **By:** an agent, approved by a person
- **Why:** no new service
- **Files:** `+"`db/schema.sql`"+`
- **Rests on:** dead-end `+pool.ID[:12]+`: Raise the pool limit · observed: p99 moved 2 ms · **closed**
- **Replaces:** `+link(redis)+`: Cache in Redis
- **Proposed replacement:** `+link(rival)+": Shard the table\n",
		"superseded\n- **By:** the user\n- **Replaced by:** "+link(query),
		"proposed\n- **By:** an agent, unreviewed\n- **Would replace:** "+link(query),
		"closed: it shipped\n- **By:** the user\n- **Task:** release\n", "rejected: too costly",
		"**Status:** redacted", "**Replaces:** "+link(slip)+" (redacted)", "!launch date", "!No decision rests")
	for _, anchor := range regexp.MustCompile(`\(#decision-(\w+)\)`).FindAllStringSubmatch(log, -1) {
		p.Expect(log, "\n## Decision "+anchor[1]+"\n")
	}

	p.Add(me, opstest.Draft("decision", "Page by cursor"))
	if added, kept := strings.CutPrefix(decisionLog(p, false), log); !kept || strings.Count(added, "##") != 1 {
		t.Errorf("a new decision did more than add its section:\n%s", added)
	}
}

func TestClonesWriteTheSameDecisionLog(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	private := func(d entries.Draft) entries.Draft {
		d.Private = true
		return d
	}
	b.Add(b.Person(), private(opstest.Draft("decision", "Page by cursor"))) // which the other shares later
	redis := a.Add(a.Person(), opstest.Draft("decision", "Cache in Redis"))
	a.Sync()
	b.Sync()
	query := a.Add(a.Person(), opstest.Replacing(opstest.Draft("decision", "Fix it in the query"), redis))
	b.Add(b.Person(), opstest.Replacing(opstest.Draft("decision", "Cache in memory"), redis))
	a.Add(a.Person(), opstest.Draft("decision", "Page by cursor"))
	a.Add(a.Person(), private(opstest.Replacing(opstest.Draft("decision", "Leave for a rival firm"), query)))
	tm.ExpectStatus(nil)

	log := decisionLog(a, false)
	if other := decisionLog(b, false); other != log {
		t.Errorf("one clone has\n%s\nand the other\n%s", log, other)
	}
	a.Expect(log, "**In conflict with:** ["+query.ID[:12], "!rival firm")
	a.Expect(decisionLog(a, true), "rival firm", "**Private:** yes", "!**In conflict with:** ["+query.ID[:12])
}

// These time the operations, with their calls to git, but not a process's start.

// A quarter of the entries are decisions.
func BenchmarkDecisionLog(b *testing.B) {
	p := opstest.NewProject(b)
	p.Crowd(100_000)
	for b.Loop() {
		decisionLog(p, false)
	}
}
