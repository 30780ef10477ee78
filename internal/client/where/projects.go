package where

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
)

// InProjects lists the transcripts that keepFile accepts, in the folders of dir that keepFolder does.
func InProjects(dir string, keepFolder, keepFile func(name string) bool) []string {
	var paths []string
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		if keepFolder(folder.Name()) {
			paths = append(paths, TranscriptsIn(filepath.Join(dir, folder.Name()), keepFile)...)
		}
	}
	return paths
}

// TranscriptsIn lists the JSON Lines files of a folder that keep accepts.
// It sorts only the names that it keeps. A hook looks for one among thousands.
func TranscriptsIn(dir string, keep func(file string) bool) []string {
	folder, err := os.Open(dir + string(filepath.Separator) + ".") // a pipe then fails, and does not block
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0) // those before an error still count
	var paths []string
	for _, name := range names {
		if strings.HasSuffix(name, ".jsonl") && keep(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	slices.Sort(paths)
	return paths
}

// Slug names a folder as Claude Code and Qwen Code do: with a dash for each UTF-16 code unit
// that is no ASCII letter or digit.
func Slug(dir string) string {
	var b strings.Builder
	for _, c := range utf16.Encode([]rune(dir)) {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			c = '-'
		}
		b.WriteByte(byte(c))
	}
	return b.String()
}
