package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Schemas are written out, not derived from types. Every request of the model
// pays for each word, and some clients drop all of a server's tools over one
// boolean schema or list of types.
type schema map[string]any

func typed(name, description string) schema {
	if description == "" {
		return schema{"type": name}
	}
	return schema{"type": name, "description": description}
}

func str(description string) schema { return typed("string", description) }

func list(description string) schema {
	s := typed("array", description)
	s["items"] = str("")
	return s
}

// A tool is the description that the model gets of one of the server's tools.
type tool struct {
	name, description string
	readOnly          bool
	fields            schema
	required          []string
}

// addTool serves a tool whose result is text alone: clients disagree on which
// half the model gets when there is structured content too.
func addTool[In any](srv *sdk.Server, s server, t tool, do action[In]) {
	if !s.offers(t) {
		return
	}
	if s.hosted {
		delete(t.fields, "private")
	}
	input := schema{"type": "object", "properties": t.fields}
	if t.required != nil {
		input["required"] = t.required
	}
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.readOnly, IdempotentHint: true}
	if !t.readOnly {
		hints.DestructiveHint, hints.OpenWorldHint = new(false), new(false)
	}
	srv.AddTool(&sdk.Tool{Name: t.name, Description: t.description, InputSchema: input, Annotations: hints},
		func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			c := s.caller(req)
			if result := s.questions.answered(ctx, req, c); result != nil {
				return result, nil
			}
			out, err := call(ctx, c.Options, req.Params.Arguments, do)
			if err != nil {
				return c.result("", err), nil
			}
			if out.proposed != nil && !s.hosted && showsForms(req.ClientCapabilities()) {
				return s.questions.ask(ctx, req, c, out), nil
			}
			return c.result(out.text, nil), nil
		})
}

// A reply is a tool's result.
type reply struct {
	text     string
	proposed *view.Entry // the entry that this call proposed or challenged, if any
}

// An action is the body of a tool.
type action[In any] func(context.Context, *txn.Ledger, In) (reply, error)

// plain returns the action of a tool that proposes nothing.
func plain[In any](do func(context.Context, *txn.Ledger, In) (string, error)) action[In] {
	return func(ctx context.Context, l *txn.Ledger, in In) (reply, error) {
		out, err := do(ctx, l, in)
		return reply{text: out}, err
	}
}

// A caller is who makes one call, and the remarks that are to follow its result.
type caller struct {
	txn.Options
	remarks strings.Builder
}

func (s server) caller(req *sdk.CallToolRequest) *caller {
	c := &caller{Options: s.options(req.ClientInfo(), req.Params.Meta)}
	c.Notify = func(message string) { fmt.Fprintf(&c.remarks, "\nNote: %s", render.Message(message)) }
	return c
}

func (c *caller) result(out string, err error) *sdk.CallToolResult {
	if err != nil {
		out = render.Message(err.Error())
	}
	out = text.Head(out+c.remarks.String(), maxResult)
	return &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{&sdk.TextContent{Text: out}}}
}

// call decodes a tool's arguments, opens the ledger for the task that they name, and runs do.
func call[In any](ctx context.Context, opts txn.Options, arguments []byte, do action[In]) (reply, error) {
	var (
		in     In
		fields map[string]jsontext.Value
	)
	if len(arguments) > 0 {
		if json.Unmarshal(arguments, &fields) == nil {
			delete(fields, "wait_for_previous") // Gemini CLI adds it to every schema
			arguments, _ = json.Marshal(fields)
		}
		if err := jsonl.DecodeStrict(arguments, &in); err != nil {
			return reply{}, fmt.Errorf("bad arguments: %w", err)
		}
	}
	var task string
	jsonl.Decode(fields["task"], &task)
	opts.Task = cmp.Or(task, opts.Task)
	l, err := open(ctx, opts)
	if err != nil {
		return reply{}, err
	}
	r, err := do(ctx, l, in)
	known := l.Secrets.Known()
	r.text = known.Mask(r.text)
	if err != nil && known.Holds(err.Error()) {
		err = errors.New(known.Mask(err.Error()))
	}
	return r, err
}
