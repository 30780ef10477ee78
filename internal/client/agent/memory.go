package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/notes"
	"github.com/baton/baton/internal/core/text"
)

// A MemoryFile is one in which a client keeps what its agent noted for itself.
type MemoryFile = notes.File

// A Memory is one claim in such a file.
type Memory = notes.Memory

// The sizes in bytes past which a memory's parts are cut, with an ellipsis.
const (
	maxMemoryText  = 4000
	maxMemoryTitle = 300
)

// maxMemories is how many claims a file may have.
const maxMemories = 10_000

// MemoryFiles returns the files that may hold memories of a project, whose worktrees have their tops
// at roots. It lists folders and reads small files of settings, and is quick enough for a hook. Some
// of the files may turn out to be of other projects, so their names are not for an agent to see.
func MemoryFiles(env Env, roots []string) (files []MemoryFile) {
	seen := map[string]bool{}
	for _, c := range clients {
		if c.Memory == nil {
			continue
		}
		for _, f := range c.Memory.Files(env.Get, roots) {
			f.Client = c.Name
			if !seen[f.Path] {
				files = append(files, f)
			}
			seen[f.Path] = true
		}
	}
	return files
}

// ReadMemories returns the claims in a file from [MemoryFiles], redacted and in order. It leaves out
// all that is not known to be of the project. A claim with no date of its own has that of its file.
func ReadMemories(f MemoryFile, roots []string) ([]Memory, error) {
	c, known := Named(f.Client)
	if !known || c.Memory == nil {
		return nil, fmt.Errorf("cannot read the memories of %q", f.Client)
	}
	memories, err := c.Memory.Read(f, roots)
	if err != nil {
		return nil, err
	}
	if len(memories) > maxMemories {
		return nil, fmt.Errorf("cannot read the memories in %s: there are over %d", f.Path, maxMemories)
	}
	for i, m := range memories {
		memories[i].Title = text.Head(text.Line(m.Title), maxMemoryTitle)
		memories[i].Text = text.Head(strings.TrimSpace(text.Plain(m.Text)), maxMemoryText)
	}
	return slices.DeleteFunc(memories, func(m Memory) bool { return m.Text == "" }), nil
}
