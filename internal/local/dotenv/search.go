package dotenv

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/local/worktree"
)

// A hook has no time to search a large project or to ask git. So each call searches only the nearest
// folders, and relies for the rest on a list that one call a minute brings up to date.
const (
	nearFolders = 24
	farFolders  = 2000
	listAge     = time.Minute
	searchTime  = 300 * time.Millisecond
)

// listFile is the name of the list in the ledger's folder. It is a cache.
const listFile = "env-files.json"

// A list says whether git tracks each file, by its absolute path. A repository's worktrees share one.
type list map[string]bool

// files returns the paths of the project's files of variables that git does not track. Whatever
// is committed is no secret from those who share the project.
func (s *Source) files(ctx context.Context, anew bool) []string {
	listed, fresh := s.recall()
	fresh = fresh && !anew
	limit := farFolders
	if fresh || s.Tree.HoldsEverything() {
		limit = nearFolders
	}
	isListed := func(path string) bool {
		_, ok := listed[path]
		return ok && fresh
	}
	found, searched := search(ctx, s.Tree.Root, s.Dir, limit)
	found = slices.DeleteFunc(found, isListed)
	tracked := s.Tree.Tracked(ctx, found)
	if main := s.Tree.MainRoot(); main != "" { // a linked worktree gets no ignored files, and often uses those
		more, n := search(ctx, main, main, limit)
		more = slices.DeleteFunc(more, func(path string) bool { return isListed(path) || slices.Contains(found, path) })
		if len(more) > 0 {
			tracked = append(tracked, s.Tree.Sibling(ctx, main).Tracked(ctx, more)...)
		}
		found, searched = append(found, more...), max(searched, n)
	}
	for _, path := range found {
		listed[path] = slices.Contains(tracked, path)
	}
	if len(found) > 0 || !fresh && searched > nearFolders {
		s.remember(listed)
	}
	maps.DeleteFunc(listed, func(_ string, tracked bool) bool { return tracked })
	return slices.Sorted(maps.Keys(listed))
}

func (s *Source) recall() (l list, fresh bool) {
	path := filepath.Join(s.StoreDir, listFile)
	info, err := os.Stat(path)
	if err != nil {
		return list{}, false
	}
	if json.Unmarshal([]byte(readText(path)), &l) != nil || l == nil {
		return list{}, false
	}
	return l, time.Since(info.ModTime()).Abs() < listAge
}

// remember may fail, or be seen half done. The next call then searches again.
func (s *Source) remember(l list) {
	maps.DeleteFunc(l, func(path string, _ bool) bool { return worktree.Gone(path) })
	data, _ := json.Marshal(l, json.Deterministic(true))
	_ = os.WriteFile(filepath.Join(s.StoreDir, listFile), data, 0o600)
}

// search looks from the folder start up to root, and then down from there, level by level.
// It returns the files in at most limit folders, and how many folders that was.
func search(ctx context.Context, root, start string, limit int) (found []string, searched int) {
	queue := []string{root}
	for dir := start; len(dir) > len(root); dir = filepath.Dir(dir) {
		queue = append(queue, dir)
	}
	first := slices.Clone(queue)
	for ; searched < min(len(queue), limit) && (searched < len(first) || ctx.Err() == nil); searched++ {
		dir := queue[searched]
		entries, _ := os.ReadDir(dir) // a folder that cannot be read has no files to read either
		for _, e := range entries {
			switch name := e.Name(); {
			case e.IsDir():
				if path := filepath.Join(dir, name); isSearched(name) && !slices.Contains(first, path) {
					queue = append(queue, path)
				}
			case mayBeFile(name) && IsFile(name):
				found = append(found, filepath.Join(dir, name))
			}
		}
	}
	return found, searched
}

// mayBeFile is a quick test that most names fail.
func mayBeFile(name string) bool { return name[0] == '.' || strings.HasSuffix(name, ".env") }

// isSearched reports whether a folder is the project's own, and not that of a tool or of what it depends on.
func isSearched(name string) bool {
	if name[0] == '.' {
		return name == ".devcontainer" || name == ".docker" || name == ".vercel"
	}
	return !slices.Contains([]string{"node_modules", "vendor", "venv", "site-packages", "target", "__pycache__"}, name)
}
