package txn

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/dotenv"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn/survey"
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
	// CommandLine says that the process is a command of baton's, so the one that ran it may be an agent's client.
	CommandLine bool
	// Answering makes the caller the person at an MCP client, if that person has allowed
	// it. Use such a ledger only to record the client's answer to a question.
	Answering bool
	// Client and Session name the calling agent. They take precedence over Env.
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

// A Ledger is a project's ledger as one caller sees it, at one commit and branch of the
// worktree. It holds no resources, so a long-lived program should open one for each request.
type Ledger struct {
	// Opts are the options that it was opened with. Dir is absolute, with links resolved.
	Opts Options
	// Env is the caller's environment. It is empty on a server.
	Env agent.Env
	// Tree is the worktree that the call comes from, as it was when the ledger was opened.
	Tree worktree.Worktree
	// StoreDir is the folder of the store, which may not exist yet. It is empty on a server.
	StoreDir string
	// Actor is the caller, as events name it.
	Actor ledger.Actor
	// Host is the server that keeps the ledger, or nil for the ledger of a clone.
	Host *hosted.Host
	// Secrets gives the values that the project's .env files and the environment hold. It is nil on a server.
	Secrets *dotenv.Source

	opened    time.Time   // just before Tree was located
	changes   ChangeList  // the kinds of change that the spool may hold
	stepLimit int         // see [Ledger.Limited]; 0 for no limit
	held      *store.Held // see [Ledger.KeepOpen]
	subagent  bool        // see [Ledger.MarkSubagent]
	isCache   bool        // see [Ledger.CacheOf]
}

// Open returns the ledger for a working directory, or that of the server which ctx carries.
// It creates nothing: the first write does.
func Open(ctx context.Context, opts Options, changes ChangeList) (*Ledger, error) {
	if host := hosted.From(ctx); host != nil {
		return openHosted(host, opts), nil
	}
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	dir, err := realPath(opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	opts.Dir = dir
	opened := time.Now()
	tree, err := locate(ctx, opts.Dir, opts.Env)
	if err != nil {
		return nil, err
	}

	l := &Ledger{Opts: opts, Env: opts.Env, Tree: tree, opened: opened, changes: changes}
	l.StoreDir = l.Abs(cmp.Or(l.Env.Get("BATON_DIR"), tree.Store))
	l.Secrets = &dotenv.Source{Tree: tree, Dir: dir, StoreDir: l.StoreDir, Env: opts.Env}
	l.Actor = l.caller()
	l.dropInherited(ctx)
	if opts.Answering {
		if err := l.becomeAnswerer(ctx); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// locate returns the worktree that dir is in, without any secret in the name of its branch.
func locate(ctx context.Context, dir string, env agent.Env) (worktree.Worktree, error) {
	tree, err := worktree.Locate(ctx, dir, env)
	tree.Branch = secret.Redact(tree.Branch)
	return tree, err
}

// ProjectName returns what the project is called: the name of its worktree's folder.
func (l *Ledger) ProjectName() string { return filepath.Base(l.Tree.Root) }

// Notify passes a remark to [Options.Notify] at once. Within a transaction, use [Tx.Note].
func (l *Ledger) Notify(format string, args ...any) {
	if l.Opts.Notify != nil {
		l.Opts.Notify(l.Secrets.Known().Mask(fmt.Sprintf(format, args...)))
	}
}

// LoadSettings reads the user's and the project's settings. It ignores faults in them. Hooks and
// doctor report those, and an operation that must not run with faulty settings calls [config.Load].
func (l *Ledger) LoadSettings() config.Settings {
	settings, _ := config.Load(l.Tree.Root, l.Env.Get)
	return settings
}

// NewSurvey returns a survey of the caller's worktree that has read nothing yet.
func (l *Ledger) NewSurvey(ctx context.Context) *survey.Survey {
	return survey.New(ctx, &l.Tree, l.StoreDir)
}
