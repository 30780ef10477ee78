// Package storedir looks after the folder of a store as a whole: it keeps its files out of git, and
// records which other folders were carried over into it.
package storedir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/gitignore"
)

// OutsideGit is the name of a store's folder in a project that is no git checkout.
const OutsideGit = ".baton"

// CarriedFile is what [NoteCarried] writes.
const CarriedFile = "carried"

// hash matches a file that is named by one.
const hash = "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]????????*"

// ownFiles matches all that baton puts in a store's folder. BATON_DIR may name a folder
// that holds the user's files too, and git must go on seeing those.
var ownFiles = []string{
	"/ledger.db*", "/heads", "/heads.new", "/lock", "/key", "/key.????????", "/ssh-key", "/server",
	"/effects/" + hash, "/relays/" + hash, "/checks/" + hash,
	"/fired/", "/hooks.log", "/sync-lock", "/sync-objects/", "/sync-auto", "/env-files.json", "/previews",
	"/salvage/", "/damaged-[0-9]*/", "/refused/", "/handoff-????????*", "/init-????????.json", "/.baton-*.tmp",
}

// Make creates a store's folder if it is missing, and calls [Ignore].
func Make(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return Ignore(dir)
}

// Ignore makes git ignore baton's files in a store's folder, which must exist.
func Ignore(dir string) error {
	switch {
	case filepath.Base(filepath.Dir(dir)) == ".git":
		return nil
	case filepath.Base(dir) == OutsideGit:
		return gitignore.Add(dir, gitignore.Everything)
	}
	return gitignore.Add(dir, ownFiles...)
}

// IsUsed reports whether baton has put a ledger, a key or a record of init in a folder.
func IsUsed(dir string) bool {
	entries, _ := os.ReadDir(dir) // it may be absent
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		isRecord, _ := filepath.Match("init-????????.json", e.Name())
		return isRecord || slices.Contains([]string{"ledger.db", "heads", "key"}, e.Name())
	})
}

// NoteCarried records in a store's folder that it has all that another one had. from is the
// other's path from the top of the worktree.
func NoteCarried(dir, from string) error {
	if HasCarried(dir, from) {
		return nil
	}
	path := filepath.Join(dir, CarriedFile)
	data, _ := os.ReadFile(path) // it may be absent
	return atomicfile.Write(path, append(data, filepath.ToSlash(from)+"\n"...))
}

// HasCarried reports whether [NoteCarried] was called.
func HasCarried(dir, from string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, CarriedFile)) // it may be absent
	return slices.Contains(strings.Split(string(data), "\n"), filepath.ToSlash(from))
}
