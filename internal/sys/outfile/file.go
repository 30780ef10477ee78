// Package outfile writes the files that a user asks for, without harming the user's other files.
package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/sys/atomicfile"
)

// CheckOutside refuses a path that is store, the ledger's own folder, or a file in it.
func CheckOutside(path, store string) error {
	own, err := os.Stat(store)
	if err != nil {
		return nil //nolint:nilerr // there is no such folder to protect
	}
	for _, p := range []string{path, filepath.Dir(resolved(path))} {
		if info, _ := os.Stat(p); os.SameFile(info, own) {
			return ledger.Invalidf("%s is in the ledger's own folder; name a file elsewhere", path)
		}
	}
	return nil
}

// resolved returns the file that path leads to, or path itself if there is none.
func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// Stream puts what fill writes at path. It leaves either the whole new file or the old one,
// but a device or a pipe is written in place.
func Stream(path string, fill func(io.Writer) error) error {
	path = resolved(path)
	var fillErr error // a failure of fill's own, as opposed to one of the file
	err := replace(path, func(w io.Writer) error {
		out := &errorKeeper{Writer: w}
		err := fill(out)
		if out.err != nil { // the fault is the file's, whatever fill made of it
			return out.err
		}
		fillErr = err
		return err
	})
	if fillErr != nil {
		return fillErr
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, e.Err) // e.Path is that of the temporary file
	}
	return err
}

// replace writes a regular or new file atomically, and anything else in place.
func replace(path string, fill func(io.Writer) error) error {
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return atomicfile.Stream(path, fill)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := fill(f); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}

// An errorKeeper remembers the first failure of a writer.
type errorKeeper struct {
	io.Writer
	err error
}

func (w *errorKeeper) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// CheckOurs refuses a path at which there is a file, unless that is empty, or ours accepts its
// first 4 KiB. what names the sort of file that may be replaced, for the message.
func CheckOurs(path, what string, ours func(head []byte) bool) error {
	if mayReplace(path, ours) {
		return nil
	}
	return ledger.Refusedf(
		"%s is not %s that baton wrote, and is left as it is; name another file, or move that one away", path, what)
}

func mayReplace(path string, ours func(head []byte) bool) bool {
	if _, err := os.Lstat(path); err != nil {
		return true // nothing is there
	}
	info, err := os.Stat(path)
	if err != nil {
		return false // a link to nothing is the user's too
	}
	return !info.Mode().IsRegular() || info.Size() == 0 || ours(head(path))
}

// File is [Stream] for an export's data, after [CheckOurs].
func File(path string, data []byte, ours func(head []byte) bool) error {
	if err := CheckOurs(path, "an export of this format", ours); err != nil {
		return err
	}
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func head(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, 4<<10))
	return data
}
