package mcp

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file puts what a tool has just proposed to the person at the client, by elicitation.
// The proposal is recorded first, so whatever goes wrong here leaves it waiting.

const (
	// From this version on a server sends no requests. It returns its question, and the
	// client calls again with the answer.
	roundTripVersion = "2026-07-28"
	// A client may cut a longer question short, and nobody should approve what they have not seen.
	maxQuestion = 4000
	answerName  = "review"
)

// How long an answer is waited for: within a call, which clients commonly give up on after
// a minute, and between two calls.
var inCall, betweenCalls = 50 * time.Second, time.Hour

// A client that fills the form in by itself takes the default, the first choice or nothing.
// Nothing is required, or such a client would fail the call.
var form = schema{"type": "object", "properties": schema{
	"verdict": schema{"type": "string", "title": "Verdict", "enum": []string{"later", "approve", "reject"}, "default": "later"},
	"why":     schema{"type": "string", "title": "If you reject it, why"},
}}

// A question is one about an entry as it was shown.
type question struct {
	seen string // see [view.Entry.AsSeen]
	said string // the tool's result, should no verdict come
}

// A desk holds the questions that are out between two calls. The client gets only a random
// ticket, good for one answer, so it cannot answer what was never asked.
type desk struct{ out sync.Map }

// ask returns the result of a call that proposed e, which may be the question itself.
func (d *desk) ask(ctx context.Context, req *sdk.CallToolRequest, c *caller, e view.Entry, said string) *sdk.CallToolResult {
	person, err := c.answerer(ctx)
	if err != nil {
		c.Notify("the user was not asked: " + err.Error())
	}
	if err != nil || !person.IsPerson() {
		return c.result(said, nil)
	}
	params := &sdk.ElicitParams{Mode: "form", Message: render.Question(e), RequestedSchema: form}
	if len(params.Message) > maxQuestion {
		c.Notify("the user was not asked, since it is too long to show whole")
		return c.result(said, nil)
	}
	q := question{seen: e.AsSeen(), said: said}
	if req.ProtocolVersion() >= roundTripVersion {
		ticket := rand.Text()
		q.said += c.remarks.String()
		d.out.Store(ticket, q)
		time.AfterFunc(betweenCalls, func() { d.out.Delete(ticket) })
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{answerName: params}, RequestState: ticket}
	}
	// The SDK could send it for us, but would fail the call if the client does.
	waiting, cancel := context.WithTimeout(ctx, inCall)
	defer cancel()
	answer, _ := req.Session.Elicit(waiting, params)
	return q.settle(ctx, c, answer)
}

// answered returns the result of a call that brings back a ticket, or nil for any other.
func (d *desk) answered(ctx context.Context, req *sdk.CallToolRequest, c *caller) *sdk.CallToolResult {
	q, ok := d.out.LoadAndDelete(req.Params.RequestState)
	if !ok {
		return nil
	}
	answer, _ := req.Params.InputResponses[answerName].(*sdk.ElicitResult)
	return q.(question).settle(ctx, c, answer)
}

// settle records the verdict in an answer, if there is an answer and it has one.
func (q question) settle(ctx context.Context, c *caller, answer *sdk.ElicitResult) *sdk.CallToolResult {
	var verdict, why string
	if answer != nil && answer.Action == "accept" {
		verdict, _ = answer.Content["verdict"].(string)
		why, _ = answer.Content["why"].(string)
	}
	if verdict != "approve" && verdict != "reject" {
		c.Notify("the user was asked, and gave no verdict")
		return c.result(q.said, nil)
	}
	var judged []view.Entry
	person, err := c.answerer(ctx)
	switch {
	case err != nil:
	case verdict == "approve":
		judged, err = entries.Approve(ctx, person, q.seen)
	default:
		judged, err = entries.Reject(ctx, person, why, q.seen)
	}
	if err != nil {
		c.Notify("the user's verdict was not recorded: " + err.Error())
		return c.result(q.said, nil)
	}
	return c.result(render.Judged(judged[0], verdict == "approve", why), nil)
}

func showsForms(client *sdk.ClientCapabilities) bool {
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}

// answerer opens the ledger for the person at the client.
func (c *caller) answerer(ctx context.Context) (*txn.Ledger, error) {
	opts := c.Options
	opts.Answering = true
	return ops.Open(ctx, opts)
}
