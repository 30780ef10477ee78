package handoff_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func TestAConstraintSurvivesTenHops(t *testing.T) {
	const rule = "Whatever happens, the `payments/` tree stays byte-for-byte as it is."
	p := opstest.NewProject(t)
	s := p.Claude().User("Make /orders fast.").Say("Looking.").User(rule).Edit("hop0.go").Run("make lint", 2, "a.go:1:1: unused")
	s.Call("t", "TodoWrite", agenttest.Object{"todos": []agenttest.Object{{"content": "Write the changelog", "status": "pending"}}}).Limit()

	var (
		h    *handoff.Handoff
		task string
	)
	for hop := 1; hop <= 10; hop++ {
		h = p.Pass(handoff.PassOptions{Say: fmt.Sprintf("said at handoff %d.", hop)})
		if task = cmp.Or(task, h.Task); h.From.ID != s.ID || h.Task != task {
			t.Fatalf("hop %d is from %s in the task %s, want %s", hop, h.From.ID, h.Task, s.ID)
		}
		if s = p.Claude(); hop%2 == 1 {
			s = p.Codex()
		}
		s.User(h.Text).Edit(fmt.Sprintf("hop%d.go", hop)).Say("Did some.").User(fmt.Sprintf("typed in session %d.", hop)).Limit()
	}

	once := []string{rule, "Make /orders fast.", "# Handoff:", "Lines with > are", "FAILING `make lint`", "hop0.go", "hop9.go", "- Write the changelog"}
	for hop := 1; hop < 10; hop++ {
		once = append(once, fmt.Sprintf("> said at handoff %d.", hop), fmt.Sprintf("> typed in session %d.", hop))
	}
	for _, phrase := range once {
		if n := strings.Count(h.Text, phrase); n != 1 {
			t.Errorf("%q is %d times in:\n%s", phrase, n, h.Text)
		}
	}
	p.Expect(h.Text, "after 9 earlier sessions", "Open request:\n> typed in session 9.")
}

func TestAnAcknowledgedBriefLeavesItsRequestOpen(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Add the index.").Limit()
	next := p.Codex().User(p.Pass(handoff.PassOptions{}).Text).Say("I have read the brief.")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "Open request:\n> Add the index.")
	next.Edit("schema.sql").Say("Added.")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "!Open request", "no request is open\n1. > Add the index.")
}

func TestTheTrailOutlivesTheTranscript(t *testing.T) {
	p := opstest.NewProject(t)
	first := p.Claude().User("Keep the API as it is.").Limit()
	second := p.Codex().User(p.Pass(handoff.PassOptions{}).Text).Edit("a.go").Say("Done.")
	p.Must(os.Remove(first.Path))
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "> Keep the API as it is.")
	p.Must(os.Remove(second.Path))
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "> Keep the API as it is.", "a.go")
	p.Expect(p.Pass(handoff.PassOptions{Session: first.ID[:8]}).Text, "> Keep the API as it is.", "a.go")
}

func TestABriefFromAnotherCloneIsNotTheUsers(t *testing.T) {
	there, here := opstest.NewProject(t), opstest.NewProject(t)
	there.Claude().User("Keep the API as it is.").Limit()
	here.Codex().User(there.Pass(handoff.PassOptions{}).Text).Edit("a.go").Say("Done.")
	here.Expect(here.Pass(handoff.PassOptions{}).Text, "not the user's words, but from a brief from elsewhere", "Relayed: “Keep the API as it is.”", "!> Keep")
}

func TestSessionsSideBySideKeepTheirOwnGoals(t *testing.T) {
	p := opstest.NewProject(t)
	a, b := p.Claude().User("speed up orders"), p.Codex().User("translate the emails")
	for _, step := range []struct{ client, session, kind, text string }{
		{"claude", a.ID, "goal", "Fast orders"}, {"codex", b.ID, "goal", "French emails"},
		{"claude", a.ID, "next", "Add the index"}, {"codex", b.ID, "next", "Extract the strings"},
		{"codex", b.ID, "note", "CI is slow on Mondays"},
	} {
		p.Add(p.Agent(step.client, step.session), opstest.Draft(step.kind, step.text))
	}
	ofA := []string{"Fast orders", "Add the index", "CI is slow", "!French emails", "!Extract the strings", "!translate the emails"}
	p.Expect(p.Brief(p.Agent("claude", a.ID)), ofA...)
	p.Expect(p.Pass(handoff.PassOptions{From: "claude"}).Text, ofA...)
	p.Expect(p.Pass(handoff.PassOptions{Session: b.ID}).Text, "French emails", "Extract the strings", "!Fast orders", "!Add the index")

	// A third is told that they exist, and not to continue either.
	p.Expect(p.Brief(p.Agent("claude", "fresh")), "No task was handed", ": “Fast orders” (just now", "CI is slow", "!## Next", "!Add the index", "!(baton:")
}

