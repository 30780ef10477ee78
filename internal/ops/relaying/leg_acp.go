package relaying

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/acp"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/batchfile"
	"github.com/baton/baton/internal/sys/procgroup"
	"github.com/baton/baton/internal/sys/userdirs"
)

// An acpLeg is any agent that speaks the Agent Client Protocol. Its trail is what it reports.
type acpLeg struct {
	*relaying
	leg         *relay.Leg
	agent       Agent
	lastSession string // the id of the agent's session to resume, if any

	turn acp.Turn
	err  error // how the turn ended

	// The turn's goroutine writes these, so they are used only within turn.With.
	rec    *trail.Recorder
	opened *openedSession // until observe has recorded it
}

// An openedSession is the session in which the agent takes its turn.
type openedSession struct {
	id        string
	resumeErr error // why the last session could not be resumed
}

func (a *acpLeg) start(
	ctx context.Context, cmd *exec.Cmd, h *handoff.Handoff,
) (*procgroup.Process, <-chan struct{}, error) {
	cmd.Args = slices.Concat(cmd.Args, a.agent.ACP[1:], a.agent.Args)
	// This pipe is not exec's own, which it would close before the last answer is read.
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = childOut.Close() }()
	cmd.Stdout = childOut
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, errors.Join(err, out.Close())
	}
	p, err := procgroup.Start(cmd, procgroup.Options{Lock: a.legLock.File()})
	if err != nil {
		return nil, nil, errors.Join(err, out.Close())
	}

	a.prepareTurn(h)
	over := make(chan struct{})
	go func() {
		defer close(over)
		a.err = a.turn.Run(ctx, in, out, h.Text, a.rec)
		_ = in.Close()
		_ = out.Close()
	}()
	go func() { // what a crashed agent has started may keep its output open
		<-p.Exited
		time.AfterFunc(500*time.Millisecond, func() { _ = out.Close() })
	}()
	return p, over, nil
}

// prepareTurn sets up the turn, with baton's MCP server if baton is on the PATH, and its recorder.
func (a *acpLeg) prepareTurn(h *handoff.Handoff) {
	a.turn.Dir = a.Tree.Root
	a.turn.Resume = a.lastSession
	a.turn.Allow = a.agent.Allow
	a.turn.Opened = func(id string, resumeErr error) {
		a.turn.WithLock(func() { a.opened = &openedSession{id, resumeErr} })
	}
	if self, found := userdirs.LookPath(a.Env.Get, "baton"); found {
		a.turn.Server = batchfile.Direct([]string{self, "mcp"}, a.Env)
		a.turn.Env = []string{"BATON_TASK=" + string(a.task.ID), "BATON_DIR=" + a.StoreDir}
	}
	// In the trail each leg is a session of its own, even if the agent resumes an earlier one.
	session := &trail.Session{
		Client: a.agent.Name,
		ID:     "leg-" + h.Ref,
		Dir:    a.Tree.Root,
		Branch: a.Tree.Branch,
		Role:   trail.Headless,
	}
	a.rec = trail.NewRecorder(session, nil)
}

func (a *acpLeg) observe(ctx context.Context, last bool) (*txn.Session, error) {
	var seen txn.Session
	var opened *openedSession
	a.turn.WithLock(func() {
		a.rec.Forget(func(string) bool { return true })
		seen.Session = *a.rec.Session
		seen.Steps = slices.Clone(a.rec.Steps())
		seen.Unsaved = a.rec.TakeChanged()
		opened, a.opened = a.opened, nil
	})
	if opened != nil {
		if err := a.recordSession(ctx, *opened); err != nil {
			return nil, err
		}
	}
	if refused := a.turn.Refused(); last && len(refused) > 0 {
		a.Notify("%s was refused some tools; --acp-allow %s would allow them", a.agent.Name, strings.Join(refused, ","))
	}
	seen.LabelSteps()
	if len(seen.Unsaved) == 0 {
		return &seen, nil
	}
	return &seen, a.Write(ctx, func(tx *txn.Tx) error {
		stored, _, err := tx.Store.Session(seen.Key())
		if err != nil {
			return err
		}
		stored.Session = seen.Session
		if _, err := tx.Store.SaveTrail(stored, seen.Unsaved, seen.Length()); err != nil {
			return err
		}
		return tx.Store.Bind(seen.Session, a.task.ID, time.Now())
	})
}

// recordSession saves the agent's session with the leg, so that its next leg can resume it.
func (a *acpLeg) recordSession(ctx context.Context, opened openedSession) error {
	a.leg.Session = strings.ToValidUTF8(opened.id, "?")
	a.leg.Resumed = a.lastSession != "" && opened.resumeErr == nil
	if a.leg.Resumed {
		a.Notify("%s has resumed its session %s", a.agent.Name, a.leg.Session)
	} else if opened.resumeErr != nil {
		a.Notify("%s starts fresh, with the brief, since its last session was not resumed: %v",
			a.agent.Name, opened.resumeErr)
	}
	return a.save(ctx)
}

// failure ignores the status, since the process is stopped once its turn is over.
func (a *acpLeg) failure(int) error { return a.err }
