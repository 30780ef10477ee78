package clienttest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
)

// A World is a scratch folder with a project in shop, a home, and a PATH in bin.
type World struct {
	*testing.T
	dir  string
	Vars map[string]string // the environment
}

// NewWorld makes a world with some files, given as to [World.Write].
func NewWorld(t *testing.T, files ...string) World {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	w := World{T: t, dir: dir}
	w.Vars = map[string]string{"HOME": w.Path("home"), "PATH": w.Path("bin")}
	w.Must(err)
	w.Write("shop/.git/HEAD", "", "home/", "", "bin/baton", "#!/bin/sh\n")
	w.Write(files...)
	return w
}

// Must ends the test if there is an error.
func (w World) Must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// Path returns the absolute path of a name in the world.
func (w World) Path(name string) string { return filepath.Join(w.dir, name) }

// Write takes pairs of a name and content. A name that ends in "/" is a folder,
// and content that starts with "-> " is a link.
func (w World) Write(files ...string) {
	w.Helper()
	for pair := range slices.Chunk(files, 2) {
		path := w.Path(pair[0])
		w.Must(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(pair[1], "-> "); ok {
			w.Must(os.Symlink(target, path))
		} else if strings.HasSuffix(pair[0], "/") {
			w.Must(os.MkdirAll(path, 0o755))
		} else {
			w.Must(os.WriteFile(path, []byte(pair[1]), 0o750))
		}
	}
}

// Read returns a file's content, or "".
func (w World) Read(name string) string {
	data, _ := os.ReadFile(w.Path(name))
	return string(data)
}

// Getenv returns one of the world's variables.
func (w World) Getenv(name string) string { return w.Vars[name] }

// Init does what baton init does with args.
func (w World) Init(args ...string) install.Result {
	w.Helper()
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "--") }
	r, err := install.Run(install.Request{
		Known:   agent.Connectable(),
		Env:     w.Getenv,
		Root:    w.Path("shop"),
		Store:   w.Path("shop/.git/baton"),
		User:    slices.Contains(args, "--user"),
		Remove:  slices.Contains(args, "--remove"),
		DryRun:  slices.Contains(args, "--dry-run"),
		Clients: slices.DeleteFunc(slices.Clone(args), isFlag),
	})
	w.Must(err)
	return r
}

// Forget makes the project a teammate's clone.
func (w World) Forget() { w.Must(os.RemoveAll(w.Path("shop/.git/baton"))) }

// Snapshot returns the mode and content of everything.
func (w World) Snapshot() map[string]string {
	all := map[string]string{}
	w.Must(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		all[name] = fmt.Sprint(info.Mode(), " ", w.Read(name))
		return nil
	}))
	return all
}

// Same checks that nothing has changed since a [World.Snapshot].
func (w World) Same(before map[string]string) {
	w.Helper()
	now := w.Snapshot()
	names := maps.Clone(now)
	maps.Copy(names, before)
	for name := range names {
		if now[name] != before[name] {
			w.Errorf("%s was %q, and is %q", name, before[name], now[name])
		}
	}
}

// Mentions checks that baton is in each file, and in none that starts with "!".
func (w World) Mentions(names ...string) {
	w.Helper()
	for _, name := range names {
		if name, absent := strings.CutPrefix(name, "!"); strings.Contains(w.Read(name), "baton") == absent {
			w.Errorf("%s is %q", name, w.Read(name))
		}
	}
}

// Expect checks that a client has one problem for each phrase, in its text or its fix.
func (w World) Expect(root, client string, phrases ...string) install.Wiring {
	w.Helper()
	all := install.Check(agent.Connectable(), w.Getenv, w.Path(root))
	got := all[slices.IndexFunc(all, func(each install.Wiring) bool { return each.Client == client })]
	matches := func(p install.Problem, phrase string) bool {
		return p.Fix != "" && strings.Contains(p.Text+"; "+p.Fix, phrase)
	}
	if !slices.EqualFunc(got.Problems, phrases, matches) {
		w.Errorf("%s has %q, want %q", client, got.Problems, phrases)
	}
	return got
}

// LivedIn is files in the forms that removal finds hardest.
func LivedIn() []string {
	return []string{
		"shop/.claude/settings.json", "\ufeff{\r\n\t\"hooks\": {}\r\n}",
		"shop/.mcp.json", `{"mcpServers":{}}`,
		"shop/.codex/config.toml", "model = 'x' # no line break",
		"shop/.codex/hooks.json", "",
		"shop/.gemini/settings.json", "{ }\n",
		"shop/.github/", "",
		"shop/.cursor/hooks.json", `{"version": 1}`,
		"shop/.cursor/mcp.json", `{"mcpServers":{"baton":` + install.StdioEntry + `}}`,
		"shop/.vscode/mcp.json", "// mine\n{\n    \"servers\": {\n    },\n}\n",
		"shop/opencode.jsonc", " \n",
		"shop/CLAUDE.md", "# Shop\r\n",
		"shop/GEMINI.md", "\ufeff",
		"home/.config/", "",
		"home/.claude.json", "{\n  \"numStartups\": 3\n}",
		"home/.claude/CLAUDE.md", "-> ../../dotfiles/CLAUDE.md",
		"dotfiles/CLAUDE.md", "Be brief.\n",
	}
}
