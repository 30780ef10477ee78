package spool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/fileinfo"
	"github.com/baton/baton/internal/sys/gitignore"
)

// A folder is one place in which requests wait.
type folder struct {
	path string
	root string // of the worktree that it is in; "" if it is in a temporary folder
	// follows says that it is named for the repository itself, wherever that is moved, and not for its path.
	follows bool
}

// isTemp reports whether other users can put things beside the folder, and so in its place.
func (f folder) isTemp() bool { return f.root == "" }

// check fails unless it is a real folder. A link in its place could lead anywhere.
func (f folder) check() error {
	info, err := os.Lstat(f.path)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", f.path)
	case f.isTemp() && !fileinfo.IsOwn(info):
		return fmt.Errorf("%s is another user's", f.path)
	}
	return nil
}

func (f folder) put(name string, data []byte) error {
	err := f.tryPut(name, data)
	if errors.Is(err, fs.ErrNotExist) { // another process has just removed the empty folder
		return f.tryPut(name, data)
	}
	return err
}

func (f folder) tryPut(name string, data []byte) error {
	if err := os.Mkdir(f.path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	if err := gitignore.Add(f.path, gitignore.Everything); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.path, name), data)
}

func (f folder) names() (names []string) {
	if err := f.check(); err != nil {
		return nil
	}
	entries, _ := os.ReadDir(f.path) // what cannot be listed cannot be read either
	for _, e := range entries {
		if e.Type().IsRegular() && strings.HasSuffix(e.Name(), suffix) {
			names = append(names, e.Name())
		}
	}
	return names
}

func (f folder) read(name string) ([]byte, error) {
	file, err := os.OpenInRoot(f.path, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if f.isTemp() && !fileinfo.IsOwn(info) {
		return nil, fmt.Errorf("%s is another user's", file.Name())
	}
	return io.ReadAll(io.LimitReader(file, maxRequest))
}

// remove deletes a request, and a temporary folder with its last one.
func (f folder) remove(name string) {
	_ = os.Remove(filepath.Join(f.path, name))
	if f.isTemp() && len(f.names()) == 0 {
		gitignore.Remove(f.path)
		_ = os.Remove(f.path)
	}
}
