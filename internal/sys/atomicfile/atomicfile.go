// Package atomicfile writes files that are private, durable, and whole or absent.
package atomicfile

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
)

// Write puts data at path, in place of any file there.
func Write(path string, data []byte) error { return Stream(path, copying(data)) }

// Stream is [Write] for what fill writes. If fill fails, path is left as it was.
func Stream(path string, fill func(io.Writer) error) error { return place(path, fill, os.Rename) }

// Create is [Write], but fails with [os.ErrExist] if there is a file at path.
func Create(path string, data []byte) error { return place(path, copying(data), os.Link) }

func copying(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func place(path string, fill func(io.Writer) error, move func(from, to string) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".baton-*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	if err := cmp.Or(fill(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := move(f.Name(), path); err != nil {
		return err
	}
	// Not every system can flush a folder.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}
