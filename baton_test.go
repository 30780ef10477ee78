package baton_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A project has a ledger for a program, and one for the person who works beside it.
type project struct {
	*testing.T
	*baton.Ledger
	person *txn.Ledger
	dir    string
}

func newProject(t *testing.T) project {
	p, env := project{T: t, dir: t.TempDir()}, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	var err error
	p.Ledger, err = baton.Open(t.Context(), baton.Options{Dir: p.dir, Env: env, Client: "worker"})
	p.must(err)
	p.person, err = ops.Open(t.Context(), txn.Options{Dir: p.dir, Env: env, Terminal: true})
	p.must(err)
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) add(d baton.Draft) baton.Entry {
	p.Helper()
	e, err := p.Add(p.Context(), d)
	p.must(err)
	return e
}

func draft(kind, text string) baton.Draft {
	return baton.Draft{Content: baton.Content{Kind: kind, Text: text}}
}

func TestAnEntryComesBackAsItWasWritten(t *testing.T) {
	p := newProject(t)
	premise, old := p.add(draft("finding", "The join is slow")), p.add(draft("todo", "Add a cache"))
	d := baton.Draft{
		Content: baton.Content{Kind: "todo", Text: "Add the index", Why: "no new service", On: []string{"db"}, Due: "2027-01-31"},
		Task:    "slow-orders", Because: []string{premise.Ref}, Supersedes: []string{old.Ref},
	}
	added := p.add(d)
	_, err := p.CloseEntry(t.Context(), premise.ID, "it was the sort")
	p.must(err)

	e, err := p.Show(t.Context(), added.Ref)
	p.must(err)
	want := baton.Entry{
		ID: added.ID, Ref: added.Ref, Content: d.Content, Status: "current", Authority: "agent", Task: "slow-orders", Time: added.Time,
		Supersedes: []string{old.ID}, Because: []string{premise.ID}, Flagged: []string{premise.ID},
	}
	if !reflect.DeepEqual(e, want) || e.Time.IsZero() {
		t.Errorf("got  %+v\nwant %+v", e, want)
	}
	if live, err := p.Log(t.Context(), baton.Filter{}); err != nil || len(live) != 1 {
		t.Errorf("the live entries are %+v, error %v", live, err)
	}
	all, err := p.Log(t.Context(), baton.Filter{Kind: "todo", All: true})
	if err != nil || len(all) != 2 || !slices.Equal(all[1].SupersededBy, []string{added.ID}) {
		t.Errorf("the todos are %+v, error %v", all, err)
	}
}

func TestAddReopensOnlyWhenAsked(t *testing.T) {
	p, d := newProject(t), draft("note", "Use the replica")
	_, err := p.CloseEntry(t.Context(), p.add(d).ID, "it is gone")
	p.must(err)
	if e := p.add(d); e.Status != "closed" || e.Reason != "it is gone" {
		t.Errorf("a retry gave %+v", e)
	}
	if d.Reopen = true; p.add(d).Status != "current" {
		t.Error("it was not reopened")
	}
}

func TestAProgramOnlyChallengesWhatAPersonWrote(t *testing.T) {
	p := newProject(t)
	rule, _, err := entries.Add(t.Context(), p.person, entries.Draft{Content: view.Content{Kind: "constraint", Text: "Leave payments alone"}})
	p.must(err)
	e, err := p.CloseEntry(t.Context(), rule.ID, "it is in the way")
	if err != nil || e.Status != "current" || e.Authority != "user" || !e.Challenged {
		t.Errorf("got %+v, error %v", e, err)
	}
}

func TestALedgerSeesTheWorktreeAfresh(t *testing.T) {
	p := newProject(t)
	schema := filepath.Join(p.dir, "schema.sql")
	p.must(os.WriteFile(schema, []byte("a"), 0o600))
	ran, err := evidence.Run(t.Context(), p.person, evidence.Command{Argv: []string{"git", "version"}}, evidence.RunOptions{Claim: "It builds"})
	p.must(err)
	p.must(os.WriteFile(schema, []byte("bb"), 0o600))
	e, err := p.Show(t.Context(), ran.Claims[0].ID)
	if err != nil || e.Standing != "stale" || e.ReceiptCommand != "git version" || !slices.Equal(e.Changed, []string{"schema.sql"}) {
		t.Errorf("got %+v, error %v", e, err)
	}
}

func TestBriefKeepsTheGoalOverItsBudget(t *testing.T) {
	p, d := newProject(t), draft("goal", strings.Repeat("Make the order history fast. ", 100)+"Then stop.")
	d.Task = "slow-orders"
	p.add(d)
	l, err := baton.Open(t.Context(), baton.Options{Dir: p.dir, Env: []string{}, Task: d.Task})
	p.must(err)
	b, err := l.Brief(t.Context(), baton.BriefOptions{Budget: 200})
	if err != nil || !strings.Contains(b.Text, d.Text) || !b.OverBudget || b.Tokens < 200 || b.Task != d.Task {
		t.Errorf("got %+v, error %v", b, err)
	}
}

func TestOnceAsksTheProbeAboutAnAttemptInDoubt(t *testing.T) {
	p, effect := newProject(t), baton.Effect{Key: "refund-8841"}
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	act := func(ctx context.Context, _ string) (string, error) {
		calls++
		cancel()
		return "", ctx.Err()
	}
	if _, err := p.Once(ctx, effect, act); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first call: %v", err)
	}
	if _, err := p.Once(t.Context(), effect, act); !errors.Is(err, baton.ErrInDoubt) || !errors.Is(err, baton.ErrRefused) {
		t.Fatalf("with no probe: %v", err)
	}
	effect.Probe = func(context.Context, string) (string, bool, error) { return "transfer 5120", true, nil }
	if a, err := p.Once(t.Context(), effect, act); err != nil || a != (baton.Attempt{Result: "transfer 5120", Whole: true}) || calls != 1 {
		t.Errorf("got %+v after %d calls, error %v", a, calls, err)
	}
}

func TestErrorsHaveTheirClasses(t *testing.T) {
	p := newProject(t)
	if _, err := p.Add(t.Context(), draft("wish", "A pony")); !errors.Is(err, baton.ErrInvalid) {
		t.Errorf("an unknown kind: %v", err)
	}
	if _, err := p.Show(t.Context(), "0123abcd"); !errors.Is(err, baton.ErrNotFound) {
		t.Errorf("an unknown id: %v", err)
	}
	if _, err := baton.Open(t.Context(), baton.Options{Dir: filepath.Join(p.dir, "missing"), Env: []string{}}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder: %v", err)
	}
}
