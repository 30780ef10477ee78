// Package gitignore keeps files out of any git repository that their folder is in, now or later.
package gitignore

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const name = ".gitignore"

// Everything is the pattern for a whole folder.
const Everything = "*"

// Add appends to a folder's .gitignore those of the patterns that it lacks. A file that Add
// creates ignores itself too. A link is left alone, since git does not follow it.
func Add(dir string, patterns ...string) error {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	old, _ := os.ReadFile(path) // it may be absent
	lines := strings.Fields(string(old))
	if slices.Contains(lines, Everything) {
		return nil
	}
	missing := slices.DeleteFunc(slices.Clone(patterns), func(p string) bool { return slices.Contains(lines, p) })
	if len(missing) == 0 {
		return nil
	}
	text := "# baton's private files\n" + strings.Join(missing, "\n") + "\n"
	if len(old) > 0 {
		text = "\n" + text
	} else if !slices.Contains(missing, Everything) {
		text += "/" + name + "\n"
	}
	return appendTo(path, text)
}

// AddFiles is [Add] for the files whose paths are path and one of the suffixes, which are patterns.
func AddFiles(path string, suffixes ...string) error {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", "?").Replace(filepath.Base(path))
	var patterns []string
	for _, suffix := range suffixes {
		patterns = append(patterns, "/"+literal+suffix)
	}
	return Add(filepath.Dir(path), patterns...)
}

// Remove deletes a folder's .gitignore, if it has one.
func Remove(dir string) { _ = os.Remove(filepath.Join(dir, name)) }

func appendTo(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, writeErr := f.WriteString(text)
	return cmp.Or(writeErr, f.Close())
}
