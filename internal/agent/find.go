package agent

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/jsonl"
	"github.com/baton/baton/internal/trail"
)

// A Glimpse is what the two ends of a transcript show, which is enough to
// choose a session by and costs the same for any size.
type Glimpse struct {
	trail.Session
	Modified time.Time
	Steps    []trail.Step // those at its start and its end; Session is set
}

// Find returns the sessions that a person or a script, and not an agent, drove
// in a folder below root that owns accepts. It returns the newest few of each
// client, the most recently written first.
func Find(env Env, root string, owns func(dir string) bool) []Glimpse {
	const most = 20
	var found []Glimpse
	for _, c := range Clients() {
		if c.Format == nil || env.home() == "" {
			continue
		}
		n := 0
		for _, file := range newestFirst(c.Format.Transcripts(env.home(), env.Get, root)) {
			s, err := Identify(file.path)
			if err != nil || s.Role == trail.Delegated || !owns(s.Dir) {
				continue
			}
			g := Peek(s)
			if slices.ContainsFunc(g.Steps, func(s trail.Step) bool { return s.Kind != trail.Void }) {
				found, n = append(found, g), n+1
			}
			if n == most {
				break
			}
		}
	}
	return found
}

// Recent returns the newest few of the sessions that [Find] looks for, of those
// whose transcript changed after since. It opens no older file, and of the
// others reads only enough to identify them.
func Recent(env Env, root string, owns func(dir string) bool, since time.Time) []trail.Session {
	const most = 5
	var paths []string
	for _, c := range Clients() {
		if c.Format != nil && env.home() != "" {
			paths = append(paths, c.Format.Transcripts(env.home(), env.Get, root)...)
		}
	}
	var found []trail.Session
	for _, file := range newestFirst(paths) {
		if !file.modified.After(since) || len(found) == most {
			break
		}
		if s, err := Identify(file.path); err == nil && s.Role != trail.Delegated && owns(s.Dir) {
			found = append(found, s)
		}
	}
	return found
}

// Locate returns the sessions whose id starts with id, wherever they ran. If
// client is not empty, it looks only at that client's.
func Locate(env Env, client, id string) []trail.Session {
	var found []trail.Session
	for _, c := range Clients() {
		if c.Format == nil || env.home() == "" || client != "" && client != c.Name {
			continue
		}
		for _, file := range newestFirst(c.Format.Locate(env.home(), env.Get, id)) {
			s, err := Identify(file.path)
			if err == nil && strings.HasPrefix(s.ID, id) && !slices.ContainsFunc(found, func(o trail.Session) bool { return o.Key() == s.Key() }) {
				found = append(found, s)
			}
		}
	}
	return found
}

type file struct {
	path     string
	modified time.Time
}

func newestFirst(paths []string) []file {
	var files []file
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files = append(files, file{path, info.ModTime()})
		}
	}
	slices.SortStableFunc(files, func(a, b file) int { return b.modified.Compare(a.modified) })
	return files
}

// Peek reads the two ends of a session's transcript. What it cannot read, it
// leaves out.
func Peek(s trail.Session) Glimpse {
	const span = 512 << 10
	g := Glimpse{Session: s}
	f, size, err := open(s.Path)
	if err != nil {
		return g
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil {
		g.Modified = info.ModTime()
	}

	client, _ := Named(s.Client)
	rec := trail.NewRecorder(&s, nil)
	spans := [][2]int64{{0, size}}
	if size > 2*span {
		spans = [][2]int64{{0, span}, {size - span, span}} // a line that is cut does not parse
	}
	for _, part := range spans {
		lines := jsonl.NewReader(io.NewSectionReader(f, part[0], part[1]))
		for line, err := lines.Next(); err == nil; line, err = lines.Next() {
			client.Format.Read(rec, line.Data)
		}
	}
	s.ID = g.ID
	if g.Session, g.Steps = s, rec.Steps(); g.Last.IsZero() {
		g.Last = g.Modified
	}
	for i := range g.Steps {
		g.Steps[i].Session = &s
	}
	return g
}
