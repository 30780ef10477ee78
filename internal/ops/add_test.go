package ops_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

func replacing(d entries.Draft, old view.Entry) entries.Draft {
	d.Supersedes = []string{old.Ref}
	return d
}

func (p *project) status(e view.Entry, want string) {
	p.Helper()
	if d, err := query.Show(p.Context(), p.person(), e.ID); err != nil || d.Status != want {
		p.Errorf("%q is %s, want %s (error %v)", e.Text, d.Status, want, err)
	}
}

func TestReinstating(t *testing.T) {
	p := newProject(t)
	me, bot := p.person(), p.agent("codex", "s")
	a := p.add(me, draft("decision", "A"))
	second := replacing(draft("decision", "B"), a)
	second.Why = "A leaks"
	b := p.add(me, second)
	c := p.add(me, replacing(draft("decision", "C"), b))

	_, _, err := entries.Add(t.Context(), bot, draft("decision", "A"))
	if !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("got error %v", err)
	}
	p.expect(err.Error(), `"B" because "A leaks"`, "--supersedes "+c.Ref)

	p.add(bot, replacing(draft("decision", "A"), c))
	p.status(a, "superseded")
	p.status(c, "current")
	_, err = entries.Approve(t.Context(), me, a.Ref)
	p.must(err)
	p.status(a, "current")
	p.status(b, "superseded")
	p.status(c, "superseded")

	p.add(me, replacing(draft("decision", "C"), a))
	p.status(a, "superseded")
	p.status(c, "current")
}

func TestAProposalInheritsTheChallengeOfOneItReplaces(t *testing.T) {
	p := newProject(t)
	me, bot := p.person(), p.agent("codex", "s")
	mine := p.add(me, draft("decision", "Postgres"))
	first := p.add(bot, replacing(draft("decision", "SQLite"), mine))
	second := p.add(bot, replacing(draft("decision", "SQLite, in WAL mode"), first))
	pending, err := query.Pending(t.Context(), me, view.Filter{})
	if err != nil || len(pending) != 1 || pending[0].ID != second.ID {
		t.Fatalf("pending: %+v, error %v", pending, err)
	}
	_, err = entries.Approve(t.Context(), me, second.ID)
	p.must(err)
	p.status(mine, "superseded")
}

func TestAnEarlierNextStepCanBeTheLatestAgain(t *testing.T) {
	p := newProject(t)
	bot := p.agent("codex", "s")
	test, fix := p.add(bot, draft("next", "Run the tests")), p.add(bot, draft("next", "Fix them"))
	p.status(test, "superseded")
	p.add(bot, draft("next", "Run the tests"))
	p.status(test, "current")
	p.status(fix, "superseded")
}

func TestAConstraintInTheUsersWordsNeedsNoReview(t *testing.T) {
	p := newProject(t)
	s := p.claude().User("Speed it up, and leave payments/ alone.").Say("I will not touch the schema.")
	bot := p.open(txn.Options{}, "CLAUDE_CODE_SESSION_ID="+s.ID)
	if e := p.add(bot, draft("constraint", "Leave payments/ alone")); e.Status != "current" || e.Authority != "user" || e.Task == "" {
		t.Errorf("quoted: %+v", e)
	}
	p.status(p.add(bot, draft("constraint", "not touch the schema")), "proposed")
	everywhere := draft("constraint", "Leave payments/ alone")
	everywhere.Project = true
	p.status(p.add(bot, everywhere), "proposed")
}

