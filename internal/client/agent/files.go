package agent

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A File is one in which a client keeps sessions, as it was before it was opened. The size and
// the time of a database include those of its log.
type File struct {
	Client   string
	Path     string
	Size     int64
	Modified time.Time
	// Sessions are those in it that a person or a script drove, the latest first. Last is when
	// each was last written, which in a database is the only sign of which ones have changed.
	Sessions []trail.Session
}

// A Settled reports whether a file is known in this very state, and need not be opened.
type Settled func(client, path string, size int64, modified time.Time) bool

// Files returns the files of all clients and all folders that are not settled, each client's newest
// first. roots are the folders in which to look for those that are kept in a worktree, and to
// try for a session that does not say where it ran.
//
// A session that is in several of the files is listed in the newest. A file that is not understood has
// no sessions. One that cannot be read just now is left out, so that nobody takes it for settled.
func Files(env Env, roots []string, settled Settled) []File {
	if userdirs.Home(env.Get) == "" {
		return nil
	}
	var all []File
	for _, c := range readable() {
		paths := everyTranscript(c, env, roots)
		files := slices.DeleteFunc(statAll(c, paths), func(f File) bool {
			return settled(f.Client, f.Path, f.Size, f.Modified)
		})
		files = newestFirst(files, time.Time{})
		all = append(all, withSessions(c, env, files, roots, onlyFiles(c.Format, paths))...)
	}
	return all
}

func everyTranscript(c Client, env Env, roots []string) []string {
	if !c.InWorktree {
		return c.Format.Transcripts(env.Get, "")
	}
	var paths []string
	for _, root := range roots {
		paths = append(paths, c.Format.Transcripts(env.Get, root)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// statAll returns those of paths that exist, in their order. It asks about many at once, since that is the part
// of a quick command which grows with the history.
func statAll(c Client, paths []string) []File {
	const workers, fewestEach = 4, 100
	size := max(len(paths)/workers+1, fewestEach)
	if len(paths) <= size {
		return statEach(c, paths)
	}
	parts := slices.Collect(slices.Chunk(paths, size))
	found := make([][]File, len(parts))
	var all sync.WaitGroup
	for i, part := range parts {
		all.Go(func() { found[i] = statEach(c, part) })
	}
	all.Wait()
	return slices.Concat(found...)
}

func statEach(c Client, paths []string) []File {
	files := make([]File, 0, len(paths))
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		f := File{Client: c.Name, Path: path, Size: info.Size(), Modified: info.ModTime()}
		if isDatabase(c.Format, path) {
			f.addLog()
		}
		files = append(files, f)
	}
	return files
}

// addLog adds the state of a database's log, where its latest writes are.
func (f *File) addLog() {
	info, err := os.Stat(f.Path + "-wal")
	if err != nil || info.Size() == 0 {
		return
	}
	f.Size += info.Size()
	if info.ModTime().After(f.Modified) {
		f.Modified = info.ModTime()
	}
}

// withSessions opens files, and returns those that could be read.
func withSessions(c Client, env Env, files []File, roots []string, isOnly func(path string) bool) (read []File) {
	seen := map[string]bool{}
	originals := withoutMirrors(c, env, "")
	for _, f := range files {
		list, err := sessionsIn(f.Path, []Client{c}, wanted{})
		if err != nil && !errors.Is(err, errUnrecognized) {
			continue
		}
		for _, s := range originals(list) {
			s.Dir, s.OnlyFile = folderOf(c, s, roots), isOnly(f.Path)
			if !seen[s.ID] && isDriven(s) {
				f.Sessions = append(f.Sessions, s)
			}
			seen[s.ID] = true
		}
		read = append(read, f)
	}
	return read
}

// folderOf returns where a session began. If it does not say, that is the root that it is filed under, or "".
func folderOf(c Client, s trail.Session, roots []string) string {
	if s.Dir != "" {
		return s.Dir
	}
	for _, root := range roots {
		if filedUnder(c, s, root) {
			return root
		}
	}
	return ""
}

func isDriven(s trail.Session) bool { return s.Role != trail.Delegated && s.Dir != "" }

// Mentions reports whether a session's steps may hold phrase, which JSON must not escape. It is much
// quicker than a reading. It does not look into the files of subagents.
func Mentions(s trail.Session, phrase string) bool {
	if client, _ := Named(s.Client); isDatabase(client.Format, s.Path) {
		return true
	}
	f, err := open(s.Path)
	if err != nil {
		return false
	}
	defer f.close()
	block := make([]byte, 64<<10)
	for offset := int64(0); ; offset += int64(len(block) - len(phrase)) {
		n, err := f.ReadAt(block, offset)
		if bytes.Contains(block[:n], []byte(phrase)) {
			return true
		}
		if err != nil {
			return false
		}
	}
}

// isDatabase reports whether a format's file at path is meant to be a database.
func isDatabase(format spec.Format, path string) bool {
	switch format.(type) {
	case spec.Mirrored:
		return filepath.Ext(path) != ".jsonl"
	case spec.Database, spec.Store:
		return true
	}
	return false
}
