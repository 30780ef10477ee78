package ops_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

func (p *project) export(opts transfer.ExportOptions) []byte {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.person(), opts)
	p.must(err)
	return x.Data
}

func (p *project) take(file []byte) transfer.Imported {
	p.Helper()
	n, err := transfer.Import(p.Context(), p.person(), bytes.NewReader(file), transfer.ImportOptions{})
	p.must(err)
	return n
}

func (p *project) show(id string) query.Detail {
	p.Helper()
	d, err := query.Show(p.Context(), p.person(), id)
	p.must(err)
	return d
}

func (p *project) close(id string) {
	p.Helper()
	_, err := entries.Close(p.Context(), p.person(), id, "it is over")
	p.must(err)
}

// prove runs git, which every test has, for a claim.
func (p *project) prove(claim string) view.Entry {
	p.Helper()
	ran, err := evidence.Run(p.Context(), p.agent("codex", ""), evidence.Command{Argv: []string{"git", "version"}}, evidence.RunOptions{Claim: claim})
	p.must(err)
	return ran.Claims[0]
}

func TestASessionTravelsWithNothingSetUp(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.claude().User("Make /orders fast, and leave payments/ alone.").Edit("orders/history.go").
		Run("go test ./orders", 1, "--- FAIL: TestHistory").Run("git push origin fix", 0, "").User("no redis").Limit()
	to.codex().User("An older talk about the logo").Say("Done.")
	if n := to.take(from.export(transfer.ExportOptions{})); n.Sessions != 1 || n.Steps == 0 {
		t.Errorf("it does not say that a trail arrived: %+v", n)
	}
	to.expect(to.pass(handoff.PassOptions{}).Text, "From Claude Code elsewhere", "usage limit",
		"Imported, as the sender's user: “Make /orders fast, and leave payments/ alone.”", "no redis", "!> no redis",
		"FAILING `go test ./orders`", "orders/history.go", "Pushed `fix` to origin", "!logo", "!"+from.dir)
}

func TestPrivateWordsStayOutOfTheTrailThatLeaves(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.claude().User("Fix the login. Note privately that the audit is on Friday").Say("Noted: the audit is on Friday.")
	note := draft("note", "the audit is on Friday")
	note.Private = true
	from.add(from.person(), note)
	to.take(from.export(transfer.ExportOptions{}))
	to.expect(to.stored(), "Fix the login", "!audit")
	for _, format := range []string{"md", "yaml"} {
		from.expect(string(from.export(transfer.ExportOptions{Format: format})), "Fix the login", "!audit")
	}
	to.take(from.export(transfer.ExportOptions{Private: true}))
	if list, err := query.Log(t.Context(), to.person(), view.Filter{}); err != nil || len(list) != 1 || !list[0].Private {
		t.Errorf("got %+v, error %v; want the note, still private", list, err)
	}
}

func TestAnImportNeverUndoesWhatWasDoneHere(t *testing.T) {
	from, to := newProject(t), newProject(t)
	done, open := from.add(from.person(), draft("todo", "Add the index")), from.add(from.person(), draft("todo", "Write the docs"))
	rule, leak := from.add(from.person(), draft("constraint", "No new services")), from.add(from.person(), draft("note", "The door code is blue heron"))
	check := from.add(from.person(), draft("check", "An old check"))
	old := from.add(from.person(), draft("finding", "The sort is slow"))
	newer := draft("finding", "The join is slow")
	newer.Supersedes = []string{old.ID}
	from.add(from.person(), newer)
	from.close(check.ID)
	to.add(to.person(), draft("constraint", "No new services"))
	to.take(from.export(transfer.ExportOptions{}))

	to.close(open.ID)
	_, err := entries.Redact(t.Context(), to.person(), leak.ID)
	to.must(err)
	from.close(done.ID)
	from.close(rule.ID)
	own := draft("constraint", "Any service is fine")
	own.Supersedes = []string{rule.ID}
	from.add(from.person(), own)
	to.take(from.export(transfer.ExportOptions{}))
	for id, want := range map[string]string{done.ID: "closed", open.ID: "closed", rule.ID: "current", leak.ID: "redacted", old.ID: "superseded"} {
		if d := to.show(id); d.Status != want {
			t.Errorf("%q is %s, want %s", d.Text, d.Status, want)
		}
	}
	to.expect(to.stored(), "!blue heron", "!An old check")
}

