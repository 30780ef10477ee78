// Package dotenv finds the secrets that a project keeps in its .env files and its environment.
//
// They are read by each process that needs them, and never stored in any form. All that is kept
// is a list of where the files are.
package dotenv

import (
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/worktree"
)

// maxFile is how much of a file is read.
const maxFile = 1 << 20

// IsFile reports whether the last part of a slash-separated path is the name of a file of variables,
// and not of a template for one.
func IsFile(name string) bool {
	parts := strings.Split(strings.ToLower(path.Base(name)), ".")
	template := []string{"example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}
	source := []string{"js", "mjs", "cjs", "ts", "go", "py", "rb", "php", "md", "json", "yaml", "yml"}
	switch {
	case slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(template, part) }):
		return false
	case slices.Contains(source, parts[len(parts)-1]):
		return false
	case parts[0] == "" && len(parts) > 1:
		first, _, _ := strings.Cut(strings.ReplaceAll(parts[1], "_", "-"), "-")
		if first == "env" || first == "envrc" || first == "flaskenv" || strings.Join(parts, ".") == ".dev.vars" {
			return true
		}
	}
	return len(parts) > 1 && parts[len(parts)-1] == "env"
}

// A Source is where one caller's secrets come from. It is safe for concurrent use, and a nil one has none.
type Source struct {
	Tree     worktree.Worktree
	Dir      string   // the working directory
	StoreDir string   // where the list of files is kept, if the folder exists
	Env      []string // the environment

	mu    sync.Mutex
	known *secret.Known
	read  time.Time
}

// Known returns the secrets. It reads the files again if a second has passed, since a relay runs for hours.
func (s *Source) Known() *secret.Known { return s.load(false) }

// Refresh is [Source.Known] for when a file may just have been written anywhere. It searches the whole project.
func (s *Source) Refresh() *secret.Known { return s.load(true) }

func (s *Source) load(anew bool) *secret.Known {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !anew && time.Since(s.read) < time.Second {
		return s.known
	}
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	variables := slices.Clone(s.Env)
	for _, file := range s.files(ctx, anew) {
		variables = append(variables, parse(readText(file))...)
	}
	s.known, s.read = secret.NewKnown(variables, s.Tree.Root, s.Tree.Branch), time.Now()
	return s.known
}

// readText returns "" for what is not a regular file. Opening a named pipe would wait for its writer.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(text.Decoded(io.LimitReader(f, maxFile))) // what was read still counts
	return string(data)
}
