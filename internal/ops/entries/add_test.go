package entries_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

func status(p *opstest.Project, e view.Entry, want string) {
	p.Helper()
	if d, err := query.Show(p.Context(), p.Person(), e.ID); err != nil || d.Status != want {
		p.Errorf("%q is %s, want %s (error %v)", e.Text, d.Status, want, err)
	}
}

func TestReinstating(t *testing.T) {
	p := opstest.NewProject(t)
	me, bot := p.Person(), p.Agent("codex", "s")
	a := p.Add(me, opstest.Draft("decision", "A"))
	second := opstest.Replacing(opstest.Draft("decision", "B"), a)
	second.Why = "A leaks"
	b := p.Add(me, second)
	c := p.Add(me, opstest.Replacing(opstest.Draft("decision", "C"), b))

	_, _, err := entries.Add(t.Context(), bot, opstest.Draft("decision", "A"))
	if !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("got error %v", err)
	}
	p.Expect(err.Error(), `"B" because "A leaks"`, "--supersedes "+c.Ref)

	p.Add(bot, opstest.Replacing(opstest.Draft("decision", "A"), c))
	status(p, a, "superseded")
	status(p, c, "current")
	_, err = entries.Approve(t.Context(), me, a.Ref)
	p.Must(err)
	status(p, a, "current")
	status(p, b, "superseded")
	status(p, c, "superseded")

	p.Add(me, opstest.Replacing(opstest.Draft("decision", "C"), a))
	status(p, a, "superseded")
	status(p, c, "current")
}

func TestAProposalInheritsTheChallengeOfOneItReplaces(t *testing.T) {
	p := opstest.NewProject(t)
	me, bot := p.Person(), p.Agent("codex", "s")
	mine := p.Add(me, opstest.Draft("decision", "Postgres"))
	first := p.Add(bot, opstest.Replacing(opstest.Draft("decision", "SQLite"), mine))
	second := p.Add(bot, opstest.Replacing(opstest.Draft("decision", "SQLite, in WAL mode"), first))
	pending, err := query.Pending(t.Context(), me, view.Filter{})
	if err != nil || len(pending) != 1 || pending[0].ID != second.ID {
		t.Fatalf("pending: %+v, error %v", pending, err)
	}
	_, err = entries.Approve(t.Context(), me, second.ID)
	p.Must(err)
	status(p, mine, "superseded")
}

func TestAnEarlierNextStepCanBeTheLatestAgain(t *testing.T) {
	p := opstest.NewProject(t)
	bot := p.Agent("codex", "s")
	test, fix := p.Add(bot, opstest.Draft("next", "Run the tests")), p.Add(bot, opstest.Draft("next", "Fix them"))
	status(p, test, "superseded")
	p.Add(bot, opstest.Draft("next", "Run the tests"))
	status(p, test, "current")
	status(p, fix, "superseded")
}

func TestAConstraintInTheUsersWordsNeedsNoReview(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude().User("Speed it up, and leave payments/ alone.").Say("I will not touch the schema.")
	bot := p.Open(txn.Options{}, "CLAUDE_CODE_SESSION_ID="+s.ID)
	if e := p.Add(bot, opstest.Draft("constraint", "Leave payments/ alone")); e.Status != "current" || e.Authority != "user" || e.Task == "" {
		t.Errorf("quoted: %+v", e)
	}
	status(p, p.Add(bot, opstest.Draft("constraint", "not touch the schema")), "proposed")
	everywhere := opstest.Draft("constraint", "Leave payments/ alone")
	everywhere.Project = true
	status(p, p.Add(bot, everywhere), "proposed")
}

