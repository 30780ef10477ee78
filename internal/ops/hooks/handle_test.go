package hooks_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

func hookedCodex(p *opstest.Project) opstest.HookedSession {
	return opstest.HookedSession{Project: p, Transcript: p.Codex(), Client: "codex"}
}

func TestASessionWakesOnce(t *testing.T) {
	p := opstest.NewProject(t)
	if text := p.HookedClaude().On(hooks.OnStart); text != "" {
		t.Errorf("with nothing known it is told:\n%s", text)
	}
	p.Add(p.Person(), opstest.Draft("decision", "Fix it in the query"))
	s := p.HookedClaude()
	s.User("Make /orders fast, and leave payments/ alone")
	for round, event := range []string{hooks.OnStart, hooks.OnCompacted, hooks.OnCompacted} {
		var (
			all   sync.WaitGroup
			texts [3]hooks.Reply
		)
		for i := range texts { // as from several hook files
			all.Go(func() { texts[i] = s.At(hooks.Event{Kind: event}) })
		}
		all.Wait()
		told, line := texts[0].Context+texts[1].Context+texts[2].Context, texts[0].Line+texts[1].Line+texts[2].Line
		if strings.Count(told, "Fix it in the query") != 1 || strings.Contains(told, "payments/") != (round > 0) || !strings.Contains(line, "1 decision") {
			t.Errorf("at %s it is told, with the line %q:\n%s", event, line, told)
		}
		p.Expect(s.On(hooks.OnPrompt)+s.On(hooks.OnCompacting), "!Fix it")
	}
}

func TestAHandoffIsNotRepeatedByAHook(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("decision", "Fix it in the query"))
	p.Claude().User("Make /orders fast, and leave payments/ alone").Limit()
	h := p.Pass(handoff.PassOptions{})
	next, cleared := p.HookedClaude(), p.HookedClaude()
	next.Env = []string{"BATON_HANDOFF=" + h.Ref}
	cleared.Env = next.Env
	p.Expect(next.On(hooks.OnStart)+next.On(hooks.OnPrompt), "!Fix it")
	next.User(h.Text).Say("On it.").User("also add an index")
	p.Expect(next.On(hooks.OnCompacted), "leave payments/ alone", "also add an index", "compacted")
	p.Expect(cleared.On(hooks.OnStart), "# Project notes", "Fix it")
}

func TestWakingAdmitsWhatNobodyRecorded(t *testing.T) {
	p := opstest.NewProject(t)
	crashed := p.Claude()
	crashed.Now = time.Now().Add(-time.Hour)
	crashed.User("Ship it, but never on a Friday").Edit("a.go").Call("x", "Bash", agenttest.Object{"command": "./migrate.sh"})
	p.File("by-hand.txt", "x")
	p.Git("commit", "-qm", "A commit by hand", "--allow-empty")
	for text, fields := range map[string]view.Content{"Renew the key": {Due: "2001-01-01"}, "Rotate the logs": {Every: "week"}, "Plan the party": {Due: "2999-01-01"}} {
		fields.Kind, fields.Text = "todo", text
		p.Add(p.Person(), entries.Draft{Content: fields, Task: "chores"})
	}
	_, _, err := entries.StartTask(t.Context(), p.Agent("codex", "busy"), "chores", true)
	p.Must(err)
	s := hookedCodex(p)
	p.Expect(s.On(hooks.OnStart), "Claude Code session ended uncleanly", "NO RESULT for `./migrate.sh`", "never on a Friday", "It edited a.go",
		"A commit by hand", "edits of by-hand.txt", "DUE Renew the key", "Rotate the logs", "!Plan the party", "!# Handoff")
}

func TestASessionOnATopicBranchTakesItsTask(t *testing.T) {
	p := opstest.NewProject(t)
	p.Git("checkout", "-qb", "slow-orders")
	first := p.HookedClaude()
	first.On(hooks.OnPrompt)
	first.User("Make /orders fast, and leave payments/ alone").Limit() // and no hook fires
	p.Expect(hookedCodex(p).On(hooks.OnStart), "# Handoff: slow-orders", "leave payments/ alone", "usage limit")
}

