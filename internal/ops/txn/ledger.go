// Package txn is the kernel of the operations. It knows who is calling and from where, runs
// transactions, appends events, finds the caller's task, loads trails, and decides what the
// caller may see. It knows no feature.
package txn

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
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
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
	Opts     Options
	Env      agent.Env
	Tree     worktree.Worktree
	StoreDir string // of the store
	Actor    ledger.Actor
	// stepLimit, if not 0, is how many of a session's latest steps are loaded, and says
	// that reading a transcript stops early. A hook's time must not go with either.
	stepLimit int
	// held, if set, is the store, kept open during a hook.
	held *store.Held
	// sub says that the caller is a subagent within its session.
	sub bool
	// Host, if set, is the server that keeps the ledger.
	Host *hosted.Host
	// changes is for reading the spool.
	changes ChangeList
}

// Open returns the ledger for a working directory. It creates nothing: the first write does.
func Open(ctx context.Context, opts Options, changes ChangeList) (*Ledger, error) {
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
	l := &Ledger{Opts: opts, Env: opts.Env, changes: changes}
	if l.Tree, err = worktree.Locate(ctx, opts.Dir, opts.Env); err != nil {
		return nil, err
	}
	l.Tree.Branch = secret.Redact(l.Tree.Branch)
	l.StoreDir = l.Abs(cmp.Or(l.Env.Get("BATON_DIR"), l.Tree.Store))
	if l.Actor = l.caller(); opts.Answering {
		if err := l.becomeAnswerer(ctx); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// IsPerson reports whether the caller counts as a person. This is a guard rail
// against a helpful agent, not a wall against a hostile one.
func (l *Ledger) IsPerson() bool { return l.Actor.Person }

// Name returns what the project is called: the name of its worktree's folder.
func (l *Ledger) Name() string { return filepath.Base(l.Tree.Root) }

// LedgerDir returns the folder that the ledger is in, or would be.
func (l *Ledger) LedgerDir() string { return l.StoreDir }

func (l *Ledger) caller() ledger.Actor {
	client, session := l.Env.Caller()
	if name := l.Opts.Client; name != "" {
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
	session = cmp.Or(l.Opts.Session, session)
	if session != "" {
		client = cmp.Or(client, "agent")
	}
	return ledger.Actor{Person: l.Opts.Terminal && client == "", Client: Identifier(client), Session: Identifier(session)}
}

// Identifier makes a name fit for an event, from which it can never be erased.
func Identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r > ' ' && r <= '~' {
			return r
		}
		return '-'
	}, secret.Redact(name[:min(len(name), 128)]))
}

// Abs returns a path that the caller gave as an absolute one.
func (l *Ledger) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.Opts.Dir, path)
}

func (l *Ledger) Notify(format string, args ...any) {
	if l.Opts.Notify != nil {
		l.Opts.Notify(fmt.Sprintf(format, args...))
	}
}

func (l *Ledger) LoadSettings() config.Settings {
	settings, _ := config.Load(l.Tree.Root, l.Env.Get) // hooks and doctor report its faults, and effectServer refuses over them
	return settings
}
