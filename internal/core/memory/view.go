package memory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxLines = 999_999

func (r *run) view(at string, c Command) (string, error) {
	text, isFile, err := r.Read(at)
	if err != nil {
		return "", err
	}
	if isFile {
		return viewFile(at, text, c.ViewRange)
	}
	files, err := r.Below(at, 0)
	if err != nil {
		return "", err
	}
	if len(files) == 0 && at != Root {
		return "", failf("The path %s does not exist. Please provide a valid path.", at)
	}
	return viewFolder(at, files), nil
}

func viewFile(at, text string, span []int) (string, error) {
	lines := strings.Split(text, "\n")
	if len(lines) > maxLines {
		return "", failf("File %s exceeds maximum line limit of 999,999 lines.", at)
	}
	first, last := 1, len(lines)
	if len(span) == 2 {
		first = span[0]
		if span[1] != -1 { // -1 stands for the last line
			last = span[1]
		}
	}
	if len(span) != 0 && len(span) != 2 || max(first, 1) > min(last, len(lines)) {
		return "", failf("Error: Invalid `view_range` parameter: %s. "+
			"It should be a first and a last line within the file: [1, %d]",
			strings.ReplaceAll(fmt.Sprint(span), " ", ", "), len(lines))
	}
	return "Here's the content of " + at + " with line numbers:" + numbered(lines, first, last), nil
}

// numbered returns those of the lines first to last, from 1, that exist, each after a line break.
func numbered(lines []string, first, last int) string {
	var b strings.Builder
	for n := max(first, 1); n <= min(last, len(lines)); n++ {
		fmt.Fprintf(&b, "\n%6d\t%s", n, lines[n-1])
	}
	return b.String()
}

// viewFolder lists a folder two levels deep. The size of a folder is that of all that is in it.
func viewFolder(at string, files []File) string {
	sizes := map[string]int{at: 0}
	for _, f := range files {
		sizes[at] += f.Size
		names := strings.SplitAfter(strings.TrimPrefix(f.Path, at+"/"), "/")
		item := at + "/"
		for _, name := range names[:min(len(names), 2)] {
			if strings.HasPrefix(name, ".") || strings.TrimSuffix(name, "/") == "node_modules" {
				break
			}
			item += name
			sizes[item] += f.Size
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Here're the files and directories up to 2 levels deep in %s, "+
		"excluding hidden items and node_modules:", at)
	for _, item := range slices.Sorted(maps.Keys(sizes)) {
		fmt.Fprintf(&b, "\n%s\t%s", size(sizes[item]), item)
	}
	return b.String()
}

// size words a number of bytes like 0B, 2K or 5.5M.
func size(bytes int) string {
	n, unit := float64(bytes), 0
	for ; n >= 1024 && unit < 3; unit++ {
		n /= 1024
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") + "BKMG"[unit:unit+1]
}
