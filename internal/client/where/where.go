// Package where finds the files and folders that clients name.
package where

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/sys/zstdfile"
)

// Glob returns the paths below dir that match a slash-separated pattern. The name
// of dir itself is never read as a pattern, and what is unreadable is left out.
func Glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// FromURL returns the path of a file URL. Anything else comes back as it is.
func FromURL(p string) string {
	u, err := url.Parse(p)
	if err != nil || u.Scheme != "file" {
		return p
	}
	return FromURLPath(u.Path)
}

// FromURLPath returns a Windows path that is spelled as in a URL, such as "/c:/Users", as git
// spells it: "C:/Users". Editors also give the drive in lower case. Any other path comes back as it is.
func FromURLPath(p string) string {
	rest := strings.TrimPrefix(p, "/")
	isDrive := len(rest) > 2 && unicode.IsLetter(rune(rest[0])) && rest[1] == ':' && (rest[2] == '/' || rest[2] == '\\')
	if !isDrive {
		return p
	}
	return strings.ToUpper(rest[:1]) + rest[1:]
}

// Named returns the paths whose file name contains part.
func Named(paths []string, part string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.Contains(filepath.Base(path), part) })
}

// FirstLine returns the first line of a file, or nil if it cannot be read.
func FirstLine(path string) []byte {
	content, err := Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = content.Close() }()
	line, err := jsonl.NewReader(content).Next()
	if err != nil {
		return nil
	}
	return line.Data
}

// Open opens a regular file's content, which is decompressed if need be.
func Open(path string) (io.ReadCloser, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would block
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if !zstdfile.Is(path) {
		return f, nil
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(zstdfile.NewReader(f, info.Size()), 0, math.MaxInt64), f}, nil
}

// IsUUID reports whether a file's name has the shape of a UUID.
func IsUUID(name string) bool { return len(name) == 36 && strings.Count(name, "-") == 4 }

// SessionIn returns the UUID with which the name of a JSON Lines transcript ends, or "". The
// path may be of any system, and may have other words before it.
func SessionIn(path string) string {
	name, isTranscript := strings.CutSuffix(strings.TrimSpace(path), ".jsonl")
	id := name[strings.LastIndexAny(name, `/\_ `)+1:]
	if !isTranscript || !IsUUID(id) {
		return ""
	}
	return id
}

// FirstFolder returns the path of the first of some URLs that is a file's, or "".
func FirstFolder(urls ...string) string {
	for _, u := range urls {
		if strings.HasPrefix(u, "file:") {
			return FromURL(u)
		}
	}
	return ""
}
