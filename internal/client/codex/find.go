package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/sys/userdirs"
	"github.com/baton/baton/internal/sys/zstdfile"
)

// format is Codex's rollout format: JSON Lines, in a folder for each day. A thread starts
// a file, and each rewind of it another. The client compresses those that have lain idle.
type format struct{}

// The client's folders of rollouts.
const (
	live     = "sessions"
	archived = "archived_sessions"
)

// Transcripts returns all rollouts that are not archived: only a file's content says where it ran.
func (format) Transcripts(env userdirs.Env, _ string) []string {
	return rollouts(filepath.Join(home.Path(env), live), "")
}

// Locate returns the files that may be the thread whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return slices.DeleteFunc(allRollouts(home.Path(env), ""), func(path string) bool {
		return !strings.Contains(filepath.Base(path), "-"+id)
	})
}

func allRollouts(top, since string) []string {
	return slices.Concat(rollouts(filepath.Join(top, live), since), rollouts(filepath.Join(top, archived), since))
}

// rollouts returns those in and below dir that were begun on the day since or later.
// With since empty, it returns all.
func rollouts(dir, since string) []string {
	paths, folders := list(dir)
	if since != "" {
		paths = slices.DeleteFunc(paths, func(path string) bool { return dayOf(path) != "" && dayOf(path) < since })
	}
	for _, folder := range folders {
		paths = append(paths, below(dir, folder, since)...)
	}
	return paths
}

// below returns the rollouts in a folder of dir, which is named for the first part of a date.
func below(dir, folder, since string) []string {
	first, rest, _ := strings.Cut(since, "-")
	if folder < first {
		return nil
	}
	if folder > first {
		rest = ""
	}
	dir = filepath.Join(dir, folder)
	paths, folders := list(dir)
	for _, inner := range folders {
		paths = append(paths, below(dir, inner, rest)...)
	}
	return paths
}

// list returns the paths of the rollouts in dir, and the names of its folders.
func list(dir string) (paths, folders []string) {
	entries, _ := os.ReadDir(dir) // an unreadable folder does not hide the others
	previous := ""
	for _, entry := range entries {
		plain := zstdfile.Plain(entry.Name())
		switch {
		case entry.IsDir():
			folders = append(folders, entry.Name())
		case plain == previous: // while the client compresses a file or undoes that, the plain one counts
		case strings.HasSuffix(plain, ".jsonl"):
			paths = append(paths, dir+string(filepath.Separator)+entry.Name())
			previous = plain
		}
	}
	return paths, folders
}

// rolloutsNear returns the client's rollouts since a day, if path is one of them. For a copy
// it returns those in the same folder.
func rolloutsNear(path, since string) []string {
	if top, ok := homeOf(path); ok {
		return allRollouts(top, since)
	}
	paths, _ := list(filepath.Dir(path))
	return paths
}

// homeOf returns the client's folder, if path is where the client keeps a rollout.
func homeOf(path string) (string, bool) {
	dir := filepath.Dir(path)
	if filepath.Base(dir) == archived {
		return filepath.Dir(dir), true
	}
	const depth = 3 // sessions/YYYY/MM/DD
	for range depth {
		dir = filepath.Dir(dir)
	}
	return filepath.Dir(dir), filepath.Base(dir) == live
}

// A name is what a file's name says: rollout-TIME-THREAD.jsonl, or after a rewind
// rollout-TIME-THREAD_ROLLOUT.jsonl. It is zero for a name of another form.
type name struct{ day, thread, rollout string }

func nameOf(path string) name {
	const stamp = len("2006-01-02T15-04-05-")
	rest, ok := strings.CutPrefix(zstdfile.Plain(filepath.Base(path)), "rollout-")
	rest = strings.TrimSuffix(rest, ".jsonl")
	if !ok || len(rest) <= stamp || rest[len(time.DateOnly)] != 'T' {
		return name{}
	}
	thread, rollout, rewound := strings.Cut(rest[stamp:], "_")
	if !rewound {
		rollout = thread
	}
	return name{day: rest[:len(time.DateOnly)], thread: thread, rollout: rollout}
}

// dayBefore returns the day before that in a file's name, which is in local time. No later file has an earlier one.
func dayBefore(path string) string {
	day, err := time.Parse(time.DateOnly, dayOf(path))
	if err != nil {
		return ""
	}
	return day.AddDate(0, 0, -1).Format(time.DateOnly)
}

func dayOf(path string) string { return nameOf(path).day }
