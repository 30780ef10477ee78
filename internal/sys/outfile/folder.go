package outfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/sys/atomicfile"
)

// A folder is one that an export of one format goes into.
type folder struct {
	dir string
	// manifest is the file that lists what those exports wrote, as sha256sum would. It goes
	// with the folder into a repository, so that a teammate's export knows the files too.
	manifest string
	written  map[string]bool // its lines
}

// Folder writes files into dir, which it makes if need be, and removes those that an earlier
// export of the format wrote and this one lacks. It touches no file that such an export did
// not write, or that has changed since: if one is in the way, it writes nothing.
func Folder(dir, format string, files map[string][]byte) error {
	f := folder{dir: dir, manifest: ".baton-" + format, written: map[string]bool{}}
	old, _ := f.read(f.manifest) // without one, no file is ours
	var stale []string
	for line := range strings.Lines(string(old)) {
		line = strings.TrimSpace(line)
		f.written[line] = true
		if _, name, _ := strings.Cut(line, "  "); files[name] == nil {
			stale = append(stale, name)
		}
	}
	var lines []byte
	var theirs []string
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		lines = fmt.Appendf(lines, "%s\n", listing(name, files[name]))
		if had, err := f.read(name); !errors.Is(err, fs.ErrNotExist) && !f.ours(name) && (err != nil || !bytes.Equal(had, files[name])) {
			theirs = append(theirs, name)
		}
	}
	if len(theirs) > 0 {
		return ledger.Refusedf("nothing was written, since baton did not write these in %s, or they have changed since: %s; name another folder, or move them away",
			dir, strings.Join(theirs[:min(len(theirs), 8)], ", "))
	}
	// Until all is written, the old files and the new are both listed.
	err := f.put(f.manifest, append(slices.Clone(lines), old...))
	for i := 0; i < len(names) && err == nil; i++ {
		err = f.put(names[i], files[names[i]])
	}
	for i := 0; i < len(stale) && err == nil; i++ {
		if f.ours(stale[i]) {
			err = os.Remove(filepath.Join(dir, stale[i]))
		}
	}
	if err != nil {
		return err
	}
	return f.put(f.manifest, lines)
}

// listing returns a file's line. git may have changed its line ends.
func listing(name string, data []byte) string {
	return string(ledger.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))) + "  " + name
}

func (f folder) ours(name string) bool {
	data, err := f.read(name)
	return err == nil && f.written[listing(name, data)]
}

// read follows no link: a folder that came with a repository must not lead a write elsewhere.
func (f folder) read(name string) ([]byte, error) {
	if !filepath.IsLocal(name) {
		return nil, fs.ErrInvalid
	}
	for p := filepath.FromSlash(name); p != "."; p = filepath.Dir(p) {
		if info, err := os.Lstat(filepath.Join(f.dir, p)); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, fs.ErrInvalid
		}
	}
	return os.ReadFile(filepath.Join(f.dir, name))
}

func (f folder) put(name string, data []byte) error {
	path := filepath.Join(f.dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
