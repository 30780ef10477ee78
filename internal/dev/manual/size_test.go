package main

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// maxPackageLines is the limit that AGENTS.md gives. Tests do not count, and files for other systems do.
const maxPackageLines = 3500

func TestNoPackageIsTooLarge(t *testing.T) {
	module := os.DirFS("../../..")
	lines := map[string]int{}
	err := fs.WalkDir(module, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && file != "." && holdsNoSource(entry.Name()) {
			return fs.SkipDir
		}
		if entry.IsDir() || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		data, err := fs.ReadFile(module, file)
		lines[path.Dir(file)] += bytes.Count(data, []byte("\n"))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if lines["internal/dev/manual"] == 0 {
		t.Fatal("the walk did not start at the top of the module")
	}
	for dir, n := range lines {
		if n > maxPackageLines {
			t.Errorf("%s has %d lines, and may have %d; move out a part that has a job of its own", dir, n, maxPackageLines)
		}
	}
}

func holdsNoSource(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "bin" || folder == "node_modules" || folder == "testdata"
}
