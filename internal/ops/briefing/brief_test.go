package briefing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

// What matters is recorded first, so that being new cannot be what saves it.
func TestTenThousandEntries(t *testing.T) {
	longtest.Only(t)
	p := opstest.NewProject(t)
	me := p.Person()
	want := []string{"Order history under 50 ms", "Add the index", "Routine dead-end", "Routine todo", "`baton log --kind todo`",
		"Fix it in the query. Replaces “Cache in Redis”. Why: no new service."}
	p.Add(me, opstest.Draft("goal", "Order history under 50 ms"))
	p.Add(me, opstest.Draft("next", "Add the index"))
	for i := range 25 {
		want = append(want, p.Add(me, opstest.Draft("constraint", fmt.Sprintf("Leave module %d alone", i))).Text)
	}
	reversal := opstest.Draft("decision", "Fix it in the query")
	reversal.Why, reversal.Supersedes = "no new service", []string{p.Add(me, opstest.Draft("decision", "Cache in Redis")).ID}
	p.Add(me, reversal)
	inPlay := opstest.Draft("dead-end", "Raise the pool limit")
	inPlay.On = []string{"db"}
	want = append(want, p.Add(me, inPlay).Text)
	p.Add(me, opstest.Draft("note", "The zeppelin service is flaky"))
	p.File("db/pool.go", "")
	_, err := evidence.Run(t.Context(), me, evidence.Command{Argv: []string{"/bin/sh", "-c", ":"}}, evidence.RunOptions{Claim: "The join is slow"})
	p.Must(err)
	want = append(want, "VERIFIED finding “The join is slow”")
	p.Crowd(10_000)

	b, err := briefing.Current(t.Context(), p.Person(), briefing.Options{})
	p.Must(err)
	if b.OverBudget || b.Tokens > 2000 || len(b.Text) > 9000 {
		t.Errorf("%d tokens in %d bytes", b.Tokens, len(b.Text))
	}
	p.Expect(b.Text, append(want, fmt.Sprintf("%d todos", 500-strings.Count(b.Text, "Routine todo")), "!zeppelin")...)
	b, err = briefing.Current(t.Context(), p.Person(), briefing.Options{Query: "is the zeppelin ok?"})
	p.Must(err)
	p.Expect(b.Text, "zeppelin")
}

func TestWhatABriefSaysOfEntries(t *testing.T) {
	p := opstest.NewProject(t)
	me, bot := p.Person(), p.Agent("codex", "s")
	_, _, err := entries.StartTask(t.Context(), bot, "work", true)
	p.Must(err)
	p.Add(me, opstest.Draft("profile", "The user maintains the shop"))
	rule := p.Add(me, opstest.Draft("constraint", "No new services"))
	premise := p.Add(bot, opstest.Draft("finding", "The pool is saturated"))
	rests := opstest.Draft("decision", "Double the pool")
	rests.Because = []string{premise.ID}
	p.Add(bot, rests)
	due := opstest.Draft("todo", "Renew the certificate")
	due.Due = "2020-01-01"
	p.Add(bot, due)
	for _, id := range []string{premise.ID, rule.ID} {
		_, err = entries.Close(t.Context(), bot, id, "it was wrong")
		p.Must(err)
	}
	p.Add(bot, opstest.Draft("finding", "The join is slow"))

	text := p.Brief(p.Person())
	p.Expect(text, "\n\n## Profile\n", "- No new services. CHALLENGED, pending review: an agent asks to close it: “it was wrong” (user, "+rule.Ref+")",
		"FLAGGED: it rests on finding "+premise.Ref+", which is closed. (agent, proposed, ", "!The pool is saturated",
		"- DUE Renew the certificate.", "- UNCONFIRMED finding “The join is slow” (agent, ")
}

func TestAFreshSessionIsToldWhatIsNew(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("note", "Known before"))
	p.Add(p.Agent("codex", "yesterday"), opstest.Draft("goal", "Fast orders"))
	time.Sleep(2 * time.Millisecond) // times are kept to the millisecond
	p.Add(p.Person(), opstest.Draft("note", "Learned since"))
	p.Expect(p.Brief(p.Agent("codex", "today")), "- NEW Learned since.", "- Known before.")
}

func TestSubagentsGetNoPrivateEntries(t *testing.T) {
	p := opstest.NewProject(t)
	parent := p.Codex().User("go")
	child := agenttest.Codex(t, p.Home, p.Dir, agenttest.Object{"thread_source": "subagent", "parent_thread_id": parent.ID})
	p.Add(p.Agent("codex", parent.ID), opstest.Draft("goal", "Fast orders"))
	secret := opstest.Draft("note", "The audit is on Friday")
	secret.Private = true
	id := p.Add(p.Person(), secret).ID

	p.Expect(p.Brief(p.Agent("codex", parent.ID)), "The audit is on Friday. (user, private,")
	sub := p.Agent("codex", child.ID)
	p.Expect(p.Brief(sub), "Fast orders", "!audit")
	found, err := query.Search(t.Context(), sub, "audit", view.Filter{})
	if _, showErr := query.Show(t.Context(), sub, id); len(found) > 0 || err != nil || showErr == nil {
		t.Errorf("search: %+v, %v; show: %v", found, err, showErr)
	}
}

func TestAnOverdueTodoIsNotCrowdedOut(t *testing.T) {
	p := opstest.NewProject(t)
	lines := `{"kind":"todo","text":"Renew the certificate","due":"2020-01-01"}` + "\n"
	for i := range 100 {
		lines += fmt.Sprintf(`{"kind":"todo","text":"Look at module %d again","due":"2099-01-01"}`+"\n", i)
	}
	_, err := transfer.Import(t.Context(), p.Person(), strings.NewReader(lines), transfer.ImportOptions{})
	p.Must(err)
	p.Expect(p.Brief(p.Person()), "DUE Renew the certificate")
}
