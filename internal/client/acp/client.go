package acp

import (
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"
)

// A client is baton's side of the protocol. It offers no files, terminals or forms: an agent has its own tools.
type client struct{ t *Turn }

func (c client) SessionUpdate(_ context.Context, n sdk.SessionNotification) error {
	c.t.WithLock(func() {
		if c.t.live {
			c.t.update(n.Update)
		}
	})
	return nil
}

// RequestPermission allows one call at a time, and only of a kind that the user named.
func (c client) RequestPermission(
	_ context.Context, req sdk.RequestPermissionRequest,
) (sdk.RequestPermissionResponse, error) {
	answer := sdk.PermissionOptionKindRejectOnce
	if c.t.permit(req) {
		answer = sdk.PermissionOptionKindAllowOnce
	}
	for _, option := range req.Options {
		if option.Kind == answer {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

// permit records the call that an agent asks to make, and reports whether it may.
func (t *Turn) permit(req sdk.RequestPermissionRequest) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	asked := req.ToolCall
	c := t.patch(asked.ToolCallId, sdk.SessionToolCallUpdate{
		Kind:      asked.Kind,
		Title:     asked.Title,
		Locations: asked.Locations,
		RawInput:  asked.RawInput,
	})
	kind := string(c.Kind)
	if !slices.Contains(Kinds(), kind) {
		kind = "other"
	}
	allowed := slices.Contains(t.Allow, kind)
	if !allowed {
		c.rejected = true
		if !slices.Contains(t.refused, kind) {
			t.refused = append(t.refused, kind)
		}
	}
	t.record(c)
	return allowed
}

func (client) CompleteElicitation(context.Context, sdk.CompleteElicitationNotification) error {
	return nil
}

func (client) CreateElicitation(context.Context, sdk.CreateElicitationRequest) (sdk.CreateElicitationResponse, error) {
	return sdk.CreateElicitationResponse{}, notOffered()
}

func (client) ReadTextFile(context.Context, sdk.ReadTextFileRequest) (sdk.ReadTextFileResponse, error) {
	return sdk.ReadTextFileResponse{}, notOffered()
}

func (client) WriteTextFile(context.Context, sdk.WriteTextFileRequest) (sdk.WriteTextFileResponse, error) {
	return sdk.WriteTextFileResponse{}, notOffered()
}

func (client) CreateTerminal(context.Context, sdk.CreateTerminalRequest) (sdk.CreateTerminalResponse, error) {
	return sdk.CreateTerminalResponse{}, notOffered()
}

func (client) KillTerminal(context.Context, sdk.KillTerminalRequest) (sdk.KillTerminalResponse, error) {
	return sdk.KillTerminalResponse{}, notOffered()
}

func (client) TerminalOutput(context.Context, sdk.TerminalOutputRequest) (sdk.TerminalOutputResponse, error) {
	return sdk.TerminalOutputResponse{}, notOffered()
}

func (client) ReleaseTerminal(context.Context, sdk.ReleaseTerminalRequest) (sdk.ReleaseTerminalResponse, error) {
	return sdk.ReleaseTerminalResponse{}, notOffered()
}

func (client) WaitForTerminalExit(
	context.Context, sdk.WaitForTerminalExitRequest,
) (sdk.WaitForTerminalExitResponse, error) {
	return sdk.WaitForTerminalExitResponse{}, notOffered()
}

func notOffered() error { return sdk.NewMethodNotFound("baton does not offer it") }
