package transfer_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/view"
)

func take(p *opstest.Project, file []byte) transfer.Imported {
	p.Helper()
	n, err := transfer.Import(p.Context(), p.Person(), bytes.NewReader(file), transfer.ImportOptions{})
	p.Must(err)
	return n
}

func TestASessionTravelsWithNothingSetUp(t *testing.T) {
	from, to := opstest.NewProject(t), opstest.NewProject(t)
	from.Claude().User("Make /orders fast, and leave payments/ alone.").Edit("orders/history.go").
		Run("go test ./orders", 1, "--- FAIL: TestHistory").Run("git push origin fix", 0, "").User("no redis").Limit()
	to.Codex().User("An older talk about the logo").Say("Done.")
	if n := take(to, from.Export(transfer.ExportOptions{})); n.Sessions != 1 || n.Steps == 0 {
		t.Errorf("it does not say that a trail arrived: %+v", n)
	}
	to.Expect(to.Pass(handoff.PassOptions{}).Text, "From Claude Code elsewhere", "usage limit",
		"Imported, as the sender's user: “Make /orders fast, and leave payments/ alone.”", "no redis", "!> no redis",
		"FAILING `go test ./orders`", "orders/history.go", "Pushed `fix` to origin", "!logo", "!"+from.Dir)
}

func TestPrivateWordsStayOutOfTheTrailThatLeaves(t *testing.T) {
	from, to := opstest.NewProject(t), opstest.NewProject(t)
	from.Claude().User("Fix the login. Note privately that the audit is on Friday").Say("Noted: the audit is on Friday.")
	note := opstest.Draft("note", "the audit is on Friday")
	note.Private = true
	from.Add(from.Person(), note)
	take(to, from.Export(transfer.ExportOptions{}))
	to.Expect(to.Stored(), "Fix the login", "!audit")
	for _, format := range []string{"md", "yaml"} {
		from.Expect(string(from.Export(transfer.ExportOptions{Format: format})), "Fix the login", "!audit")
	}
	take(to, from.Export(transfer.ExportOptions{Private: true}))
	if list, err := query.Log(t.Context(), to.Person(), view.Filter{}); err != nil || len(list) != 1 || !list[0].Private {
		t.Errorf("got %+v, error %v; want the note, still private", list, err)
	}
}

func TestAnImportNeverUndoesWhatWasDoneHere(t *testing.T) {
	from, to := opstest.NewProject(t), opstest.NewProject(t)
	done, open := from.Add(from.Person(), opstest.Draft("todo", "Add the index")), from.Add(from.Person(), opstest.Draft("todo", "Write the docs"))
	rule, leak := from.Add(from.Person(), opstest.Draft("constraint", "No new services")), from.Add(from.Person(), opstest.Draft("note", "The door code is blue heron"))
	check := from.Add(from.Person(), opstest.Draft("check", "An old check"))
	old := from.Add(from.Person(), opstest.Draft("finding", "The sort is slow"))
	newer := opstest.Draft("finding", "The join is slow")
	newer.Supersedes = []string{old.ID}
	from.Add(from.Person(), newer)
	from.Close(check.ID)
	to.Add(to.Person(), opstest.Draft("constraint", "No new services"))
	take(to, from.Export(transfer.ExportOptions{}))

	to.Close(open.ID)
	_, err := entries.Redact(t.Context(), to.Person(), leak.ID)
	to.Must(err)
	from.Close(done.ID)
	from.Close(rule.ID)
	own := opstest.Draft("constraint", "Any service is fine")
	own.Supersedes = []string{rule.ID}
	from.Add(from.Person(), own)
	take(to, from.Export(transfer.ExportOptions{}))
	for id, want := range map[string]string{done.ID: "closed", open.ID: "closed", rule.ID: "current", leak.ID: "redacted", old.ID: "superseded"} {
		if d := to.Show(id); d.Status != want {
			t.Errorf("%q is %s, want %s", d.Text, d.Status, want)
		}
	}
	to.Expect(to.Stored(), "!blue heron", "!An old check")
}

func TestEffectsTravelAndStillHold(t *testing.T) {
	from, to := opstest.NewProject(t), opstest.NewProject(t)
	from.Add(from.Person(), opstest.Draft("goal", "Release 1.4"))
	for _, key := range []string{"mail", "tweet"} {
		_, err := effects.Begin(t.Context(), from.Person(), effects.Intent{Key: key})
		from.Must(err)
	}
	_, err := effects.Settle(t.Context(), from.Person(), "mail", "done", "")
	from.Must(err)
	take(to, from.Export(transfer.ExportOptions{}))
	for key, want := range map[string]string{"mail": "already done", "tweet": "in doubt"} {
		if _, err := effects.Begin(t.Context(), to.Person(), effects.Intent{Key: key}); !errors.Is(err, ops.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", key, err, want)
		}
	}
}

