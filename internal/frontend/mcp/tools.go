package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/pulling"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// One client cuts a result at 20,480 bytes.
const (
	maxResult = 19_500
	maxBrief  = 18_500 // with room for remarks
)

type (
	briefArgs struct {
		Task   string `json:"task"`
		Query  string `json:"query"`
		Budget int    `json:"budget"`
	}
	recordArgs struct {
		entries.Draft
		Reopen bool `json:"reopen"`
	}
	closeArgs struct {
		ID  string `json:"id"`
		Why string `json:"why"`
	}
	searchArgs struct {
		Query string `json:"query"`
		Kind  string `json:"kind"`
		By    string `json:"by"`
		All   bool   `json:"all"`
	}
	showArgs struct {
		ID string `json:"id"`
	}
	effectArgs struct {
		Action string `json:"action"`
		Key    string `json:"key"`
		Text   string `json:"text"`
		Target string `json:"target"`
		Ticket string `json:"ticket"`
		Again  bool   `json:"again"`
		Retry  bool   `json:"retry"`
	}
	handoffArgs struct {
		Task string `json:"task"`
		From string `json:"from"`
	}
)

func (s server) addTools(srv *sdk.Server) {
	addTool(srv, s, tool{
		name:        "get_brief",
		description: "The task's goal, the user's rules, dead ends, state and next step. Call it first.",
		readOnly:    true,
		fields:      schema{"task": str(""), "query": str("words to put first"), "budget": typed("integer", "tokens")},
	}, plain(getBrief))

	addTool(srv, s, tool{
		name:        "record",
		description: "Record something for later agents. Quote the user's rules verbatim.",
		required:    []string{"kind", "text"},
		fields: schema{
			"kind":       schema{"type": "string", "enum": view.Kinds()},
			"text":       str(""),
			"why":        str(""),
			"on":         list("file paths"),
			"hold":       typed("boolean", "constraint: block edits of those paths"),
			"supersedes": list("ids"),
			"because":    list("ids"),
			"evidence":   list("ids"),
			"task":       str(""),
			"project":    typed("boolean", "for all future tasks; else a constraint binds only this task"),
			"private":    typed("boolean", ""),
			"reopen":     typed("boolean", "if closed"),
			"done_when":  str("goal"),
			"reply_to":   str("goal"),
			"waiting_on": str("todo"),
			"due":        str("todo"),
			"every":      str("todo"),
			"command":    str("next, check"),
			"pass_means": str("next"),
			"fail_means": str("next"),
			"observed":   str("dead-end"),
			"how":        str("finding"),
		},
	}, record)

	addTool(srv, s, tool{
		name:        "close_entry",
		description: "Close an entry that is done or no longer holds.",
		required:    []string{"id", "why"},
		fields:      schema{"id": str(""), "why": str("")},
	}, closeEntry)

	addTool(srv, s, tool{
		name:        "search",
		description: "Search entries and earlier sessions.",
		readOnly:    true,
		required:    []string{"query"},
		fields: schema{
			"query": str(""), "kind": str(""), "by": str("user or agent"), "all": typed("boolean", "withdrawn too"),
		},
	}, plain(search))

	addTool(srv, s, tool{
		name:        "show",
		description: "Show one id in full.",
		readOnly:    true,
		required:    []string{"id"},
		fields:      schema{"id": str("")},
	}, plain(show))

	addTool(srv, s, tool{
		name: "effect",
		description: "Keep an outside action (send, pay, deploy) from happening twice: " +
			"begin, act only if allowed, then done or fail.",
		required: []string{"action"},
		fields: schema{
			"action": schema{"type": "string", "enum": []string{"begin", "done", "fail", "list"}},
			"key":    str("names the action"),
			"text":   str(""),
			"target": str(""),
			"ticket": str(""),
			"again":  typed("boolean", ""),
			"retry":  typed("boolean", ""),
		},
	}, plain(effect))

	addTool(srv, s, tool{
		name:        "handoff",
		description: "Hand this session over, or take over from another.",
		fields:      schema{"task": str(""), "from": str("agent, session id or latest")},
	}, plain(handOver))
}

func getBrief(ctx context.Context, l *txn.Ledger, in briefArgs) (string, error) {
	b, err := briefing.Current(ctx, l, briefing.Options{Budget: in.Budget, Query: in.Query, MaxBytes: maxBrief})
	return b.Text, err
}

