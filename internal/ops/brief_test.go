package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

// crowd imports n entries, of which 500 are open todos.
func (p *project) crowd(n int) {
	var lines strings.Builder
	for i := range n {
		kind := []string{"decision", "note", "finding", "dead-end"}[i%4]
		if i < 500 {
			kind = "todo"
		}
		fmt.Fprintf(&lines, `{"kind":%q,"text":"Routine %s number %d about the catalogue","why":"it came up in review %d"}`+"\n", kind, kind, i, i)
	}
	_, err := transfer.Import(p.Context(), p.person(), strings.NewReader(lines.String()), transfer.ImportOptions{})
	p.must(err)
}

// What matters is recorded first, so that being new cannot be what saves it.
func TestTenThousandEntries(t *testing.T) {
	longtest.Only(t)
	p := newProject(t)
	me := p.person()
	want := []string{"Order history under 50 ms", "Add the index", "Routine dead-end", "Routine todo", "`baton log --kind todo`",
		"Fix it in the query. Replaces “Cache in Redis”. Why: no new service."}
	p.add(me, draft("goal", "Order history under 50 ms"))
	p.add(me, draft("next", "Add the index"))
	for i := range 25 {
		want = append(want, p.add(me, draft("constraint", fmt.Sprintf("Leave module %d alone", i))).Text)
	}
	reversal := draft("decision", "Fix it in the query")
	reversal.Why, reversal.Supersedes = "no new service", []string{p.add(me, draft("decision", "Cache in Redis")).ID}
	p.add(me, reversal)
	inPlay := draft("dead-end", "Raise the pool limit")
	inPlay.On = []string{"db"}
	want = append(want, p.add(me, inPlay).Text)
	p.add(me, draft("note", "The zeppelin service is flaky"))
	p.file("db/pool.go", "")
	_, err := evidence.Run(t.Context(), me, evidence.Command{Argv: []string{"/bin/sh", "-c", ":"}}, evidence.RunOptions{Claim: "The join is slow"})
	p.must(err)
	want = append(want, "VERIFIED finding “The join is slow”")
	p.crowd(10_000)

	b, err := briefing.Current(t.Context(), p.person(), briefing.BriefOptions{})
	p.must(err)
	if b.OverBudget || b.Tokens > 2000 || len(b.Text) > 9000 {
		t.Errorf("%d tokens in %d bytes", b.Tokens, len(b.Text))
	}
	p.expect(b.Text, append(want, fmt.Sprintf("%d todos", 500-strings.Count(b.Text, "Routine todo")), "!zeppelin")...)
	b, err = briefing.Current(t.Context(), p.person(), briefing.BriefOptions{Query: "is the zeppelin ok?"})
	p.must(err)
	p.expect(b.Text, "zeppelin")
}

func TestWhatABriefSaysOfEntries(t *testing.T) {
	p := newProject(t)
	me, bot := p.person(), p.agent("codex", "s")
	_, _, err := entries.StartTask(t.Context(), bot, "work")
	p.must(err)
	p.add(me, draft("profile", "The user maintains the shop"))
	rule := p.add(me, draft("constraint", "No new services"))
	premise := p.add(bot, draft("finding", "The pool is saturated"))
	rests := draft("decision", "Double the pool")
	rests.Because = []string{premise.ID}
	p.add(bot, rests)
	due := draft("todo", "Renew the certificate")
	due.Due = "2020-01-01"
	p.add(bot, due)
	for _, id := range []string{premise.ID, rule.ID} {
		_, err = entries.Close(t.Context(), bot, id, "it was wrong")
		p.must(err)
	}
	p.add(bot, draft("finding", "The join is slow"))

	text := p.brief(p.person())
	p.expect(text, "\n\n## Profile\n", "- No new services. CHALLENGED, pending review: an agent asks to close it: “it was wrong” (user, "+rule.Ref+")",
		"FLAGGED: it rests on finding "+premise.Ref+", which is closed. (agent, proposed, ", "!The pool is saturated",
		"- DUE Renew the certificate.", "- UNCONFIRMED finding “The join is slow” (agent, ")
}

func TestAFreshSessionIsToldWhatIsNew(t *testing.T) {
	p := newProject(t)
	p.add(p.person(), draft("note", "Known before"))
	p.add(p.agent("codex", "yesterday"), draft("goal", "Fast orders"))
	time.Sleep(2 * time.Millisecond) // times are kept to the millisecond
	p.add(p.person(), draft("note", "Learned since"))
	p.expect(p.brief(p.agent("codex", "today")), "- NEW Learned since.", "- Known before.")
}

func TestSubagentsGetNoPrivateEntries(t *testing.T) {
	p := newProject(t)
	parent := p.codex().User("go")
	child := agenttest.Codex(t, p.home, p.dir, agenttest.Object{"thread_source": "subagent", "parent_thread_id": parent.ID})
	p.add(p.agent("codex", parent.ID), draft("goal", "Fast orders"))
	secret := draft("note", "The audit is on Friday")
	secret.Private = true
	id := p.add(p.person(), secret).ID

	p.expect(p.brief(p.agent("codex", parent.ID)), "The audit is on Friday. (user, private,")
	sub := p.agent("codex", child.ID)
	p.expect(p.brief(sub), "Fast orders", "!audit")
	found, err := query.Search(t.Context(), sub, "audit", view.Filter{})
	if _, showErr := query.Show(t.Context(), sub, id); len(found) > 0 || err != nil || showErr == nil {
		t.Errorf("search: %+v, %v; show: %v", found, err, showErr)
	}
}

func TestAnOverdueTodoIsNotCrowdedOut(t *testing.T) {
	p := newProject(t)
	lines := `{"kind":"todo","text":"Renew the certificate","due":"2020-01-01"}` + "\n"
	for i := range 100 {
		lines += fmt.Sprintf(`{"kind":"todo","text":"Look at module %d again","due":"2099-01-01"}`+"\n", i)
	}
	_, err := transfer.Import(t.Context(), p.person(), strings.NewReader(lines), transfer.ImportOptions{})
	p.must(err)
	p.expect(p.brief(p.person()), "DUE Renew the certificate")
}
