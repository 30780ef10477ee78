// Package survey reads the worktree's files at most once for an operation, and leaves out baton's own.
package survey

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/worktree"
)

// A Survey is the worktree's files at one moment. It reads them when it is first asked, and
// gives the same answers from then on.
type Survey struct {
	// Scan returns the scan of the worktree.
	Scan func() (*worktree.Scan, error)
	// Status returns git's status.
	Status func() (worktree.Status, error)
	// SharesStatus may be set, before the first scan, by an operation that calls Status anyway.
	// The scan then uses that, and does not ask git again.
	SharesStatus bool

	ctx       context.Context
	manifests map[manifestKey]manifestResult
}

type manifestKey struct {
	paths  string
	glance bool
}

type manifestResult struct {
	manifest *receipt.Manifest
	err      error
}

// New returns a survey of tree that has read nothing yet. It leaves out baton's own files:
// the store, the spool, envelopes and backups.
func New(ctx context.Context, tree *worktree.Worktree, storeDir string) *Survey {
	s := &Survey{ctx: ctx, manifests: map[manifestKey]manifestResult{}}
	s.Status = sync.OnceValues(func() (worktree.Status, error) { return tree.Status(ctx) })
	s.Scan = sync.OnceValues(func() (*worktree.Scan, error) {
		own := []string{storeDir, filepath.Join(tree.Root, spool.Folder)}
		opts := worktree.ScanOptions{LeaveOut: IsExported, Skip: own}
		if s.SharesStatus {
			opts.Status = s.Status
		}
		return tree.Scan(ctx, opts)
	})
	return s
}

// Manifest returns the manifest of the files at paths, or of all files if there are no paths.
func (s *Survey) Manifest(paths []string) (*receipt.Manifest, error) { return s.manifest(paths, false) }

// Glance is [Survey.Manifest] without reading large files, which is often enough for a comparison.
func (s *Survey) Glance(paths []string) (*receipt.Manifest, error) { return s.manifest(paths, true) }

func (s *Survey) manifest(paths []string, glance bool) (*receipt.Manifest, error) {
	key := manifestKey{strings.Join(paths, "\x00"), glance}
	result, ok := s.manifests[key]
	if !ok {
		result.manifest, result.err = s.newManifest(paths, glance)
		s.manifests[key] = result
	}
	return result.manifest, result.err
}

func (s *Survey) newManifest(paths []string, glance bool) (*receipt.Manifest, error) {
	scan, err := s.Scan()
	if err != nil {
		return nil, err
	}
	list := scan.Files
	if glance {
		list = scan.Glance
	}
	files, err := list(s.ctx, paths)
	if err != nil {
		return nil, err
	}
	return receipt.NewManifest(files), nil
}

// EmptyAmong returns the first of paths at which there is no file. It skips those that it cannot read.
func (s *Survey) EmptyAmong(paths []string) (string, bool) {
	for _, path := range paths {
		m, err := s.Glance([]string{path})
		if err != nil {
			continue
		}
		if m.Count == 0 {
			return path, true
		}
	}
	return "", false
}

// IsExported reports whether a file is an envelope or a backup, by its first bytes.
func IsExported(file io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(file, 64))
	return envelope.LooksSealed(start) || backup.Looks(start)
}