func TestADelegateGetsWhatItNeedsAndClosesItsTodo(t *testing.T) {
	parent, delegate := opstest.NewProject(t), opstest.NewProject(t)
	parent.Claude().User("A long talk about pricing").Say("Done.")
	for _, d := range []entries.Draft{
		opstest.Draft("goal", "Ship the spring release"), opstest.Draft("todo", "Redraw the logo"), opstest.Draft("decision", "The logo is green"),
		opstest.Draft("dead-end", "A partial index on orders"), {Content: view.Content{Kind: "note", Text: "Migrations run by hand", On: []string{"db"}}},
		{Content: view.Content{Kind: "constraint", Text: "Do not modify the payment path"}, Task: "spring"},
	} {
		if d.Kind == "goal" {
			d.Task = "spring"
		}
		parent.Add(parent.Person(), d)
	}
	x, err := transfer.ExportTask(t.Context(), parent.Person(), transfer.ExportOptions{For: "Add an index on orders in db/schema.sql", DoneWhen: "the plan uses it", ReplyTo: "thread 7"})
	parent.Must(err)
	take(delegate, x.Data)
	delegate.Expect(delegate.Brief(delegate.Person()), "Add an index", "the plan uses it", "thread 7", "payment path", "partial index", "Migrations")
	delegate.Expect(delegate.Stored(), "!logo", "!spring", "!pricing")

	step := delegate.Add(delegate.Person(), opstest.Draft("todo", "Check the plan"))
	result := delegate.Prove("The plan uses the index")
	if n := take(parent, delegate.Export(transfer.ExportOptions{})); n.Todo.Status != "current" {
		t.Errorf("with work outstanding the todo is %s", n.Todo.Status)
	}
	delegate.Close(step.ID)
	n := take(parent, delegate.Export(transfer.ExportOptions{}))
	if n.Todo.ID != x.Todo.ID || n.Todo.Status != "closed" || len(n.Todo.Evidence) != 1 || n.Todo.Evidence[0].ID != result.ID {
		t.Errorf("the todo is %+v", n.Todo)
	}
	pending, err := query.Pending(t.Context(), parent.Person(), view.Filter{})
	if standing := parent.Show(result.ID).Standing; err != nil || standing != "observed" || len(pending) > 0 {
		t.Errorf("the result is %s, and these wait for review: %+v (error %v)", standing, pending, err)
	}
	parent.Expect(parent.Brief(parent.Person()), "Ship the spring release", "The plan uses the index")
}

func TestAnyFlippedByteImportsNothing(t *testing.T) {
	from, to := opstest.NewProject(t), opstest.NewProject(t)
	from.Add(from.Person(), opstest.Draft("goal", "Ship it"))
	file, l := from.Export(transfer.ExportOptions{}), to.Person()
	for i := bytes.Index(file, []byte(`"sig":"`)) + len(`"sig":"`); i < len(file)-1; i++ {
		bad := bytes.Clone(file)
		bad[i] ^= 1 << (i % 8)
		if _, err := transfer.Import(t.Context(), l, bytes.NewReader(bad), transfer.ImportOptions{}); err == nil {
			t.Fatalf("byte %d was changed, and the file was taken", i)
		}
	}
	if stored := to.Stored(); stored != "" {
		t.Errorf("%d bytes were stored", len(stored))
	}
}

func TestTheSenderCanGoBackToAnEarlierStep(t *testing.T) {
	a, b := opstest.NewProject(t), opstest.NewProject(t)
	a.Add(a.Person(), opstest.Draft("next", "Step one"))
	old := a.Export(transfer.ExportOptions{})
	take(b, old)
	b.Add(b.Person(), opstest.Draft("next", "Step two"))
	take(b, a.Export(transfer.ExportOptions{}))
	b.Expect(b.Brief(b.Person()), "Step two", "!Step one")
	take(a, b.Export(transfer.ExportOptions{}))
	a.Add(a.Person(), opstest.Draft("next", "Step one"))
	take(b, a.Export(transfer.ExportOptions{}))
	b.Expect(b.Brief(b.Person()), "Step one", "!Step two")
}
