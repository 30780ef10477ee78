// Package ops holds baton's operations, which the command line, MCP, hooks, pages, the
// server and the public Go API all call. Each is atomic, a write is durable when it returns,
// and any number of goroutines and processes may use one ledger at once.
//
// The JSON form of its results is what commands and routes print, so a member that a
// release has had must stay. The Go names are free to change.
package ops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// The classes of error that callers may want to tell apart, with [errors.Is].
var (
	// ErrInvalid marks input that no ledger would accept.
	ErrInvalid = ledger.ErrInvalid
	// ErrRefused marks a well-formed request that the rules forbid.
	ErrRefused = ledger.ErrRefused
	// ErrNotFound marks an id or a name that matches nothing, or several things.
	ErrNotFound = ledger.ErrNotFound

	// ErrRunning is the [ErrRefused] for an effect that is being carried out now.
	ErrRunning = ledger.ErrRunning
	// ErrInDoubt is the [ErrRefused] for an effect that was begun, and has no outcome.
	// One that is running on another machine is in doubt too.
	ErrInDoubt = ledger.ErrInDoubt
)

// Options say where baton is called from, and by whom.
type Options struct {
	// Dir is the working directory. It defaults to the process's.
	Dir string
	// Env is the environment, as from [os.Environ], which is the default. It
	// gives BATON_DIR, BATON_TASK, the home folder and the calling agent.
	Env []string
	// Terminal says that standard input is a terminal. The caller is a person if
	// it is, and neither Client nor Env names an agent.
	Terminal bool
	// Answering takes the caller for the person at an MCP client, if that person has allowed
	// it. Only the client's answer to a question may use such a ledger.
	Answering bool
	// Client and Session name the calling agent, where Env does not.
	Client, Session string
	// Task is the name of the task to work on, in place of the usual one.
	Task string

	// RelaySignals says to pass the process's signals, and its terminal, on to the
	// commands that are run. A program that only wraps one command wants that.
	RelaySignals bool

	// Notify, if set, is given remarks that are for a person and are not errors.
	Notify func(message string)
	// Progress, if set, is told how far long work has come.
	Progress func(done, total int64)
}

// A Ledger is a project's ledger as one caller sees it at one moment of the
// worktree. It holds no resources, so a long-lived program should open one for
// each request.
type Ledger struct {
	opts  Options
	env   agent.Env
	tree  worktree.Worktree
	dir   string // of the store
	actor ledger.Actor
	// glance, if not 0, is how many of a session's latest steps are loaded, and says
	// that reading a transcript stops early. A hook's time must not go with either.
	glance int
	// held, if set, is the store, kept open during a hook.
	held *store.Held
	// sub says that the caller is a subagent within its session.
	sub bool
	// host, if set, is the server that keeps the ledger.
	host *hosted.Host
	// changes is for reading the spool.
	changes ChangeList
}

// Open returns the ledger for a working directory. It creates nothing: the
// first write does.
func Open(ctx context.Context, opts Options) (*Ledger, error) {
	return openLedger(ctx, opts, spooledChanges)
}

// spooledChanges lists the writes that can wait in the spool.
func spooledChanges() []change {
	return []change{
		new(adding), new(judging), new(starting), new(finishing),
		new(importing), new(receiving), new(bridging),
		new(recording),
		new(settling),
	}
}

// openLedger returns the ledger for a working directory. It creates nothing: the first write does.
func openLedger(ctx context.Context, opts Options, changes ChangeList) (*Ledger, error) {
	if h := hosted.From(ctx); h != nil {
		return openHosted(h, opts), nil
	}
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	dir, err := filepath.Abs(opts.Dir)
	if err == nil {
		opts.Dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	l := &Ledger{opts: opts, env: opts.Env, changes: changes}
	if l.tree, err = worktree.Locate(ctx, opts.Dir, opts.Env); err != nil {
		return nil, err
	}
	l.tree.Branch = secret.Redact(l.tree.Branch)
	l.dir = l.abs(cmp.Or(l.env.Get("BATON_DIR"), l.tree.Store))
	if l.actor = l.caller(); opts.Answering {
		if err := l.becomeAnswerer(ctx); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// IsPerson reports whether the caller counts as a person. This is a guard rail
// against a helpful agent, not a wall against a hostile one.
func (l *Ledger) IsPerson() bool { return l.actor.Person }

// Name returns what the project is called: the name of its worktree's folder.
func (l *Ledger) Name() string { return filepath.Base(l.tree.Root) }

// Dir returns the folder that the ledger is in, or would be.
func (l *Ledger) Dir() string { return l.dir }

func (l *Ledger) caller() ledger.Actor {
	client, session := l.env.Caller()
	if name := l.opts.Client; name != "" {
		if known, ok := agent.Named(name); ok {
			name = known.Name
			if name != client {
				session = "" // the variables are those of an agent further out
			}
		} else if client != "" {
			name = client
		}
		client = name
	}
	session = cmp.Or(l.opts.Session, session)
	if session != "" {
		client = cmp.Or(client, "agent")
	}
	return ledger.Actor{Person: l.opts.Terminal && client == "", Client: identifier(client), Session: identifier(session)}
}

// identifier makes a name fit for an event, from which it can never be erased.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r > ' ' && r <= '~' {
			return r
		}
		return '-'
	}, secret.Redact(name[:min(len(name), 128)]))
}

// abs returns a path that the caller gave as an absolute one.
func (l *Ledger) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.opts.Dir, path)
}

func (l *Ledger) notify(format string, args ...any) {
	if l.opts.Notify != nil {
		l.opts.Notify(fmt.Sprintf(format, args...))
	}
}
