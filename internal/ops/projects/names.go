package projects

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

// This file has the ids that hold in any folder. Such an id is a project's own, then @ and its name: t3.41@shop.

// giveNames names each project by the shortest end of its path that no other has.
func giveNames(projects []*project) {
	paths := make([]string, len(projects))
	for i, p := range projects {
		paths[i] = spelled(p.Root)
	}
	for i, p := range projects {
		others := slices.Delete(slices.Clone(paths), i, i+1)
		p.Name = shortestEnd(paths[i], others)
		if slices.Contains(others, paths[i]) { // they differ only in what is not spelled
			p.Name = fmt.Sprintf("%s-%.4s", filepath.Base(paths[i]), ledger.Sum([]byte(p.Root)))
		}
	}
}

// spelled returns a path with slashes, and with a dash for each character that a shell might act on.
func spelled(path string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("/._-", r) {
			return r
		}
		return '-'
	}, filepath.ToSlash(path))
}

// shortestEnd returns the last few parts of path, with which none of others ends. That may take all of it.
func shortestEnd(path string, others []string) string {
	for i := strings.LastIndex(path, "/"); i >= 0; i = strings.LastIndex(path[:i], "/") {
		isShared := slices.ContainsFunc(others, func(other string) bool { return strings.HasSuffix(other, path[i:]) })
		if !isShared && path[i:] != "/" {
			return path[i+1:]
		}
	}
	return path
}

func (p *project) suffix() string { return "@" + p.Name }

// IsQualified reports whether id has the form of one of an entry, a step or a session, followed by a project's name.
func IsQualified(id string) bool {
	own, _, isCut := strings.Cut(id, "@")
	return isCut && entries.LooksLikeID(own)
}

// MeansID is [IsQualified] for what may also be any string. A mail address may look like
// an entry's id, so that form counts only if there is such a project.
func MeansID(ctx context.Context, l *txn.Ledger, s string) bool {
	if !IsQualified(s) {
		return false
	}
	own, name, _ := strings.Cut(strings.TrimSpace(s), "@")
	if !ledger.IsHex(own) || !l.IsPerson() {
		return true
	}
	all, _ := List(ctx, l.WithoutNotes()) // the operation meets the same error
	return slices.ContainsFunc(all, func(p Project) bool { return p.mayBeCalled(name) })
}

func (p Project) mayBeCalled(name string) bool {
	return p.Name == name || strings.HasSuffix(spelled(p.Root), "/"+strings.TrimPrefix(spelled(name), "/"))
}

// resolve returns the project of a qualified id, and the id within it. A name
// that has since become too short is ambiguous, and one that is longer than need be still holds.
func (s *survey) resolve(id string) (p *project, own string, err error) {
	own, name, _ := strings.Cut(strings.TrimSpace(id), "@")
	var names []string
	for _, each := range s.shown() {
		if each.Name == name {
			p, names = each, []string{name}
			break
		}
		if each.mayBeCalled(name) {
			p, names = each, append(names, each.Name)
		}
	}
	switch {
	case p == nil:
		return nil, "", ledger.NotFoundf("no project is called %q; baton sessions --everywhere names them", name)
	case len(names) > 1:
		return nil, "", ledger.NotFoundf(
			"several projects are called %q; use one of: %s", name, strings.Join(names, ", "))
	case !store.Exists(p.ledger.StoreDir):
		return nil, "", ledger.NotFoundf("the cache of %s has been dropped, and its ids with it; search again", p.Root)
	}
	return p, own, nil
}
