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

// This file asks the person at the client, by elicitation, about what a tool has just proposed.
// The proposal is recorded first, so if anything goes wrong here it still waits for review.

const (
	// From this version on a server sends no requests. It returns its question, and the
	// client calls again with the answer.
	roundTripVersion = "2026-07-28"
	// A client may cut a longer question short, and nobody should approve what they have not seen.
	maxQuestion = 4000
	answerName  = "review"
)

// answerTimeout is how long a call waits for an answer. Clients commonly give up on a call after a minute.
var answerTimeout = 50 * time.Second

// ticketLifetime is how long a question stays open between two calls.
const ticketLifetime = time.Hour

// A client that fills the form in by itself takes the default, the first choice or nothing.
// Nothing is required, or such a client would fail the call.
var form = schema{"type": "object", "properties": schema{
	"verdict": schema{
		"type": "string", "title": "Verdict", "enum": []string{"later", "approve", "reject"}, "default": "later",
	},
	"why": schema{"type": "string", "title": "If you reject it, why"},
}}

// A question asks for a verdict on an entry.
type question struct {
	seen     string // the entry as it was shown; see [view.Entry.AsSeen]
	fallback string // the tool's result if no verdict comes
}

// openQuestions holds the questions that wait for a client's next call. The client gets only a
// random ticket, good for one answer, so it cannot answer what was never asked.
type openQuestions struct{ byTicket sync.Map }

// ask returns the result of a call whose reply proposed an entry, which may be the question itself.
func (o *openQuestions) ask(ctx context.Context, req *sdk.CallToolRequest, c *caller, r reply) *sdk.CallToolResult {
	person, err := c.answerer(ctx)
	if err != nil {
		c.Notify("the user was not asked: " + err.Error())
		return c.result(r.text, nil)
	}
	if !person.IsPerson() {
		return c.result(r.text, nil)
	}
	params := &sdk.ElicitParams{Mode: "form", Message: render.Question(*r.proposed), RequestedSchema: form}
	if len(params.Message) > maxQuestion {
		c.Notify("the user was not asked, since it is too long to show whole")
		return c.result(r.text, nil)
	}
	q := question{seen: r.proposed.AsSeen(), fallback: r.text}
	if req.ProtocolVersion() >= roundTripVersion {
		ticket := rand.Text()
		q.fallback += c.remarks.String()
		o.byTicket.Store(ticket, q)
		time.AfterFunc(ticketLifetime, func() { o.byTicket.Delete(ticket) })
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{answerName: params}, RequestState: ticket}
	}
	// The SDK could send it for us, but would fail the call if the client does.
	waiting, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	answer, _ := req.Session.Elicit(waiting, params)
	return q.settle(ctx, c, answer)
}

// answered returns the result of a call that brings back a ticket, or nil for any other.
func (o *openQuestions) answered(ctx context.Context, req *sdk.CallToolRequest, c *caller) *sdk.CallToolResult {
	q, ok := o.byTicket.LoadAndDelete(req.Params.RequestState)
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
		return c.result(q.fallback, nil)
	}
	judged, err := q.record(ctx, c, verdict, why)
	if err != nil {
		c.Notify("the user's verdict was not recorded: " + err.Error())
		return c.result(q.fallback, nil)
	}
	return c.result(render.Judged(judged[0], verdict == "approve", why), nil)
}

// record approves or rejects the entry, as the person at the client.
func (q question) record(ctx context.Context, c *caller, verdict, why string) ([]view.Entry, error) {
	person, err := c.answerer(ctx)
	if err != nil {
		return nil, err
	}
	if verdict == "approve" {
		return entries.Approve(ctx, person, q.seen)
	}
	return entries.Reject(ctx, person, why, q.seen)
}

// showsForms reports whether a client can show a form. One that names no mode of elicitation can.
func showsForms(client *sdk.ClientCapabilities) bool {
	if client == nil || client.Elicitation == nil {
		return false
	}
	return client.Elicitation.Form != nil || client.Elicitation.URL == nil
}

// answerer opens the ledger for the person at the client.
func (c *caller) answerer(ctx context.Context) (*txn.Ledger, error) {
	opts := c.Options
	opts.Answering = true
	return ops.Open(ctx, opts)
}
