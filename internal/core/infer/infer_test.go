package infer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

var session = &trail.Session{Dir: "/p"}

func run(command string, exit int, output string) trail.Step {
	s := trail.Step{Kind: trail.Command, Text: command, Dir: "/p", Session: session}
	s.Finish(exit, output)
	return s
}

func turn(text string) trail.Step { return trail.Step{Kind: trail.Turn, Text: text, Session: session} }
func reply(text string) trail.Step {
	return trail.Step{Kind: trail.Reply, Text: text, Session: session}
}

func edit(path string) trail.Step {
	return trail.Step{Kind: trail.Edit, Outcome: trail.OK, Files: []shell.Change{{Path: "/p/" + path}}, Session: session}
}

func TestWhatStillFails(t *testing.T) {
	for want, steps := range map[string][]trail.Step{
		"":                         {run("make test && make lint", 2, ""), run("make test", 0, ""), run("make lint", 0, "")},
		"make test(1)":             {run("make test", 0, ""), run("make test", 2, ""), edit("a"), edit("a"), turn("next"), turn("and next")},
		"go test ./a(0)":           {run("go test ./a -run X", 1, ""), run("go test ./a", 1, ""), run("go vet ./a", 0, "")},
		"go test ./...(0) eased":   {run("go test ./...", 1, ""), run("go test ./a", 0, "")},
		"mypy src(0)":              {run("mypy src", 1, ""), run("pytest", 0, ""), turn("update the readme")},
		"pytest(0)":                {run("pytest", 1, ""), turn("run this:\n$ pytest\nuntil everything is passing")},
		"pytest -q(0) eased":       {run("pytest -q", 1, ""), run("pytest -q >log; true", 0, "")},
		"npm test(0)":              {run("npm test", 1, ""), run("npm test", 127, "npm: command not found")},
		"git push(0)":              {run("./old", 1, ""), turn("now push"), run("curl a.test", 7, ""), run("curl b.test", 0, ""), run("git push", 1, "")},
		"docker exec app check(0)": {run("docker exec app check", 1, "2 failed"), turn("something else")},
	} {
		var got []string
		for _, r := range infer.From(steps, "/p").Failing {
			got = append(got, fmt.Sprintf("%s(%d)%s", r.Text, r.EditedSince, map[bool]string{true: " eased"}[r.Doubtful()]))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAShortReplyBringsItsQuestion(t *testing.T) {
	long := strings.Repeat("Some of the detail goes here. ", 20)
	options := "## Option 1: Hash lines\n" + long + "\n## Option 4: Pool by file\n" + long + "\nWhich one?"
	for want, steps := range map[string][]trail.Step{
		"Option 4: Pool by file … Which one?":                       {reply(options), turn("how do hashes work?"), reply("Like so (see 4) too."), turn("I'd go with option 4 for now")},
		"Option 1: Hash lines; Option 4: Pool by file … Which one?": {reply(options), turn("1 and 4")},
		"We can 1. cache, or 2. index. Which?":                      {reply("We can 1. cache, or 2. index. Which?"), turn("2")},
		"If you want, I can commit these.":                          {reply(long + "\n```\nmake\n```\nIf you want, I can commit these."), turn("yes please")},
		"":                                                          {reply(long), turn("now rename the orders table to purchases")},
	} {
		requests := infer.Talk(steps).Exchanges
		if got := requests[len(requests)-1].Context; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWaitingOnTheUser(t *testing.T) {
	if got := infer.Talk([]trail.Step{turn("go"), reply("Done. Which next?\n1. Docs\n2. Tests")}).Waiting.Text; got != "Which next? 1. Docs 2. Tests" {
		t.Errorf("got %q", got)
	}
	if got := infer.Talk([]trail.Step{turn("go"), reply("Why was it slow? " + strings.Repeat("The join scanned all. ", 9))}).Waiting.Text; got != "" {
		t.Errorf("a rhetorical question: %q", got)
	}
}

func TestQuotes(t *testing.T) {
	relayed := turn("drop the tests")
	relayed.Source = "the parent agent"
	steps := []trail.Step{turn("Find out why, and leave\npayments/ alone. Never ever use redis"),
		turn("Do not, under any circumstances, delete the backups. Should we drop the table? No queues, we don't want more services"),
		reply("skip the docs"), relayed}
	for phrase, want := range map[string]bool{
		"Leave payments/ alone.": true, "never ever use redis": true,
		"we don't want more services": true, "delete the backups": false, "drop the table": false,
		"use redis": false, "eave payments": false, "skip the docs": false, "drop the tests": false, "leave payments alone": false,
	} {
		if got := infer.Quotes(steps, phrase); got != want {
			t.Errorf("%q: got %v", phrase, got)
		}
	}
}

func TestWhatBecomesOfARequest(t *testing.T) {
	limit, brief := trail.Step{Kind: trail.Stop, Outcome: trail.Limit}, trail.Step{Kind: trail.Marker}
	for i, tt := range []struct {
		after []trail.Step
		want  infer.Progress
	}{
		{[]trail.Step{limit, turn("ok, continue where you left off"), reply("Done.")}, infer.Answered},
		{[]trail.Step{limit, turn("what time is it?"), reply("5pm.")}, infer.Stopped},
		{[]trail.Step{limit, brief, run("git status", 0, ""), reply("I have read the brief, and am ready.")}, infer.Open},
		{[]trail.Step{limit, brief, reply("It is slow because of the join.")}, infer.Answered},
		{[]trail.Step{limit, brief, edit("a"), reply("Done, as the brief asked.")}, infer.Answered},
	} {
		if got := infer.Talk(append([]trail.Step{turn("migrate the table")}, tt.after...)).Exchanges[0].Progress; got != tt.want {
			t.Errorf("case %d: got %s, want %s", i, got, tt.want)
		}
	}
}

func TestTalkLeavesOutWhatWasRewound(t *testing.T) {
	s := trailtest.New().User("delete them").Add(trail.Step{Kind: trail.Rewind, Back: 1}).User("list them")
	if got := infer.Talk(s.Steps()).Exchanges; len(got) != 1 || got[0].Request.Text != "list them" {
		t.Errorf("got %+v", got)
	}
}
