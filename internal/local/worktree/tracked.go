package worktree

import (
	"context"
	"path/filepath"
	"strings"
)

// Tracked returns those of some files, by absolute path, that git tracks. If git fails, that is none.
func (w Worktree) Tracked(ctx context.Context, paths []string) (tracked []string) {
	if !w.InGit() || len(paths) == 0 {
		return nil
	}
	args := []string{"ls-files", "-z", "--"}
	for _, path := range paths {
		rel, _ := w.relative(path)
		args = append(args, ":(literal)"+rel)
	}
	out, err := w.git(ctx, args...)
	if err != nil {
		return nil
	}
	for rel := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		tracked = append(tracked, filepath.Join(w.Root, rel))
	}
	return tracked
}
