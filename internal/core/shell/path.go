package shell

import (
	"path"
	"strings"
)

// Paths in a transcript are those of the machine that wrote it, which need not
// be of this machine's kind. They are handled as text, with forward slashes.

// Slash returns p with forward slashes, if it is a Windows path.
func Slash(p string) string {
	if isWindows(p) {
		return strings.ReplaceAll(p, `\`, "/")
	}
	return p
}

func isWindows(p string) bool { return len(p) > 2 && p[1] == ':' || strings.HasPrefix(p, `\\`) }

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

// Within returns p relative to dir, if it is dir or lies below it. Case does not count in a Windows
// path: Gemini CLI keeps the project's in lower case, and VS Code its drive.
func Within(dir, p string) (string, bool) {
	anyCase := isWindows(dir)
	dir, p = strings.TrimSuffix(Slash(dir), "/"), Slash(p)
	start := p[:min(len(dir), len(p))]
	if start != dir && (!anyCase || !strings.EqualFold(start, dir)) {
		return p, false
	}
	if len(p) == len(start) {
		return ".", true
	}
	rel, ok := strings.CutPrefix(p, start+"/")
	return rel, ok && dir != ""
}
