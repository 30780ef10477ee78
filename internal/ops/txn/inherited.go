package txn

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Some clients run all their interactive sessions in one daemon, which keeps the environment of
// the launch that started it. This file decides which of baton's variables count in such a session.

// dropInherited removes from the environment the variables that were meant for another session.
// A handoff never counts, since the marker in the brief names it. A task counts for the first session
// that meets it, and for a command that sets it.
func (l *Ledger) dropInherited(ctx context.Context) {
	client, _ := agent.Named(l.Actor.Client)
	task := l.Env.Get(TaskVar)
	if client.Daemon == nil || task == "" && l.Env.Get(HandoffVar) == "" {
		return
	}
	started, shared := client.Daemon(l.Env.Get)
	if !shared {
		return
	}
	own := agent.Peek(l.TranscriptOf(l.CallerSession()))
	if own.Role == trail.Headless {
		return
	}
	l.Env = l.Env.Without(HandoffVar)
	if task == "" || l.isCommand() && setsTask(own.Steps) || !l.wasForAnother(ctx, task, started) {
		return
	}
	l.Env = l.Env.Without(TaskVar)
	if l.isCommand() && l.Opts.Task == "" {
		l.Notify("ignored %s, which %s kept from an earlier launch; use --task to name a task", TaskVar, client.Title)
	}
}

// isCommand reports whether the agent ran this call, and so may have changed its environment.
// Otherwise the client ran it, as a hook or an MCP server, and named the session.
func (l *Ledger) isCommand() bool { return l.Opts.Session == "" }

// setsTask reports whether the latest command among steps, which is the one that is running, sets the task.
func setsTask(steps []trail.Step) bool {
	for _, step := range slices.Backward(steps) {
		if step.Kind == trail.Command {
			return strings.Contains(step.Text, TaskVar+"=")
		}
	}
	return false
}

// wasForAnother reports whether a task's name came from the daemon, and another session met it first.
func (l *Ledger) wasForAnother(ctx context.Context, task string, started time.Time) bool {
	if first := l.firstToMeet(task, started); first != "" {
		return first != l.Actor.Session
	}
	// No hook has seen this name. If the session runs hooks, it is thus not the daemon's.
	taken := false
	_ = l.Transact(ctx, store.Read, func(tx *Tx) (err error) { // the operation itself reports a faulty store
		var hookState map[string]any
		err = tx.Store.LocalState(tx.CallerSession().Key(), &hookState)
		if err != nil || hookState != nil {
			return err
		}
		taken, err = tx.takenSince(task, started)
		return err
	})
	return taken
}

// firstToMeet returns the session for which the client first gave baton this name, or "". That is kept in
// the user's folder, since one daemon serves all projects.
func (l *Ledger) firstToMeet(task string, started time.Time) string {
	state := userdirs.State(l.Env.Get)
	if state == "" {
		return ""
	}
	daemon := started.UTC().Format(time.RFC3339Nano)
	if started.IsZero() {
		daemon = l.StoreDir
	}
	path := filepath.Join(state, "daemons", ledger.Derive(l.Actor.Client+" "+daemon, task))
	first, err := os.ReadFile(path)
	if err == nil || l.isCommand() {
		return string(first)
	}
	// Whether these fail because another session was faster or for good, the file has the answer.
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = atomicfile.Create(path, []byte(l.Actor.Session))
	first, _ = os.ReadFile(path)
	return string(first)
}

// takenSince reports whether the named task is not the caller's, and another interactive session of its client
// has been on it since a time.
func (tx *Tx) takenSince(name string, since time.Time) (bool, error) {
	task, err := tx.findTask(name)
	if err != nil || task.ID == "" {
		return false, err
	}
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return false, err
	}
	taken := false
	for _, s := range sessions {
		if s.Key() == tx.CallerSession().Key() {
			return false, nil
		}
		if s.Client == tx.Actor.Client && s.Role != trail.Headless && s.Seen.After(since) {
			taken = true
		}
	}
	return taken, nil
}