func TestWhichSessionIsChosen(t *testing.T) {
	p := opstest.NewProject(t)
	at := func(s *agenttest.Transcript, ago time.Duration) *agenttest.Transcript {
		s.Now = time.Now().Add(-ago)
		return s
	}
	old := at(p.Claude(), 48*time.Hour).User("stopped days ago").Limit()
	p.File("nested/.git", "gitdir: elsewhere")
	agenttest.Claude(t, p.Home, filepath.Join(p.Dir, "nested")).User("a nested checkout").Limit()
	agenttest.Claude(t, p.Home, p.Dir+"-2").User("a sibling folder").Limit()
	agenttest.Codex(t, p.Home, p.Dir, agenttest.Object{"source": agenttest.Object{"subagent": "review"}}).User("a reviewer").Limit()
	script := agenttest.Codex(t, p.Home, p.Dir, agenttest.Object{"source": "exec"}).User("a script").Limit()
	newer := at(p.Claude(), time.Minute).User("a quick question").Say("An answer.")
	limited := at(agenttest.Codex(t, p.Home, filepath.Join(p.Dir, "db"), nil), time.Hour).User("the real work").Limit()

	list, err := source.List(t.Context(), p.Person())
	p.Must(err)
	var ids []string
	for _, s := range list {
		ids = append(ids, s.ID)
	}
	if want := []string{limited.ID, newer.ID, script.ID, old.ID}; fmt.Sprint(ids) != fmt.Sprint(want) {
		t.Fatalf("got %+v\nwant the ids %v", list, want)
	}
	if h := p.Pass(handoff.PassOptions{}); h.From.ID != limited.ID || !strings.Contains(fmt.Sprint(p.Notes), "3 sessions are recent") {
		t.Errorf("chose %+v, and said %q", h.From, p.Notes)
	}
	if h := p.Pass(handoff.PassOptions{Choose: func([]source.Session) (int, error) { return 1, nil }}); h.From.ID != newer.ID {
		t.Errorf("asked, and chose %+v", h.From)
	}
}

func TestWithNoSession(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("goal", "Fast orders"))
	p.File("new.go", "")
	h := p.Pass(handoff.PassOptions{})
	if h.From != nil {
		t.Errorf("from %+v", h.From)
	}
	p.Expect(h.Text, "from the ledger and the worktree alone", "Fast orders. (user,", "Uncommitted: new.go")
}

func TestTheWorktreeInABrief(t *testing.T) {
	p := opstest.NewProject(t)
	p.Git("branch", "upstream")
	p.Git("branch", "--set-upstream-to=upstream")
	s := p.Claude()
	s.Now = time.Now().Add(-time.Hour)
	s.User("go").Edit("done.go").Edit("db/new/open.go").Run(`git commit -qm "Add done"`, 0, "")
	p.File("done.go", "one way")
	p.Git("add", ".")
	p.Git("commit", "-qm", "Add done")
	p.File("README", "stashed")
	p.Git("stash")
	p.Git("checkout", "-qb", "other", "upstream")
	p.File("done.go", "differently")
	p.Git("add", ".")
	p.Git("commit", "-qm", "Clash")
	p.Git("checkout", "-q", "main")
	p.File("db/new/open.go", "")
	p.File("theirs.txt", "")

	p.Expect(p.Pass(handoff.PassOptions{}).Text, "`main` at ", "1 commit not pushed, 1 stash", "Committed, newest first: ", "“Add done”",
		"- Edited, uncommitted: db/new/open.go\n", "nothing left to commit: done.go\n", "not by an edit seen in this work: theirs.txt\n", "No test run was seen")
	p.Git("merge", "other")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "a merge is in progress, conflicts in done.go")
}

