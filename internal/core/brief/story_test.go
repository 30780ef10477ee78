package brief_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

// of returns the input for a session, with nothing recorded.
func of(s *trailtest.Session) brief.Input {
	in := input()
	in.Trail = infer.From(s.Steps(), trailtest.Root)
	return in
}

func lacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			t.Errorf("%q is in:\n%s", s, text)
		}
	}
}

// section returns what is under the heading that starts with title.
func section(text, title string) string {
	_, rest, _ := strings.Cut(text, "\n## "+title)
	body, _, _ := strings.Cut(rest, "\n## ")
	return body
}

func TestAFinishedOrderIsHistory(t *testing.T) {
	s := trailtest.New().User("discard all uncommitted changes, and don't ask").Run("git reset --hard", 0, "").Answer("The worktree is clean.")
	s.Pause(time.Hour).User("The invoice mail shows the wrong total, please find out why and fix it")
	s.Note("`renderTotal` rounds each line. Let me fix that.").Edit("mail/invoice.go").Limit()
	text := brief.Write(of(s)).Text
	contains(t, section(text, "Finished before"), "> discard all uncommitted changes, and don't ask\n   “The worktree is clean.”")
	contains(t, section(text, "Working on"), "> The invoice mail", "rounds each line")
	lacks(t, text, "## Goal", "## Rules")
}

func TestRoutineRequestsTakeNoRoom(t *testing.T) {
	s := trailtest.New().User("The invoice mail shows the wrong total").Answer("It rounds each line. Shall I fix that in the mailer?")
	s.User("yes").Edit("mail/invoice.go").Limit().User("continue").Answer("The total is now rounded once, at the very end.")
	s.User("commit and push").Commit("1a2b3c4", "Round once").Run("git push", 0, "").Answer("Committed and pushed.")
	s.Pause(time.Hour).User("Page 2 of the order history takes a second to load, make it fast").Limit()
	text := brief.Write(of(s)).Text
	contains(t, text, "rounded once, at the very end")
	lacks(t, text, "> yes", "> continue", "> commit", "Committed and pushed")
}

func TestTheAnswerToAnInterruptedRequestIsKept(t *testing.T) {
	s := trailtest.New().User("The invoice mail shows the wrong total").Edit("mail/invoice.go").Limit()
	s.User("continue").Commit("1a2b3c4", "Round once").Answer("The total is now rounded once, but `refund` lines are not.")
	s.Pause(time.Hour).User("Page 2 of the order history takes a second to load, make it fast").Limit()
	contains(t, section(brief.Write(of(s)).Text, "Finished before"), "`refund` lines are not")
}

func TestTheLastCommandsEndIsToldWithoutItsOutput(t *testing.T) {
	for _, tt := range []struct {
		exit         int
		output, want string
	}{
		{0, "open sesame", "ran `./probe`, which ended and printed no error (t1.3)."},
		{0, "open sesame\nERROR no route", "ran `./probe`, which ended and printed an error (t1.3)."},
		{1, "no route", "ran `./probe`, which failed."},
	} {
		s := trailtest.New().User("check the live server").Note("I will probe it.").Run("./probe", tt.exit, tt.output)
		text := brief.Write(of(s)).Text
		contains(t, text, tt.want)
		lacks(t, text, "sesame")
	}
}

func TestACheckFromALongScriptCanBeRunAsItIsShown(t *testing.T) {
	const check = `WITH_DB=1 uv run pytest -k "page or cursor"`
	s := trailtest.New().User("fix paging").Run("echo start\n"+check+" 2>&1\n", 1, "FAILED test_page.py::test_two")
	contains(t, brief.Write(of(s)).Text, "- FAILING `"+check+"`")
}

func TestShortWordsThatDecideSomethingAreKept(t *testing.T) {
	s := trailtest.New().User("cache the counts").Answer("Shall I put them in Redis?").User("no").Edit("count.go").Answer("They are in memory.")
	s.User("push to my fork, not origin").Run("git push fork", 0, "").Answer("Pushed.")
	s.Pause(time.Hour).User("Page 2 of the order history takes a second to load, make it fast").Limit()
	contains(t, section(brief.Write(of(s)).Text, "Finished before"), "> no\n", "> push to my fork, not origin")
}