func TestWhichTaskASessionTakes(t *testing.T) {
	p := newProject(t)
	taskOf := func(l *txn.Ledger) string { return p.add(l, draft("todo", "Some work")).Task }
	is := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s: the task is %q, want %q", what, got, want)
		}
	}
	_, _, err := entries.StartTask(t.Context(), p.person(), "prepared")
	p.must(err)
	is("nobody has worked on it", taskOf(p.agent("codex", "a")), "prepared")
	own := taskOf(p.agent("codex", "b"))
	is("somebody has, on main", own[:len(own)-4], "shop-")
	is("no session: the last worked on", taskOf(p.person()), own)

	p.git("checkout", "-qb", "fix/tax")
	is("a new branch", taskOf(p.agent("codex", "c")), "fix/tax")
	is("the branch's own", taskOf(p.agent("claude", "d")), "fix/tax")
	is("across branches", taskOf(p.agent("codex", "a")), "prepared")
	is("BATON_TASK", taskOf(p.open(txn.Options{Client: "codex", Session: "b"}, "BATON_TASK=fix/tax")), "fix/tax")
	is("--task", taskOf(p.open(txn.Options{Task: "prepared"}, "BATON_TASK=fix/tax")), "prepared")

	_, err = entries.FinishTask(t.Context(), p.person(), false)
	p.must(err)
	own = taskOf(p.agent("codex", "e"))
	is("a finished one is not taken", own[:len(own)-4], "fix/tax-")
	if task, started, err := entries.StartTask(t.Context(), p.person(), "prepared"); started || task.Done || err != nil {
		t.Errorf("naming a finished one: %+v, started %v, error %v", task, started, err)
	}
}

func TestSecretsAreNeverStored(t *testing.T) {
	p := newProject(t)
	const password, url = "zebra7crossing", "postgres://app:zebra7crossing@db/shop"
	p.claude().User("use "+url).Run("psql "+url, 2, "cannot reach "+url).Say("It is "+url).
		Call("t", "TodoWrite", map[string]any{"todos": []map[string]any{{"content": url}}}).Call("a", "Task", map[string]any{"prompt": url})
	d := draft("dead-end", url)
	d.Why, d.Observed, d.Task = url, "DB_PASSWORD="+password, url
	e := p.add(p.person(), d)
	_, err := entries.Close(t.Context(), p.person(), e.ID, url)
	p.must(err)
	p.git("commit", "--allow-empty", "-qm", url)
	h := p.pass(handoff.PassOptions{Say: url})

	p.expect(h.Text, "postgres://app:[redacted]@db/shop", "!"+password)
	if strings.Contains(p.stored(), password) {
		t.Error("the password is in the ledger's files")
	}
}

func TestRedactReachesATranscriptNotYetRead(t *testing.T) {
	p := newProject(t)
	s := p.claude().User("remember that the door code is Quokka99x")
	_, err := entries.Redact(t.Context(), p.person(), p.add(p.agent("claude", s.ID), draft("note", "the door code is Quokka99x")).ID)
	p.must(err)
	p.expect(p.pass(handoff.PassOptions{}).Text, "> remember that [redacted]")
	if strings.Contains(strings.ToLower(p.stored()), "uokka99") {
		t.Error("the text is still in the ledger's files")
	}
}

func TestAnAgentCannotCastDoubtOnAPersonsEntry(t *testing.T) {
	p := newProject(t)
	d := draft("decision", "Postgres")
	p.add(p.person(), d)
	d.Because = []string{p.add(p.agent("codex", "s"), draft("note", "A whim")).ID}
	if _, _, err := entries.Add(t.Context(), p.agent("codex", "s"), d); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("got error %v", err)
	}
}

func TestRedactErases(t *testing.T) {
	p := newProject(t)
	const words = "the vault opens with xyzzyplugh"
	me := p.person()
	s := p.claude().User("the door code is frobozzmagic").Run("baton add note '"+words+"'", 0, "")
	p.pass(handoff.PassOptions{})
	d := draft("note", words)
	d.On = []string{"xyzzyplugh.txt"}
	e := p.add(me, d)
	rests := draft("note", "Rests on it")
	rests.Because = []string{e.ID}
	dependent := p.add(me, rests)
	_, err := entries.Close(t.Context(), me, e.ID, "xyzzyplugh leaked")
	p.must(err)

	for _, id := range []string{e.ID, "t1.1"} {
		_, err = entries.Redact(t.Context(), me, id)
		p.must(err)
	}
	s.Say("More.")
	p.expect(p.pass(handoff.PassOptions{}).Text, "!xyzzy", "!frobozz")
	for _, secret := range []string{"zzyplug", "bozzmag"} {
		if strings.Contains(p.stored(), secret) {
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
