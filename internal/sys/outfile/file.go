// Package outfile writes the files that a user asks for, among their own.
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

// CheckOutside refuses a path that is in the ledger's own folder, or is that.
func CheckOutside(path, store string) error {
	own, err := os.Stat(store)
	for _, p := range []string{path, filepath.Dir(resolved(path))} {
		if info, _ := os.Stat(p); err == nil && os.SameFile(info, own) {
			return ledger.Invalidf("%s is in the ledger's own folder; name a file elsewhere", path)
		}
	}
	return nil
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// Stream leaves a whole file or the old one. A device or a pipe is written in place.
func Stream(path string, fill func(io.Writer) error) error {
	path = resolved(path)
	var fillErr, err error
	kept := func(w io.Writer) error {
		out := &watched{Writer: w}
		if fillErr = fill(out); out.err != nil { // the fault is the file's, whatever fill made of it
			fillErr = nil
			return out.err
		}
		return fillErr
	}
	if info, statErr := os.Stat(path); statErr != nil || info.Mode().IsRegular() {
		err = atomicfile.Stream(path, kept)
	} else if f, openErr := os.OpenFile(path, os.O_WRONLY, 0); openErr != nil {
		err = openErr
	} else {
		err = cmp.Or(kept(f), f.Close())
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && fillErr == nil {
		return fmt.Errorf("cannot write %s: %w", path, e.Err) // its own path is the temporary one
	}
	return err
}

// watched remembers the first failure of a writer.
type watched struct {
	io.Writer
	err error
}

func (w *watched) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// CheckOurs refuses a path at which there is a file, unless that is empty, or ours accepts its
// first 4 KiB. what names the sort that may be replaced.
func CheckOurs(path, what string, ours func(head []byte) bool) error {
	_, absent := os.Lstat(path) // a link to nothing is somebody's too
	if info, err := os.Stat(path); absent == nil && (err != nil || info.Mode().IsRegular() && info.Size() > 0 && !ours(head(path))) {
		return ledger.Refusedf("%s is not %s that baton wrote, and is left as it is; name another file, or move that one away", path, what)
	}
	return nil
}

// File is [Stream] for an export's data, after [CheckOurs].
func File(path string, data []byte, ours func(head []byte) bool) error {
	if err := CheckOurs(path, "an export of this format", ours); err != nil {
		return err
	}
	return write(path, data)
}

func write(path string, data []byte) error {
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
