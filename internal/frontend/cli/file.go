package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/baton/baton/internal/ops"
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
	return fileFault(err, name, done)
}

func fileFault(err error, name, done string) error {
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("nothing was %s from %s: %w", done, name, err); errors.Is(err, ops.ErrInvalid) {
		return exit{exitError, err} // the fault is the file's, not the command line's
	}
	return err
}
