package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/sys/atomicfile"
)

const (
	byteOrderMark = "\ufeff"
	maxFileSize   = 64 << 20
	maxLinks      = 40
)

var errOutside = errors.New("it is a link that leads out of the project's files")

// A file is a settings file, as it is and as it will be.
type file struct {
	path string // with no link in it
	mode fs.FileMode
	mark string // its byte order mark, which is in neither text

	was, text       string
	existed, exists bool

	used bool  // the plan needs it
	err  error // why it is left alone
}

// resolve follows the links in a path whose end, or whose target, may not exist.
func resolve(path string) (string, error) {
	rest := ""
	for links := 0; links < maxLinks; {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			return filepath.Join(resolved, rest), cause(err)
		}
		target, err := os.Readlink(path)
		if err != nil {
			rest = filepath.Join(filepath.Base(path), rest)
			path = filepath.Dir(path)
			continue
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", cause(err)
			}
			target = filepath.Join(dir, target)
		}
		path = target
		links++
	}
	return "", errors.New("its links form a loop")
}

// cause drops the path from an error, since the message will name the file.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// read fills in the file as it is on disk. One that cannot be used gets an error.
func (f *file) read() {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	f.existed, f.exists = true, true
	if err != nil {
		f.err = cause(err)
		return
	}
	content, err := readText(f.path, info)
	if err != nil {
		f.err = cause(err)
		return
	}
	text, marked := strings.CutPrefix(content, byteOrderMark)
	if marked {
		f.mark = byteOrderMark
	}
	f.mode = info.Mode().Perm()
	f.was, f.text = text, text
}

func readText(path string, info fs.FileInfo) (string, error) {
	switch {
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return "", fmt.Errorf("it is over %d MiB", maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("it is not UTF-8 text")
	}
	return string(data), err
}

// set plans the file's content, or with an error takes back all that was planned.
func (f *file) set(text string, exists bool, err error) {
	f.text, f.exists = text, exists
	readOnly := f.existed && f.mode&0o200 == 0
	if err == nil && readOnly && f.changed() {
		err = errors.New("it is read-only")
	}
	if err != nil {
		f.text, f.exists, f.err = f.was, f.existed, err
	}
}

func (f *file) changed() bool { return f.err == nil && (f.text != f.was || f.exists != f.existed) }

// write carries out the plan. A new file is as open as its folder, unless private.
func (f *file) write(private bool) error {
	// A running agent may have saved its settings meanwhile.
	now := file{path: f.path}
	now.read()
	if now.was != f.was || now.existed != f.existed {
		return errors.New("it changed while baton was at work")
	}
	if !f.exists {
		return cause(os.Remove(f.path))
	}
	mode := f.mode
	if !f.existed {
		dir, perm := filepath.Dir(f.path), fs.FileMode(0o775)
		if private {
			perm = 0o700
		}
		if err := os.MkdirAll(dir, perm); err != nil {
			return cause(err)
		}
		info, err := os.Stat(dir)
		if err != nil {
			return cause(err)
		}
		mode = info.Mode() & perm &^ 0o111
	}
	return cause(atomicfile.Stream(f.path, func(w io.Writer) error {
		if temporary, ok := w.(*os.File); ok {
			_ = temporary.Chmod(mode) // not every file system has modes
		}
		_, err := io.WriteString(w, f.mark+f.text)
		return err
	}))
}
