package e2e

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/internal/dev/longtest"
)

// An acpAgent makes one more file in each turn, if it is allowed to.
type acpAgent struct {
	acp.Agent // nothing else is called
	conn      *acp.AgentSideConnection
	loads     bool
}

func serveACP() {
	a := &acpAgent{loads: len(os.Args) > 1}
	a.conn = acp.NewAgentSideConnection(a, os.Stdout, os.Stdin)
	<-a.conn.Done()
}

func (a *acpAgent) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber, AgentCapabilities: acp.AgentCapabilities{LoadSession: a.loads}}, nil
}

func (*acpAgent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (*acpAgent) NewSession(context.Context, acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	return acp.NewSessionResponse{SessionId: "s1"}, nil
}

func (a *acpAgent) LoadSession(ctx context.Context, req acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	if os.Args[1] == "forgets" {
		return acp.LoadSessionResponse{}, errors.New("no such session")
	}
	return acp.LoadSessionResponse{}, a.conn.SessionUpdate(ctx, acp.SessionNotification{SessionId: req.SessionId, Update: acp.UpdateAgentMessageText("A replay.")})
}

func (a *acpAgent) Prompt(ctx context.Context, req acp.PromptRequest) (acp.PromptResponse, error) {
	update := func(u acp.SessionUpdate) {
		_ = a.conn.SessionUpdate(ctx, acp.SessionNotification{SessionId: req.SessionId, Update: u})
	}
	file := "one"
	if _, err := os.Stat(file); err == nil {
		file = "two"
	}
	update(acp.StartEditToolCall("c1", "Write", file, ""))
	answer, err := a.conn.RequestPermission(ctx, acp.RequestPermissionRequest{SessionId: req.SessionId, ToolCall: acp.ToolCallUpdate{ToolCallId: "c1"}, Options: []acp.PermissionOption{
		{Kind: acp.PermissionOptionKindAllowAlways, OptionId: "always"}, {Kind: acp.PermissionOptionKindAllowOnce, OptionId: "once"}, {Kind: acp.PermissionOptionKindRejectOnce, OptionId: "no"},
	}})
	if err == nil && answer.Outcome.Selected.OptionId == "once" {
		err = os.WriteFile(file, nil, 0o600)
		update(acp.UpdateToolCall("c1", acp.WithUpdateStatus(acp.ToolCallStatusCompleted)))
	}
	update(acp.UpdateAgentMessageText("I tried "))
	update(acp.UpdateAgentMessageText(file + "."))
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, err
}

func TestAnyAgentTakesALegThroughACP(t *testing.T) {
	longtest.Only(t)
	for name, tt := range map[string]struct {
		args []string
		want []string
	}{
		"it resumes":         {[]string{"other=acp-agent loads", "--acp-allow", "edit"}, []string{"has resumed its session s1", "2    other (resumed)", "has passed"}},
		"it cannot resume":   {[]string{"other=acp-agent", "--acp-allow", "edit"}, []string{"starts fresh, with the brief", "cannot resume sessions", "has passed"}},
		"it has forgotten":   {[]string{"other=acp-agent forgets", "--acp-allow", "edit"}, []string{"starts fresh, with the brief", "no such session", "has passed"}},
		"nothing is allowed": {[]string{"other=acp-agent", "--acp-allow", "read"}, []string{"--acp-allow edit would allow them", "0 of 2 checks passing"}},
		"it speaks no ACP":   {[]string{"other=git version"}, []string{"does not answer as the Agent Client Protocol asks", "0 of 2 checks passing"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t)
			c.run("baton", "add", "check", "One is there", "--command", "cat one")
			c.run("baton", "add", "check", "Two is there", "--command", "cat two")
			term := c.terminal(append([]string{"relay", "--acp"}, tt.args...)...)
			term.answer("  cat one\r\n  cat two\r\n", "")
			term.answer("[n]o ", "y")
			for _, phrase := range tt.want {
				term.answer(phrase, "")
			}
			brief := c.run("baton", "brief")
			if done := slices.Contains(tt.want, "has passed"); strings.Contains(brief, "I tried two.”") != done || strings.Contains(brief, "replay") || strings.Contains(brief, "You are leg") {
				t.Errorf("the brief is:\n%s", brief)
			}
		})
	}
}
