package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/atomicfile"
)

// readFile calls take with a file, or with standard input for "-". take does all
// of what done names, or nothing.
func readFile(name, done string, take func(io.Reader) error) (err error) {
	in := os.Stdin
	if name != "-" {
		if in, err = os.Open(name); err == nil {
			defer func() { _ = in.Close() }()
		}
	}
	if err == nil {
		err = take(in)
	}
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("nothing was %s from %s: %w", done, name, err); errors.Is(err, baton.ErrInvalid) {
		return exit{exitError, err} // the fault is the file's, not the command line's
	}
	return err
}

// writeFile leaves a whole file or the old one. A device or a pipe is written in place.
func writeFile(l *baton.Ledger, name string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	folder, _ := os.Stat(filepath.Dir(name))
	if store, err := os.Stat(l.Dir()); err == nil && os.SameFile(folder, store) {
		return usagef("%s is in the ledger's own folder; name a file elsewhere", name)
	}
	var fillErr, err error
	kept := func(w io.Writer) error {
		fillErr = fill(w)
		return fillErr
	}
	if info, statErr := os.Stat(name); statErr != nil || info.Mode().IsRegular() {
		err = atomicfile.Stream(name, kept)
	} else if f, openErr := os.OpenFile(name, os.O_WRONLY, 0); openErr != nil {
		err = openErr
	} else {
		err = cmp.Or(kept(f), f.Close())
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && fillErr == nil {
		return fmt.Errorf("cannot write %s: %w", name, e.Err) // its own path is the temporary one
	}
	return err
}
