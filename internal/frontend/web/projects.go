package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/baton/baton/internal/ops/overview"
	"github.com/baton/baton/internal/ops/txn"
)

// This file has the page of all a person's projects, which only baton ui serves.

// otherFolder is where the pages of a person's other projects lie, each in a folder of its own.
const otherFolder = "in/"

type projectRow struct {
	overview.Overview
	Path string // of its pages
}

type mineData struct {
	Projects []projectRow
	Older    []projectRow // of which only the name and the folder are known
}

// loadMine describes the latest projects, and only names the rest, since each costs about as much as a brief.
func loadMine(q *request) (any, error) {
	const described = 12
	if q.local == nil {
		return nil, failure{http.StatusNotFound, "There is no such page."}
	}
	list, rest, err := overview.OfAll(q.r.Context(), q.ledger, described)
	var data mineData
	for _, o := range list {
		data.Projects = append(data.Projects, projectRow{o, q.local.pathOf(o.Project, o.Root)})
	}
	for _, p := range rest {
		named := overview.Overview{Project: p.Name, Root: p.Root}
		data.Older = append(data.Older, projectRow{named, q.local.pathOf(p.Name, p.Root)})
	}
	return data, err
}

// pathOf returns the address of a project's pages, and serves them from then on. So no address names a folder.
func (l *Local) pathOf(name, root string) string {
	id := fmt.Sprintf("%.4x", sha256.Sum256([]byte(root)))
	other := l.visit
	other.Project = name
	other.Open = func(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
		opts.Dir = root
		return l.visit.Open(ctx, opts)
	}
	l.others.Store(id, other)
	return l.folder + otherFolder + id + "/"
}

// visitFor returns the project that a path is in, and the rest of the path.
func (l *Local) visitFor(path string) (Visit, string) {
	within, isOther := strings.CutPrefix(path, otherFolder)
	id, rest, hasRest := strings.Cut(within, "/")
	stored, _ := l.others.Load(id)
	if other, isKnown := stored.(Visit); isOther && hasRest && isKnown {
		return other, rest
	}
	return l.visit, path
}
