// Package spec describes an agent's client: all that baton knows of one is a [Client].
//
// To add a client:
//
//  1. Make the folder internal/client/NAME, with a package that exports one variable,
//     Client. Fill in the parts that the client has, and leave the others zero. Package
//     pi has only a reader, and package claude has every part. A reader is a [Format]. It must
//     give turns, replies and commands, and may give edits, todos, plans and stops.
//     Package crush shows a reader of a database, which is a [Store].
//  2. Add it to the list in internal/client/agent/clients.go.
//  3. Write testdata/conformance.txtar in its folder. Package conformance says what goes
//     into it, and its tests check each part that the client claims.
//     Run them with go test ./internal/client/conformance.
//  4. Run make manual, which rewrites the reference of commands and the tables of clients in docs.
//     Say in CHANGELOG.md that the client is new.
//
// Shared code does not test a client's name. If a client behaves in a new way, add a field
// here that says what it does.
package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/client/notes"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Client is an agent's program.
type Client struct {
	Name    string // as the user types it
	Title   string // as people write it
	MCPName string // how it introduces itself to an MCP server

	// Executable is the name of its program, if that is not Name.
	Executable string

	// Variables are those that it sets for the commands that it runs. SessionVar is
	// the one that holds the session's id.
	Variables  []string
	SessionVar string
	// SetsUsersShell says that a person's own shell may have those too, so they show nothing at a terminal.
	SetsUsersShell bool
	// Processes are the names of its process, if it sets no variable by which to know it.
	Processes []string
	// Precedence decides between clients whose variables are all set, or that all
	// recognize a transcript: the highest wins. It is negative for one that others imitate.
	Precedence int
	// Daemon is set if its interactive sessions may run in one shared process. Their hooks and commands
	// then have the environment of the launch that started that process. Given such an environment, it
	// returns when the process started, or zero if it cannot tell. It reports shared as false only
	// if the environment is evidently that of the session's own launch.
	Daemon func(userdirs.Env) (started time.Time, shared bool)

	// Format finds and reads its transcripts. It is nil if baton cannot.
	Format Format
	// Undated says that its records have no time, so steps get that of their file.
	Undated bool
	// Undo is set if it undoes turns by cutting them from its JSON Lines file, and writes no record of that.
	Undo trail.Undo
	// InWorktree says that it keeps its transcripts there, so one may have come
	// with the repository and be somebody else's.
	InWorktree bool
	// ScratchFolders are parts of paths, such as "/.claude/", that mark a file as the
	// client's own. A change to such a file is not part of the user's work.
	ScratchFolders []string
	// WorktreeFolder is where in a checkout it makes worktrees for its sessions, if it does.
	WorktreeFolder string
	// SharedWorktreeFolder is part of the path of such worktrees, if it keeps those of all projects in one place.
	SharedWorktreeFolder string

	// Memory finds and reads the notes that its agent keeps for itself. It is nil if baton cannot.
	Memory notes.Reader

	// PromptFlag comes before the first prompt of an interactive session. It is ""
	// if baton cannot start the client, and [NoFlag] if the prompt stands alone.
	PromptFlag string
	// WaitsForPrompt says that it has no such flag, and is started for a person to give the first prompt.
	WaitsForPrompt bool
	// Subcommand returns the first arguments of an interactive session, for a client that needs some.
	Subcommand func(hasPrompt bool) []string
	// Headless holds the arguments for an unattended run. The user's own arguments go before the
	// last one, and the prompt after it. It is nil if baton cannot start such a run.
	Headless []string
	// AlsoHeadless holds the other arguments, besides the first of Headless, that ask for an unattended run.
	AlsoHeadless []string
	// NeedsTerminal says that without one, and without such an argument, it does not take its prompt.
	NeedsTerminal bool
	// BoxesCommands says that its commands get a terminal, which it shows in a box too small for another agent.
	BoxesCommands bool
	// Attach, if set, adds to the user's arguments what makes the session's work end with the program.
	Attach func(extra []string) []string
	// LimitOnScreen is a pattern for what it shows while it waits at a usage limit, if its transcript does not tell.
	LimitOnScreen string
	// BriefFolder returns a folder whose files it reads unasked when it runs in dir. It is for a
	// client that refuses a file in dir which git ignores, and is nil for the others.
	BriefFolder func(env userdirs.Env, dir string) (string, error)
	// Mention is a pattern for an "@" in a prompt at which the client would attach a file.
	// EscapesAfter says that a backslash stops that only if it follows the "@".
	Mention      string
	EscapesAfter bool
	// Resume returns the arguments that reopen a session. It is nil if baton cannot.
	Resume func(id string, extra []string) []string
	// Bare says how to ask it one question with no tools. It is nil if baton cannot.
	Bare func(userdirs.Env) (Bare, error)
	// ForVersion, if set, changes Headless, Attach, Resume and Bare to those of a major version.
	// See [Client.Installed].
	ForVersion func(c *Client, major int)

	// Hooks is how it talks to a hook, and Setup is how baton init connects it.
	// A client has both or neither.
	Hooks Hooks
	Setup *install.Setup

	Docs *Docs
}

