package ops

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/infer"
	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// An Exchange is a request, and what the agent said and edited after it.
type Exchange struct {
	Ref     string    `json:"ref"` // of the request's step
	Time    time.Time `json:"time,omitzero"`
	Request string    `json:"request"`            // empty if the record begins in the middle of work
	Source  string    `json:"source,omitempty"`   // who gave the request, if not the user
	ReplyTo string    `json:"reply_to,omitempty"` // what it answers
	// State is open, answered, interrupted or stopped.
	State   string   `json:"state"`
	Replies []Reply  `json:"replies,omitempty"` // in order; they are the agent's claims
	Edited  []string `json:"edited,omitempty"`
}

// A Reply is what an agent said at one time.
type Reply struct {
	Ref     string `json:"ref"`
	Text    string `json:"text"`
	Interim bool   `json:"interim,omitzero"` // more work followed it
}

// showSession returns session number n with its exchanges, from the step with Seq from.
func (o *op) showSession(n int64, from int) (Detail, error) {
	ref := store.SessionRef(n)
	stored, found, err := o.tx.SessionNumber(n)
	if err != nil {
		return Detail{}, err
	}
	if !found {
		return Detail{}, ledger.NotFoundf("unknown id %q: the trail has no such session; a brief names its own under More", ref)
	}
	s, err := o.catchUp(stored.Session)
	if err != nil {
		return Detail{}, err
	}
	var d Detail
	all := infer.From(s.steps, filepath.ToSlash(o.tree.Root)).Exchanges
	for _, e := range all {
		if shown, ok := exchangeFrom(e, from); ok {
			d.Exchanges = append(d.Exchanges, shown)
		}
	}
	d.Entry = stepEntry(trail.Step{Ref: ref, At: s.First}, s.Client)
	d.Text = fmt.Sprintf("The %s session %s, with %s", agent.Title(s.Client), s.ID, text.Count(len(all), "exchange"))
	return d, nil
}

// exchangeFrom returns what there is of e from the step with Seq from, and whether that is anything.
func exchangeFrom(e *infer.Exchange, from int) (Exchange, bool) {
	r := e.Request
	out := Exchange{
		Ref: r.Ref, Time: r.At, Request: r.Text, Source: r.Source, ReplyTo: r.Prompt,
		State: string(e.Progress), Edited: e.Edited(),
	}
	for _, s := range e.Work {
		if s.Kind == trail.Reply && s.Seq >= from {
			out.Replies = append(out.Replies, Reply{Ref: s.Ref, Text: s.Text, Interim: s.Interim})
		}
	}
	return out, r.Seq >= from || len(out.Replies) > 0
}
