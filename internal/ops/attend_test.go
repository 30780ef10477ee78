package ops_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A hooked is a session whose client runs hooks.
type hooked struct {
	*project
	*agenttest.Transcript
	client string
	env    []string
}

func (p *project) hookedClaude() hooked {
	return hooked{project: p, Transcript: p.claude(), client: "claude"}
}
func (p *project) hookedCodex() hooked {
	return hooked{project: p, Transcript: p.codex(), client: "codex"}
}

func (h hooked) ledger() *txn.Ledger {
	return h.open(txn.Options{Client: h.client, Session: h.ID}, h.env...)
}

func (h hooked) at(m hooks.Event) hooks.Reply {
	h.Helper()
	m.Transcript = h.Path
	advice, err := hooks.Handle(h.Context(), h.ledger(), m)
	h.must(err)
	return advice
}

func (h hooked) on(event string) string {
	h.Helper()
	return h.at(hooks.Event{Kind: event}).Context
}

func TestASessionWakesOnce(t *testing.T) {
	p := newProject(t)
	if text := p.hookedClaude().on(hooks.OnStart); text != "" {
		t.Errorf("with nothing known it is told:\n%s", text)
	}
	p.add(p.person(), draft("decision", "Fix it in the query"))
	s := p.hookedClaude()
	s.User("Make /orders fast, and leave payments/ alone")
	for round, event := range []string{hooks.OnStart, hooks.OnCompacted, hooks.OnCompacted} {
		var (
			all   sync.WaitGroup
			texts [3]hooks.Reply
		)
		for i := range texts { // as from several hook files
			all.Go(func() { texts[i] = s.at(hooks.Event{Kind: event}) })
		}
		all.Wait()
		told, line := texts[0].Context+texts[1].Context+texts[2].Context, texts[0].Line+texts[1].Line+texts[2].Line
		if strings.Count(told, "Fix it in the query") != 1 || strings.Contains(told, "payments/") != (round > 0) || !strings.Contains(line, "1 decision") {
			t.Errorf("at %s it is told, with the line %q:\n%s", event, line, told)
		}
		p.expect(s.on(hooks.OnPrompt)+s.on(hooks.OnCompacting), "!Fix it")
	}
}

func TestAHandoffIsNotRepeatedByAHook(t *testing.T) {
	p := newProject(t)
	p.add(p.person(), draft("decision", "Fix it in the query"))
	p.claude().User("Make /orders fast, and leave payments/ alone").Limit()
	h := p.pass(handoff.PassOptions{})
	next, cleared := p.hookedCodex(), p.hookedCodex()
	next.env = []string{"BATON_HANDOFF=" + h.Ref}
	cleared.env = next.env
	p.expect(next.on(hooks.OnStart)+next.on(hooks.OnPrompt), "!Fix it")
	next.User(h.Text).Say("On it.").User("also add an index")
	p.expect(next.on(hooks.OnCompacted), "leave payments/ alone", "also add an index", "compacted")
	p.expect(cleared.on(hooks.OnStart), "# Project notes", "Fix it")
}

func TestWakingAdmitsWhatNobodyRecorded(t *testing.T) {
	p := newProject(t)
	crashed := p.claude()
	crashed.Now = time.Now().Add(-time.Hour)
	crashed.User("Ship it, but never on a Friday").Edit("a.go").Call("x", "Bash", agenttest.Object{"command": "./migrate.sh"})
	p.file("by-hand.txt", "x")
	p.git("commit", "-qm", "A commit by hand", "--allow-empty")
	for text, fields := range map[string]view.Content{"Renew the key": {Due: "2001-01-01"}, "Rotate the logs": {Every: "week"}, "Plan the party": {Due: "2999-01-01"}} {
		fields.Kind, fields.Text = "todo", text
		p.add(p.person(), entries.Draft{Content: fields, Task: "chores"})
	}
	_, _, err := entries.StartTask(t.Context(), p.agent("codex", "busy"), "chores")
	p.must(err)
	s := p.hookedCodex()
	p.expect(s.on(hooks.OnStart), "Claude Code session ended uncleanly", "NO RESULT for `./migrate.sh`", "never on a Friday", "It edited a.go",
		"A commit by hand", "edits of by-hand.txt", "DUE Renew the key", "Rotate the logs", "!Plan the party", "!# Handoff")
}

func TestASessionOnATopicBranchTakesItsTask(t *testing.T) {
	p := newProject(t)
	p.git("checkout", "-qb", "slow-orders")
	first := p.hookedClaude()
	first.on(hooks.OnPrompt)
	first.User("Make /orders fast, and leave payments/ alone").Limit() // and no hook fires
	p.expect(p.hookedCodex().on(hooks.OnStart), "# Handoff: slow-orders", "leave payments/ alone", "usage limit")
}

