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

// maxNamed is how many of the files that are in the way an error names.
const maxNamed = 8

// A folder is where the exports of one format go.
type folder struct {
	dir string
	// manifest is the file that lists what those exports wrote, as sha256sum would. It goes
	// with the folder into a repository, so that a teammate's export knows the files too.
	manifest string
	written  map[string]bool // the manifest's lines
}

// Folder writes files into dir, which it makes if need be, and removes those that an earlier
// export of the format wrote and this one lacks. It touches no file that such an export did
// not write, or that has changed since: if one is in the way, it writes nothing.
func Folder(dir, format string, files map[string][]byte) error {
	f := folder{dir: dir, manifest: ".baton-" + format, written: map[string]bool{}}
	oldManifest, _ := f.read(f.manifest) // without one, no file is ours
	var stale []string
	for line := range strings.Lines(string(oldManifest)) {
		line = strings.TrimSpace(line)
		f.written[line] = true
		if _, name, _ := strings.Cut(line, "  "); files[name] == nil {
			stale = append(stale, name)
		}
	}

	var newManifest []byte
	var inTheWay []string
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		newManifest = fmt.Appendf(newManifest, "%s\n", listing(name, files[name]))
		if !f.mayWrite(name, files[name]) {
			inTheWay = append(inTheWay, name)
		}
	}
	if len(inTheWay) > 0 {
		named := strings.Join(inTheWay[:min(len(inTheWay), maxNamed)], ", ")
		return ledger.Refusedf("nothing was written, since baton did not write these in %s, "+
			"or they have changed since: %s; name another folder, or move them away", dir, named)
	}

	// Until all is written the manifest lists the old files and the new, so an export that was cut short can be rerun.
	if err := f.put(f.manifest, slices.Concat(newManifest, oldManifest)); err != nil {
		return err
	}
	for _, name := range names {
		if err := f.put(name, files[name]); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if !f.ours(name) {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return f.put(f.manifest, newManifest)
}

// listing returns a file's line in the manifest. The hash ignores line ends, which git may have changed.
func listing(name string, data []byte) string {
	return string(ledger.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))) + "  " + name
}

// mayWrite reports whether nothing of the user's is lost if data is written to name.
func (f folder) mayWrite(name string, data []byte) bool {
	existing, err := f.read(name)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return f.written[listing(name, existing)] || bytes.Equal(existing, data)
}

// ours reports whether a file is as an earlier export wrote it.
func (f folder) ours(name string) bool {
	data, err := f.read(name)
	if err != nil {
		return false
	}
	return f.written[listing(name, data)]
}

// read follows no link: a folder that came with a repository must not lead a write elsewhere.
func (f folder) read(name string) ([]byte, error) {
	if !filepath.IsLocal(name) {
		return nil, fs.ErrInvalid
	}
	for p := filepath.FromSlash(name); p != "."; p = filepath.Dir(p) {
		info, err := os.Lstat(filepath.Join(f.dir, p))
		if err != nil {
			continue // ReadFile reports it
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return nil, fs.ErrInvalid
		}
	}
	return os.ReadFile(filepath.Join(f.dir, name))
}

func (f folder) put(name string, data []byte) error {
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := atomicfile.Write(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
