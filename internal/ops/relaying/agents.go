package relaying

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/acp"
	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/procgroup"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A transcriptLeg is a known client's headless mode, followed through its transcript.
type transcriptLeg struct {
	*relaying
	leg   *relay.Leg
	args  []string
	found trail.Session
}

func (t *transcriptLeg) start(_ context.Context, cmd *exec.Cmd, h *handoff.Handoff) (*procgroup.Process, <-chan struct{}, error) {
	prompt, remove, err := h.Prompt()
	if err != nil {
		return nil, nil, err
	}
	client, _ := agent.Named(t.leg.Agent)
	cmd.Args = append(cmd.Args, client.HeadlessArgs(prompt, t.args)...)
	p, err := procgroup.Start(cmd, t.legLock.File())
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

func (t *transcriptLeg) observe(ctx context.Context, last bool) (seen *txn.Session, err error) {
	if t.found.Path == "" {
		if t.found = t.find(); t.found.Path == "" {
			return &txn.Session{}, nil
		}
		t.leg.Session = t.found.ID
		err = t.save(ctx)
	}
	l := t.WithoutNotes().WithoutProgress()
	if !last {
		l = l.Limited(txn.RecentSteps)
	}
	behind := last
	if err == nil {
		err = l.Read(ctx, func(tx *txn.Tx) (err error) {
			if seen, err = tx.LoadSession(t.found.Key()); err == nil {
				behind = behind || seen.Cursors == nil || agent.Behind(seen.Session)
			}
			return err
		})
	}
	if err == nil && behind {
		err = l.Ingest(ctx, t.found, func(tx *txn.Tx, s *txn.Session) error {
			seen = s
			return tx.Store.Bind(s.Session, t.task.ID, s.Last)
		})
	}
	return seen, err
}

func (*transcriptLeg) failure(status int) error {
	if status != 0 {
		return fmt.Errorf("exit status %d", status)
	}
	return nil
}

// An acpLeg is any agent that speaks the Agent Client Protocol. Its trail is what it reports.
type acpLeg struct {
	*relaying
	leg    *relay.Leg
	agent  RelayAgent
	stored string // the id of its last session

	turn   acp.Turn
	rec    *trail.Recorder
	opened *opening
	err    error
}

type opening struct {
	id  string
	why error
}

func (a *acpLeg) start(ctx context.Context, cmd *exec.Cmd, h *handoff.Handoff) (*procgroup.Process, <-chan struct{}, error) {
	cmd.Args = slices.Concat(cmd.Args, a.agent.ACP[1:], a.agent.Args)
	// These pipes are not exec's own, which it would close before the last answer is read.
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = childOut.Close() }()
	cmd.Stdout = childOut
	in, err := cmd.StdinPipe()
	var p *procgroup.Process
	if err == nil {
		p, err = procgroup.Start(cmd, a.legLock.File())
	}
	if err != nil {
		return nil, nil, errors.Join(err, out.Close())
	}

	a.turn.Dir, a.turn.Resume, a.turn.Allow = a.Tree.Root, a.stored, a.agent.Allow
	a.turn.Opened = func(id string, why error) { a.turn.With(func() { a.opened = &opening{id, why} }) }
	if self, found := userdirs.LookPath(a.Env.Get, "baton"); found {
		a.turn.Server, a.turn.Env = []string{self, "mcp"}, []string{"BATON_TASK=" + string(a.task.ID), "BATON_DIR=" + a.StoreDir}
	}
	// The session is the leg's, whichever of its own the agent takes up.
	a.rec = trail.NewRecorder(&trail.Session{Client: a.agent.Name, ID: "leg-" + h.Ref, Dir: a.Tree.Root, Branch: a.Tree.Branch, Role: trail.Headless}, nil)
	over := make(chan struct{})
	go func() {
		defer close(over)
		a.err = a.turn.Run(ctx, in, out, h.Text, a.rec)
		_, _ = in.Close(), out.Close()
	}()
	go func() { // what a crashed agent has started may keep its output open
		<-p.Exited
		time.AfterFunc(500*time.Millisecond, func() { _ = out.Close() })
	}()
	return p, over, nil
}

func (a *acpLeg) observe(ctx context.Context, last bool) (*txn.Session, error) {
	var (
		seen   txn.Session
		opened *opening
	)
	a.turn.With(func() {
		a.rec.Forget(func(string) bool { return true })
		seen.Session, seen.Steps, opened, a.opened = *a.rec.Session, slices.Clone(a.rec.Steps()), a.opened, nil
		seen.Unsaved = a.rec.TakeChanged()
	})
	if opened != nil {
		switch a.leg.Session, a.leg.Resumed = strings.ToValidUTF8(opened.id, "?"), a.stored != "" && opened.why == nil; {
		case a.leg.Resumed:
			a.Notify("%s has resumed its session %s", a.agent.Name, a.leg.Session)
		case opened.why != nil:
			a.Notify("%s starts fresh, with the brief, since its last session was not resumed: %v", a.agent.Name, opened.why)
		}
		if err := a.save(ctx); err != nil {
			return nil, err
		}
	}
	if refused := a.turn.Refused(); last && len(refused) > 0 {
		a.Notify("%s was refused some tools; --acp-allow %s would allow them", a.agent.Name, strings.Join(refused, ","))
	}
	seen.Label()
	if len(seen.Unsaved) == 0 {
		return &seen, nil
	}
	return &seen, a.Write(ctx, func(tx *txn.Tx) error {
		stored, _, err := tx.Store.Session(seen.Key())
		if stored.Session = seen.Session; err == nil {
			_, err = tx.Store.SaveTrail(stored, seen.Unsaved, seen.Length())
		}
		return cmp.Or(err, tx.Store.Bind(seen.Session, a.task.ID, time.Now()))
	})
}

// failure ignores the status, since the process is stopped once its turn is over.
func (a *acpLeg) failure(int) error { return a.err }
