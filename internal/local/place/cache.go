package place

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

// cacheFile is the name of a [Cache] in a store's folder.
const cacheFile = "previews"

// A Cache holds what was read from transcripts to find the project's sessions, for as long as they do not change.
// Of another project's sessions it has only names, such as their folders and branches.
//
// It quotes the project's transcripts. So whoever erases text or forgets a session must call [DropCache], and
// whoever saves it must say what may not be kept. Both must hold the store's write lock.
type Cache struct {
	dir      string
	saved    []byte
	old, now cached // now has what was asked for since the cache was loaded
	changed  bool
	gone     map[string]bool
}

// cached is the content of the file.
type cached struct {
	Program  string // another build may read transcripts otherwise
	Files    map[string]cachedFile
	Sessions map[string]cachedSession
}

type cachedFile struct {
	Stamp    string
	Sessions []trail.Session
}

// A cachedSession has a sketch, or else the state of the project in which its steps showed it to be foreign.
type cachedSession struct {
	Stamp   string
	Sketch  *Sketch `json:",omitzero"`
	Foreign string  `json:",omitzero"`
}

func newCache() *Cache {
	now := cached{Files: map[string]cachedFile{}, Sessions: map[string]cachedSession{}}
	return &Cache{now: now, gone: map[string]bool{}}
}

// UseCache has m go by the cache in a store's folder, and returns it. One that cannot be read counts as empty.
func (m *Map) UseCache(dir string) *Cache {
	c := newCache()
	c.dir, c.now.Program = dir, programStamp()
	c.saved, _ = os.ReadFile(filepath.Join(dir, cacheFile))
	if json.Unmarshal(c.saved, &c.old) != nil || c.old.Program != c.now.Program {
		c.old = cached{}
	}
	m.cache = c
	return c
}

// programStamp tells this program from other builds. It is "" if it cannot.
func programStamp() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return stamp(info.Size(), info.ModTime())
}

func stamp(size int64, modified time.Time) string { return fmt.Sprint(size, modified.UnixNano()) }

// isFresh reports whether a file could change again and keep its time, on the coarsest clock of a file system.
func isFresh(modified time.Time) bool { return time.Since(modified).Abs() < 2*time.Second }

// identify is [agent.Search.Identify]. Some clients' folders are worked out from the disk, so a
// session whose folder is unknown or gone is identified again.
func (c *Cache) identify(f agent.File, read func() ([]trail.Session, error)) ([]trail.Session, error) {
	entry := cachedFile{Stamp: stamp(f.Size, f.Modified)}
	for _, from := range []cached{c.now, c.old} {
		known := from.Files[f.Path]
		if known.Stamp == entry.Stamp && !slices.ContainsFunc(known.Sessions, c.hasNoFolder) {
			c.now.Files[f.Path] = known
			return slices.Clone(known.Sessions), nil
		}
	}
	list, err := read()
	if err == nil && !isFresh(f.Modified) && !slices.ContainsFunc(list, c.hasNoFolder) {
		entry.Sessions = slices.Clone(list)
		c.now.Files[f.Path] = entry
		c.changed = true
	}
	return list, err
}

func (c *Cache) hasNoFolder(s trail.Session) bool {
	gone, known := c.gone[s.Dir]
	if !known {
		gone = worktree.Gone(s.Dir)
		c.gone[s.Dir] = gone
	}
	return gone
}

// session returns what is known of a session in its present state, which is at least the stamp of that.
func (c *Cache) session(s trail.Session) cachedSession {
	state := agent.PeekStamp(s)
	if state == "" {
		return cachedSession{}
	}
	for _, from := range []cached{c.now, c.old} {
		if known := from.Sessions[s.Key()]; known.Stamp == state {
			c.now.Sessions[s.Key()] = known
			return known
		}
	}
	return cachedSession{Stamp: state}
}

// keep notes what was read from a preview.
func (c *Cache) keep(p agent.Preview, entry cachedSession) {
	if entry.Stamp == "" || p.Modified.IsZero() || isFresh(p.Modified) || p.Borrows() {
		return
	}
	c.now.Sessions[p.Key()] = entry
	c.changed = true
}

// Changed reports whether there is something new to save.
func (c *Cache) Changed() bool { return c.changed && c.now.Program != "" }

// Save stores what was asked for since c was loaded. It leaves out each session whose key forgotten reports,
// or with a step that forbidden does. A session's own names are put to that as a step too. A file that is cut
// short does no harm.
func (c *Cache) Save(forgotten func(key string) bool, forbidden func(trail.Step) bool) error {
	wasForgotten := func(s trail.Session) bool { return forgotten(s.Key()) }
	maps.DeleteFunc(c.now.Files, func(_ string, f cachedFile) bool {
		return slices.ContainsFunc(f.Sessions, wasForgotten)
	})
	maps.DeleteFunc(c.now.Sessions, func(key string, _ cachedSession) bool { return forgotten(key) })

	hasForbiddenName := func(s trail.Session) bool {
		return forbidden(trail.Step{Attached: []string{s.ID, s.Path, s.Dir, s.Branch, s.Model}})
	}
	maps.DeleteFunc(c.now.Files, func(path string, f cachedFile) bool {
		return hasForbiddenName(trail.Session{Path: path}) || slices.ContainsFunc(f.Sessions, hasForbiddenName)
	})
	maps.DeleteFunc(c.now.Sessions, func(key string, entry cachedSession) bool {
		s := cmp.Or(entry.Sketch, &Sketch{})
		return hasForbiddenName(trail.Session{ID: key}) || hasForbiddenName(s.Session) ||
			slices.ContainsFunc(s.Steps, forbidden) || slices.ContainsFunc(s.Opening, forbidden)
	})
	data, err := json.Marshal(c.now, json.Deterministic(true))
	if err != nil || bytes.Equal(data, c.saved) {
		return err
	}
	return os.WriteFile(filepath.Join(c.dir, cacheFile), data, 0o600)
}

// DropCache removes the cache in a store's folder, if there is one.
func DropCache(dir string) error {
	path := filepath.Join(dir, cacheFile)
	if dir == "" || worktree.Gone(path) {
		return nil
	}
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("cannot remove a file that may quote the erased text: %w", err)
	}
	return nil
}
