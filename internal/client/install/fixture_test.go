package install

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A world is a scratch folder with a project in shop, a home, and a PATH in bin.
type world struct {
	*testing.T
	dir string
	env map[string]string
}

// newWorld takes the arguments of write.
func newWorld(t *testing.T, files ...string) world {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	w := world{t, dir, map[string]string{"PATH": filepath.Join(dir, "bin")}}
	w.must(err)
	w.write("shop/.git/HEAD", "", "home/", "", "bin/baton", "#!/bin/sh\n")
	w.write(files...)
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) path(name string) string { return filepath.Join(w.dir, name) }

// write takes pairs of a name and content. A name that ends in "/" is a folder,
// and content that starts with "-> " is a link.
func (w world) write(files ...string) {
	w.Helper()
	for pair := range slices.Chunk(files, 2) {
		path := w.path(pair[0])
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(pair[1], "-> "); ok {
			w.must(os.Symlink(target, path))
		} else if strings.HasSuffix(pair[0], "/") {
			w.must(os.MkdirAll(path, 0o755))
		} else {
			w.must(os.WriteFile(path, []byte(pair[1]), 0o750))
		}
	}
}

func (w world) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

func (w world) getenv(name string) string { return w.env[name] }

// run takes the command's arguments.
func (w world) run(args ...string) Result {
	w.Helper()
	r, err := Run(Request{
		Machine: Machine{w.path("home"), w.getenv}, Root: w.path("shop"), Store: w.path("shop/.git/baton"),
		User: slices.Contains(args, "--user"), Remove: slices.Contains(args, "--remove"), DryRun: slices.Contains(args, "--dry-run"),
		Clients: slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "--") }),
	})
	w.must(err)
	return r
}

// forget makes the project a teammate's clone.
func (w world) forget() { w.must(os.RemoveAll(w.path("shop/.git/baton"))) }

// snapshot returns the mode and content of everything.
func (w world) snapshot() map[string]string {
	all := map[string]string{}
	w.must(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err == nil {
			all[name] = fmt.Sprint(info.Mode(), " ", w.read(name))
		}
		return err
	}))
	return all
}

func (w world) same(before map[string]string) {
	w.Helper()
	now := w.snapshot()
	names := maps.Clone(now)
	maps.Copy(names, before)
	for name := range names {
		if now[name] != before[name] {
			w.Errorf("%s was %q, and is %q", name, before[name], now[name])
		}
	}
}

// mentions checks that baton is in each file, and in none that starts with "!".
func (w world) mentions(names ...string) {
	w.Helper()
	for _, name := range names {
		if name, absent := strings.CutPrefix(name, "!"); strings.Contains(w.read(name), "baton") == absent {
			w.Errorf("%s is %q", name, w.read(name))
		}
	}
}

func everyClient() (names []string) {
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}
