package query

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/reading"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// An Exchange is a request, and what the agent said and did after it.
type Exchange struct {
	Ref     string    `json:"ref"` // of the request's step
	Time    time.Time `json:"time,omitzero"`
	Request string    `json:"request"`            // empty if the record begins in the middle of work
	Source  string    `json:"source,omitempty"`   // who gave the request, if not the user
	ReplyTo string    `json:"reply_to,omitempty"` // what it answers
	// State is open, answered, interrupted or stopped.
	State  string         `json:"state"`
	Steps  []ExchangeStep `json:"steps,omitempty"` // in order
	Edited []string       `json:"edited,omitempty"`
}

// An ExchangeStep is something that an agent said or ran.
type ExchangeStep struct {
	Ref string `json:"ref"`
	// Kind is note, for words that more work followed, or answer or command.
	Kind    string `json:"kind"`
	Text    string `json:"text"`
	Outcome string `json:"outcome,omitempty"` // of a command, if it has one
}

// showSession returns session number n, with its exchanges from step number from on.
func showSession(tx *txn.Tx, n int64, from int) (Detail, error) {
	ref := trail.SessionRef(n)
	s, err := reading.Load(tx, n)
	if err != nil {
		return Detail{}, err
	}
	var d Detail
	all := infer.From(s.Steps, filepath.ToSlash(tx.Tree.Root)).Exchanges
	for _, e := range all {
		if shown, ok := exchangeFrom(e, from); ok {
			d.Exchanges = append(d.Exchanges, shown)
		}
	}
	if len(d.Exchanges) == 0 {
		last := trail.StepRef(n, s.Length())
		return Detail{}, ledger.NotFoundf("the session %s has no exchange from there on; it ends at %s", ref, last)
	}
	d.Entry = view.StepEntry(trail.Step{Ref: ref, At: s.First, Session: &s.Session}, s.Client)
	d.Text = fmt.Sprintf("The %s session %s, with %s", agent.Title(s.Client), s.ID, text.Count(len(all), "exchange"))
	return d, nil
}

// exchangeFrom returns the part of e from step number from on, and whether there is any.
func exchangeFrom(e *infer.Exchange, from int) (Exchange, bool) {
	request := e.Request
	out := Exchange{
		Ref:     request.Ref,
		Time:    request.At,
		Request: request.Text,
		Source:  request.Source,
		ReplyTo: request.Prompt,
		State:   string(e.Progress),
		Edited:  e.Edited(),
	}
	for _, s := range e.Work {
		if s.Seq < from || s.Sub {
			continue
		}
		step := ExchangeStep{Ref: s.Ref, Text: s.Text, Outcome: string(s.Outcome)}
		switch {
		case s.Kind == trail.Command:
			step.Kind = "command"
		case s.Kind == trail.Reply && s.Interim:
			step.Kind = "note"
		case s.Kind == trail.Reply:
			step.Kind = "answer"
		default:
			continue
		}
		out.Steps = append(out.Steps, step)
	}
	return out, request.Seq >= from || len(out.Steps) > 0
}
