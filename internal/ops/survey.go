package ops

import (
	"context"
	"strings"
	"sync"

	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/worktree"
)

// A survey is the worktree's files at one moment: that at which it is first asked.
type survey struct {
	scan      func() (*worktree.Scan, error)
	status    func() (worktree.Status, error) // if the operation asks git for that anyway
	ctx       context.Context
	manifests map[string]*receipt.Manifest
	failed    map[string]error
}

func (l *Ledger) survey(ctx context.Context) *survey {
	s := &survey{ctx: ctx, manifests: map[string]*receipt.Manifest{}, failed: map[string]error{}}
	s.scan = sync.OnceValues(func() (*worktree.Scan, error) {
		return l.tree.Scan(ctx, worktree.ScanOptions{Overlook: isExported, Skip: []string{l.dir, string(spool.In(l.tree.Root))}, Status: s.status})
	})
	return s
}

// manifest returns that of the files at paths, or of all if there are none.
func (s *survey) manifest(paths []string) (*receipt.Manifest, error) {
	key := strings.Join(paths, "\x00")
	if s.manifests[key] == nil && s.failed[key] == nil {
		scan, err := s.scan()
		var files []worktree.File
		if err == nil {
			files, err = scan.Files(s.ctx, paths)
		}
		if s.failed[key] = err; err == nil {
			s.manifests[key] = receipt.NewManifest(files)
		}
	}
	return s.manifests[key], s.failed[key]
}

// emptyAmong returns the first of paths at which there is no file.
func (s *survey) emptyAmong(paths []string) (string, bool) {
	for _, path := range paths {
		if m, err := s.manifest([]string{path}); err == nil && m.Count == 0 {
			return path, true
		}
	}
	return "", false
}