func TestAnAnswerThatIsCodeIsKept(t *testing.T) {
	s := trailtest.New().User("how do I restore it?").Answer("Run this on the server:\n```\nstop shop\nrestore last\nstart shop\n```")
	contains(t, brief.Write(of(s)).Text, "Run this on the server: `stop shop ⏎ restore last ⏎ start shop`")
}

func TestAnOpenRequestStaysOpenUnderManyFollowUps(t *testing.T) {
	s := trailtest.New().User("migrate the orders table").Edit("schema.sql")
	for i := range 7 {
		s.User(fmt.Sprintf("and column %d too", i))
	}
	contains(t, brief.Write(of(s)).Text, "Open request:\n> migrate the orders table\n", "> and column 6 too")
}

func TestADroppedGuessDoesNotReadAsCurrent(t *testing.T) {
	s := trailtest.New().User("why is it slow?").Answer("The cause is a missing index on `created_at`.")
	s.User("it has one").Answer("I was wrong: the index on `created_at` is there, and a cast hides it.")
	text := brief.Write(of(s)).Text
	contains(t, text, "Superseded: “The cause is a missing index on created_at.” It later said: “I was wrong")
	if n := strings.Count(text, "missing index"); n != 1 {
		t.Errorf("the guess is %d times in:\n%s", n, text)
	}
}

func TestTheOpenTurnKeepsItsReasoning(t *testing.T) {
	s := trailtest.New().User("why is the export empty?")
	s.Note("`WriteRows` closes the file before the buffer is flushed. Let me look at its callers.")
	for i := range 300 {
		s.Note(fmt.Sprintf("Let me read part %d.", i)).Run(fmt.Sprintf("cat part%d.go", i), 0, "")
	}
	text := brief.Write(of(s)).Text
	contains(t, text, "closes the file before the buffer is flushed", "Let me read part 299.")
	lacks(t, text, "part 150.")
	if len(text) > 1500 {
		t.Errorf("narration fills the brief:\n%s", text)
	}
}

func TestASubagentsFindingsAreKept(t *testing.T) {
	s := trailtest.New().User("why is the export empty?").Add(trail.Step{
		Kind: trail.Subagent, Text: "Trace the export", Outcome: trail.OK,
		Output: "Perfect! Now I have the full picture.\n\n## Findings\n- `WriteRows` closes the file before the flush.\n" +
			"- Only the CSV path is affected, not `WriteJSON`.\n\nLet me know if you need more.",
	})
	contains(t, section(brief.Write(of(s)).Text, "Subagents"), "“Trace the export” reported: ", "closes the file before the flush", "Only the CSV path")

	s.Answer("It is in `WriteRows`.").User("fix that").Edit("export/csv.go").Limit()
	contains(t, section(brief.Write(of(s)).Text, "Subagents"), "“Trace the export”, back in request 1, reported: ")
}

func TestAPlanTravelsWholeOrAsItsOutline(t *testing.T) {
	plan := func(detail int) string {
		var b strings.Builder
		b.WriteString("# Page by a cursor\n")
		for step := 1; step <= 6; step++ {
			fmt.Fprintf(&b, "## %d. Change part%d.go\n", step, step)
			for line := range detail {
				fmt.Fprintf(&b, "- Detail %d of that step, which takes a whole sentence to say.\n", line)
			}
		}
		s := trailtest.New().User("plan it").Add(trail.Step{Kind: trail.Plan, Outcome: trail.OK, Text: b.String()})
		return section(brief.Write(of(s.Edit("part1.go"))).Text, "Plan")
	}
	if short := plan(3); strings.Count(short, "| - Detail") != 18 || strings.Contains(short, "outline") {
		t.Errorf("a short plan is not whole:\n%s", short)
	}
	long := plan(60)
	contains(t, long, "`baton show t1.2`", "| ## 1. Change part1.go [its files were edited]\n", "| ## 6. Change part6.go\n| - Detail 0 ")
	lacks(t, long, "…")
}