func TestTheGuard(t *testing.T) {
	p := newProject(t)
	for _, c := range []view.Content{
		{Kind: "constraint", Text: "Do not modify the payment path", On: []string{"payments"}},
		{Kind: "decision", Text: "The schema is by hand", On: []string{"db/schema.sql"}}, {Kind: "note", Text: "Only a note", On: []string{"README"}},
		{Kind: "dead-end", Text: "Run npm install --force to mend the lockfile"}, {Kind: "dead-end", Text: "Clear it with `docker system prune`"},
		{Kind: "dead-end", Text: "Ask git for its version"},
	} {
		p.add(p.person(), entries.Draft{Content: c})
	}
	_, err := evidence.Run(t.Context(), p.person(), evidence.Command{Argv: []string{"git", "version"}}, evidence.RunOptions{Claim: "Ask git for its version"})
	p.must(err)
	_, err = effects.Once(t.Context(), p.person(), evidence.Command{Argv: []string{"git", "tag", "v1.4"}}, effects.OnceOptions{Intent: effects.Intent{Key: "tag-1.4"}})
	p.must(err)

	s := p.hookedClaude()
	for _, tt := range []struct{ file, command, want string }{
		{"README", "", ""}, {"payments-old/a.go", "", ""}, {"/etc/hosts", "", ""}, {"", "cat payments/a.go", ""}, {"", "npm install", ""},
		{"", "docker system df", ""}, {"", "git tag v1.5", ""}, {"", "baton once tag-1.4 -- git tag v1.4", ""}, {"", "echo git tag v1.4", ""},
		{p.dir + "/payments/card/a.go", "", "payment path"}, {"payments/b.go", "", ""},
		{"", "cd db && sed -i s/a/b/ schema.sql", "by hand"},
		{"", "cd web && npm install --force 2>&1 | tail", "lockfile"}, {"", "npm install --force", ""},
		{"", "docker system prune -af", "Clear it"}, {"", "git version", "for its version"},
		{"", "git fetch && git tag 'v1.4'", "held back"}, {"", "git tag v1.4", ""},
	} {
		advice := s.at(hooks.Event{Kind: hooks.OnBeforeTool, Command: tt.command, Files: strings.Fields(tt.file)})
		if said := advice.Context + advice.Hold; !strings.Contains(said, tt.want) || tt.want == "" && said != "" || advice.Hold != "" && tt.want != "held back" {
			t.Errorf("%s%s: got %+v, want %q", tt.file, tt.command, advice, tt.want)
		}
	}
	// Another session hears it too, and one that takes no word before a tool hears it after.
	other, edit := p.hookedCodex(), hooks.Event{Kind: hooks.OnBeforeTool, Files: []string{"payments/a.go"}, Mute: true}
	other.on(hooks.OnStart)
	p.expect(other.at(edit).Context, "!payment")
	edit.Kind, edit.Mute = hooks.OnAfterTool, false
	p.expect(other.at(edit).Context, "payment path")
}

func TestWhatOthersRecordArrivesWithTheNextPrompt(t *testing.T) {
	p := newProject(t)
	old := p.add(p.person(), draft("constraint", "Stay on Go 1.20"))
	a, b := p.hookedClaude(), p.hookedCodex()
	a.on(hooks.OnPrompt)
	b.on(hooks.OnPrompt)
	p.add(a.ledger(), draft("note", "My own lesson"))
	p.add(b.ledger(), draft("dead-end", "Raise the pool limit"))
	p.add(b.ledger(), draft("todo", "A todo of another task"))
	p.close(old.ID)
	p.expect(a.on(hooks.OnAfterTool), "!pool")
	p.expect(a.on(hooks.OnPrompt), "dead end: Raise the pool limit", "“Stay on Go 1.20” was closed", "!My own", "!another task")
	p.expect(a.on(hooks.OnPrompt), "!baton")
}

func TestALimitIsToldOnceAndShownInTheStatus(t *testing.T) {
	p := newProject(t)
	s := p.hookedCodex()
	s.User("Make /orders fast")
	usage := func(tokens int, plan float64) string {
		s.Event(agenttest.Object{
			"type": "token_count", "info": agenttest.Object{"model_context_window": 1000, "last_token_usage": agenttest.Object{"input_tokens": tokens, "total_tokens": tokens}},
			"rate_limits": agenttest.Object{"primary": agenttest.Object{"used_percent": plan, "resets_at": time.Now().Add(time.Hour).Unix()}},
		})
		return s.on(hooks.OnAfterTool)
	}
	s.on(hooks.OnPrompt)
	p.expect(usage(700, 50), "!is used")
	p.expect(usage(850, 50), "85% of the context window", "dead ends", "!plan")
	p.expect(usage(900, 95), "95% of the plan", "!context")
	p.expect(usage(950, 96), "!is used")

	p.add(s.ledger(), draft("decision", "Use Redis"))
	p.prove("It builds")
	p.file("main.go", "changed")
	status, err := query.StatusOf(t.Context(), p.person())
	if err != nil || status.Task == nil || status.Usage.Percent() != 95 || status.Usage.Plan != 96 || len(status.Stale) != 1 || status.Pending != 1 {
		t.Errorf("got %+v, error %v", status, err)
	}
}

