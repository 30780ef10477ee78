package explain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/txn"
)

// The limits of a question about lines.
const (
	maxFileSize = 16 << 20
	maxSpan     = 5000
)

// A target is what is asked about.
type target struct {
	path     string   // from the top of the worktree
	lines    []string // all of the file's, or nil if the question is not about lines
	from, to int
}

// position is what may follow a path. Most programs print a line or a range, each end with a column or not.
// Microsoft's print (LINE,COLUMN), and a link to a repository has #LFROM-LTO. Compilers and grep go on after a colon.
var position = pattern.Lazy(
	`^(?::(\d+)(?::\d+)?(?:-(\d+)(?::\d+)?)?|\((\d+)(?:,\d+)?\)|#L(\d+)(?:-L?(\d+))?)(?::.*)?$`)

func targetOf(l *txn.Ledger, where string) (target, error) {
	name, from, to := split(l, where)
	if err := checkEnd(l, name); err != nil {
		return target{}, err
	}
	path, err := l.RelativePath(name)
	if err != nil || from == "" {
		return target{path: path}, err
	}
	if resolved, err := filepath.EvalSymlinks(l.Abs(name)); err == nil { // git blames a link's own text
		path, err = l.RelativePath(resolved)
		if err != nil {
			return target{}, err
		}
	}
	t := target{path: path}
	t.from, _ = strconv.Atoi(from) // too large a number gives the largest
	t.to, _ = strconv.Atoi(cmp.Or(to, from))
	t.lines, err = linesOf(l, path)
	switch {
	case err != nil:
		return t, err
	case t.from == 0:
		return t, ledger.Invalidf("there is no line 0 in %s; lines count from 1", path)
	case t.to < t.from:
		return t, ledger.Invalidf("the range %s-%s ends before it starts; give the first line first", from, to)
	case t.to > len(t.lines):
		return t, ledger.Invalidf("there is no line %s in %s, which has %s",
			cmp.Or(to, from), path, text.Count(len(t.lines), "line"))
	case t.to-t.from >= maxSpan:
		return t, ledger.Invalidf("the range %s-%s has over %d lines; ask about fewer", from, to, maxSpan)
	}
	return t, nil
}

// split returns the path in where, and its lines if it has any. A name may itself end like a position,
// so the longest one that exists wins, and else the shortest.
func split(l *txn.Ledger, where string) (name, from, to string) {
	name, exists := spelled(l, where)
	for end := len(where) - 1; end > 0 && !exists; end-- {
		m := position().FindStringSubmatch(where[end:])
		if m == nil {
			continue
		}
		name, exists = spelled(l, where[:end])
		from, to = cmp.Or(m[1], m[3], m[4]), cmp.Or(m[2], m[5])
	}
	return name, from, to
}

// checkEnd refuses a name that is not there, but is that of a file with a colon and more.
func checkEnd(l *txn.Ledger, name string) error {
	_, exists := spelled(l, name)
	file, rest, hasColon := strings.Cut(name, ":")
	if exists || !hasColon {
		return nil
	}
	if info, err := os.Stat(l.Abs(file)); err == nil && info.Mode().IsRegular() {
		return ledger.Invalidf("%q is not a line of %s; give a number such as 42, or a range such as 40-60", rest, file)
	}
	return nil
}

// spelled returns a path with slashes in the place of backslashes, unless a file has those in its name.
func spelled(l *txn.Ledger, path string) (name string, exists bool) {
	for _, name = range []string{path, strings.ReplaceAll(path, `\`, "/")} {
		if _, err := os.Lstat(l.Abs(name)); err == nil {
			return name, true
		}
	}
	return name, false
}

// linesOf reads a text file of the worktree.
func linesOf(l *txn.Ledger, path string) ([]string, error) {
	abs := filepath.Join(l.Tree.Root, path)
	info, err := os.Stat(abs)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ledger.NotFoundf("there is no file %s; to ask about one that is gone, give no line", path)
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	case !info.Mode().IsRegular():
		return nil, ledger.Invalidf("%s is not a file, so it has no lines; leave out the number", path)
	case info.Size() > maxFileSize:
		return nil, ledger.Invalidf("%s is over %d MiB; ask about it without a line", path, maxFileSize>>20)
	case !l.Tree.Owns(filepath.Dir(abs)):
		return nil, ledger.Invalidf("%s is in another repository; run baton why there", path)
	}
	content, err := os.ReadFile(abs)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	decoded := decode(string(content))
	if strings.Contains(decoded, "\x00") {
		return nil, ledger.Invalidf("%s is a binary file, so it has no lines; leave out the number", path)
	}
	return splitLines(decoded), nil
}

func decode(content string) string {
	decoded, _ := io.ReadAll(text.Decoded(strings.NewReader(content))) // it replaces what it cannot decode
	return string(decoded)
}

func splitLines(content string) []string {
	lines := []string{}
	for line := range strings.Lines(content) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}