func TestAPlanThatWasGivenAsAnAnswerKeepsEveryStep(t *testing.T) {
	s := trailtest.New().User("plan a calendar feed").Answer("## Plan\n1. A token for each doctor.\n2. The serializer.\n3. A button to rotate it.")
	s.User("go ahead").Edit("token.go").Answer("Step 1 is done.").User("continue")
	text := brief.Write(of(s)).Text
	contains(t, section(text, "Plan"), "| 1. A token for each doctor.\n| 2. The serializer.\n| 3. A button to rotate it.")
	contains(t, section(text, "Working on"), "Step 1 is done.")
}

func TestAPushIsNotSaidOfALaterBranch(t *testing.T) {
	s := trailtest.New().User("go").Run("git commit -q -m 'Add a'", 0, "").Run("git push", 0, "").Run("git switch -c next", 0, "")
	contains(t, brief.Write(of(s)).Text, "Committed, newest first: “Add a”\n", "Pushed an earlier branch")
}

func TestAPastedTracebackShrinksToItsException(t *testing.T) {
	trace := "Traceback (most recent call last):\n" + strings.Repeat("  File \"app/reader.py\", line 9, in read\n", 90)
	text := brief.Write(of(trailtest.New().User("it dies:\n" + trace + "KeyError: 'name'\n").Answer("Fixed."))).Text
	contains(t, text, "pasted, in t1.1: KeyError: 'name']")
}

func TestAPastedLogShrinksToItsError(t *testing.T) {
	log := strings.Repeat(`{"time":"09:00:01","level":"INFO","msg":"request served"}`+"\n", 200)
	said := "it broke again:\n" + log + `{"time":"09:00:02","level":"ERROR","msg":"pool exhausted"}` + "\n" + log + "any idea?"
	text := brief.Write(of(trailtest.New().User(said))).Text
	contains(t, text, "> it broke again:\n> [401 lines pasted, in t1.1: ", "pool exhausted", "> any idea?")
	lacks(t, text, "request served")
}

func TestOnlyWhatDoesHarmTwiceComesWithAWarning(t *testing.T) {
	s := trailtest.New().User("ship it").Edit("a.go").Commit("1a2b3c4", "Add a").Run("git push -u origin fix", 0, "")
	s.Run("gh pr comment 7 --body done", 0, "").Run(`curl -X POST https://example.com/graphql -d '{"query":"{ viewer { id } }"}'`, 0, "")
	text := brief.Write(of(s.Edit("a.go").Commit("5d6e7f8", "Fix a").Answer("Done."))).Text
	warned := section(text, "Outside actions")
	contains(t, warned, "gh pr comment 7")
	lacks(t, warned, "git push", "curl")
	contains(t, text, "- Pushed `fix` to origin", "5d6e7f8 “Fix a” (no push seen since); 1a2b3c4 “Add a”\n")
}

func TestRepeatsAreListedOnce(t *testing.T) {
	s := trailtest.New().User("tidy the page")
	for i := range 6 {
		s.Run(fmt.Sprintf("go test ./web -run Case%d", i), 0, "ok")
		s.Run(fmt.Sprintf("npm run dev -- --port 300%d", i), trail.ExitRunning, "")
		s.Commit(fmt.Sprintf("1a2b3c%d", i), "Tidy the page").Run("git reset --soft HEAD~", 0, "")
	}
	text := brief.Write(of(s.Answer("Done."))).Text
	for _, once := range []string{"go test ./web", "npm run dev", "“Tidy the page”"} {
		if n := strings.Count(text, once); n != 1 {
			t.Errorf("%q is %d times in:\n%s", once, n, text)
		}
	}
	contains(t, text, "-run Case5` (observed; as did 5 similar runs)", "--port 3005")
}

