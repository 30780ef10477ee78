// Package upkeep sets a project up and keeps it sound: init, doctor, fsck, backup, restore and curate.
package upkeep

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/gitignore"
)

// InitOptions say what [Init] is to do.
type InitOptions struct {
	// Agents names some of [ConnectableAgents]. It defaults to those that are
	// installed here or set up already.
	Agents []string
	// User works on the user's settings, for all projects, and not on this project's.
	User bool
	// Remove takes out what Init put in. It never deletes a ledger.
	Remove bool
	// DryRun writes nothing.
	DryRun bool
}

// A Setup is what [Init] did, or in a dry run would do.
type Setup struct {
	Agents []string    `json:"agents"`
	Files  []SetupFile `json:"files"` // without those that were right already
	Notes  []string    `json:"notes"` // for a person, such as the approvals to expect
}

// A SetupFile is a settings or instruction file that needed a change.
type SetupFile struct {
	Path    string `json:"path"`              // from the project's top folder, from "~/", or absolute
	Action  string `json:"action"`            // create, update, delete or skip
	Diff    string `json:"diff,omitempty"`    // unified and redacted: for reading, not for patching
	Problem string `json:"problem,omitempty"` // why it was skipped
}

// Init connects agents to baton with an MCP entry, hooks and a block of
// instructions, and keeps all else in their files. It is idempotent. Each file is
// changed whole or not at all; one that cannot be is skipped, which is no error.
func Init(ctx context.Context, l *txn.Ledger, opts InitOptions) (Setup, error) {
	if err := ctx.Err(); err != nil {
		return Setup{}, err
	}
	if root := l.Tree.Root; !opts.User && !opts.Remove && filepath.Dir(root) == root {
		return Setup{}, ledger.Refusedf("%s holds all your folders, so it is no project; "+
			"run this in a project, or add --user", root)
	}
	if opts.Remove && !opts.DryRun && !l.Tree.InGit() && !store.Exists(l.Tree.Store) {
		gitignore.Remove(l.Tree.Store) // so that the folder can go with its last file
	}
	r, err := install.Run(install.Request{
		Known:   agent.Connectable(),
		Env:     l.Env.Get,
		Root:    l.Tree.Root,
		Store:   l.Tree.Store,
		Clients: opts.Agents,
		User:    opts.User,
		Remove:  opts.Remove,
		DryRun:  opts.DryRun,
	})
	if !opts.DryRun && storedir.IsUsed(l.Tree.Store) {
		err = cmp.Or(err, storedir.Ignore(l.Tree.Store))
	}
	setup := Setup{Agents: r.Clients, Notes: r.Notes}
	for _, c := range r.Changes {
		setup.Files = append(setup.Files, setupFile(c))
	}
	return setup, err
}

func setupFile(c install.Change) SetupFile {
	f := SetupFile{Path: c.Path, Action: "update"}
	switch {
	case c.Err != nil:
		f.Action = "skip"
		f.Problem = secret.Redact(text.Line(c.Err.Error()))
		return f
	case !c.Existed:
		f.Action = "create"
	case !c.Exists:
		f.Action = "delete"
	}
	// The lines around a change may hold the keys of the user's other servers.
	safe := func(s string) []byte { return []byte(secret.Redact(text.Plain(s))) }
	unified := diff.Diff(c.Path, safe(c.Before), c.Path, safe(c.After))
	// Its first line only repeats the path.
	_, f.Diff, _ = strings.Cut(string(unified), "\n")
	return f
}

// ConnectableAgents returns the names of the agents that [Init] can set up.
func ConnectableAgents() []string { return agent.Connectable().Names() }
