package agent

import (
	"cmp"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/spec"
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

// Find returns the sessions that a person or a script, and not an agent, drove
// in a folder below root that owns accepts. It returns the newest few of each
// client, the most recently written first.
func Find(env Env, root string, owns func(dir string) bool) []Preview {
	const most = 20
	var found []Preview
	for _, c := range readable() {
		n := 0
		for s := range driven(c, env, root, owns, time.Time{}) {
			g := Peek(s)
			if slices.ContainsFunc(g.Steps, isActivity) {
				found = append(found, g)
				n++
			}
			if n == most {
				break
			}
		}
	}
	return found
}

func isActivity(s trail.Step) bool { return s.Kind != trail.Void && s.Kind != trail.Title }

// Recent returns the newest few of the sessions that [Find] looks for, of those
// whose transcript changed after since; Last is when. It opens no older
// transcript, and of the others reads only enough to identify them. It leaves
// out those that are kept in the worktree, since only git can tell whose they are.
func Recent(env Env, root string, owns func(dir string) bool, since time.Time) []trail.Session {
	const most = 5
	var found []trail.Session
	for _, c := range readable() {
		if c.InWorktree {
			continue
		}
		for s := range driven(c, env, root, owns, since) {
			found = append(found, s)
			slices.SortStableFunc(found, func(a, b trail.Session) int { return b.Last.Compare(a.Last) })
			if len(found) < most {
				continue
			}
			// From here on, only a session that is newer than all but these few matters.
			found = found[:most]
			since = found[most-1].Last
			if !s.Last.After(since) {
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
			found = slices.AppendSeq(found, sessionsOf(c, c.Format.Locate(env.Get, id), wanted{prefix: id}))
		}
	}
	return found
}

// driven yields the sessions of c that [Find] looks for.
func driven(c Client, env Env, root string, owns func(dir string) bool, since time.Time) iter.Seq[trail.Session] {
	return func(yield func(trail.Session) bool) {
		if userdirs.Home(env.Get) == "" {
			return
		}
		for s := range sessionsOf(c, c.Format.Transcripts(env.Get, root), wanted{since: since}) {
			if p, ok := c.Format.(spec.Placer); ok && s.Dir == "" && p.RanIn(s, root) {
				s.Dir = root
			}
			if s.Role != trail.Delegated && s.Dir != "" && owns(s.Dir) && !yield(s) {
				return
			}
		}
	}
}

// sessionsOf yields the wanted sessions in some files of c, the most recently
// written first. One that is in several files comes once, from the newest.
func sessionsOf(c Client, paths []string, w wanted) iter.Seq[trail.Session] {
	return func(yield func(trail.Session) bool) {
		seen := map[string]bool{}
		for _, path := range newestFirst(c.Format, paths, w.since) {
			list, _ := sessionsIn(path, []Client{c}, w) // one bad file does not hide the others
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