func record(ctx context.Context, l *txn.Ledger, in recordArgs) (reply, error) {
	in.Draft.Reopen = in.Reopen
	e, changed, err := entries.Add(ctx, l, in.Draft)
	if err != nil {
		return reply{}, err
	}
	out := reply{text: render.Added(in.Draft, e, changed, render.Arguments)}
	if e.Status == "closed" && !in.Reopen {
		out.text += "\nTo bring it back, record it again with reopen set to true."
	}
	if changed && !e.Queued && (e.Status == "proposed" || challenged(e, "supersede") || challenged(e, "reopen")) {
		out.proposed = &e
	}
	return out, nil
}

func closeEntry(ctx context.Context, l *txn.Ledger, in closeArgs) (reply, error) {
	if strings.TrimSpace(in.Why) == "" {
		return reply{}, errors.New("give the reason for closing it in why")
	}
	before, showErr := query.Show(ctx, l, in.ID)
	visible := showErr == nil // the user is not asked about an entry that the caller may not see
	e, err := everywhere.Close(ctx, l, in.ID, in.Why)
	if err != nil {
		return reply{}, err
	}
	out := reply{text: render.Closed(e)}
	if visible && challenged(e, "close") && !challenged(before.Entry, "close") {
		out.proposed = &e
	}
	return out, nil
}

func challenged(e view.Entry, action string) bool {
	return slices.ContainsFunc(e.Challenges, func(c view.Challenge) bool { return c.Action == action })
}

func search(ctx context.Context, l *txn.Ledger, in searchArgs) (string, error) {
	found, err := query.Search(ctx, l, in.Query, view.Filter{Kind: in.Kind, Authority: in.By, All: in.All})
	if len(found) == 0 && !in.All {
		return "Nothing matches. With all, it also looks in withdrawn entries, receipts, reasons and values.", err
	}
	return cmp.Or(render.List(found), "Nothing matches."), err
}

func show(ctx context.Context, l *txn.Ledger, in showArgs) (string, error) {
	d, err := query.Show(ctx, l, in.ID)
	if err != nil {
		return "", err
	}
	if d.Exchanges != nil {
		return render.Session(d, maxBrief), nil
	}
	out := render.Detail(d)
	if len(out) > maxBrief {
		out = text.Head(out, maxBrief)
		out += "\nThis is cut short. The command `baton show " + d.Ref + "` prints all of it."
	}
	return out, nil
}

// effect is marked as idempotent like the other tools, since a repeated begin is refused.
func effect(ctx context.Context, l *txn.Ledger, in effectArgs) (string, error) {
	switch in.Action {
	case "begin":
		intent := effects.Intent{Key: in.Key, Text: in.Text, Target: in.Target, Again: in.Again, Retry: in.Retry}
		e, err := effects.Begin(ctx, l, intent)
		return render.Begun(e), err
	case "done":
		e, err := effects.Settle(ctx, l, in.Key, "done", in.Text)
		return render.Settled(e), err
	case "fail":
		e, err := effects.SettleReported(ctx, l, in.Key, "failed", in.Text, effects.WorkerReport{Ticket: in.Ticket})
		return render.Settled(e), err
	case "list":
		list, err := effects.List(ctx, l)
		return cmp.Or(render.Effects(list), "There are no effects."), err
	}
	return "", fmt.Errorf("unknown action %q; use begin, done, fail or list", in.Action)
}

func handOver(ctx context.Context, l *txn.Ledger, in handoffArgs) (string, error) {
	l = source.GuessCaller(l)
	if strings.TrimSpace(in.From) != "" {
		return takeOver(ctx, l, in.From)
	}
	opts := handoff.PassOptions{Own: true, Options: briefing.Options{MaxBytes: maxBrief}}
	h, err := handoff.Pass(ctx, l, opts)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Recorded the handoff %s.\n", h.Ref)
	for _, w := range h.Weaknesses {
		fmt.Fprintf(&out, "Warning: %s\n", w)
	}
	out.WriteString("The user starts the next agent with `baton pass AGENT`, or pastes this brief:\n\n")
	out.WriteString(h.Text)
	return out.String(), nil
}

func takeOver(ctx context.Context, l *txn.Ledger, from string) (string, error) {
	h, err := pulling.Pull(ctx, l, from, briefing.Options{MaxBytes: maxBrief})
	if err != nil {
		return "", err
	}
	lead := fmt.Sprintf("This session has taken over from the %s session %s.", h.From.Agent, h.From.ID)
	return lead + "\n\n" + h.Text, nil
}
