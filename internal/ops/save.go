package ops

import (
	"cmp"
	"context"
	"errors"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// saveSession stores the trail of a session, and returns its task, which it starts if need be.
// For a zero session it only does the latter.
func (l *Ledger) saveSession(ctx context.Context, found trail.Session) (task ledger.Record, err error) {
	if found.ID == "" {
		err = l.write(ctx, func(o *op) (err error) {
			task, err = o.ensureTask("", l.tree.Branch)
			return err
		})
		return task, err
	}
	err = l.ingest(ctx, found, func(o *op, s *session) (err error) {
		if o.namedTask() == "" {
			its, err := o.taskOfLoaded(s)
			if err != nil {
				return err
			}
			o.own = &its
		}
		task, err = o.ensureTask("", cmp.Or(s.Branch, l.tree.Branch))
		if err != nil {
			return err
		}
		o.notes = nil // the brief's first line names the task
		return o.tx.Bind(s.Session, task.ID, s.Last)
	})
	return task, err
}

// taskOfLoaded returns the task that a session has, or would take.
func (o *op) taskOfLoaded(s *session) (ledger.Record, error) {
	return o.sessionTask(s.Session, func() []string { return markersOf(s.steps) })
}

// takeUpSession gives its task to the session that a person last drove here, if
// that is the caller's task or the caller has none.
func (l *Ledger) takeUpSession(ctx context.Context) error {
	found, err := l.chooseSession(ctx, Choice{Own: l.actor.Session != ""})
	if err != nil || found.ID == "" {
		return err
	}
	belongs := false
	err = l.read(ctx, func(o *op) error {
		own, err := o.readTask()
		if err != nil {
			return err
		}
		s, err := o.catchUp(found)
		if err != nil {
			return err
		}
		its, err := o.taskOfLoaded(s)
		belongs = own.ID == "" || its.ID == own.ID && own.Status.Live()
		return err
	})
	if err != nil || !belongs {
		return err
	}
	_, err = l.saveSession(ctx, found)
	if errors.Is(err, store.ErrReadOnly) {
		return nil // what is already known can still leave
	}
	return err
}
