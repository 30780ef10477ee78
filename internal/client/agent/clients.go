// Package agent holds the list of the agents' clients, and does what is the same for
// all of them: telling which one is calling, and finding and reading their sessions.
//
// Package spec says how to add a client.
package agent

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/aider"
	"github.com/baton/baton/internal/client/antigravity"
	"github.com/baton/baton/internal/client/claude"
	"github.com/baton/baton/internal/client/cline"
	"github.com/baton/baton/internal/client/codex"
	"github.com/baton/baton/internal/client/copilot"
	"github.com/baton/baton/internal/client/crush"
	"github.com/baton/baton/internal/client/cursor"
	"github.com/baton/baton/internal/client/droid"
	"github.com/baton/baton/internal/client/gemini"
	"github.com/baton/baton/internal/client/goose"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/client/kilo"
	"github.com/baton/baton/internal/client/kimi"
	"github.com/baton/baton/internal/client/opencode"
	"github.com/baton/baton/internal/client/pi"
	"github.com/baton/baton/internal/client/qwen"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/client/vscode"
	"github.com/baton/baton/internal/client/zed"
)

// clients is the one list of the clients that baton knows. baton init sets them up in
// this order, so one that may create an instruction file must come before those that
// would make do with it.
var clients = []Client{
	claude.Client,
	codex.Client,
	gemini.Client,
	copilot.Client,
	opencode.Client,
	kilo.Client,
	qwen.Client,
	kimi.Client,
	droid.Client,
	cline.Client,
	cursor.Client,
	vscode.Client,
	aider.Client,
	pi.Client,
	antigravity.Client,
	goose.Client,
	crush.Client,
	zed.Client,
}

// A Client is an agent's program.
type Client = spec.Client

// Clients returns all known clients.
func Clients() []Client { return slices.Clone(clients) }

// byPrecedence returns the clients in the order in which to try them on a process
// or a transcript.
func byPrecedence() []Client {
	sorted := Clients()
	slices.SortStableFunc(sorted, func(a, b Client) int { return cmp.Compare(b.Precedence, a.Precedence) })
	return sorted
}

// Named returns the client that a user, or the client itself, calls name.
func Named(name string) (Client, bool) {
	for _, c := range clients {
		if name != "" && (strings.EqualFold(name, c.Name) || name == c.MCPName) {
			return c, true
		}
	}
	return Client{}, false
}

// Title returns the name by which people know a client.
func Title(name string) string {
	if c, ok := Named(name); ok {
		return c.Title
	}
	return name
}

// Names is [List] for a message.
func Names(keep func(Client) bool) string { return strings.Join(List(keep), ", ") }

// List returns the sorted names of the clients that keep accepts, such as [spec.Client.Readable].
func List(keep func(Client) bool) (names []string) {
	for _, c := range clients {
		if keep(c) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Connectable returns the clients that baton init can set up.
func Connectable() (list install.Clients) {
	for _, c := range clients {
		if c.Connectable() {
			list = append(list, install.Client{Name: c.Name, Title: c.Title, Setup: c.Setup})
		}
	}
	return list
}

// ScratchFolders returns the [spec.Client.ScratchFolders] of all clients.
func ScratchFolders() (folders []string) {
	for _, c := range clients {
		folders = append(folders, c.ScratchFolders...)
	}
	return folders
}

// InSharedWorktreeFolder reports whether a path is in a client's [spec.Client.SharedWorktreeFolder].
func InSharedWorktreeFolder(path string) bool {
	return slices.ContainsFunc(clients, func(c Client) bool {
		return c.SharedWorktreeFolder != "" && strings.Contains(filepath.ToSlash(path), c.SharedWorktreeFolder)
	})
}

// WorktreeFolders returns the [spec.Client.WorktreeFolder] of the clients that have one.
func WorktreeFolders() (folders []string) {
	for _, c := range clients {
		if c.WorktreeFolder != "" {
			folders = append(folders, c.WorktreeFolder)
		}
	}
	return folders
}

// FitsInArgument reports whether prompt reaches a program whole as an argument.
// Linux allows one 128 KiB. On Windows an agent may be a launcher that calls cmd.exe, which
// cuts an argument at its first line and interprets the rest.
func FitsInArgument(prompt string) bool { return runtime.GOOS != "windows" && len(prompt) < 100<<10 }
