package install

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A record is what an exact removal must know about a site and cannot see. It
// stays on this machine. Without it, whatever removal leaves empty goes too.
type record struct {
	Files map[string]memo `json:"files,omitempty"`
	// Folders is those that were there, and empty.
	Folders []string `json:"folders,omitempty"`
	// Bystanders is the clients that only look set up, since others use all their files.
	Bystanders []string `json:"bystanders,omitempty"`
}

// recordPath returns the file of a site's record. The worktrees of a repository
// share a store, so each has a name there, which survives moving them together.
func (s *Site) recordPath(store string) string {
	if s.User {
		return filepath.Join(userdirs.XDGConfig.StrictPath(s.Env), "baton", "init.json")
	}
	return filepath.Join(store, recordName(store, s.Base))
}

func recordName(store, root string) string {
	rel, err := filepath.Rel(store, root)
	if err != nil {
		rel = root
	}
	return fmt.Sprintf("init-%.4x.json", sha256.Sum256([]byte(rel)))
}

// MoveRecord gives a project's record, if it has one, the name that it needs once the store's folder has moved.
func MoveRecord(root, store, newStore string) {
	_ = os.Rename(filepath.Join(store, recordName(store, root)), filepath.Join(store, recordName(newStore, root)))
}

// load takes a damaged record for a missing one.
func (s *Site) load(path string) {
	data, err := os.ReadFile(path)
	if err != nil {
		return
	}
	r := record{Files: map[string]memo{}}
	if err := json.Unmarshal(data, &r); err != nil || r.Files == nil {
		return
	}
	s.record = r
}

func (s *Site) save(path string) error {
	maps.DeleteFunc(s.record.Files, func(_ string, m memo) bool { return len(m) == 0 })
	if err := s.record.write(path); err != nil {
		return fmt.Errorf("cannot write %s, which --remove needs, so nothing was changed: %w", path, cause(err))
	}
	return nil
}

func (r record) write(path string) error {
	data, err := json.Marshal(r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// noteFolder is called before a file is created. It records the nearest folder
// above it that exists if that is empty, and forgets those that do not exist.
func (s *Site) noteFolder(path string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := s.name(dir)
		entries, err := os.ReadDir(dir)
		if err != nil {
			s.record.Folders = slices.DeleteFunc(s.record.Folders, func(other string) bool { return other == name })
			continue
		}
		if len(entries) == 0 && !slices.Contains(s.record.Folders, name) {
			s.record.Folders = append(s.record.Folders, name)
		}
		return
	}
}

// prune deletes the folders above a deleted file that were made for it and are
// now empty.
func (s *Site) prune(path string) {
	for dir := filepath.Dir(path); dir != s.Base; dir = filepath.Dir(dir) {
		if slices.Contains(s.record.Folders, s.name(dir)) {
			return
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}