func TestChangedFiles(t *testing.T) {
	s := trailtest.New().User("add a test").Replace("undone.go", "a", "b").Run("make", 0, "").Replace("undone.go", "b", "a")
	s.Run("cat > new_test.go <<EOF\npackage shop\nEOF\ngo test .", 1, "--- FAIL: TestNew")
	s.Add(trail.Step{Kind: trail.Edit, Sub: true, Outcome: trail.OK, Files: []shell.Change{{Path: "/shop/by_subagent.go", Created: true}}})
	files := section(brief.Write(of(s)).Text, "Files changed")
	contains(t, files, "with no commit seen since: by_subagent.go, new_test.go")
	lacks(t, files, "undone.go")
}

// hugeText draws a request of the kinds that people paste.
func hugeText(t *rapid.T) string {
	line := rapid.SampledFrom([]string{
		"%d. The page must list each customer's orders, with totals, taxes and refunds.\n",
		"2027-01-31 09:00:00 WARN pool: slow query %d took=812ms\n",
		"and then there is the matter of region %d which nobody has looked at ",
		"第%d页必须列出每位客户的订单和退款。",
		"x%dQUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVo",
		"look at %d\n```\npanic: boom\n```\n",
	}).Draw(t, "line")
	var b strings.Builder
	for i := range rapid.IntRange(1, 250).Draw(t, "lines") {
		fmt.Fprintf(&b, line, i)
	}
	return b.String()
}

func TestNothingPastedPushesOutWhatBinds(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := trailtest.New().User("Fix the total. Never touch the payment path.").Answer("It is fixed.")
		for range rapid.IntRange(1, 6).Draw(rt, "requests") {
			s.User(hugeText(rt))
			if rapid.Bool().Draw(rt, "answered") {
				s.Answer(hugeText(rt))
			}
		}
		if rapid.Bool().Draw(rt, "planned") {
			s.Add(trail.Step{Kind: trail.Plan, Outcome: trail.OK, Text: hugeText(rt)})
		}
		in := of(s.Run("go test ./cart", 1, "--- FAIL: TestCart").Begin("gh release create v2"))
		in.Entries = []brief.Entry{entry(ledger.Next, "Write the query for totals")}
		in.Budget = rapid.SampledFrom([]int{1000, brief.DefaultBudget, brief.PromptBudget}).Draw(rt, "budget")
		b := brief.Write(in)
		if b.Over || b.Tokens > in.Budget || len(b.Text) > min(in.Budget*9/2, brief.PromptBytes) {
			rt.Fatalf("%d tokens in %d bytes:\n%s", b.Tokens, len(b.Text), b.Text)
		}
		for _, want := range []string{
			`Never touch the payment path`, `Write the query for totals`, `FAILING .go test`, `OUTCOME UNKNOWN .gh release`,
		} {
			if !regexp.MustCompile(want).MatchString(b.Text) {
				rt.Fatalf("%s is missing from:\n%s", want, b.Text)
			}
		}
	})
}

func TestAPictureIsToldAndNotQuoted(t *testing.T) {
	beside := trail.Step{Kind: trail.Turn, Text: "The header should look like this"}
	beside.Attach(trail.Picture(""))
	alone := trail.Step{Kind: trail.Turn}
	alone.Attach(trail.Picture("/tmp/never.png"))
	text := brief.Write(of(trailtest.New().Add(beside).Answer("It does now.").Add(alone).Limit())).Text
	contains(t, text, "> The header should look like this\n   (with a picture)",
		"Open request:\nThe user sent the picture /tmp/never.png, and no words.", "finish the open request")
	lacks(t, text, "> The user sent", "## Rules")
}

func TestAWaitingQuestionComesWithItsChoices(t *testing.T) {
	var asked trail.Step
	var want []string
	for q := range 4 {
		var choices []trail.Choice
		for c := range 4 {
			choice := trail.Choice{Label: fmt.Sprint("The way with the number ", q, c), Description: fmt.Sprint("costs ", q, c)}
			choices = append(choices, choice)
			want = append(want, choice.Label, choice.Description)
		}
		asked.Ask("Which way?", choices...)
	}
	contains(t, brief.Write(of(trailtest.New().User("Make logins last").Add(asked))).Text, want...)
}
