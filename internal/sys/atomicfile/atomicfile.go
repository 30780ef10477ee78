// Package atomicfile writes files that are private, durable, and whole or absent.
package atomicfile

import (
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

// place fills a temporary file beside path, and then moves it there.
func place(path string, fill func(io.Writer) error, move func(from, to string) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".baton-*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	if err := fillAndClose(f, fill); err != nil {
		return err
	}
	if err := move(f.Name(), path); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

func fillAndClose(f *os.File, fill func(io.Writer) error) error {
	if err := fill(f); err != nil {
		_ = f.Close()
		return err
	}
	if err := f.Sync(); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}

// syncDir makes a new name in a folder durable. It ignores errors, since not every system can flush a folder.
func syncDir(path string) {
	dir, err := os.Open(path)
	if err != nil {
		return
	}
	_ = dir.Sync()
	_ = dir.Close()
}
