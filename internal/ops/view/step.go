package view

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// StepEntry returns the public form of a step of the trail, from a session of the given client.
func StepEntry(s trail.Step, client string) Entry {
	e := Entry{
		ID:       s.Ref,
		Ref:      s.Ref,
		Content:  Content{Kind: "trail", Text: s.Words()},
		Step:     string(s.Kind),
		Time:     s.At,
		Status:   string(ledger.Current),
		Standing: string(ledger.Observed),
		Private:  true,
		Actor:    Actor{Client: client},
	}
	if s.Session != nil {
		e.Session = s.Session.ID
	}
	switch {
	case s.Kind == trail.Erased:
		e.Status = string(ledger.Redacted)
		e.Text = "[redacted]"
		e.Standing = ""
	case s.Kind == trail.Marker:
		e.Text = s.Text
	case s.Kind == trail.Turn && s.Source == "": // the user's own words
		e.Authority = string(ledger.ByUser)
		e.Actor.Person = true
		e.Text = s.Text
		e.ReplyTo = s.Prompt
	case s.Kind == trail.Command:
		e.Text = s.Text
		e.Observed = s.Verdict()
	case s.Kind == trail.Reply, s.Kind == trail.Summary, s.Kind == trail.Subagent, s.Kind == trail.Memory:
		e.Standing = string(ledger.Unconfirmed) // baton saw that it was said, and not that it is true
	}
	return e
}

// SourceRef returns the id of the step that r was distilled from, or "" if this clone lacks its session.
func SourceRef(tx *txn.Tx, r ledger.Record) (string, error) {
	if r.Source.Session == "" {
		return "", nil
	}
	s, ok, err := tx.Store.Session(r.Source.Session)
	if err != nil || !ok {
		return "", err
	}
	return trail.StepRef(s.N, r.Source.Step), nil
}

// QuotedStep returns the step that r was distilled from. It is the zero step if
// there is none, or it has been pruned.
func QuotedStep(tx *txn.Tx, r ledger.Record) (trail.Step, error) {
	if r.Source.Session == "" {
		return trail.Step{}, nil
	}
	s, err := tx.LoadSession(r.Source.Session)
	if err != nil {
		return trail.Step{}, err
	}
	for _, step := range s.Steps {
		if step.Seq == r.Source.Step {
			return step, nil
		}
	}
	return trail.Step{}, nil
}
