package view

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

// This file finds the verdicts that a reader of an entry must know of, beside those that decide its status.

// Unconfirmed is a person's word on an entry, in a project with reviewers, that none of those has confirmed.
type Unconfirmed struct {
	Action string `json:"action"` // add, approve, reject, close, reopen, redact or settle
	// Clone is the start of the id of the log that it is in. It is absent if it was given in this clone.
	Clone string    `json:"clone,omitempty"`
	Time  time.Time `json:"time"`
	// Counts says that this clone goes by it as by a reviewer's. Otherwise anybody could have written it.
	Counts bool `json:"counts"`
}

// UnconfirmedOf returns a record's unconfirmed word, or nil.
func UnconfirmedOf(tx *txn.Tx, r ledger.Record) (*Unconfirmed, error) {
	v := r.Unconfirmed
	if v == nil {
		return nil, nil
	}
	u := &Unconfirmed{Action: string(v.Op), Time: v.Time, Counts: v.Kept}
	own, err := tx.Store.IsOwnLog(v.Log)
	if !own || !v.Kept {
		u.Clone = v.Log[:ledger.ShortLen]
	}
	return u, err
}

// Phrase says what was decided, and by whom. It is "" for nil.
func (u *Unconfirmed) Phrase() string {
	if u == nil {
		return ""
	}
	done := map[string]string{
		"add": "written", "approve": "approved", "reject": "rejected", "close": "closed",
		"reopen": "reopened", "redact": "redacted", "settle": "settled",
	}[u.Action]
	clone := "this clone"
	if u.Clone != "" {
		clone = "clone " + u.Clone
	}
	if !u.Counts {
		done = "said to be " + done
	}
	return fmt.Sprintf("%s by a person in %s, unconfirmed by a reviewer", done, clone)
}

// A Rejection is an entry that a person turned down.
type Rejection struct {
	Entry       Link         `json:"entry"`
	Reason      string       `json:"reason,omitempty"`      // the one that they gave
	Unconfirmed *Unconfirmed `json:"unconfirmed,omitempty"` // as in the entry
}

// RejectedLike returns the latest rejected entry that says nearly the same as an agent's live one, or nil.
func RejectedLike(tx *txn.Tx, r ledger.Record, shared bool) (*Rejection, error) {
	if r.Authority != ledger.ByAgent || !r.Status.Live() || !r.Kind.IsAuthored() {
		return nil, nil
	}
	rejected, err := tx.Store.RejectedLike(r.Entry.Text)
	if err != nil {
		return nil, err
	}
	for _, old := range tx.Visible(rejected) {
		applies := old.Scope == ledger.Project || r.Scope == ledger.Project || old.Scope == r.Scope
		sameSort := old.Kind == r.Kind || old.Kind.IsRuling() && r.Kind != ledger.DeadEnd
		if !applies || !sameSort || shared && old.Private {
			continue
		}
		return RejectionOf(tx, old)
	}
	return nil, nil
}

// RejectionOf returns the short form of a rejected entry.
func RejectionOf(tx *txn.Tx, r ledger.Record) (*Rejection, error) {
	reason, err := tx.Store.Reason(r.Reason)
	if err != nil {
		return nil, err
	}
	unconfirmed, err := UnconfirmedOf(tx, r)
	return &Rejection{Entry: linkTo(r), Reason: reason, Unconfirmed: unconfirmed}, err
}