// NoFlag is the [Client.PromptFlag] of a client that takes the prompt as a plain argument.
const NoFlag = "(none)"

// Readable reports whether baton can read c's sessions.
func (c Client) Readable() bool { return c.Format != nil }

// Startable reports whether baton can start c for a person.
func (c Client) Startable() bool { return c.PromptFlag != "" || c.WaitsForPrompt }

// RunsHeadless reports whether baton can start c with nobody at it.
func (c Client) RunsHeadless() bool { return c.Headless != nil }

// Resumable reports whether baton can reopen a session of c.
func (c Client) Resumable() bool { return c.Resume != nil }

// Askable reports whether baton can ask c a question with no tools.
func (c Client) Askable() bool { return c.Bare != nil }

// Connectable reports whether baton init can set c up.
func (c Client) Connectable() bool { return c.Setup != nil }

// ResumeBy returns a [Client.Resume] for a client that takes the id after some flags.
func ResumeBy(flags ...string) func(id string, extra []string) []string {
	return func(id string, extra []string) []string { return slices.Concat(extra, flags, []string{id}) }
}

// Args returns the arguments that start c for a person, with the user's extra
// arguments and a first prompt, in the session with the given id if there is one.
func (c Client) Args(prompt, resume string, extra []string) []string {
	if c.Subcommand != nil {
		extra = slices.Concat(c.Subcommand(prompt != ""), extra)
	}
	if resume != "" {
		return c.withPrompt(c.Resume(resume, extra), c.PromptFlag, prompt)
	}
	return c.withPrompt(slices.Clone(extra), c.PromptFlag, prompt)
}

// AsksForHeadless reports whether the user's extra arguments start c with nobody at it.
func (c Client) AsksForHeadless(extra []string) bool {
	return slices.ContainsFunc(extra, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return len(c.Headless) > 0 && name == c.Headless[0] || slices.Contains(c.AlsoHeadless, name)
	})
}

// HeadlessArgs is [Client.Args] for a session with nobody at it.
func (c Client) HeadlessArgs(prompt string, extra []string) []string {
	last := len(c.Headless) - 1
	return c.withPrompt(slices.Concat(c.Headless[:last], extra), c.Headless[last], prompt)
}

func (c Client) withPrompt(args []string, flag, prompt string) []string {
	if prompt == "" {
		return args
	}
	if c.Mention != "" {
		// Stored text must not make a client send files to its model.
		escaped := `\@`
		if c.EscapesAfter {
			escaped = `@\`
		}
		prompt = regexp.MustCompile(c.Mention).ReplaceAllLiteralString(prompt, escaped)
	}
	if flag == NoFlag {
		return append(args, prompt)
	}
	return append(args, flag, prompt)
}

// Program returns the path of c's program, from the PATH of env.
func (c Client) Program(env userdirs.Env) (string, error) {
	name := cmp.Or(c.Executable, c.Name)
	path, found := userdirs.LookPath(env, name)
	if !found {
		return "", fmt.Errorf("cannot start %s: %s is not on the PATH; "+
			"install it, or name no agent and paste the brief yourself", c.Title, name)
	}
	return path, nil
}