func TestTheGuard(t *testing.T) {
	p := opstest.NewProject(t)
	for _, c := range []view.Content{
		{Kind: "constraint", Text: "Do not modify the payment path", On: []string{"payments"}},
		{Kind: "decision", Text: "The schema is by hand", On: []string{"db/schema.sql"}}, {Kind: "note", Text: "Only a note", On: []string{"README"}},
		{Kind: "dead-end", Text: "Run npm install --force to mend the lockfile"}, {Kind: "dead-end", Text: "Clear it with `docker system prune`"},
		{Kind: "dead-end", Text: "Ask git for its version"},
	} {
		p.Add(p.Person(), entries.Draft{Content: c})
	}
	_, err := evidence.Run(t.Context(), p.Person(), evidence.Command{Argv: []string{"git", "version"}}, evidence.RunOptions{Claim: "Ask git for its version"})
	p.Must(err)
	_, err = effects.Once(t.Context(), p.Person(), evidence.Command{Argv: []string{"git", "tag", "v1.4"}}, effects.OnceOptions{Intent: effects.Intent{Key: "tag-1.4"}})
	p.Must(err)

	s := p.HookedClaude()
	for _, tt := range []struct{ file, command, want string }{
		{"README", "", ""}, {"payments-old/a.go", "", ""}, {"/etc/hosts", "", ""}, {"", "cat payments/a.go", ""}, {"", "npm install", ""},
		{"", "docker system df", ""}, {"", "git tag v1.5", ""}, {"", "baton once tag-1.4 -- git tag v1.4", ""}, {"", "echo git tag v1.4", ""},
		{p.Dir + "/payments/card/a.go", "", "payment path"}, {"payments/b.go", "", ""},
		{"", "cd db && sed -i s/a/b/ schema.sql", "by hand"},
		{"", "cd web && npm install --force 2>&1 | tail", "lockfile"}, {"", "npm install --force", ""},
		{"", "docker system prune -af", "Clear it"}, {"", "git version", "for its version"},
		{"", "git fetch && git tag 'v1.4'", "held back"}, {"", "git tag v1.4", ""},
	} {
		advice := s.At(hooks.Event{Kind: hooks.OnBeforeTool, Command: tt.command, Files: strings.Fields(tt.file)})
		if said := advice.Context + advice.Hold; !strings.Contains(said, tt.want) || tt.want == "" && said != "" || advice.Hold != "" && tt.want != "held back" {
			t.Errorf("%s%s: got %+v, want %q", tt.file, tt.command, advice, tt.want)
		}
	}
	// Another session hears it too, and one that takes no word before a tool hears it after.
	other, edit := hookedCodex(p), hooks.Event{Kind: hooks.OnBeforeTool, Files: []string{"payments/a.go"}, Mute: true}
	other.On(hooks.OnStart)
	p.Expect(other.At(edit).Context, "!payment")
	edit.Kind, edit.Mute = hooks.OnAfterTool, false
	p.Expect(other.At(edit).Context, "payment path")
}

func TestWhatOthersRecordArrivesWithTheNextPrompt(t *testing.T) {
	p := opstest.NewProject(t)
	old := p.Add(p.Person(), opstest.Draft("constraint", "Stay on Go 1.20"))
	a, b := p.HookedClaude(), hookedCodex(p)
	a.On(hooks.OnPrompt)
	b.On(hooks.OnPrompt)
	p.Add(a.Ledger(), opstest.Draft("note", "My own lesson"))
	p.Add(b.Ledger(), opstest.Draft("dead-end", "Raise the pool limit"))
	p.Add(b.Ledger(), opstest.Draft("todo", "A todo of another task"))
	p.Close(old.ID)
	p.Expect(a.On(hooks.OnAfterTool), "!pool")
	p.Expect(a.On(hooks.OnPrompt), "dead end: Raise the pool limit", "“Stay on Go 1.20” was closed", "!My own", "!another task")
	p.Expect(a.On(hooks.OnPrompt), "!baton")
}

func TestALimitIsToldOnceAndShownInTheStatus(t *testing.T) {
	p := opstest.NewProject(t)
	s := hookedCodex(p)
	s.User("Make /orders fast")
	usage := func(tokens int, plan float64) string {
		s.Event(agenttest.Object{
			"type": "token_count", "info": agenttest.Object{"model_context_window": 1000, "last_token_usage": agenttest.Object{"input_tokens": tokens, "total_tokens": tokens}},
			"rate_limits": agenttest.Object{"primary": agenttest.Object{"used_percent": plan, "resets_at": time.Now().Add(time.Hour).Unix()}},
		})
		return s.On(hooks.OnAfterTool)
	}
	s.On(hooks.OnPrompt)
	p.Expect(usage(700, 50), "!is used")
	p.Expect(usage(850, 50), "85% of the context window", "dead ends", "!plan")
	p.Expect(usage(900, 95), "95% of the plan", "!context")
	p.Expect(usage(950, 96), "!is used")

	p.Add(s.Ledger(), opstest.Draft("decision", "Use Redis"))
	p.Prove("It builds")
	p.File("main.go", "changed")
	status, err := query.StatusOf(t.Context(), p.Person())
	if err != nil || status.Task == nil || status.Usage.Percent() != 95 || status.Usage.Plan != 96 || len(status.Stale) != 1 || status.Pending != 1 {
		t.Errorf("got %+v, error %v", status, err)
	}
}

