package dotenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/local/worktree"
)

const value = "Harbor" + "77xQz"

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFilesAsPeopleWriteThem(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split("PASSWORD=%\r\n", ""), "\x00") + "\x00"
	for _, content := range []string{
		"PASSWORD=%", "export PASSWORD=%\n", "  PASSWORD = % \n", "PASSWORD: %\n", "\ufeffPASSWORD=%\r\nA=1\r\n",
		`PASSWORD="%"`, "PASSWORD='%' # it's old\n", "PASSWORD=% # prod\n", "PASSWORD=%#prod\n", "# PASSWORD=%\n",
		"PASSWORD=`%`", "A=\"one\ntwo\"\nPASSWORD=%\n", "A=\"open\nPASSWORD=\"%\"\n", "PASSWORD=\"%\nA=1\n",
		"a stray line\n\nPASSWORD=%\nPASSWORD=other\n", "URL=\"redis://:%@cache\"\n", "PASSWORD=\"%\";\n",
		"PASSWORD=${X:-%}", `PASSWORD="${X-${Y:=%}}"`, "RAW=%\nPASSWORD=${RAW}", "URL=redis://${U}:${P:-%}@cache",
		strings.ReplaceAll(utf16, "%", strings.Join(strings.Split(value, ""), "\x00")),
	} {
		dir := t.TempDir()
		write(t, dir, ".env", strings.ReplaceAll(content, "%", value))
		s := &Source{Tree: worktree.Worktree{Root: dir}, Dir: dir, StoreDir: filepath.Join(dir, "none")}
		if got := s.Known().Mask("try " + value); got != "try [redacted]" {
			t.Errorf("with %q: %s", content, got)
		}
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	read := map[string]bool{
		".env": true, ".env.local": true, ".envrc": true, "prod.env": true, "zone/api/.env.production": true,
		".env.example": false, ".env.test": false, "node_modules/a/.env": false, "app.env.ts": false,
	}
	valueOf := func(name string) string { return fmt.Sprintf("%s%x", value, name) + "Z" }
	for name := range read {
		write(t, dir, name, "PASSWORD="+valueOf(name))
	}
	for i := range 2 * nearFolders {
		write(t, dir, fmt.Sprint("dir", i, "/file"), "")
	}
	env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	for _, args := range [][]string{{"init", "-q"}, {"add", ".env.test"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = dir, env
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	tree, err := worktree.Locate(t.Context(), dir, env)
	if err != nil {
		t.Fatal(err)
	}
	store := t.TempDir()
	for _, call := range []string{"the first call", "one that has the list"} {
		known := (&Source{Tree: tree, Dir: dir, StoreDir: store}).Known()
		for name, want := range read {
			if got := known.Holds(valueOf(name)); got != want {
				t.Errorf("in %s, %s is read: %v", call, name, got)
			}
		}
		read[".env.new"] = true
		write(t, dir, ".env.new", "PASSWORD="+valueOf(".env.new"))
	}
	write(t, dir, "zone/web/.env", "PASSWORD="+value)
	if !(&Source{Tree: tree, Dir: dir, StoreDir: store}).Refresh().Holds(value) {
		t.Error("a refresh misses a new file in a far folder")
	}
}
