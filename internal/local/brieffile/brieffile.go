// Package brieffile keeps a brief in a file while an agent may want to read it.
//
// The file cannot be in the store's folder, since clients refuse what is under .git or outside
// the folder that they run in. So the store has a note of where it is, by which it can be erased.
package brieffile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/sys/gitignore"
)

const (
	folderPrefix = ".baton-brief-"
	fileName     = "brief.md"
	notePrefix   = "handoff-"
	noteSuffix   = ".path"
)

// Write saves the brief of a handoff in a new folder in parent, which git ignores. Call remove
// when the agent has ended.
func Write(storeDir, parent, ref, text string) (path string, remove func(), err error) {
	dir, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return "", nil, err
	}
	note := filepath.Join(storeDir, notePrefix+ref+"-"+strings.TrimPrefix(filepath.Base(dir), folderPrefix)+noteSuffix)
	remove = func() { discard(dir, note) }
	if err := fill(dir, note, text); err != nil {
		remove()
		return "", nil, err
	}
	return filepath.Join(dir, fileName), remove, nil
}

// fill writes the text last, so that a crash leaves none that git or an erasure would not know of.
func fill(dir, note, text string) error {
	if err := gitignore.Add(dir, gitignore.Everything); err != nil {
		return err
	}
	if err := os.WriteFile(note, []byte(dir), 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600)
}

// discard undoes fill. If the brief cannot be deleted, as on Windows while it is open, the rest stays too.
func discard(dir, note string) {
	err := os.Remove(filepath.Join(dir, fileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	gitignore.Remove(dir)
	_ = os.Remove(dir)
	_ = os.Remove(note)
}

// Paths returns the briefs of a store that agents still have, or that a killed baton left.
// Some may be gone.
func Paths(storeDir string) (paths []string) {
	files, _ := os.ReadDir(storeDir) // it may be absent
	for _, f := range files {
		if !strings.HasPrefix(f.Name(), notePrefix) || !strings.HasSuffix(f.Name(), noteSuffix) {
			continue
		}
		dir, _ := os.ReadFile(filepath.Join(storeDir, f.Name())) // its agent may have just ended
		if strings.HasPrefix(filepath.Base(string(dir)), folderPrefix) {
			paths = append(paths, filepath.Join(string(dir), fileName))
		}
	}
	return paths
}
