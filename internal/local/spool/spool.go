// Package spool keeps requests as files in a worktree, for a process whose
// sandbox lets it write there and not to the ledger. It does not look into them.
package spool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/sys/atomicfile"
)

// Folder is the spool's name, at the top of the worktree.
const Folder = ".baton-spool"

const (
	maxRequest = 64 << 20
	suffix     = ".json"
)

// A Spool is the folder at a path.
type Spool string

// In returns the spool of the worktree at root.
func In(root string) Spool { return Spool(filepath.Join(root, Folder)) }

// check fails unless the spool is a real folder. A link in its place could lead anywhere.
func (s Spool) check() error {
	info, err := os.Lstat(string(s))
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder", s)
	}
	return nil
}

func (s Spool) open() (*os.Root, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	return os.OpenRoot(string(s))
}

func (s Spool) path(name string) string { return filepath.Join(string(s), name) }

// Put stores a request durably, and whole or not at all.
func (s Spool) Put(id string, at time.Time, data []byte) error {
	if len(data) > maxRequest {
		return errors.New("the request is over 64 MiB")
	}
	if err := os.Mkdir(string(s), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	root, err := s.open()
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if _, err := root.Lstat(".gitignore"); err != nil {
		if err := root.WriteFile(".gitignore", []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	name := fmt.Sprintf("%020d-%s%s", at.UnixNano(), id, suffix) // so that names sort by time
	return atomicfile.Write(s.path(name), data)
}

// Names returns the names of the requests that wait, oldest first.
func (s Spool) Names() []string {
	if err := s.check(); err != nil {
		return nil
	}
	var names []string
	entries, _ := os.ReadDir(string(s))
	for _, e := range entries {
		if e.Type().IsRegular() && strings.HasSuffix(e.Name(), suffix) {
			names = append(names, e.Name())
		}
	}
	return names
}

// Read returns a request, or its first 64 MiB if it is longer than a request may be.
func (s Spool) Read(name string) ([]byte, error) {
	root, err := s.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, maxRequest))
}

// Remove deletes a request that was carried out. A failure does no harm:
// [Spool.Names] lists the request again.
func (s Spool) Remove(name string) { _ = os.Remove(s.path(name)) }

// SetAside keeps a request that cannot be carried out, and returns its new path.
func (s Spool) SetAside(name string) (string, error) {
	refused := s.path(name) + ".refused"
	return refused, os.Rename(s.path(name), refused)
}
