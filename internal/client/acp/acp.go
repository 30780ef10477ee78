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

// Kinds returns the kinds of tool for which permission can be given.
func Kinds() []string {
	return []string{"read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other"}
}

// A Turn is a prompt to an agent, and the record of what came of it.
type Turn struct {
	Dir    string
	Resume string   // the id of a session to resume, if the agent can
	Server []string // the argv of an MCP server to offer it
	Env    []string // for that server
	Allow  []string // the kinds of tool that it may use when it asks
	// Opened is told the session's id before the prompt is sent. If a session was to be
	// resumed and was not, why says so.
	Opened func(id string, why error)

	mu      sync.Mutex
	rec     *trail.Recorder
	live    bool                     // whether updates are of this turn, as opposed to a replay of earlier ones
	reply   []byte                   // the agent's words that are not yet recorded
	calls   map[sdk.ToolCallId]*call // those that have not ended
	refused []string                 // the kinds of tool for which permission was refused
}

// ErrFull says that the agent ran out of tokens.
var ErrFull = errors.New("the agent's context is full")

// Run speaks to an agent through its standard streams until its turn ends.
func (t *Turn) Run(ctx context.Context, stdin io.Writer, stdout io.Reader, prompt string, rec *trail.Recorder) error {
	t.WithLock(func() {
		t.rec = rec
		t.calls = map[sdk.ToolCallId]*call{}
		t.add(trail.Step{Kind: trail.Turn, Text: prompt, Source: "baton relay"})
	})
	conn := sdk.NewClientSideConnection(client{t: t}, stdin, stdout)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	hello, err := conn.Initialize(ctx, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return fmt.Errorf("it does not answer as the Agent Client Protocol asks: %w", readable(err))
	}
	id, err := t.open(ctx, conn, hello.AgentCapabilities)
	if err != nil {
		return fmt.Errorf("it opened no session: %w", readable(err))
	}
	t.WithLock(func() { t.live = true })
	answer, err := conn.Prompt(ctx, sdk.PromptRequest{SessionId: id, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}})
	err = readable(err)
	t.WithLock(func() {
		t.flush(err != nil || answer.StopReason != sdk.StopReasonEndTurn)
		t.live = false
		if err != nil && ctx.Err() == nil {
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

// readable turns an agent's error, which the SDK would print as JSON, into a sentence.
func readable(err error) error {
	e, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err
	}
	var data struct {
		Error   string `json:"error"`
		Details string `json:"details"`
	}
	jsonl.Decode(e.Data, &data)
	detail := cmp.Or(data.Error, data.Details, string(e.Data))
	return errors.New(strings.TrimSuffix(e.Message+": "+detail, ": "))
}

// WithLock calls fn with the turn locked, so that no update changes the record meanwhile.
func (t *Turn) WithLock(fn func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fn()
}

// Refused returns the kinds of tool for which the agent was refused permission.
func (t *Turn) Refused() (kinds []string) {
	t.WithLock(func() { kinds = slices.Clone(t.refused) })
	return kinds
}

// open resumes the session that was asked for if it can, and otherwise starts a new one.
func (t *Turn) open(
	ctx context.Context, conn *sdk.ClientSideConnection, can sdk.AgentCapabilities,
) (sdk.SessionId, error) {
	var resumeErr error
	if t.Resume != "" {
		resumeErr = t.resume(ctx, conn, can)
		if resumeErr == nil {
			t.Opened(t.Resume, nil)
			return sdk.SessionId(t.Resume), nil
		}
	}
	session, err := conn.NewSession(ctx, sdk.NewSessionRequest{Cwd: t.Dir, McpServers: t.servers()})
	if err != nil {
		return "", err
	}
	t.Opened(string(session.SessionId), readable(resumeErr))
	return session.SessionId, nil
}

func (t *Turn) resume(ctx context.Context, conn *sdk.ClientSideConnection, can sdk.AgentCapabilities) error {
	id := sdk.SessionId(t.Resume)
	switch {
	case can.SessionCapabilities.Resume != nil:
		_, err := conn.ResumeSession(ctx, sdk.ResumeSessionRequest{SessionId: id, Cwd: t.Dir, McpServers: t.servers()})
		return err
	case can.LoadSession:
		_, err := conn.LoadSession(ctx, sdk.LoadSessionRequest{SessionId: id, Cwd: t.Dir, McpServers: t.servers()})
		return err
	}
	return errors.New("it cannot resume sessions")
}

// servers returns the MCP servers to offer. The list is never nil, since the protocol does not allow null.
func (t *Turn) servers() []sdk.McpServer {
	if len(t.Server) == 0 {
		return []sdk.McpServer{}
	}
	server := &sdk.McpServerStdio{Name: "baton", Command: t.Server[0], Args: t.Server[1:], Env: []sdk.EnvVariable{}}
	for _, pair := range t.Env {
		name, value, _ := strings.Cut(pair, "=")
		server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: value})
	}
	return []sdk.McpServer{{Stdio: server}}
}
