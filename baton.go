// Package baton lets a Go program take part in a task that AI agents hand to each other.
// It reads and writes the same ledger as the baton command, its hooks and its MCP server.
//
// [Open] finds the ledger of a folder. [Ledger.Brief] says what an agent should know,
// [Ledger.Add] records what it has established, and [Ledger.Once] keeps an outside action
// from being taken twice. For all else, run the command with --json.
//
// The caller counts as an agent: it cannot approve anything, and its constraints, decisions
// and profiles are proposals. Each call is atomic, a write is durable when it returns, and
// secrets are removed from all text before it is stored.
//
// The exported names keep working in later releases. Structs may gain fields, and
// enumerations values.
package baton

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// The classes of error, to be told apart with [errors.Is].
var (
	// ErrInvalid marks input that no ledger would accept.
	ErrInvalid = ops.ErrInvalid
	// ErrNotFound marks an id or a name that matches nothing, or several things.
	ErrNotFound = ops.ErrNotFound
	// ErrRefused marks a well-formed request that the rules forbid.
	ErrRefused = ops.ErrRefused

	// ErrRunning is the [ErrRefused] for an effect that is being carried out now.
	ErrRunning = ops.ErrRunning
	// ErrInDoubt is the [ErrRefused] for an effect that was begun, and has no outcome.
	// One that is running on another machine is in doubt too.
	ErrInDoubt = ops.ErrInDoubt
)

// Options say where baton is called from, and by whom.
type Options struct {
	// Dir is the working directory. It defaults to the process's.
	Dir string
	// Env is the environment, as from [os.Environ], which is the default. It gives
	// BATON_DIR, BATON_TASK, the home folder and the agent that started this process.
	Env []string
	// Client and Session name the calling agent and its conversation. A session stays
	// with one task. It starts a new task, unless a task is waiting for it.
	Client, Session string
	// Task is the name of the task to work on, in place of the usual one.
	Task string
	// Notify, if set, is given remarks that are for a person and are not errors.
	// Concurrent calls of a ledger's methods may call it concurrently.
	Notify func(message string)
}

// A Ledger is a project's ledger. It holds no resources and needs no closing. Any number
// of goroutines and processes may use it at once, and each call sees the worktree afresh.
type Ledger struct{ opts txn.Options }

// Open returns the ledger for a working directory. It creates nothing: the first write does.
func Open(ctx context.Context, opts Options) (*Ledger, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	env := slices.Clone(opts.Env)
	if env == nil {
		env = os.Environ()
	}
	l := &Ledger{opts: txn.Options{
		Dir:     dir,
		Env:     env,
		Client:  opts.Client,
		Session: opts.Session,
		Task:    opts.Task,
		Notify:  opts.Notify,
	}}
	if _, err := ops.Open(ctx, l.opts); err != nil {
		return nil, err
	}
	return l, nil
}