func TestAStopIsSilentUnlessTheUserAsked(t *testing.T) {
	p := newProject(t)
	s := p.hookedClaude()
	s.on(hooks.OnPrompt)
	s.User("Make /orders fast").Edit("a.go").Say("Done.")
	if advice := s.at(hooks.Event{Kind: hooks.OnStop}); advice != (hooks.Reply{}) {
		t.Errorf("got %+v", advice)
	}
	p.must(os.Remove(s.Path))
	p.expect(p.brief(p.person()), "Make /orders fast", "a.go")

	p.file(".baton.toml", "[hooks]\nask_at_stop = true\n")
	for _, want := range []bool{true, false} {
		if advice := s.at(hooks.Event{Kind: hooks.OnStop}); (advice.Continue != "") != want {
			t.Errorf("got %+v", advice)
		}
	}
}

func TestAHooksBriefOfALongSessionKeepsItsFirstRuleAndLessons(t *testing.T) {
	p := newProject(t)
	s := p.hookedClaude()
	s.User("Make /orders fast, and leave payments/ alone")
	s.Run("go test ./orders", 1, "dial: no such database").Run("make db && go test ./orders", 0, "ok")
	s.Replace("db/pool.go", "size = 10", "size = 50").Run("./bench.sh", 0, "p99 898 ms")
	s.Say("The larger pool moved p99 by 2 ms.").Replace("db/pool.go", "size = 50", "size = 10")
	s.Say("The time goes into OFFSET.")
	s.workOn(1250)
	s.User("and no redis").Run("go test ./orders", 1, "FAIL")
	p.expect(s.on(hooks.OnCompacted), "leave payments/ alone", "no redis", "FAILING `go test ./orders`", "!only part",
		"`make db && go test ./orders` did", "Tried and undone: an edit of db/pool.go", "moved p99 by 2 ms")
}

func TestAHookReadsOnlyTheRequestsOfAHugeSessionsStart(t *testing.T) {
	longtest.Only(t)
	p := newProject(t)
	s := p.hookedClaude()
	s.User("Make /orders fast, and leave payments/ alone")
	s.workOn(2600)
	p.expect(s.on(hooks.OnCompacted), "leave payments/ alone", "only part of it was read")
	p.expect(p.brief(p.person()), "leave payments/ alone", "!only part")
}

// workOn adds exchanges of four steps each, with hooks often enough to keep up.
func (h hooked) workOn(exchanges int) {
	for i := range exchanges {
		h.User(fmt.Sprintf("now tidy the widget %d", i)).Edit(fmt.Sprintf("ui/widget%d.go", i%40))
		h.Run("go vet ./ui", 0, "").Say(fmt.Sprintf("The widget %d is tidy, and it looks the same as before.", i))
		if i%50 == 49 {
			h.on(hooks.OnStop)
		}
	}
}

func TestAPromptIsKeptUntilItsTranscriptHasIt(t *testing.T) {
	p := newProject(t)
	s := p.hookedClaude()
	s.at(hooks.Event{Kind: hooks.OnPrompt, Prompt: "Never deploy with TOKEN=hunter2hunter2"})
	p.expect(p.hookedCodex().on(hooks.OnStart), "ended uncleanly", "Never deploy with", "!hunter2")
	s.User("Never deploy with TOKEN=hunter2hunter2").Say("I will not.")
	s.on(hooks.OnStop)
	found, err := query.Search(t.Context(), p.person(), "deploy", view.Filter{})
	if err != nil || len(found) != 1 {
		t.Errorf("found %+v, error %v; want the turn once", found, err)
	}
	p.expect(p.hookedCodex().on(hooks.OnStart), "!uncleanly")
}

func TestARuleOutlastsAResumeAndAFlood(t *testing.T) {
	p := newProject(t)
	s := p.hookedClaude()
	s.on(hooks.OnPrompt)
	s.User("Make /orders fast")
	p.add(p.person(), draft("constraint", "A rule from during the turn"))
	s.Now = time.Now().Add(5 * time.Millisecond)
	s.Say("Done.")
	s.on(hooks.OnStop)
	time.Sleep(10 * time.Millisecond)
	p.add(p.person(), draft("constraint", "A rule from after it"))
	p.expect(s.on(hooks.OnResume), "from after it")
	p.expect(s.on(hooks.OnPrompt), "during the turn", "!from after it")

	p.add(p.person(), draft("constraint", "A rule before an import"))
	p.crowd(900)
	p.expect(s.on(hooks.OnPrompt), "before an import", "many others")
}

func TestTheTrailOutlivesAnEmptiedTranscript(t *testing.T) {
	p := newProject(t)
	s := p.hookedClaude()
	s.User("Make /orders fast").Say("Done.")
	s.on(hooks.OnStop)
	p.must(os.Truncate(s.Path, 0))
	s.on(hooks.OnStop)
	p.expect(p.brief(p.person()), "Make /orders fast")
}
