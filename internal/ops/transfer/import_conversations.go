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

// A conversation is a [bridge.Conversation] as it can wait in the spool.
type conversation struct {
	ID    string          `json:"id"` // a digest of its id in the other system
	Trail *envelope.Trail `json:"trail"`
	Last  time.Time       `json:"last,omitzero"`

	// place sets these.
	stored   store.StoredSession
	steps    []trail.Step
	unstored []trail.Step // those of steps that the session lacks
}

// placeConversations finds each one's session, and puts the latest last.
func (c *bridgeImport) placeConversations() error {
	c.Conversations = slices.DeleteFunc(c.Conversations, func(v conversation) bool { return v.Trail == nil })
	slices.SortStableFunc(c.Conversations, func(a, b conversation) int { return a.Last.Compare(b.Last) })
	for i := range c.Conversations {
		if err := c.place(&c.Conversations[i]); err != nil {
			return err
		}
	}
	return nil
}

// place finds the session of a conversation, and the steps that are new to it. It goes by
// content as well as by id: ids like "1" recur in every database, and a conversation that
// was rewound must not replace the record of what it once was.
func (c *bridgeImport) place(v *conversation) error {
	v.steps = v.Trail.Local(c.Now)
	if len(v.steps) == 0 {
		return nil
	}
	for i, step := range v.steps {
		if c.own && step.Source == trail.ImportedUser {
			v.steps[i].Source = ""
		}
	}
	id := v.ID
	for {
		s := trail.Session{Client: c.Format, ID: ledger.Derive(id, v.steps[0].Text)[:16], Role: trail.Imported}
		stored, _, err := c.Store.Session(s.Key())
		if err != nil {
			return err
		}
		had, err := c.Store.Steps(stored.N)
		if err != nil {
			return err
		}
		if fork := firstDifference(had, v.steps); fork >= 0 { // try the session of that branch
			id = ledger.Derive(id, strconv.Itoa(fork), v.steps[fork].Text)
			continue
		}
		v.stored = stored
		v.stored.Session = s
		for i := range v.steps {
			v.steps[i].Session = &s
		}
		v.unstored = newSteps(had, v.steps)
		return nil
	}
}

// newSteps returns those of steps that are not stored, or were stored before they had a result.
func newSteps(stored, steps []trail.Step) []trail.Step {
	if txn.LastSeq(stored) > len(steps) { // an older copy
		return nil
	}
	var fresh []trail.Step
	for i, step := range steps {
		j, found := slices.BinarySearchFunc(stored, i+1, func(s trail.Step, seq int) int { return s.Seq - seq })
		gotResult := found && stored[j].Outcome == "" && step.Outcome != "" && stored[j].Kind != trail.Erased
		if !found || gotResult {
			fresh = append(fresh, step)
		}
	}
	return fresh
}

// firstDifference returns the index of the first of steps that is not as it was stored, or -1.
// What a person has erased counts as the same.
func firstDifference(stored, steps []trail.Step) int {
	for _, had := range stored {
		if had.Seq > len(steps) || had.Kind == trail.Erased {
			continue
		}
		step := steps[had.Seq-1]
		sameText := had.Text == step.Text || strings.Contains(had.Text, "[redacted]")
		if had.Kind != step.Kind || !sameText {
			return had.Seq - 1
		}
	}
	return -1
}

// saveConversations stores what is new, and hands off the latest conversation.
func (c *bridgeImport) saveConversations() error {
	if len(c.Conversations) == 0 {
		return nil
	}
	for i := range c.Conversations {
		v := &c.Conversations[i]
		if len(v.unstored) == 0 {
			continue
		}
		v.stored.Last = cmp.Or(pastTime(c.Tx, v.Last), c.Now)
		v.stored.First = cmp.Or(v.steps[0].At, v.stored.Last)
		if _, err := c.Store.SaveTrail(v.stored, v.unstored, len(v.steps)); err != nil {
			return err
		}
		c.result.Sessions++
		c.result.Steps += len(v.unstored)
	}
	return c.handOffLatest()
}

// handOffLatest makes the latest conversation the task's, with a handoff which says that it
// is the work to go on with. It tells how to pick one of the few before it instead.
func (c *bridgeImport) handOffLatest() error {
	const maxOffered = 5
	last := len(c.Conversations) - 1
	latest := c.Conversations[last]
	unchanged := len(latest.unstored) == 0 && latest.stored.Task == c.task.ID
	if unchanged || len(latest.steps) == 0 {
		return nil
	}
	for _, v := range c.Conversations[max(0, last-maxOffered):last] {
		if len(v.unstored) > 0 {
			request := source.Describe(v.stored.Session, v.steps).Request
			c.Note("for an earlier conversation in it: baton pass --session %s (%s)", v.stored.ID, request)
		}
	}
	if err := c.Store.Bind(latest.stored.Session, c.task.ID, c.Now); err != nil {
		return err
	}
	handoff := ledger.Entry{
		Kind:    ledger.Handoff,
		Scope:   ledger.TaskScope(c.task.ID),
		Nonce:   c.Nonce(),
		Text:    "Imported from " + c.Format,
		Session: latest.stored.Key(),
	}
	add := handoff.Add(true)
	add.Origin = &ledger.Origin{Format: c.Format}
	return c.Append([]ledger.Event{add}, c.task.ID, handoff.Body())
}
