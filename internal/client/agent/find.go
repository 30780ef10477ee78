package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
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
	// Wants chooses among the sessions.
	Wants func(trail.Session) bool
	// Peek, if set, stands in for [Peek] of a wanted session.
	Peek func(trail.Session) Preview
	// Identify, if set, may answer for read, which returns the sessions in a file. It is for a search with no Since.
	Identify func(f File, read func() ([]trail.Session, error)) ([]trail.Session, error)
}

// Recent is [Search.Recent] for the sessions that began in a folder below root that owns accepts.
func Recent(env Env, root string, owns func(dir string) bool, since time.Time) []trail.Session {
	wants := func(s trail.Session) bool { return owns(s.Dir) }
	return Search{Env: env, Roots: []string{root}, Since: since, Wants: wants}.Recent()
}

// Find returns the newest few sessions of each client, the most recently written first,
// and the files that it could not understand.
func (q Search) Find() (found []Preview, unread []Unread) {
	const most = 20
	if q.Peek == nil {
		q.Peek = Peek
	}
	for _, c := range readable() {
		failed := func(path string) {
			if u, ok := unrecognizedFile(c, path, q.Roots[:1]); ok {
				unread = append(unread, u)
			}
		}
		n := 0
		for s := range q.driven(c, failed) {
			g := q.Peek(s)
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
// It reads only enough to identify them. It leaves out
// those that are kept in the worktree, since only git can tell whose they are.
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
			files := newestFirst(statAll(c, c.Format.Locate(env.Get, id)), time.Time{})
			originals := withoutMirrors(c, env, id)
			found = slices.AppendSeq(found, sessionsOf(files, func(f File) []trail.Session {
				list, _ := sessionsIn(f.Path, []Client{c}, wanted{prefix: id})
				return originals(list)
			}))
		}
	}
	return found
}

// driven yields the wanted sessions of c. failed, unless nil, is told of each file that cannot be read.
func (q Search) driven(c Client, failed func(path string)) iter.Seq[trail.Session] {
	return func(yield func(trail.Session) bool) {
		if userdirs.Home(q.Env.Get) == "" {
			return
		}
		files, isOnly := q.transcripts(c)
		originals := withoutMirrors(c, q.Env, "")
		identify := func(f File) []trail.Session {
			list, err := q.identify(c, f)
			if err != nil && failed != nil { // one bad file does not hide the others
				failed(f.Path)
			}
			return originals(list)
		}
		for s := range sessionsOf(files, identify) {
			s.Dir, s.OnlyFile = folderOf(c, s, q.Roots), isOnly(s.Path)
			if isDriven(s) && q.Wants(s) && !yield(s) {
				return
			}
		}
	}
}

func (q Search) identify(c Client, f File) ([]trail.Session, error) {
	read := func() ([]trail.Session, error) { return sessionsIn(f.Path, []Client{c}, wanted{since: q.Since}) }
	if q.Identify == nil || isDatabase(c.Format, f.Path) {
		return read()
	}
	return q.Identify(f, read)
}

// transcripts returns the files of c that are to be looked at, the newest first, and their [onlyFiles].
func (q Search) transcripts(c Client) (files []File, isOnly func(path string) bool) {
	if _, sorts := c.Format.(spec.Placer); !sorts { // it does not file them by folder, so these are all
		paths := c.Format.Transcripts(q.Env.Get, q.Roots[0])
		return newestFirst(statAll(c, paths), q.Since), onlyFiles(c.Format, paths)
	}
	var paths []string
	filed := map[string]bool{}
	for _, root := range q.Roots {
		for _, path := range c.Format.Transcripts(q.Env.Get, root) {
			if !filed[path] {
				paths = append(paths, path)
			}
			filed[path] = true
		}
	}
	if q.Others > 0 {
		all := c.Format.Transcripts(q.Env.Get, "")
		paths = append(paths, slices.DeleteFunc(all, func(path string) bool { return filed[path] })...)
	}
	for i, f := range newestFirst(statAll(c, paths), q.Since) {
		if i < q.Others || filed[f.Path] {
			files = append(files, f)
		}
	}
	return files, onlyFiles(c.Format, paths)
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

// sessionsOf yields the sessions that identify finds in files, the latest first, as the files must be. One that
// is in several comes once, from the first. A file is not opened while a later session is at hand.
func sessionsOf(files []File, identify func(File) []trail.Session) iter.Seq[trail.Session] {
	return func(yield func(trail.Session) bool) {
		seen := map[string]bool{}
		var waiting []trail.Session
		for len(waiting) > 0 || len(files) > 0 {
			if len(waiting) > 0 && (len(files) == 0 || !waiting[0].Last.Before(files[0].Modified)) {
				if !yield(waiting[0]) {
					return
				}
				waiting = waiting[1:]
				continue
			}
			for _, s := range identify(files[0]) {
				if !seen[s.ID] {
					waiting = append(waiting, s)
				}
				seen[s.ID] = true
			}
			files = files[1:]
			slices.SortStableFunc(waiting, func(a, b trail.Session) int { return b.Last.Compare(a.Last) })
		}
	}
}

// newestFirst returns the files that were written after since.
func newestFirst(files []File, since time.Time) []File {
	files = slices.DeleteFunc(files, func(f File) bool { return !f.Modified.After(since) })
	slices.SortFunc(files, func(a, b File) int {
		if order := b.Modified.Compare(a.Modified); order != 0 {
			return order
		}
		return cmp.Compare(a.Path, b.Path)
	})
	return files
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

// PeekStamp returns a value that changes whenever [Peek] of a session would, unless it
// [Preview.Borrows]. It is "" if there is no quick way to tell.
func PeekStamp(s trail.Session) string {
	client, _ := Named(s.Client)
	if _, chained := client.Format.(spec.Chained); chained && !s.OnlyFile {
		return ""
	}
	stamp, err := stampOf(client.Format, s.Path, s.ID)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(stamp+" "+s.Path+" "+s.Dir)))
}

// Borrows reports whether p may have been read in part from the files of another session.
func (p Preview) Borrows() bool {
	client, _ := Named(p.Client)
	_, chained := client.Format.(spec.Chained)
	return chained && p.Predecessor().ID != ""
}