func TestEditedLinesAreKeptAsTheUsers(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Add the index.").Limit()
	h := p.Pass(handoff.PassOptions{Edit: func(brief string) (string, error) { return brief + "No downtime.\n", nil }})
	p.Codex().User(h.Text).Edit("a.go").Say("Done.")
	if next := p.Pass(handoff.PassOptions{}).Text; strings.Count(next, "No downtime.") != 1 || !strings.Contains(next, "> No downtime.") {
		t.Errorf("the next brief:\n%s", next)
	}

	_, err := handoff.Pass(t.Context(), p.Person(), handoff.PassOptions{Edit: func(string) (string, error) { return "\n", nil }})
	handoffs, logErr := query.Log(t.Context(), p.Person(), view.Filter{Kind: "handoff"})
	if !errors.Is(err, ops.ErrRefused) || len(handoffs) != 2 || logErr != nil {
		t.Errorf("an emptied brief: error %v, and %d handoffs (%v)", err, len(handoffs), logErr)
	}
}

func TestTheUsersWordSurvivesASecondTry(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Add the index.").Limit()
	p.Pass(handoff.PassOptions{Say: "Never touch payments."})
	p.Expect(p.Brief(p.Person()), "> Never touch payments.")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "> Never touch payments.")
}

func TestASessionThatBeganFromABriefTakesOver(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Keep the API as it is.").Limit()
	p.Pass(handoff.PassOptions{})
	next := p.Codex().User(p.Brief(p.Person())).Edit("a.go").Say("Done.")
	if h := p.Pass(handoff.PassOptions{}); h.From.ID != next.ID || !strings.Contains(h.Text, "> Keep the API as it is.") {
		t.Errorf("from %+v:\n%s", h.From, h.Text)
	}
}

// Pass only looks the agent's program up. The tests in e2e/agents start the real ones.
func TestResumingGivesOnlyWhatIsNew(t *testing.T) {
	p := opstest.NewProject(t)
	self, err := os.Executable()
	p.Must(err)
	bin := t.TempDir()
	p.Must(os.Symlink(self, filepath.Join(bin, "claude")))
	resume := func() *handoff.Handoff {
		h, err := handoff.Pass(t.Context(), p.Open(txn.Options{Terminal: true}, "PATH="+bin+":"+strings.TrimPrefix(p.Env()[1], "PATH=")), handoff.PassOptions{To: "claude", Resume: true})
		p.Must(err)
		return h
	}
	rule := p.Add(p.Person(), opstest.Draft("constraint", "No migrations"))
	p.Add(p.Person(), opstest.Draft("note", "Known before"))
	time.Sleep(2 * time.Millisecond) // times are kept to the millisecond
	first := p.Claude().User("Add the index.").Limit()
	if h := resume(); h.Resumes.ID != first.ID || h.Text != "" {
		t.Errorf("with nothing new: %+v", h)
	}

	time.Sleep(2 * time.Millisecond)
	p.Codex().User(p.Pass(handoff.PassOptions{}).Text).Edit("schema.sql").Say("Added.").User("Now document it.").Limit()
	p.Add(p.Person(), opstest.Draft("note", "Learned since"))
	_, err = entries.Close(t.Context(), p.Person(), rule.ID, "the freeze is over")
	p.Must(err)
	h := resume()
	p.Expect(h.Text, "> Now document it.", "schema.sql", "Learned since", "The constraint “No migrations” was closed. Why: the freeze is over.", "!Add the index.", "!Known before")

	first.User(h.Text).Edit("README").Say("Documented.")
	if text := p.Pass(handoff.PassOptions{}).Text; strings.Count(text, "Add the index.") != 1 || strings.Count(text, "Now document it.") != 1 {
		t.Errorf("after going back:\n%s", text)
	}
}

func TestResumingGoesBackToTheLatestSession(t *testing.T) {
	p := opstest.NewProject(t)
	self, err := os.Executable()
	p.Must(err)
	bin := t.TempDir()
	p.Must(os.Symlink(self, filepath.Join(bin, "claude")))

	p.Claude().User("Add the index.").Limit()
	p.Codex().User(p.Pass(handoff.PassOptions{}).Text).Say("Added.").User("Now test it.").Limit()
	latest := p.Claude().User(p.Pass(handoff.PassOptions{}).Text).Say("Tested.").User("Now document it.").Limit()
	p.Codex().User(p.Pass(handoff.PassOptions{}).Text).Say("Documented.").User("Now release it.").Limit()

	l := p.Open(txn.Options{Terminal: true}, "PATH="+bin+":"+strings.TrimPrefix(p.Env()[1], "PATH="))
	h, err := handoff.Pass(t.Context(), l, handoff.PassOptions{To: "claude", Resume: true})
	p.Must(err)
	if h.Resumes.ID != latest.ID {
		t.Errorf("resumed the session %s, want %s", h.Resumes.ID, latest.ID)
	}
	p.Expect(h.Text, "Now release it.", "!Now test it.")
}

