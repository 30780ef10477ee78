package mcp_test

import (
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
)

const (
	taxWork     = "Raise the sales tax to 20 percent."
	receiptWork = "Translate the receipt into French."
)

// connectAs connects a client that names its session only in the server's environment, if at all.
func connectAs(t *testing.T, p *opstest.Project, name string, env ...string) *client {
	serverSide, clientSide := sdk.NewInMemoryTransports()
	opstest.Must(mcp.New(txn.Options{Dir: p.Dir, Env: p.Env(env...)}).Connect(t.Context(), serverSide, nil))
	session := opstest.Must(sdk.NewClient(&sdk.Implementation{Name: name}, nil).Connect(t.Context(), clientSide, nil))
	t.Cleanup(func() { _ = session.Close() })
	return &client{T: t, ClientSession: session}
}

// prompt adds a turn, and runs its hook.
func prompt(h opstest.HookedSession, words string) hooks.Reply {
	h.User(words)
	return h.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: words})
}

func wantOnly(t *testing.T, brief, want, unwanted string) {
	t.Helper()
	if !strings.Contains(brief, want) || strings.Contains(brief, unwanted) {
		t.Errorf("want %q without %q in:\n%s", want, unwanted, brief)
	}
}

func TestPullingLeavesEarlierWorkWithItsTask(t *testing.T) {
	p := opstest.NewProject(t)
	codex := p.Codex().User(taxWork).Edit("cart.js").Limit()
	own := p.HookedClaude()
	prompt(own, receiptWork)
	own.Edit("receipt.js").Say("It is translated.")
	own.On(hooks.OnStop)
	earlier := opstest.Must(briefing.Current(t.Context(), own.Ledger(), briefing.Options{})).Task
	prompt(own, "/baton:pull codex")

	c := connectAs(t, p, "claude-code", "CLAUDE_CODE_SESSION_ID="+own.ID)
	for range 2 {
		c.call("handoff", args{"from": "Codex"}, `(?s)^This session has taken over from the codex session `+codex.ID+`.*Open request.*`+taxWork)
	}
	own.Edit("tax.js")
	wantOnly(t, own.On(hooks.OnCompacted), taxWork, receiptWork)
	wantOnly(t, p.Brief(p.Open(txn.Options{Task: earlier})), receiptWork, "/baton:pull")
	p.Expect(p.Brief(p.Agent("codex", codex.ID)), "# Handoff: Raise the sales tax", "Edited", "tax.js")
}

func TestASessionNeverPullsItself(t *testing.T) {
	p := opstest.NewProject(t)
	own := p.HookedClaude()
	prompt(own, receiptWork)
	own.Edit("receipt.js")
	c := connectAs(t, p, "claude-code", "CLAUDE_CODE_SESSION_ID="+own.ID)
	c.call("handoff", args{"from": "latest"}, `^error: no other session`)
	c.call("handoff", args{"from": "claude"}, `^error: no other Claude Code session was found`)
	c.call("handoff", args{"from": own.ID[:8]}, `^error: .*is this very session`)
	c.call("handoff", args{"from": "emacs"}, `^error: .*name one of these agents`)

	other := p.Claude().User(taxWork).Edit("cart.js")
	prompt(own, "/baton:pull")
	c.call("handoff", args{"from": "latest"}, `^This session has taken over from the claude session `+other.ID)
}

func TestAClientThatNamesNoSessionPullsIntoTheOnePromptedLast(t *testing.T) {
	p := opstest.NewProject(t)
	gemini := func() opstest.HookedSession {
		return opstest.HookedSession{Project: p, Transcript: agenttest.Gemini(t, p.Home, p.Dir), Client: "gemini"}
	}
	earlier, own := gemini(), gemini()
	prompt(earlier, taxWork)
	earlier.Edit("cart.js")
	prompt(own, "/baton:pull gemini")
	connectAs(t, p, "gemini-cli-mcp-client").call("handoff", args{"from": "gemini"}, `session `+earlier.ID)
	p.Expect(p.Brief(own.Ledger()), taxWork)
}

func TestTheServerFollowsAClearedSession(t *testing.T) {
	for _, source := range []string{"clear", "resume"} {
		p := opstest.NewProject(t)
		p.Codex().User(taxWork).Edit("cart.js").Limit()
		first, second := p.HookedClaude(), p.HookedClaude()
		c := connectAs(t, p, "claude-code", "CLAUDE_CODE_SESSION_ID="+first.ID)
		prompt(first, receiptWork)
		first.Edit("receipt.js")
		first.At(hooks.Event{Kind: hooks.OnStop, Ended: true, Cleared: source == "clear"})
		second.At(hooks.Event{Kind: hooks.OnStart, Cleared: source == "clear"})
		prompt(second, "/baton:pull codex")

		c.call("handoff", args{"from": "codex"}, `taken over`)
		c.call("get_brief", nil, `# Handoff: Raise the sales tax`)
		p.Expect(p.Brief(second.Ledger()), "# Handoff: Raise the sales tax")
		p.Expect(p.Brief(first.Ledger()), "# Handoff: Translate the receipt")
	}
}

func TestAHookJoinsTheAgentThatTheUserNames(t *testing.T) {
	p := opstest.NewProject(t)
	p.Codex().User(taxWork).Edit("cart.js").Limit()
	later := p.HookedClaude()
	prompt(later, receiptWork)
	later.Edit("receipt.js")
	later.On(hooks.OnStop)
	own := p.HookedClaude()
	own.On(hooks.OnStart)
	p.Expect(prompt(own, "pick up where Codex stopped").Context, "# Handoff: Raise the sales tax")
}

func TestAskingToHandOffIsNoRequestForTheSuccessor(t *testing.T) {
	for _, words := range []string{"/baton:pass codex", "Hand this off to Codex."} {
		p := opstest.NewProject(t)
		own := p.Claude().User(taxWork).Edit("cart.js").Limit().User(words).Run("baton pass codex", 0, "").Say("It is handed off.")
		p.Expect(p.Brief(p.Agent("claude", own.ID)), "Open request", taxWork)
		wantOnly(t, p.Brief(p.Agent("claude", own.ID)), taxWork, words)
	}
}

func TestACommandPassesOnItsAgent(t *testing.T) {
	got := opstest.Must(connect(t).GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "pull", Arguments: map[string]string{"agent": "gemini"}}))
	if text := got.Messages[0].Content.(*sdk.TextContent).Text; !strings.HasPrefix(text, mcp.Pull.Text) || !strings.HasSuffix(text, "gemini") {
		t.Error(text)
	}
}
