package txn

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/worktree"
)

// A Survey is the worktree's files at one moment: that at which it is first asked.
type Survey struct {
	Scan      func() (*worktree.Scan, error)
	Status    func() (worktree.Status, error) // if the operation asks git for that anyway
	ctx       context.Context
	manifests map[string]*receipt.Manifest
	failed    map[string]error
}

func (l *Ledger) NewSurvey(ctx context.Context) *Survey {
	s := &Survey{ctx: ctx, manifests: map[string]*receipt.Manifest{}, failed: map[string]error{}}
	s.Scan = sync.OnceValues(func() (*worktree.Scan, error) {
		return l.Tree.Scan(ctx, worktree.ScanOptions{Overlook: IsExported, Skip: []string{l.StoreDir, string(spool.In(l.Tree.Root))}, Status: s.Status})
	})
	return s
}

// Manifest returns that of the files at paths, or of all if there are none.
func (s *Survey) Manifest(paths []string) (*receipt.Manifest, error) {
	key := strings.Join(paths, "\x00")
	if s.manifests[key] == nil && s.failed[key] == nil {
		scan, err := s.Scan()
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

// EmptyAmong returns the first of paths at which there is no file.
func (s *Survey) EmptyAmong(paths []string) (string, bool) {
	for _, path := range paths {
		if m, err := s.Manifest([]string{path}); err == nil && m.Count == 0 {
			return path, true
		}
	}
	return "", false
}

// IsExported reports whether a file is an envelope or a backup.
func IsExported(file io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(file, 64))
	return envelope.Written(start) || backup.Looks(start)
}