func TestEffectsTravelAndStillHold(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.add(from.person(), draft("goal", "Release 1.4"))
	for _, key := range []string{"mail", "tweet"} {
		_, err := effects.Begin(t.Context(), from.person(), effects.Intent{Key: key})
		from.must(err)
	}
	_, err := effects.Settle(t.Context(), from.person(), "mail", "done", "")
	from.must(err)
	to.take(from.export(transfer.ExportOptions{}))
	for key, want := range map[string]string{"mail": "already done", "tweet": "in doubt"} {
		if _, err := effects.Begin(t.Context(), to.person(), effects.Intent{Key: key}); !errors.Is(err, ops.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", key, err, want)
		}
	}
}

func TestADelegateGetsWhatItNeedsAndClosesItsTodo(t *testing.T) {
	parent, delegate := newProject(t), newProject(t)
	parent.claude().User("A long talk about pricing").Say("Done.")
	for _, d := range []entries.Draft{
		draft("goal", "Ship the spring release"), draft("todo", "Redraw the logo"), draft("decision", "The logo is green"),
		draft("dead-end", "A partial index on orders"), {Content: view.Content{Kind: "note", Text: "Migrations run by hand", On: []string{"db"}}},
		{Content: view.Content{Kind: "constraint", Text: "Do not modify the payment path"}, Task: "spring"},
	} {
		if d.Kind == "goal" {
			d.Task = "spring"
		}
		parent.add(parent.person(), d)
	}
	x, err := transfer.ExportTask(t.Context(), parent.person(), transfer.ExportOptions{For: "Add an index on orders in db/schema.sql", DoneWhen: "the plan uses it", ReplyTo: "thread 7"})
	parent.must(err)
	delegate.take(x.Data)
	delegate.expect(delegate.brief(delegate.person()), "Add an index", "the plan uses it", "thread 7", "payment path", "partial index", "Migrations")
	delegate.expect(delegate.stored(), "!logo", "!spring", "!pricing")

	step := delegate.add(delegate.person(), draft("todo", "Check the plan"))
	result := delegate.prove("The plan uses the index")
	if n := parent.take(delegate.export(transfer.ExportOptions{})); n.Todo.Status != "current" {
		t.Errorf("with work outstanding the todo is %s", n.Todo.Status)
	}
	delegate.close(step.ID)
	n := parent.take(delegate.export(transfer.ExportOptions{}))
	if n.Todo.ID != x.Todo.ID || n.Todo.Status != "closed" || len(n.Todo.Evidence) != 1 || n.Todo.Evidence[0].ID != result.ID {
		t.Errorf("the todo is %+v", n.Todo)
	}
	pending, err := query.Pending(t.Context(), parent.person(), view.Filter{})
	if standing := parent.show(result.ID).Standing; err != nil || standing != "observed" || len(pending) > 0 {
		t.Errorf("the result is %s, and these wait for review: %+v (error %v)", standing, pending, err)
	}
	parent.expect(parent.brief(parent.person()), "Ship the spring release", "The plan uses the index")
}

func TestAnyFlippedByteImportsNothing(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.add(from.person(), draft("goal", "Ship it"))
	file, l := from.export(transfer.ExportOptions{}), to.person()
	for i := bytes.Index(file, []byte(`"sig":"`)) + len(`"sig":"`); i < len(file)-1; i++ {
		bad := bytes.Clone(file)
		bad[i] ^= 1 << (i % 8)
		if _, err := transfer.Import(t.Context(), l, bytes.NewReader(bad), transfer.ImportOptions{}); err == nil {
			t.Fatalf("byte %d was changed, and the file was taken", i)
		}
	}
	if stored := to.stored(); stored != "" {
		t.Errorf("%d bytes were stored", len(stored))
	}
}

func TestTheSenderCanGoBackToAnEarlierStep(t *testing.T) {
	a, b := newProject(t), newProject(t)
	a.add(a.person(), draft("next", "Step one"))
	old := a.export(transfer.ExportOptions{})
	b.take(old)
	b.add(b.person(), draft("next", "Step two"))
	b.take(a.export(transfer.ExportOptions{}))
	b.expect(b.brief(b.person()), "Step two", "!Step one")
	a.take(b.export(transfer.ExportOptions{}))
	a.add(a.person(), draft("next", "Step one"))
	b.take(a.export(transfer.ExportOptions{}))
	b.expect(b.brief(b.person()), "Step one", "!Step two")
}
