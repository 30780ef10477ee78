package transfer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// This file makes sessions of the trail out of another system's conversations.

type conversation struct {
	ID    string          `json:"id"` // a digest of its own
	Trail *envelope.Trail `json:"trail"`
	Last  time.Time       `json:"last,omitzero"`

	stored          store.StoredSession
	steps, unstored []trail.Step
}

// placeConversations finds each one's session, and puts the latest last.
func (c *formatImport) placeConversations() error {
	c.Conversations = slices.DeleteFunc(c.Conversations, func(v conversation) bool { return v.Trail == nil })
	slices.SortStableFunc(c.Conversations, func(a, b conversation) int { return a.Last.Compare(b.Last) })
	for i := range c.Conversations {
		if err := c.place(&c.Conversations[i]); err != nil {
			return err
		}
	}
	return nil
}

// place goes by content as well as by id: ids like "1" recur in every database, and a
// conversation that was rewound must not replace the record of what it once was.
func (c *formatImport) place(v *conversation) error {
	v.steps = v.Trail.Local(c.Now)
	for id := v.ID; len(v.steps) > 0; {
		s := trail.Session{Client: c.Format, ID: ledger.Derive(id, v.steps[0].Text)[:16], Role: trail.Imported}
		stored, _, err := c.Store.Session(s.Key())
		if err != nil {
			return err
		}
		had, err := c.Store.Steps(stored.N)
		if err != nil {
			return err
		}
		if fork := parting(had, v.steps); fork >= 0 {
			id = ledger.Derive(id, strconv.Itoa(fork), v.steps[fork].Text)
			continue
		}
		v.stored, v.stored.Session = stored, s
		for i := range v.steps {
			v.steps[i].Session = &s
		}
		for i, step := range v.steps {
			// A call that had no result may have one now.
			if j, ok := slices.BinarySearchFunc(had, i+1, func(s trail.Step, seq int) int { return s.Seq - seq }); !ok || had[j].Outcome == "" && step.Outcome != "" && had[j].Kind != trail.Erased {
				v.unstored = append(v.unstored, step)
			}
		}
		if txn.LastSeq(had) > len(v.steps) { // an older copy
			v.unstored = nil
		}
		break
	}
	return nil
}

// parting returns the index of the first of steps that is not as it was stored, or -1.
// What a person has erased counts as the same.
func parting(stored, steps []trail.Step) int {
	for _, had := range stored {
		if had.Seq > len(steps) || had.Kind == trail.Erased {
			continue
		}
		if s := steps[had.Seq-1]; had.Kind != s.Kind || had.Text != s.Text && !strings.Contains(had.Text, "[redacted]") {
			return had.Seq - 1
		}
	}
	return -1
}

// saveConversations stores what is new. The latest conversation is the task's, and a
// handoff of it says that it is the work to go on with.
func (c *formatImport) saveConversations() error {
	for i := range c.Conversations {
		v := &c.Conversations[i]
		if len(v.unstored) == 0 {
			continue
		}
		v.stored.Last = cmp.Or(past(c.Tx, v.Last), c.Now)
		v.stored.First = cmp.Or(v.steps[0].At, v.stored.Last)
		if _, err := c.Store.SaveTrail(v.stored, v.unstored, len(v.steps)); err != nil {
			return err
		}
		c.result.Sessions, c.result.Steps = c.result.Sessions+1, c.result.Steps+len(v.unstored)
	}
	if len(c.Conversations) == 0 {
		return nil
	}
	latest := c.Conversations[len(c.Conversations)-1]
	if len(latest.unstored) == 0 && latest.stored.Task == c.task.ID || len(latest.steps) == 0 {
		return nil
	}
	for _, v := range c.Conversations[max(0, len(c.Conversations)-6) : len(c.Conversations)-1] {
		if len(v.unstored) > 0 {
			c.Note("for an earlier conversation in it: baton pass --session %s (%s)", v.stored.ID, source.Describe(v.stored.Session, v.steps).Request)
		}
	}
	if err := c.Store.Bind(latest.stored.Session, c.task.ID, c.Now); err != nil {
		return err
	}
	handoff := ledger.Entry{Kind: ledger.Handoff, Scope: ledger.TaskScope(c.task.ID), Nonce: c.Nonce(), Text: "Imported from " + c.Format, Session: latest.stored.Key()}
	add := handoff.Add(true)
	add.Origin = &ledger.Origin{Format: c.Format}
	return c.Append([]ledger.Event{add}, c.task.ID, handoff.Body())
}
