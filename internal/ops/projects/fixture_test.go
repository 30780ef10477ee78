package projects_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// A user is somebody's home folder. Its methods act from there.
type user struct{ *opstest.Project }

func newUser(t *testing.T) user {
	t.Parallel()
	home := filepath.Join(opstest.Must(filepath.EvalSymlinks(t.TempDir())), "home")
	u := user{&opstest.Project{TB: t, Home: home, Dir: home}}
	u.Must(os.Mkdir(home, 0o700))
	return u
}

// folder makes one below the home folder.
func (u user) folder(name string) *opstest.Project {
	p := &opstest.Project{TB: u.TB, Home: u.Home, Dir: filepath.Join(u.Home, name)}
	u.Must(os.MkdirAll(p.Dir, 0o700))
	return p
}

func (u user) repository(name string) *opstest.Project {
	p := u.folder(name)
	p.Sh("git init -q -b main && git commit -q --allow-empty -m Start")
	return p
}

func (u user) search(question string) []projects.ProjectEntry {
	return u.filter(question, view.Filter{})
}

func (u user) filter(question string, f view.Filter) []projects.ProjectEntry {
	u.Helper()
	list, err := projects.Search(u.Context(), u.Person(), question, f)
	u.Must(err)
	return list
}

// expectIn checks that the results are from these projects, in any order.
func (u user) expectIn(results []projects.ProjectEntry, names ...string) {
	u.Helper()
	var got []string
	for _, r := range results {
		_, name, _ := strings.Cut(r.Ref, "@")
		got = append(got, name)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(names))) {
		u.Fatalf("the results are from %q, want %q: %+v\nremarks: %q", got, names, results, u.Notes)
	}
}

func (u user) names() (names []string) {
	for _, p := range opstest.Must(projects.List(u.Context(), u.Person())) {
		names = append(names, p.Name)
	}
	return names
}

func (u user) dropCache() { u.Must(os.RemoveAll(filepath.Join(u.Home, ".cache"))) }

// kept returns, in lower case, the bytes of what baton keeps outside of projects, and the steps that those pack.
func (u user) kept() string {
	var all strings.Builder
	for _, top := range []string{".cache", ".local"} {
		_ = filepath.WalkDir(filepath.Join(u.Home, top), func(path string, f fs.DirEntry, err error) error {
			if err == nil && f.Type().IsRegular() {
				all.Write(opstest.Must(os.ReadFile(path)))
			}
			return nil
		})
	}
	for _, dir := range opstest.Must(u.Person().Catalog().Caches()) {
		u.Must(store.Read(u.Context(), dir, func(tx *store.Tx) error {
			return tx.EachStep(func(s store.StoredStep) { all.WriteString(strings.Join(s.Texts(), "\n")) })
		}))
	}
	return strings.ToLower(all.String())
}

// expectCached searches for the word, which must then be in the cache.
func (u user) expectCached() []projects.ProjectEntry {
	u.Helper()
	results := u.search(word)
	if len(results) == 0 || !strings.Contains(u.kept(), word) {
		u.Fatalf("%q is not cached; remarks: %q", word, u.Notes)
	}
	return results
}

// expectErased checks that the word is not kept now, nor after a search, nor after one that fills the cache anew.
func (u user) expectErased() {
	u.Helper()
	for _, when := range []string{"at once", "after a search", "in a new cache"} {
		if strings.Contains(u.kept(), word) {
			u.Fatalf("%q is kept %s", word, when)
		}
		if when == "after a search" {
			u.dropCache()
		}
		u.expectIn(u.filter(word, view.Filter{All: true}))
	}
}

// searchIn searches in a project's own folder, which starts its ledger.
func searchIn(p *opstest.Project, question string) []view.Entry {
	p.Helper()
	list, err := query.Search(p.Context(), p.Person(), question, view.Filter{All: true})
	p.Must(err)
	return list
}

func yes(erasing.Erasure) (bool, error) { return true, nil }