func TestAStopIsSilentUnlessTheUserAsked(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.On(hooks.OnPrompt)
	s.User("Make /orders fast").Edit("a.go").Say("Done.")
	if advice := s.At(hooks.Event{Kind: hooks.OnStop}); advice != (hooks.Reply{}) {
		t.Errorf("got %+v", advice)
	}
	p.Must(os.Remove(s.Path))
	p.Expect(p.Brief(p.Person()), "Make /orders fast", "a.go")

	p.File(".baton.toml", "[hooks]\nask_at_stop = true\n")
	for _, want := range []bool{true, false} {
		if advice := s.At(hooks.Event{Kind: hooks.OnStop}); (advice.Continue != "") != want {
			t.Errorf("got %+v", advice)
		}
	}
}

func TestAHooksBriefOfALongSessionKeepsItsFirstRuleAndLessons(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.User("Make /orders fast, and leave payments/ alone")
	s.Run("go test ./orders", 1, "dial: no such database").Run("make db && go test ./orders", 0, "ok")
	s.Replace("db/pool.go", "size = 10", "size = 50").Run("./bench.sh", 0, "p99 898 ms")
	s.Say("The larger pool moved p99 by 2 ms.").Replace("db/pool.go", "size = 50", "size = 10")
	s.Say("The time goes into OFFSET.")
	workOn(s, 1250)
	s.User("and no redis").Run("go test ./orders", 1, "FAIL")
	p.Expect(s.On(hooks.OnCompacted), "leave payments/ alone", "no redis", "FAILING `go test ./orders`", "!only part",
		"`make db && go test ./orders` did", "Tried and undone: an edit of db/pool.go", "moved p99 by 2 ms")
}

func TestAHookReadsOnlyTheRequestsOfAHugeSessionsStart(t *testing.T) {
	longtest.Only(t)
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.User("Make /orders fast, and leave payments/ alone")
	workOn(s, 2600)
	p.Expect(s.On(hooks.OnCompacted), "leave payments/ alone", "only part of it was read")
	p.Expect(p.Brief(p.Person()), "leave payments/ alone", "!only part")
}

// workOn adds exchanges of four steps each, with hooks often enough to keep up.
func workOn(h opstest.HookedSession, exchanges int) {
	for i := range exchanges {
		h.User(fmt.Sprintf("now tidy the widget %d", i)).Edit(fmt.Sprintf("ui/widget%d.go", i%40))
		h.Run("go vet ./ui", 0, "").Say(fmt.Sprintf("The widget %d is tidy, and it looks the same as before.", i))
		if i%50 == 49 {
			h.On(hooks.OnStop)
		}
	}
}

func TestAPromptIsKeptUntilItsTranscriptHasIt(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: "Never deploy with TOKEN=hunter2hunter2"})
	p.Expect(hookedCodex(p).On(hooks.OnStart), "ended uncleanly", "Never deploy with", "!hunter2")
	s.User("Never deploy with TOKEN=hunter2hunter2").Say("I will not.")
	s.On(hooks.OnStop)
	found, err := query.Search(t.Context(), p.Person(), "deploy", view.Filter{})
	if err != nil || len(found) != 1 {
		t.Errorf("found %+v, error %v; want the turn once", found, err)
	}
	p.Expect(hookedCodex(p).On(hooks.OnStart), "!uncleanly")
}

func TestARuleOutlastsAResumeAndAFlood(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.On(hooks.OnPrompt)
	s.User("Make /orders fast")
	p.Add(p.Person(), opstest.Draft("constraint", "A rule from during the turn"))
	s.Now = time.Now().Add(5 * time.Millisecond)
	s.Say("Done.")
	s.On(hooks.OnStop)
	time.Sleep(10 * time.Millisecond)
	p.Add(p.Person(), opstest.Draft("constraint", "A rule from after it"))
	p.Expect(s.On(hooks.OnResume), "from after it")
	p.Expect(s.On(hooks.OnPrompt), "during the turn", "!from after it")

	p.Add(p.Person(), opstest.Draft("constraint", "A rule before an import"))
	p.Crowd(900)
	p.Expect(s.On(hooks.OnPrompt), "before an import", "many others")
}

func TestTheTrailOutlivesAnEmptiedTranscript(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.User("Make /orders fast").Say("Done.")
	s.On(hooks.OnStop)
	p.Must(os.Truncate(s.Path, 0))
	s.On(hooks.OnStop)
	p.Expect(p.Brief(p.Person()), "Make /orders fast")
}
