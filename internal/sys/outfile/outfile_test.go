package outfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/sys/outfile"
)

func TestAFolderLosesNothingOfAnybodyElses(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	export := func(text string, names ...string) error {
		files := map[string][]byte{}
		for _, name := range names {
			files[name] = []byte(text + "\n")
		}
		return outfile.Folder(dir, "notes", files)
	}
	edit := func(name, text string) { must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	holds := func(want map[string]string) {
		t.Helper()
		for name, text := range want {
			if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != text {
				t.Errorf("%s has %q, not %q", name, got, text)
			}
		}
	}

	edit("mine.md", "mine")
	must(os.Symlink(elsewhere, filepath.Join(dir, "link")))
	must(export("one", "a.md", "b.md", "c.md", "sub/d.md"))
	edit("a.md", "one\r\n") // as git may check it out
	edit("c.md", "one, and my note")
	for _, name := range []string{"mine.md", "c.md", "link/e.md", "../e.md", "sub"} {
		if err := export("two", "b.md", name); !errors.Is(err, ledger.ErrRefused) {
			t.Errorf("writing %s: %v", name, err)
		}
	}
	holds(map[string]string{"b.md": "one\n", "link/e.md": ""})

	must(export("two", "a.md", "b.md"))
	holds(map[string]string{"a.md": "two\n", "b.md": "two\n", "c.md": "one, and my note", "sub/d.md": "", "mine.md": "mine"})
}
