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

// A Survey is the worktree's files at one moment. It reads them when it is first asked, and
// gives the same answers from then on.
type Survey struct {
	// Scan returns the scan of the worktree.
	Scan func() (*worktree.Scan, error)
	// Status may be set, before the first scan, by an operation that asks git for the status anyway.
	// The scan then uses it, and does not ask git again.
	Status func() (worktree.Status, error)

	ctx       context.Context
	manifests map[string]manifestResult // by the paths that were asked for
}

type manifestResult struct {
	manifest *receipt.Manifest
	err      error
}

// NewSurvey returns a survey that has read nothing yet. It leaves out baton's own files:
// the store, the spool, envelopes and backups.
func (l *Ledger) NewSurvey(ctx context.Context) *Survey {
	s := &Survey{ctx: ctx, manifests: map[string]manifestResult{}}
	s.Scan = sync.OnceValues(func() (*worktree.Scan, error) {
		return l.Tree.Scan(ctx, worktree.ScanOptions{
			LeaveOut: IsExported,
			Skip:     []string{l.StoreDir, string(spool.In(l.Tree.Root))},
			Status:   s.Status,
		})
	})
	return s
}

// Manifest returns the manifest of the files at paths, or of all files if there are no paths.
func (s *Survey) Manifest(paths []string) (*receipt.Manifest, error) {
	key := strings.Join(paths, "\x00")
	result, ok := s.manifests[key]
	if !ok {
		result.manifest, result.err = s.newManifest(paths)
		s.manifests[key] = result
	}
	return result.manifest, result.err
}

func (s *Survey) newManifest(paths []string) (*receipt.Manifest, error) {
	scan, err := s.Scan()
	if err != nil {
		return nil, err
	}
	files, err := scan.Files(s.ctx, paths)
	if err != nil {
		return nil, err
	}
	return receipt.NewManifest(files), nil
}

// EmptyAmong returns the first of paths at which there is no file. It skips those that it cannot read.
func (s *Survey) EmptyAmong(paths []string) (string, bool) {
	for _, path := range paths {
		m, err := s.Manifest([]string{path})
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
