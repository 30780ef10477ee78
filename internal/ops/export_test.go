package ops_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
)

func (p *project) export(opts ops.ExportOptions) []byte {
	p.Helper()
	x, err := p.person().Export(p.Context(), opts)
	p.must(err)
	return x.Data
}

func (p *project) take(file []byte) ops.Imported {
	p.Helper()
	n, err := p.person().Import(p.Context(), bytes.NewReader(file), ops.ImportOptions{})
	p.must(err)
	return n
}

func (p *project) show(id string) ops.Detail {
	p.Helper()
	d, err := p.person().Show(p.Context(), id)
	p.must(err)
	return d
}

func (p *project) close(id string) {
	p.Helper()
	_, err := p.person().CloseEntry(p.Context(), id, "it is over")
	p.must(err)
}

// prove runs git, which every test has, for a claim.
func (p *project) prove(claim string) ops.Entry {
	p.Helper()
	ran, err := p.agent("codex", "").Run(p.Context(), ops.Command{Argv: []string{"git", "version"}}, ops.RunOptions{Claim: claim})
	p.must(err)
	return ran.Claims[0]
}

func TestASessionTravelsWithNothingSetUp(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.claude().User("Make /orders fast, and leave payments/ alone.").Edit("orders/history.go").
		Run("go test ./orders", 1, "--- FAIL: TestHistory").Run("git push origin fix", 0, "").User("no redis").Limit()
	to.codex().User("An older talk about the logo").Say("Done.")
	if n := to.take(from.export(ops.ExportOptions{})); n.Sessions != 1 || n.Steps == 0 {
		t.Errorf("it does not say that a trail arrived: %+v", n)
	}
	to.expect(to.pass(ops.PassOptions{}).Text, "From Claude Code elsewhere", "usage limit",
		"Imported, as the sender's user: “Make /orders fast, and leave payments/ alone.”", "no redis", "!> no redis",
		"FAILING `go test ./orders`", "orders/history.go", "Pushed `fix` to origin", "!logo", "!"+from.dir)
}

func TestPrivateWordsStayOutOfTheTrailThatLeaves(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.claude().User("Fix the login. Note privately that the audit is on Friday").Say("Noted: the audit is on Friday.")
	note := draft("note", "the audit is on Friday")
	note.Private = true
	from.add(from.person(), note)
	to.take(from.export(ops.ExportOptions{}))
	to.expect(to.stored(), "Fix the login", "!audit")
	for _, format := range []string{"md", "yaml"} {
		from.expect(string(from.export(ops.ExportOptions{Format: format})), "Fix the login", "!audit")
	}
	to.take(from.export(ops.ExportOptions{Private: true}))
	if list, err := to.person().Log(t.Context(), ops.Filter{}); err != nil || len(list) != 1 || !list[0].Private {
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
	to.take(from.export(ops.ExportOptions{}))

	to.close(open.ID)
	_, err := to.person().Redact(t.Context(), leak.ID)
	to.must(err)
	from.close(done.ID)
	from.close(rule.ID)
	own := draft("constraint", "Any service is fine")
	own.Supersedes = []string{rule.ID}
	from.add(from.person(), own)
	to.take(from.export(ops.ExportOptions{}))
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
		_, err := from.person().BeginEffect(t.Context(), ops.Intent{Key: key})
		from.must(err)
	}
	_, err := from.person().SettleEffect(t.Context(), "mail", "done", "")
	from.must(err)
	to.take(from.export(ops.ExportOptions{}))
	for key, want := range map[string]string{"mail": "already done", "tweet": "in doubt"} {
		if _, err := to.person().BeginEffect(t.Context(), ops.Intent{Key: key}); !errors.Is(err, ops.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", key, err, want)
		}
	}
}

func TestADelegateGetsWhatItNeedsAndClosesItsTodo(t *testing.T) {
	parent, delegate := newProject(t), newProject(t)
	parent.claude().User("A long talk about pricing").Say("Done.")
	for _, d := range []ops.Draft{
		draft("goal", "Ship the spring release"), draft("todo", "Redraw the logo"), draft("decision", "The logo is green"),
		draft("dead-end", "A partial index on orders"), {Content: ops.Content{Kind: "note", Text: "Migrations run by hand", On: []string{"db"}}},
		{Content: ops.Content{Kind: "constraint", Text: "Do not modify the payment path"}, Task: "spring"},
	} {
		if d.Kind == "goal" {
			d.Task = "spring"
		}
		parent.add(parent.person(), d)
	}
	x, err := parent.person().Export(t.Context(), ops.ExportOptions{For: "Add an index on orders in db/schema.sql", DoneWhen: "the plan uses it", ReplyTo: "thread 7"})
	parent.must(err)
	delegate.take(x.Data)
	delegate.expect(delegate.brief(delegate.person()), "Add an index", "the plan uses it", "thread 7", "payment path", "partial index", "Migrations")
	delegate.expect(delegate.stored(), "!logo", "!spring", "!pricing")

	step := delegate.add(delegate.person(), draft("todo", "Check the plan"))
	result := delegate.prove("The plan uses the index")
	if n := parent.take(delegate.export(ops.ExportOptions{})); n.Todo.Status != "current" {
		t.Errorf("with work outstanding the todo is %s", n.Todo.Status)
	}
	delegate.close(step.ID)
	n := parent.take(delegate.export(ops.ExportOptions{}))
	if n.Todo.ID != x.Todo.ID || n.Todo.Status != "closed" || len(n.Todo.Evidence) != 1 || n.Todo.Evidence[0].ID != result.ID {
		t.Errorf("the todo is %+v", n.Todo)
	}
	pending, err := parent.person().Pending(t.Context(), ops.Filter{})
	if standing := parent.show(result.ID).Standing; err != nil || standing != "observed" || len(pending) > 0 {
		t.Errorf("the result is %s, and these wait for review: %+v (error %v)", standing, pending, err)
	}
	parent.expect(parent.brief(parent.person()), "Ship the spring release", "The plan uses the index")
}

func TestAnyFlippedByteImportsNothing(t *testing.T) {
	from, to := newProject(t), newProject(t)
	from.add(from.person(), draft("goal", "Ship it"))
	file, l := from.export(ops.ExportOptions{}), to.person()
	for i := bytes.Index(file, []byte(`"sig":"`)) + len(`"sig":"`); i < len(file)-1; i++ {
		bad := bytes.Clone(file)
		bad[i] ^= 1 << (i % 8)
		if _, err := l.Import(t.Context(), bytes.NewReader(bad), ops.ImportOptions{}); err == nil {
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
	old := a.export(ops.ExportOptions{})
	b.take(old)
	b.add(b.person(), draft("next", "Step two"))
	b.take(a.export(ops.ExportOptions{}))
	b.expect(b.brief(b.person()), "Step two", "!Step one")
	a.take(b.export(ops.ExportOptions{}))
	a.add(a.person(), draft("next", "Step one"))
	b.take(a.export(ops.ExportOptions{}))
	b.expect(b.brief(b.person()), "Step one", "!Step two")
}