func TestWhichTaskASessionTakes(t *testing.T) {
	p := opstest.NewProject(t)
	taskOf := func(l *txn.Ledger) string { return p.Add(l, opstest.Draft("todo", "Some work")).Task }
	is := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s: the task is %q, want %q", what, got, want)
		}
	}
	_, _, err := entries.StartTask(t.Context(), p.Person(), "prepared", true)
	p.Must(err)
	is("nobody has worked on it", taskOf(p.Agent("codex", "a")), "prepared")
	own := taskOf(p.Agent("codex", "b"))
	is("somebody has, on main", own[:len(own)-4], "shop-")
	is("no session: the last worked on", taskOf(p.Person()), own)

	p.Git("checkout", "-qb", "fix/tax")
	is("a new branch", taskOf(p.Agent("codex", "c")), "fix/tax")
	is("the branch's own", taskOf(p.Agent("claude", "d")), "fix/tax")
	is("across branches", taskOf(p.Agent("codex", "a")), "prepared")
	is("BATON_TASK", taskOf(p.Open(txn.Options{Client: "codex", Session: "b"}, "BATON_TASK=fix/tax")), "fix/tax")
	is("--task", taskOf(p.Open(txn.Options{Task: "prepared"}, "BATON_TASK=fix/tax")), "prepared")

	_, err = entries.FinishTask(t.Context(), p.Person(), false)
	p.Must(err)
	own = taskOf(p.Agent("codex", "e"))
	is("a finished one is not taken", own[:len(own)-4], "fix/tax-")
	if task, started, err := entries.StartTask(t.Context(), p.Person(), "prepared", true); started || task.Done || err != nil {
		t.Errorf("naming a finished one: %+v, started %v, error %v", task, started, err)
	}
}

func TestSecretsAreNeverStored(t *testing.T) {
	p := opstest.NewProject(t)
	const password, url = "zebra7crossing", "postgres://app:zebra7crossing@db/shop"
	p.Claude().User("use "+url).Run("psql "+url, 2, "cannot reach "+url).Say("It is "+url).
		Call("t", "TodoWrite", map[string]any{"todos": []map[string]any{{"content": url}}}).Call("a", "Task", map[string]any{"prompt": url})
	d := opstest.Draft("dead-end", url)
	d.Why, d.Observed, d.Task = url, "DB_PASSWORD="+password, url
	e := p.Add(p.Person(), d)
	_, err := entries.Close(t.Context(), p.Person(), e.ID, url)
	p.Must(err)
	p.Git("commit", "--allow-empty", "-qm", url)
	h := p.Pass(handoff.PassOptions{Say: url})

	p.Expect(h.Text, "postgres://app:[redacted]@db/shop", "!"+password)
	if strings.Contains(p.Stored(), password) {
		t.Error("the password is in the ledger's files")
	}
}

func TestRedactReachesATranscriptNotYetRead(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude().User("remember that the door code is Quokka99x")
	_, err := entries.Redact(t.Context(), p.Person(), p.Add(p.Agent("claude", s.ID), opstest.Draft("note", "the door code is Quokka99x")).ID)
	p.Must(err)
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "> remember that [redacted]")
	if strings.Contains(strings.ToLower(p.Stored()), "uokka99") {
		t.Error("the text is still in the ledger's files")
	}
}

func TestAnAgentCannotCastDoubtOnAPersonsEntry(t *testing.T) {
	p := opstest.NewProject(t)
	d := opstest.Draft("decision", "Postgres")
	p.Add(p.Person(), d)
	d.Because = []string{p.Add(p.Agent("codex", "s"), opstest.Draft("note", "A whim")).ID}
	if _, _, err := entries.Add(t.Context(), p.Agent("codex", "s"), d); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("got error %v", err)
	}
}

func TestRedactErases(t *testing.T) {
	p := opstest.NewProject(t)
	const words = "the vault opens with xyzzyplugh"
	me := p.Person()
	s := p.Claude().User("the door code is frobozzmagic").Run("baton add note '"+words+"'", 0, "")
	p.Pass(handoff.PassOptions{})
	d := opstest.Draft("note", words)
	d.On = []string{"xyzzyplugh.txt"}
	e := p.Add(me, d)
	rests := opstest.Draft("note", "Rests on it")
	rests.Because = []string{e.ID}
	dependent := p.Add(me, rests)
	_, err := entries.Close(t.Context(), me, e.ID, "xyzzyplugh leaked")
	p.Must(err)

	for _, id := range []string{e.ID, "t1.1"} {
		_, err = entries.Redact(t.Context(), me, id)
		p.Must(err)
	}
	s.Say("More.")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "!xyzzy", "!frobozz")
	for _, secret := range []string{"zzyplug", "bozzmag"} {
		if strings.Contains(p.Stored(), secret) {
			t.Errorf("%q is still in the ledger's files", secret)
		}
	}
	if _, _, err := entries.Add(t.Context(), me, d); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("adding it again: %v", err)
	}
	if shown, err := query.Show(t.Context(), me, dependent.ID); err != nil || shown.Because[0].ID != e.ID {
		t.Errorf("its link: %+v, error %v", shown.Because, err)
	}
	if r, err := upkeep.Fsck(t.Context(), me, false); !r.OK {
		t.Errorf("%+v, error %v", r, err)
	}
}
