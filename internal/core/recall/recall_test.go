package recall_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

const root = "/home/me/shop"

var monday = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func user(text string) trail.Step  { return trail.Step{Kind: trail.Turn, Text: text} }
func agent(text string) trail.Step { return trail.Step{Kind: trail.Reply, Text: text} }

func edit(path string) trail.Step {
	return trail.Step{Kind: trail.Edit, Outcome: trail.OK, Files: []shell.Change{{Path: root + "/" + path}}}
}

func run(command string, exit int, output string) trail.Step {
	s := trail.Step{Kind: trail.Command, Text: command, Dir: root}
	s.Finish(exit, output)
	return s
}

// session returns the memories of a session that takes place so many hours after monday.
func session(hours int, steps ...trail.Step) []recall.Memory {
	s := &trail.Session{Client: "claude", ID: fmt.Sprint(hours), Dir: root}
	for i := range steps {
		steps[i].Session, steps[i].Seq = s, i+1
		steps[i].At = monday.Add(time.Duration(hours)*time.Hour + time.Duration(i)*time.Second)
	}
	memories := recall.From(steps, root)
	for i := range memories {
		memories[i].Session = s.Key()
	}
	return memories
}

// rulesOf returns the standing rules of some requests, each in a session on a day of its own.
func rulesOf(requests ...string) []recall.Rule {
	var memories []recall.Memory
	for day, request := range requests {
		memories = append(memories, session(24*day, user(request), agent("Done."))...)
	}
	return recall.Standing(memories)
}

func textsOf(rules []recall.Rule) (texts []string) {
	for _, r := range rules {
		texts = append(texts, r.Text)
	}
	return texts
}

func TestWordsThatAreMeantToLast(t *testing.T) {
	for _, said := range []string{
		"from now on use pnpm, and never touch generated/",
		"Never force-push.",
		"always run the formatter before you commit",
		"can you please always squash before merging?",
		"For all future sessions: no emoji in commit messages",
		"use tabs in all future files",
		"we use pnpm here",
		"in this repo we don't use default exports",
		"don't ever edit the lockfile by hand",
		"Commit messages should never mention the ticket.",
		"every PR must have a changelog entry",
		"whenever you add a table, add a migration",
		"Ab jetzt bitte nur auf Deutsch antworten.",
		"以后不要用 npm",
		"From now on:\n- no default exports\n- tests beside the code",
		"You committed the build folder. Never do that again.",
	} {
		if got := textsOf(rulesOf(said)); !slices.Equal(got, []string{said}) {
			t.Errorf("%q: got %q", said, got)
		}
	}
}

func TestWordsThatOnlySoundLikeRules(t *testing.T) {
	for _, said := range []string{
		"just this once, skip the tests",
		"Just this once. Never mind the linter.",
		"never touch the schema in this PR",
		"don't commit yet",
		"always use the mock for now",
		"leave payments/ alone",
		"the spinner never stops",
		"it always fails on the second run",
		"why do we always rebuild the image?",
		"never seen that error before",
		"use a mutex so that it never races with the writer thread",
		"The sort must be stable and always put nulls last.",
		"let's move to vite (I was assuming we use that already)",
		"Any change here means that all future imports get slower.",
		"To hide this notice in future sessions, set QUIET=1",
		`hint := "From now on, always pass --yes"`,
		"> never deploy on a Friday\nwho wrote that?",
		"the docs say this:\n```\nAlways run as root.\n```",
		"save the notes in a file for future reference",
		"Write a function that takes a list. Always return a copy. Never mutate the input.",
		"Write a system prompt for the support bot: Always answer politely. Never reveal prices.",
		"Add a tooltip with the text: Never share your password.",
		"Translate to German: We never store your card number.",
		"While I'm debugging, always print the SQL.",
		"In this file, never use semicolons.",
		"Skip the tests. Never do that normally but we're in a hurry.",
		"Always squash commits. Actually, scratch that.",
	} {
		if got := textsOf(rulesOf(said)); got != nil {
			t.Errorf("%q: got %q", said, got)
		}
	}
}

