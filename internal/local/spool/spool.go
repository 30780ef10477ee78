// Package spool keeps requests as files, for a process whose sandbox does not let it write to the
// ledger. It does not look into them.
//
// A sandbox leaves two places open, and neither is safe alone. git clean, git stash and git worktree
// remove empty the worktree, and a restart empties the temporary folder. So each request goes to both.
// In the temporary folder it is filed twice: under the repository's path, which a new clone there
// has too, and under its identity, which a rename does not change.
package spool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/claude"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/sys/atomicfile"
	"github.com/baton/baton/internal/sys/fileinfo"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Folder is the spool's name at the top of a worktree.
const Folder = ".baton-spool"

const (
	maxRequest = 64 << 20
	suffix     = ".json"
	tempPrefix = "baton-spool-"
)

// A Spool holds the requests for one store, from all worktrees of one repository.
type Spool struct {
	Tree  worktree.Worktree // the caller's
	Store string
	Env   userdirs.Env
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func inWorktree(root string) folder { return folder{path: filepath.Join(root, Folder), root: root} }

func (s Spool) byPath() string { return digest(s.Store + "\x00" + s.Tree.Store) }

// followingFolders returns the temporary folders that are found again after the repository is renamed.
func (s Spool) followingFolders() []folder {
	id := fileinfo.ID(filepath.Dir(s.Tree.Store))
	if id == "" {
		return nil
	}
	if s.Store != s.Tree.Store {
		id += "\x00" + s.Store
	}
	folders := s.tempFolders(digest(id))
	for i := range folders {
		folders[i].follows = true
	}
	return folders
}

// tempFolders returns where a temporary folder may be. /tmp is first, since it is the same for all callers.
func (s Spool) tempFolders(key string) (folders []folder) {
	name := tempPrefix + key
	for _, dir := range append([]string{"/tmp", s.Env("TMPDIR"), s.Env("TEMP")}, claude.SandboxTemp()...) {
		f := folder{path: filepath.Join(dir, name)}
		if filepath.IsAbs(dir) && !slices.Contains(folders, f) {
			folders = append(folders, f)
		}
	}
	return folders
}

// Folders returns every place in which a request may wait, or may have been set aside.
func (s Spool) Folders() []string {
	paths := []string{s.refused()}
	for _, f := range s.folders(s.Tree.Checkouts()) {
		if f.check() == nil {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func (s Spool) refused() string { return filepath.Join(s.Store, "refused") }

func (s Spool) folders(checkouts []worktree.Checkout) []folder {
	folders := append(s.followingFolders(), s.tempFolders(s.byPath())...)
	for _, c := range checkouts {
		folders = append(folders, inWorktree(c.Root))
	}
	return folders
}

// Put stores a request durably, and whole or not at all. It returns the temporary folder that has the second
// copy, or "". A worktree that cannot be written is an error: that is no sandbox, and nothing may come to drain it.
func (s Spool) Put(id string, at time.Time, data []byte) (temp string, err error) {
	if len(data) > maxRequest {
		return "", errors.New("the request is over 64 MiB")
	}
	// The time is first, so that names sort by it.
	name := fmt.Sprintf("%020d-%s-%s-%s%s", at.UnixNano(), id, s.byPath(), digest(s.Tree.Root), suffix)
	if err := inWorktree(s.Tree.Root).put(name, data); err != nil {
		return "", err
	}
	following := putInFirst(s.followingFolders(), name, data)
	return cmp.Or(putInFirst(s.tempFolders(s.byPath()), name, data), following), nil
}

// putInFirst returns the path of the first folder that takes a request, or "".
func putInFirst(folders []folder, name string, data []byte) string {
	for _, f := range folders {
		if f.put(name, data) == nil {
			return f.path
		}
	}
	return ""
}

// A File is a request that waits, in one folder or more.
type File struct {
	// Tree is the worktree that it came from. If that is gone, it is the caller's.
	Tree worktree.Worktree

	name   string
	copies []folder
}

// Files returns the requests that wait, oldest first. A spool that git tracks came with
// the repository, from anybody, so it is left out. If nothing waits, no process is started.
func (s Spool) Files(ctx context.Context) (files []File) {
	checkouts := s.Tree.Checkouts()
	trees := map[string]worktree.Worktree{}
	copies := map[string][]folder{}
	for _, f := range s.folders(checkouts) {
		names := f.names()
		if len(names) == 0 || !f.isTemp() && s.treeAt(ctx, f.root, trees).Tracks(ctx, Folder) {
			continue
		}
		for _, name := range names {
			copies[name] = append(copies[name], f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		root := origin(name, copies[name], checkouts)
		file := File{Tree: s.treeAt(ctx, root, trees), name: name, copies: copies[name]}
		if file.IsFromHere() {
			file.copies = append(s.leftBehind(name), file.copies...)
		}
		files = append(files, file)
	}
	return files
}

// leftBehind returns the temporary folders that have a request under a path which the repository had before.
func (s Spool) leftBehind(name string) []folder {
	parts := strings.Split(name, "-")
	if len(parts) != 4 || parts[2] == s.byPath() {
		return nil
	}
	return slices.DeleteFunc(s.tempFolders(parts[2]), func(f folder) bool { return f.check() != nil })
}

// origin returns the top of the worktree that a request came from, or "".
func origin(name string, copies []folder, checkouts []worktree.Checkout) string {
	for _, c := range checkouts {
		if strings.HasSuffix(name, digest(c.Root)+suffix) {
			return c.Root
		}
	}
	return copies[len(copies)-1].root
}

// treeAt returns the repository's worktree at root, or else the caller's. known keeps what it has found.
func (s Spool) treeAt(ctx context.Context, root string, known map[string]worktree.Worktree) worktree.Worktree {
	if root == "" || root == s.Tree.Root {
		return s.Tree
	}
	if _, ok := known[root]; !ok {
		known[root] = s.Tree.Sibling(ctx, root)
	}
	return known[root]
}

// IsFromHere reports whether the request was queued for this very store, whatever its path was then.
func (f File) IsFromHere() bool {
	return slices.ContainsFunc(f.copies, func(c folder) bool { return c.follows })
}

// IsOnlyInTemp reports whether no worktree has the request. It may then have outlived its repository.
func (f File) IsOnlyInTemp() bool { return f.copies[len(f.copies)-1].isTemp() }

// Read returns the request, or its first 64 MiB if it is longer than a request may be.
func (f File) Read() (data []byte, err error) {
	for _, folder := range f.copies {
		data, err = folder.read(f.name)
		if err == nil {
			break
		}
	}
	return data, err
}

// Remove deletes a request that was carried out. A failure does no harm:
// [Spool.Files] lists the request again.
func (f File) Remove() {
	for _, folder := range f.copies {
		folder.remove(f.name)
	}
}

// SetAside moves a request that cannot be carried out into the store's folder, and returns its new path.
func (s Spool) SetAside(f File) (string, error) {
	data, err := f.Read()
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.refused(), f.name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if err := atomicfile.Write(path, data); err != nil {
		return "", err
	}
	f.Remove()
	return path, nil
}
