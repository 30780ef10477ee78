package acp

import (
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"
)

// A client offers an agent no files, terminals or forms. It has its own tools.
type client struct{ t *Turn }

func (c client) SessionUpdate(_ context.Context, n sdk.SessionNotification) error {
	c.t.With(func() {
		if c.t.live {
			c.t.update(n.Update)
		}
	})
	return nil
}

// RequestPermission allows one call at a time, and only of a kind that the user named.
func (c client) RequestPermission(_ context.Context, req sdk.RequestPermissionRequest) (resp sdk.RequestPermissionResponse, _ error) {
	want := sdk.PermissionOptionKindAllowOnce
	c.t.With(func() {
		u := req.ToolCall
		call := c.t.patch(u.ToolCallId, sdk.SessionToolCallUpdate{Kind: u.Kind, Title: u.Title, Locations: u.Locations, RawInput: u.RawInput})
		kind := string(call.Kind)
		if !slices.Contains(Kinds(), kind) {
			kind = "other"
		}
		if !slices.Contains(c.t.Allow, kind) {
			if want, call.rejected = sdk.PermissionOptionKindRejectOnce, true; !slices.Contains(c.t.refused, kind) {
				c.t.refused = append(c.t.refused, kind)
			}
		}
		c.t.record(call)
	})
	resp.Outcome = sdk.NewRequestPermissionOutcomeCancelled()
	if i := slices.IndexFunc(req.Options, func(o sdk.PermissionOption) bool { return o.Kind == want }); i >= 0 {
		resp.Outcome = sdk.NewRequestPermissionOutcomeSelected(req.Options[i].OptionId)
	}
	return resp, nil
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

func (client) WaitForTerminalExit(context.Context, sdk.WaitForTerminalExitRequest) (sdk.WaitForTerminalExitResponse, error) {
	return sdk.WaitForTerminalExitResponse{}, notOffered()
}

func notOffered() error { return sdk.NewMethodNotFound("baton does not offer it") }