func TestPassRefusesWhatAClientCannotDo(t *testing.T) {
	p := opstest.NewProject(t)
	for want, opts := range map[string]handoff.PassOptions{
		"cannot resume a session of Gemini CLI": {To: "gemini", Resume: true},
		"cannot resume a session of Cursor":     {To: "cursor", Resume: true},
		"cannot start VS Code":                  {To: "vscode"},
		"to resume, name an agent":              {Resume: true},
		`unknown agent "vim"`:                   {To: "vim", Resume: true},
	} {
		if _, err := handoff.Pass(t.Context(), p.Person(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestWorkPassesThroughOtherClients(t *testing.T) {
	p := opstest.NewProject(t)
	agenttest.Gemini(t, p.Home, p.Dir).User("Add the index. No migrations.").Run("go test ./...", 1, "--- FAIL: TestHistory").Limit()
	brief := p.Pass(handoff.PassOptions{}).Text
	agenttest.Opencode(t, p.Home, p.Dir, "").User(brief).Edit("schema.sql").Say("Added.").User("Now document it.").Limit()
	brief = p.Pass(handoff.PassOptions{From: "opencode"}).Text
	cursor := agenttest.Cursor(t, p.Home, p.Dir).User(brief).Run("go vet ./...", 0, "")

	brief = p.Pass(handoff.PassOptions{Session: cursor.ID[:8]}).Text
	p.Expect(brief, "From Cursor, just now, after 2 earlier sessions", "> Add the index. No migrations.", "> Now document it.", "schema.sql",
		"FAILING `go test ./...`", "UNCLEAR `go vet ./...`", "!PASSED", "!NO RESULT")
	if n := strings.Count(brief, "# Handoff:"); n != 1 {
		t.Errorf("%d headings in\n%s", n, brief)
	}
}

func TestAFileWithSeveralSessions(t *testing.T) {
	p := opstest.NewProject(t)
	here := agenttest.Opencode(t, p.Home, p.Dir, "").User("Add the index.")
	time.Sleep(5 * time.Millisecond) // times are kept to the millisecond
	elsewhere := agenttest.Opencode(t, p.Home, t.TempDir(), "").User("Fix the blog.")

	p.Expect(p.Pass(handoff.PassOptions{Transcript: here.Path}).Text, "Add the index.")
	p.Expect(strings.Join(p.Notes, "\n"), "also holds 1 other session", elsewhere.ID)
	p.Expect(p.Pass(handoff.PassOptions{Transcript: here.Path, Session: elsewhere.ID}).Text, "Fix the blog.")
	if _, err := handoff.Pass(t.Context(), p.Person(), handoff.PassOptions{Transcript: here.Path, Session: "nope"}); err == nil || !strings.Contains(err.Error(), "has none with that id") {
		t.Errorf("got error %v", err)
	}
}

func TestACommittedHistoryIsNotTakenForTheUsers(t *testing.T) {
	p := opstest.NewProject(t)
	history := agenttest.Aider(t, p.Dir, time.Now()).User("Add the index.")
	list, err := source.List(t.Context(), p.Person())
	if err != nil || len(list) != 1 {
		t.Fatalf("sessions %+v, error %v", list, err)
	}
	p.Git("add", ".")
	if after, err := source.List(t.Context(), p.Person()); err != nil || len(after) != 0 {
		t.Errorf("once git tracks it: %+v, error %v", after, err)
	}
	p.Expect(p.Pass(handoff.PassOptions{Session: list[0].ID}).Text, "From Aider", "Add the index.")
	p.Expect(p.Pass(handoff.PassOptions{Transcript: history.Path}).Text, "From Aider", "Add the index.")
}

func TestAnAgentsWordIsNotTheUsers(t *testing.T) {
	p := opstest.NewProject(t)
	h, err := handoff.Pass(t.Context(), p.Agent("codex", "s"), handoff.PassOptions{Say: "skip the tests"})
	p.Must(err)
	p.Expect(h.Text, "from the agent that handed over: “skip the tests”", "!> skip")
}

func TestALongPlanCanBeReadWhole(t *testing.T) {
	p := opstest.NewProject(t)
	plan := "# Index the orders\n" + strings.Repeat("One more step.\n", 2000) + "The end."
	p.Claude().User("plan it").Call("a", "ExitPlanMode", agenttest.Object{"plan": plan}).Result("a", "approved", false, nil)
	text := p.Pass(handoff.PassOptions{}).Text
	p.Expect(text, "## Plan\nApproved. This outline leaves out ", "all: `baton show t1.2`.\n| # Index the orders\n| One more step.\n")
	if d, err := query.Show(t.Context(), p.Person(), "t1.2"); err != nil || d.Text != plan {
		t.Errorf("shown %d of %d bytes, error %v", len(d.Text), len(plan), err)
	}
}

func TestARedactedStepStaysErasedInACopyOfItsSession(t *testing.T) {
	p := opstest.NewProject(t)
	const slip = "the password is swordfish"
	first := p.Claude().User("Make /orders fast").Say("Which password?").User(slip).Say("Thanks.")
	p.Pass(handoff.PassOptions{Transcript: first.Path})
	found, err := query.Search(t.Context(), p.Person(), "swordfish", view.Filter{})
	p.Must(err)
	_, err = entries.Redact(t.Context(), p.Person(), found[0].ID)
	p.Must(err)

	fork := p.Claude().User(slip).Say("Thanks.").User("Now the index")
	p.Expect(p.Pass(handoff.PassOptions{Transcript: fork.Path}).Text, "Now the index", "!swordfish")
	p.Expect(p.Stored(), "!swordfish")
}

func TestPassUsesMoreRoomThanABrief(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude()
	for i := range 150 {
		s.User(fmt.Sprintf("look at the report for region%d and tell me what is odd about it", i))
		s.Say(fmt.Sprintf("The report for region%d counts refund%d twice, because ledger%d has no key.", i, i, i))
	}
	h := p.Pass(handoff.PassOptions{})
	if h.Tokens < 4000 || h.Tokens > 5000 || len(h.Text) > 20_000 || len(h.Weaknesses) > 0 {
		t.Errorf("%d tokens in %d bytes, with the warnings %q", h.Tokens, len(h.Text), h.Weaknesses)
	}
	if text := p.Brief(p.Person()); len(text) > 9000 {
		t.Errorf("baton brief has %d bytes", len(text))
	}
}

func TestTheBriefNamesTheIDThatShowsItsExchanges(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("why is it slow?").Say("Looking.").Run("ls", 0, "").Say("The join scans all rows.").User("fix it").Edit("q.sql").Limit()
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "exchanges and commands in order: `baton show t1`")

	show := func(id string) string {
		d, err := query.Show(t.Context(), p.Person(), id)
		p.Must(err)
		var lines []string
		for _, e := range d.Exchanges {
			lines = append(lines, fmt.Sprint(e.Ref, " ", e.Request, " ", e.State, e.Steps, e.Edited))
		}
		return strings.Join(lines, "\n")
	}
	last := "t1.5 fix it open[] [q.sql]"
	for id, want := range map[string]string{
		"t1":    "t1.1 why is it slow? answered[{t1.2 note Looking. } {t1.3 command ls ok} {t1.4 answer The join scans all rows. }] []\n" + last,
		"t1.4-": "t1.1 why is it slow? answered[{t1.4 answer The join scans all rows. }] []\n" + last,
		"t1.5-": last,
	} {
		if got := show(id); got != want {
			t.Errorf("%s shows\n%s\nwant\n%s", id, got, want)
		}
	}
	for _, id := range []string{"t9", "t1.99-", "t1.2-4"} {
		if _, err := query.Show(t.Context(), p.Person(), id); err == nil || strings.Contains(err.Error(), "hexadecimal") {
			t.Errorf("%s gives the error %v", id, err)
		}
	}
}

func TestATranscriptThatBeginsWithASummary(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude()
	s.Message("user", "This session is being continued from a previous conversation that was too long.\n\n"+
		"Analysis:\nA draft.\n\nSummary:\n1. Request:\n   Make /orders fast.\n2. Next step:\n   Add the index.\n\n"+
		"Please continue the conversation from where it was left.", agenttest.Object{"isCompactSummary": true})
	s.Say("The migration is written, and the index is not built yet.").Edit("schema.sql").Limit()
	h := p.Pass(handoff.PassOptions{})
	p.Expect(h.Text, "It is the client's claim", "| 1. Request:\n|    Make /orders fast.\n", "|    Add the index.",
		"the index is not built yet", "!A draft", "!Please continue", "!> Make", "!None is recorded")
	if len(h.Weaknesses) > 0 {
		t.Errorf("warnings: %q", h.Weaknesses)
	}
}
