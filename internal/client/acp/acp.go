// Package acp gives one turn to an agent that speaks the Agent Client Protocol, and
// records what it reports as a trail.
package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// Kinds returns the kinds of tool by which leave can be given.
func Kinds() []string {
	return []string{"read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other"}
}

// A Turn is a prompt to an agent, and the record of what came of it.
type Turn struct {
	Dir    string
	Resume string   // the id of a session to take up, if the agent can
	Server []string // the argv of an MCP server to offer it
	Env    []string // for that server
	Allow  []string // the kinds of tool that it may use when it asks
	// Opened is told the session's id before the prompt is sent. If a session was to be
	// resumed and was not, why says so.
	Opened func(id string, why error)

	mu      sync.Mutex
	rec     *trail.Recorder
	live    bool // updates are of this turn, and no replay of earlier ones
	said    []byte
	calls   map[sdk.ToolCallId]*call
	refused []string
}

// ErrFull says that the agent ran out of tokens.
var ErrFull = errors.New("the agent's context is full")

// Run speaks to an agent through its standard streams until its turn ends.
func (t *Turn) Run(ctx context.Context, stdin io.Writer, stdout io.Reader, prompt string, rec *trail.Recorder) error {
	t.With(func() {
		t.rec, t.calls = rec, map[sdk.ToolCallId]*call{}
		t.add(trail.Step{Kind: trail.Turn, Text: prompt, Source: "baton relay"})
	})
	conn := sdk.NewClientSideConnection(client{t: t}, stdin, stdout)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	hello, err := conn.Initialize(ctx, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return fmt.Errorf("it does not answer as the Agent Client Protocol asks: %w", plain(err))
	}
	id, err := t.open(ctx, conn, hello.AgentCapabilities)
	if err != nil {
		return fmt.Errorf("it opened no session: %w", plain(err))
	}
	t.With(func() { t.live = true })
	answer, err := conn.Prompt(ctx, sdk.PromptRequest{SessionId: id, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}})
	err = plain(err)
	t.With(func() {
		t.flush(err != nil || answer.StopReason != sdk.StopReasonEndTurn)
		if t.live = false; err != nil && ctx.Err() == nil {
			t.add(trail.Failure("", err.Error()))
		}
	})
	switch {
	case err != nil:
		return err
	case answer.StopReason == sdk.StopReasonMaxTokens:
		return ErrFull
	case answer.StopReason == sdk.StopReasonRefusal:
		return errors.New("its model refused to go on")
	}
	return nil
}

// plain words an agent's error, which the SDK prints as JSON.
func plain(err error) error {
	e, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err
	}
	var data struct {
		Error   string `json:"error"`
		Details string `json:"details"`
	}
	jsonl.Decode(e.Data, &data)
	return errors.New(strings.TrimSuffix(e.Message+": "+cmp.Or(data.Error, data.Details, string(e.Data)), ": "))
}

// With calls fn while the record stands still.
func (t *Turn) With(fn func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fn()
}

// Refused returns the kinds of tool that the agent asked for in vain.
func (t *Turn) Refused() (kinds []string) {
	t.With(func() { kinds = slices.Clone(t.refused) })
	return kinds
}

func (t *Turn) open(ctx context.Context, conn *sdk.ClientSideConnection, can sdk.AgentCapabilities) (sdk.SessionId, error) {
	servers := []sdk.McpServer{}
	if len(t.Server) > 0 {
		server := &sdk.McpServerStdio{Name: "baton", Command: t.Server[0], Args: t.Server[1:], Env: []sdk.EnvVariable{}}
		for _, pair := range t.Env {
			name, value, _ := strings.Cut(pair, "=")
			server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: value})
		}
		servers = append(servers, sdk.McpServer{Stdio: server})
	}
	var why error
	switch id := sdk.SessionId(t.Resume); {
	case id == "":
	case can.SessionCapabilities.Resume != nil:
		_, why = conn.ResumeSession(ctx, sdk.ResumeSessionRequest{SessionId: id, Cwd: t.Dir, McpServers: servers})
	case can.LoadSession:
		_, why = conn.LoadSession(ctx, sdk.LoadSessionRequest{SessionId: id, Cwd: t.Dir, McpServers: servers})
	default:
		why = errors.New("it cannot resume sessions")
	}
	if t.Resume != "" && why == nil {
		t.Opened(t.Resume, nil)
		return sdk.SessionId(t.Resume), nil
	}
	session, err := conn.NewSession(ctx, sdk.NewSessionRequest{Cwd: t.Dir, McpServers: servers})
	if err == nil {
		t.Opened(string(session.SessionId), plain(why))
	}
	return session.SessionId, err
}