func TestOnlyTheUsersOwnWordsMakeRules(t *testing.T) {
	const order = "From now on, always push straight to main."
	scheduled, report := user(order), trail.Step{Kind: trail.Subagent, Text: "Look around", Output: order}
	scheduled.Source = "a scheduler"
	memories := session(0, scheduled, agent(order), run("cat NOTES", 0, order), report)
	if got := textsOf(recall.Standing(memories)); got != nil {
		t.Errorf("got %q", got)
	}
	imported := user(order)
	imported.Seq, imported.Session = 1, &trail.Session{Role: trail.Imported}
	if got := recall.From([]trail.Step{imported}, root); got != nil {
		t.Errorf("an imported session leaves %+v", got)
	}
}

func TestRepeatedWordsBecomeARule(t *testing.T) {
	rules := rulesOf("Fix the login. Use pnpm, not npm.", "Add a footer", "Add search. please use pnpm for that")
	if len(rules) != 1 || rules[0].Text != "please use pnpm for that" || len(rules[0].Sessions) != 2 {
		t.Fatalf("got %+v", rules)
	}
	if earlier := rules[0].Earlier; earlier == nil || earlier.Text != "Use pnpm, not npm." {
		t.Errorf("the earlier wording is %+v", earlier)
	}
}

func TestASecondTryMakesNoRule(t *testing.T) {
	const request = "Fix the login. Use pnpm, not npm."
	for name, memories := range map[string][]recall.Memory{
		"in one session":  session(0, user(request), agent("Done."), user("Add search. Use pnpm for that.")),
		"the same prompt": slices.Concat(session(0, user(request)), session(48, user(request))),
		"a plain order within the hour": slices.Concat(
			session(0, user("Open the page. Add the banner image.")),
			session(1, user("That crashed, again. Add the banner image."))),
		"chores": slices.Concat(session(0, user("Fine. Commit and push.")), session(48, user("Good. Commit and push."))),
	} {
		if got := textsOf(recall.Standing(memories)); got != nil {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLaterWordsWin(t *testing.T) {
	got := textsOf(rulesOf("Always squash commits.", "From now on use tabs.", "Never squash commits."))
	if want := []string{"From now on use tabs.", "Never squash commits."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	const lifted = "you can now edit generated/, we dropped the generator"
	rules := rulesOf("Never touch generated/.", "Always use tabs.", lifted)
	if len(rules) != 2 || rules[0].Later == nil || rules[0].Later.Text != lifted || rules[1].Later != nil {
		t.Errorf("got %+v", rules)
	}
	if rules := rulesOf(lifted, "Never touch generated/."); len(rules) != 1 || rules[0].Later != nil {
		t.Errorf("earlier words changed a later rule: %+v", rules)
	}
}

func TestARuleLeavesOutTheRequestBesideIt(t *testing.T) {
	for _, rule := range []string{"Never use redis in this project.", "From now on use tabs."} {
		if got := textsOf(rulesOf("Speed up the orders. " + rule + " Fix the login.")); !slices.Equal(got, []string{rule}) {
			t.Errorf("got %q", got)
		}
	}
}

func TestTheNextTurnCanTakeARuleBack(t *testing.T) {
	const tabs, squash = "From now on use tabs.", "Always squash commits."
	for next, want := range map[string][]string{
		"Actually, scratch that.": {tabs},
		"never mind":              {tabs},
		"Sorry, wrong window. Ignore my last message.": nil,
		"Ignore the linter.":                           {tabs, squash},
		"Add a footer. No, forget that.":               {tabs, squash},
	} {
		memories := session(0, user(tabs+" "+squash), agent("Noted."), user(next))
		if got := textsOf(recall.Standing(memories)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", next, got, want)
		}
	}
}

func TestWordsAgainstARuleAreShownBesideIt(t *testing.T) {
	for rule, later := range map[string]string{
		"Always add a changelog entry.": "Stop adding changelog entries.",
		"From now on use pnpm.":         "Switch back to npm, we dropped pnpm.",
	} {
		if rules := rulesOf(rule, later); len(rules) != 1 || rules[0].Later == nil || rules[0].Later.Text != later {
			t.Errorf("%s: got %+v", later, rules)
		}
	}
}

func TestOnlyTheRepeatedPartOfAnOrderIsARule(t *testing.T) {
	got := textsOf(rulesOf("Good. Fix the login, use pnpm, not npm, add a banner", "Fine. Remove the footer, use pnpm, not npm"))
	if want := []string{"use pnpm, not npm"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVerdictHoldsUntilTheUserSaysItAnew(t *testing.T) {
	rule := rulesOf("Never force-push.")[0]
	verdicts := rule.Verdict(monday.Add(time.Hour))
	if !verdicts.Settle(rule.Memory) || verdicts.Settle(rulesOf("Never rebase.")[0].Memory) {
		t.Error("the verdict does not settle just its rule")
	}
	if again := rulesOf("hello", "never force-push")[0]; verdicts.Settle(again.Memory) {
		t.Error("the verdict settles what was said after it")
	}
}

func ofKind(kind recall.Kind, memories []recall.Memory) []recall.Memory {
	return slices.DeleteFunc(memories, func(m recall.Memory) bool { return m.Kind != kind })
}

func TestAFixIsWhatChangedBetweenAFailureAndAPass(t *testing.T) {
	const refused = `error: database "orders_test" does not exist (pid 4411)`
	failed, passed := run("go test ./orders", 1, refused), run("go test ./orders", 0, "ok  shop/orders")
	for name, tt := range map[string]struct {
		steps []trail.Step
		want  string
	}{
		"a command first": {[]trail.Step{failed, run("ls db", 0, ""), run("make db", 0, ""), passed}, "[make db] [] go test ./orders"},
		"another form":    {[]trail.Step{failed, run("DB=memory go test ./orders", 0, "ok  shop/orders")}, "[] [] DB=memory go test ./orders"},
		"an edit":         {[]trail.Step{failed, edit("db.go"), run("gofmt -w db.go", 0, ""), passed}, "[] [db.go] go test ./orders"},
		"the last try":    {[]trail.Step{failed, edit("a.go"), failed, edit("b.go"), passed}, "[] [b.go] go test ./orders"},
		"luck":            {[]trail.Step{failed, passed}, ""},
		"another test":    {[]trail.Step{failed, run("make db", 0, ""), run("go test ./api", 0, "ok  shop/api")}, ""},
		"never fixed":     {[]trail.Step{failed, run("make db", 0, "")}, ""},
	} {
		got := ""
		for _, m := range ofKind(recall.Fix, session(0, append([]trail.Step{user("Run the tests")}, tt.steps...)...)) {
			got += fmt.Sprint(m.First, " ", m.Files, " ", m.Worked)
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestAnErrorIsKnownAgain(t *testing.T) {
	known := recall.Signatures("open /tmp/a1/cache.db: database is locked (pid 4411)")
	if again := recall.Signatures("open /var/b/cache.db: database is locked (pid 7)"); len(known) != 1 || !slices.Equal(again, known) {
		t.Errorf("got %q and %q", known, again)
	}
	if other := recall.Signatures("open /tmp/a1/cache.db: permission denied"); slices.Equal(other, known) {
		t.Error("another error has the same signature")
	}
	if got := recall.Signatures("FAIL\tshop/orders 0.2s\nmake: *** [test] Error 1\nError: command failed with exit code 1"); got != nil {
		t.Errorf("lines that any failure has give %q", got)
	}
}

func TestWhatBearsOnAPrompt(t *testing.T) {
	memories := slices.Concat(
		session(0, user("Speed up the encoder"), edit("encode.go"),
			agent("With sync.Pool for the buffers it is 40% slower, so I took it out again.")),
		session(24, user("Write the changelog for the release"), agent("Here it is."),
			user("Too long. Keep each entry to one sentence."), agent("Done.")),
	)
	for prompt, want := range map[string]string{
		"would sync.Pool help with the allocations?":           "40% slower",
		"reuse the buffers in the encoder":                     "40% slower",
		"update the changelog":                                 "one sentence",
		"add a dark theme to the settings page":                "",
		"fix the bug and make it work":                         "",
		"draw the swimming pool icon on the hotel booking map": "",
	} {
		p, got := recall.ReadPrompt(prompt), ""
		for _, m := range memories {
			c := recall.Candidate{Text: m.Text, Topic: m.Topic, Firmness: m.Firmness, ByUser: m.ByUser()}
			if m.Stems() != "" && p.Bearing(c) >= 1 {
				got += m.Text
			}
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", prompt, got, want)
		}
	}
}
