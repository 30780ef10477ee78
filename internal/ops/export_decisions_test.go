package ops_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

func (p *project) decisionLog(private bool) string {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.person(), transfer.ExportOptions{Format: "decisions", Private: private})
	p.must(err)
	return string(x.Data)
}

func TestTheDecisionLogSaysWhatBecameOfEach(t *testing.T) {
	t.Parallel()
	p, ctx := newProject(t), t.Context()
	me, agent := p.person(), p.agent("codex", "s1")
	pool := p.add(me, entries.Draft{Content: view.Content{Kind: "dead-end", Text: "Raise the pool limit", Observed: "p99 moved 2 ms"}})
	p.add(me, draft("constraint", "No decision rests on this"))
	redis := p.add(me, draft("decision", "Cache in Redis"))
	d := replacing(draft("decision", "Fix it in the query"), redis)
	d.Why, d.On, d.Because = "no new service", []string{"db/schema.sql"}, []string{pool.ID}
	query := p.add(agent, d)
	p.approve(query.ID)
	rival := p.add(agent, replacing(draft("decision", "Shard the table"), query))
	d = draft("decision", "Ship on Friday")
	d.Task = "release"
	must(entries.Close(ctx, me, p.add(me, d).ID, "it shipped"))
	must(entries.Reject(ctx, me, "too costly", p.propose("Rewrite it all")))
	slip := p.add(me, draft("decision", "Keep the launch date quiet"))
	p.add(me, replacing(draft("decision", "Announce it"), slip))
	must(entries.Close(ctx, me, pool.ID, "the pool is gone"))
	must(entries.Redact(ctx, me, slip.ID))

	link := func(e view.Entry) string { return "[" + e.ID[:12] + "](#decision-" + e.ID[:12] + ")" }
	log := p.decisionLog(false)
	p.expect(log, "## Decision "+query.ID[:12]+"\n\n> Fix it in the query\n\n- **Date:** "+query.Time.UTC().Format("2006-01-02")+`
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
		p.expect(log, "\n## Decision "+anchor[1]+"\n")
	}

	p.add(me, draft("decision", "Page by cursor"))
	if added, kept := strings.CutPrefix(p.decisionLog(false), log); !kept || strings.Count(added, "##") != 1 {
		t.Errorf("a new decision did more than add its section:\n%s", added)
	}
}

func TestClonesWriteTheSameDecisionLog(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 2)
	a, b := tm.clones[0], tm.clones[1]
	private := func(d entries.Draft) entries.Draft {
		d.Private = true
		return d
	}
	b.add(b.person(), private(draft("decision", "Page by cursor"))) // which the other shares later
	redis := a.add(a.person(), draft("decision", "Cache in Redis"))
	a.sync()
	b.sync()
	query := a.add(a.person(), replacing(draft("decision", "Fix it in the query"), redis))
	b.add(b.person(), replacing(draft("decision", "Cache in memory"), redis))
	a.add(a.person(), draft("decision", "Page by cursor"))
	a.add(a.person(), private(replacing(draft("decision", "Leave for a rival firm"), query)))
	tm.expectStatus(nil)

	log := a.decisionLog(false)
	if other := b.decisionLog(false); other != log {
		t.Errorf("one clone has\n%s\nand the other\n%s", log, other)
	}
	a.expect(log, "**In conflict with:** ["+query.ID[:12], "!rival firm")
	a.expect(a.decisionLog(true), "rival firm", "**Private:** yes", "!**In conflict with:** ["+query.ID[:12])
}
