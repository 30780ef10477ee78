package relaying

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/procgroup"
)

// A transcriptLeg is a known client's headless mode, followed through its transcript.
type transcriptLeg struct {
	*relaying
	leg   *relay.Leg
	args  []string
	found trail.Session
}

func (t *transcriptLeg) start(
	ctx context.Context, cmd *exec.Cmd, h *handoff.Handoff,
) (*procgroup.Process, <-chan struct{}, error) {
	prompt, remove, err := h.Prompt()
	if err != nil {
		return nil, nil, err
	}
	client, _ := agent.Named(t.leg.Agent)
	client = client.Installed(ctx, cmd.Path, cmd.Env)
	cmd.Args = append(cmd.Args, client.HeadlessArgs(prompt, t.args)...)
	p, err := procgroup.Start(cmd, procgroup.Options{Lock: t.legLock.File()})
	if err != nil {
		remove()
		return nil, nil, err
	}
	over := make(chan struct{})
	go func() {
		<-p.Exited
		remove()
		close(over)
	}()
	return p, over, nil
}

// find knows the leg's session by the marker of its brief, so that one which a person
// has open beside it is never taken for it.
func (t *transcriptLeg) find() trail.Session {
	for _, s := range agent.Recent(t.Env, t.Tree.Root, t.Tree.Owns, t.leg.Started.Add(-2*time.Second)) {
		if s.Client == t.leg.Agent && slices.Contains(txn.MarkersOf(agent.Peek(s).Steps), t.leg.Handoff) {
			return s
		}
	}
	if t.leg.Session == "" {
		return trail.Session{}
	}
	return t.TranscriptOf(trail.Session{Client: t.leg.Agent, ID: t.leg.Session})
}

func (t *transcriptLeg) observe(ctx context.Context, last bool) (*txn.Session, error) {
	if t.found.Path == "" {
		t.found = t.find()
		if t.found.Path == "" { // the agent has written no transcript yet
			return &txn.Session{}, nil
		}
		t.leg.Session = t.found.ID
		if err := t.save(ctx); err != nil {
			return nil, err
		}
	}
	l := t.WithoutNotes().WithoutProgress()
	if !last {
		l = l.Limited(txn.RecentSteps)
	}
	var seen *txn.Session
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		seen, err = tx.LoadSession(t.found.Key())
		return err
	})
	if err != nil {
		return nil, err
	}
	if !last && seen.Cursors != nil && !agent.Behind(seen.Session) {
		return seen, nil // the transcript has nothing new
	}
	err = l.Ingest(ctx, t.found, func(tx *txn.Tx, s *txn.Session) error {
		seen = s
		return tx.Store.Bind(s.Session, t.task.ID, s.Last)
	})
	return seen, err
}

func (*transcriptLeg) failure(status int) error {
	if status != 0 {
		return fmt.Errorf("exit status %d", status)
	}
	return nil
}
