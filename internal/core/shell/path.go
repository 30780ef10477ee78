package shell

import (
	"path"
	"strings"
)

// Paths in a transcript are those of the machine that wrote it, which need not
// be of this machine's kind. They are handled as text, with forward slashes.

// Slash returns p with forward slashes, if it is a Windows path.
func Slash(p string) string {
	if len(p) > 2 && p[1] == ':' || strings.HasPrefix(p, `\\`) {
		return strings.ReplaceAll(p, `\`, "/")
	}
	return p
}

// IsAbs reports whether p is absolute on Unix or on Windows.
func IsAbs(p string) bool {
	p = Slash(p)
	return strings.HasPrefix(p, "/") || len(p) > 2 && p[1:3] == ":/"
}

// Join returns p as seen from dir.
func Join(dir, p string) string {
	if IsAbs(p) {
		return path.Clean(Slash(p))
	}
	return path.Clean(Slash(path.Join(Slash(dir), p)))
}

// Within returns p relative to dir, if it is dir or lies below it.
func Within(dir, p string) (string, bool) {
	dir, p = strings.TrimSuffix(Slash(dir), "/"), Slash(p)
	if p == dir {
		return ".", true
	}
	rel, ok := strings.CutPrefix(p, dir+"/")
	return rel, ok && dir != ""
}
