package agent

import (
	"cmp"
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Preview is what the two ends of a transcript show, which is enough to
// choose a session by.
type Preview struct {
	trail.Session
	Modified time.Time
	Steps    []trail.Step // those at its start and its end; Session is set
}

// A Search looks for the sessions that a person or a script, and not an agent, drove in some folders.
type Search struct {
	Env Env
	// Roots are the folders, the caller's first. All that the clients have filed under them is looked at.
	Roots []string
	// Others is how many of each client's other transcripts are looked at, the newest first.
	Others int
	// Since leaves out, unopened, the transcripts that have not changed after it.
	Since time.Time
	// Wants chooses among the sessions. steps reads those of a [Preview], which takes time.
	Wants func(s trail.Session, steps func() []trail.Step) bool
}

// Recent is [Search.Recent] for the sessions that began in a folder below root that owns accepts.
func Recent(env Env, root string, owns func(dir string) bool, since time.Time) []trail.Session {
	wants := func(s trail.Session, _ func() []trail.Step) bool { return owns(s.Dir) }
	return Search{Env: env, Roots: []string{root}, Since: since, Wants: wants}.Recent()
}

// Find returns the newest few sessions of each client, the most recently written first,
// and the files that it could not understand.
func (q Search) Find() (found []Preview, unread []Unread) {
	const most = 20
	for _, c := range readable() {
		failed := func(path string) {
			if u, ok := unrecognizedFile(c, path, q.Roots[:1]); ok {
				unread = append(unread, u)
			}
		}
		n := 0
		for _, peek := range q.driven(c, failed) {
			g := peek()
			if slices.ContainsFunc(g.Steps, isActivity) {
				found = append(found, g)
				n++
			} else if u, ok := emptySession(c, g); ok {
				unread = append(unread, u)
			}
			if n == most {
				break
			}
		}
	}
	return found, unread
}

func isActivity(s trail.Step) bool { return s.Kind != trail.Void && s.Kind != trail.Title }

// Recent returns the newest few sessions of all clients; Last is when their transcript changed.
// Unless [Search.Wants] asks for steps, it reads only enough to identify them. It leaves
// out those that are kept in the worktree, since only git can tell whose they are.
func (q Search) Recent() []trail.Session {
	const most = 5
	var found []trail.Session
	for _, c := range readable() {
		if c.InWorktree {
			continue
		}
		for s := range q.driven(c, nil) {
			found = append(found, s)
			slices.SortStableFunc(found, func(a, b trail.Session) int { return b.Last.Compare(a.Last) })
			if len(found) < most {
				continue
			}
			// From here on, only a session that is newer than all but these few matters.
			found = found[:most]
			q.Since = found[most-1].Last
			if !s.Last.After(q.Since) {
				break
			}
		}
	}
	return found
}

// Locate returns the sessions whose id starts with id, wherever they ran. If
// client is not empty, it looks only at that client's.
func Locate(env Env, client, id string) []trail.Session {
	if userdirs.Home(env.Get) == "" {
		return nil
	}
	var found []trail.Session
	for _, c := range readable() {
		if client == "" || client == c.Name {
			found = slices.AppendSeq(found, sessionsOf(c, c.Format.Locate(env.Get, id), wanted{prefix: id}, nil))
		}
	}
	return found
}

// driven yields the wanted sessions of c, each with a function that returns its preview.
func (q Search) driven(c Client, failed func(path string)) iter.Seq2[trail.Session, func() Preview] {
	return func(yield func(trail.Session, func() Preview) bool) {
		if userdirs.Home(q.Env.Get) == "" {
			return
		}
		for s := range sessionsOf(c, q.transcripts(c), wanted{since: q.Since}, failed) {
			s.Dir = folderOf(c, s, q.Roots)
			if !isDriven(s) {
				continue
			}
			peek := sync.OnceValue(func() Preview { return Peek(s) })
			if q.Wants(s, func() []trail.Step { return peek().Steps }) && !yield(s, peek) {
				return
			}
		}
	}
}

// transcripts returns the files of c that are to be looked at.
func (q Search) transcripts(c Client) []string {
	paths := c.Format.Transcripts(q.Env.Get, q.Roots[0])
	if _, sorts := c.Format.(spec.Placer); !sorts {
		return paths // it does not file them by folder, so these are all
	}
	for _, root := range q.Roots[1:] {
		paths = append(paths, c.Format.Transcripts(q.Env.Get, root)...)
	}
	if q.Others > 0 {
		all := newestFirst(c.Format, c.Format.Transcripts(q.Env.Get, ""), q.Since)
		paths = append(paths, all[:min(len(all), q.Others)]...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func filedUnder(c Client, s trail.Session, dir string) bool {
	p, ok := c.Format.(spec.Placer)
	return ok && p.RanIn(s, dir)
}

// Refiled reports whether a session is filed under dir, though it began in another folder.
// Either its client moved it there, or the user did after moving the project.
func Refiled(s trail.Session, dir string) bool {
	c, _ := Named(s.Client)
	return !c.InWorktree && filedUnder(c, s, dir) && !filedUnder(c, s, s.Dir)
}

// sessionsOf yields the wanted sessions in some files of c, the most recently written first. One that is in
// several files comes once, from the newest. failed, unless nil, is told of each file that cannot be read.
func sessionsOf(c Client, paths []string, w wanted, failed func(path string)) iter.Seq[trail.Session] {
	return func(yield func(trail.Session) bool) {
		seen := map[string]bool{}
		for _, path := range newestFirst(c.Format, paths, w.since) {
			list, err := sessionsIn(path, []Client{c}, w) // one bad file does not hide the others
			if err != nil && failed != nil {
				failed(path)
			}
			for _, s := range list {
				if !seen[s.ID] && !yield(s) {
					return
				}
				seen[s.ID] = true
			}
		}
	}
}

// newestFirst returns the paths of the files that were written after since.
func newestFirst(format spec.Format, paths []string, since time.Time) []string {
	suffixes := []string{""}
	if _, ok := format.(spec.Database); ok {
		suffixes = append(suffixes, "-wal") // where its latest writes are
	}
	written := make(map[string]time.Time, len(paths))
	for _, path := range paths {
		for _, suffix := range suffixes {
			if info, err := os.Stat(path + suffix); err == nil && info.ModTime().After(written[path]) {
				written[path] = info.ModTime()
			}
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !written[path].After(since) })
	slices.SortStableFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	return paths
}

// Concealed returns p, having taken the known secrets out of its steps.
func (p Preview) Concealed(known *secret.Known) Preview {
	trail.Conceal(p.Steps, known)
	return p
}

// Peek reads the two ends of a session's transcript. What it cannot read, it
// leaves out.
func Peek(s trail.Session) Preview {
	g := Preview{Session: s}
	client, _ := Named(s.Client)
	src, err := openSession(client.Format, &s)
	if err != nil {
		return g
	}
	defer src.close()

	s.Last = time.Time{} // a file may be written later than its last step
	rec := trail.NewRecorder(&s, nil)
	date(client, rec, src)
	src.ends(rec)
	g.Modified = src.modified()
	s.ID, s.Last = g.ID, cmp.Or(s.Last, g.Modified)
	g.Session, g.Steps = s, rec.Steps()
	for i := range g.Steps {
		g.Steps[i].Session = &s
	}
	return g
}
