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
func (s *site) recordPath(store string) string {
	if s.user {
		return filepath.Join(s.configFolder(), "baton", "init.json")
	}
	rel, err := filepath.Rel(store, s.base)
	if err != nil {
		rel = s.base
	}
	return filepath.Join(store, fmt.Sprintf("init-%.4x.json", sha256.Sum256([]byte(rel))))
}

// load takes a damaged record for a missing one.
func (s *site) load(path string) {
	r := record{Files: map[string]memo{}}
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &r) == nil && r.Files != nil {
		s.record = r
	}
}

func (s *site) save(path string) error {
	maps.DeleteFunc(s.record.Files, func(_ string, m memo) bool { return len(m) == 0 })
	data, err := json.Marshal(s.record, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s, which --remove needs, so nothing was changed: %w", path, cause(err))
	}
	return nil
}

// noteFolder is called before a file is created. It records the nearest folder
// above it that exists if that is empty, and forgets those that do not exist.
func (s *site) noteFolder(path string) {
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
func (s *site) prune(path string) {
	for dir := filepath.Dir(path); dir != s.base && !slices.Contains(s.record.Folders, s.name(dir)); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}
