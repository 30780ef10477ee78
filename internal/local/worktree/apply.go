package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// Fits reports whether the files already have a patch's changes. If they do not,
// it fails unless [Worktree.Apply] could make them.
func (w Worktree) Fits(ctx context.Context, patch []byte) (applied bool, err error) {
	_, forwardErr := w.pipe(ctx, string(patch), "apply", "--check", "--whitespace=nowarn")
	_, reverseErr := w.pipe(ctx, string(patch), "apply", "--check", "--whitespace=nowarn", "--reverse")
	applies := forwardErr == nil
	reverts := reverseErr == nil
	if !applies && !reverts {
		return false, fmt.Errorf("its patch does not fit the files here (%w)", forwardErr)
	}
	if applies != reverts {
		return reverts, nil
	}
	// It applies both ways, as a change of mode does, or the removal of one of several equal lines.
	return w.endsAs(ctx, sections(string(patch)))
}

// endsAs reports whether each file has the content and the mode that its section ends with.
func (w Worktree) endsAs(ctx context.Context, all []section) (bool, error) {
	scan, err := w.Scan(ctx, ScanOptions{})
	if err != nil {
		return false, err
	}
	for _, s := range all {
		if !filepath.IsLocal(s.path) {
			return false, nil
		}
		files, err := scan.Files(ctx, []string{s.path})
		if err != nil || len(files) != 1 {
			return false, err
		}
		if !s.produces(files[0]) {
			return false, nil
		}
	}
	return true, nil
}

// produces reports whether f has the new mode and the new object id that the section's header gives, if any.
func (s section) produces(f File) bool {
	mode, id, _ := strings.Cut(f.Content, " ")
	if strings.Contains(s.header, "new mode ") && !strings.Contains(s.header, "new mode "+mode) {
		return false
	}
	return !strings.Contains(s.header, "index ") || strings.Contains(s.header, ".."+id)
}

// Touched returns the paths that a patch would write.
func (w Worktree) Touched(ctx context.Context, patch []byte) ([]string, error) {
	out, err := w.pipe(ctx, string(patch), "apply", "--numstat", "-z")
	var paths []string
	for line := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		fields := strings.SplitN(line, "\t", 3)
		paths = append(paths, fields[len(fields)-1])
	}
	return paths, err
}

// Apply makes all of a patch's changes to the files, or none. It stages nothing.
func (w Worktree) Apply(ctx context.Context, patch []byte) error {
	_, err := w.pipe(ctx, string(patch), "apply", "--whitespace=nowarn")
	return err
}
