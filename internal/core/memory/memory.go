// Package memory is Anthropic's memory tool, version memory_20250818: what each command
// answers, and which files it changes. It is pure. A folder exists while it holds a file.
package memory

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/secret"
)

// A Command is the input of one use of the tool.
type Command struct {
	Command    string
	Path       string
	ViewRange  []int
	FileText   *string
	OldStr     string
	NewStr     string
	InsertLine *int
	InsertText *string
	OldPath    string
	NewPath    string
}

// Writes reports whether c may change a file.
func (c Command) Writes() bool {
	return slices.Contains([]string{"create", "str_replace", "insert", "delete", "rename"}, c.Command)
}

// A File is one that exists.
type File struct {
	Path string
	Size int
}

// Files are the memory as it stands.
type Files interface {
	Read(path string) (text string, ok bool, err error)
	// Below returns up to limit (0: all) of the files at any depth in a folder, sorted by path.
	Below(folder string, limit int) ([]File, error)
}

// A Change gives a file a text, or with nil deletes it.
type Change struct {
	Path string
	Text *string
}

// A Failure is the reply to a command that could not be carried out. It is for the model.
type Failure string

func (f Failure) Error() string { return string(f) }

func failf(format string, args ...any) error {
	return Failure(secret.Redact(fmt.Sprintf(format, args...)))
}

func missing(parameter string) error {
	return failf("Error: The `%s` parameter is missing or empty", parameter)
}

// Run returns the reply to a command, and the changes that make it true. Its error is
// a [Failure], or one from files.
func Run(files Files, c Command) (reply string, changes []Change, err error) {
	do := map[string]func(*run, string, Command) (string, error){
		"view": (*run).view, "create": (*run).create, "str_replace": (*run).replace,
		"insert": (*run).insert, "delete": (*run).delete, "rename": (*run).rename,
	}[c.Command]
	if do == nil {
		return "", nil, failf("Error: Unknown command %q. Use view, create, str_replace, insert, delete or rename.", c.Command)
	}
	parameter, given := "path", c.Path
	if c.Command == "rename" {
		parameter, given = "old_path", c.OldPath
	}
	at, err := confine(parameter, given)
	if err != nil {
		return "", nil, err
	}
	r := &run{Files: files}
	if reply, err = do(r, at, c); err != nil {
		return "", nil, err
	}
	return reply, r.changes, nil
}

type run struct {
	Files
	changes []Change
}

// write returns the text as it will be stored.
func (r *run) write(at, text string) string {
	text = secret.RedactData(text)
	r.changes = append(r.changes, Change{at, &text})
	return text
}

// tree returns the file at a path, or up to limit of those in the folder there.
func (r *run) tree(at string, limit int) ([]File, error) {
	if text, ok, err := r.Read(at); ok || err != nil {
		return []File{{at, len(text)}}, err
	}
	return r.Below(at, limit)
}

// vacant returns taken if something is at a path, and fails too if a file is where a folder would have to be.
func (r *run) vacant(at string, taken error) error {
	if found, err := r.tree(at, 1); err != nil || len(found) > 0 || at == Root {
		return cmp.Or(err, taken)
	}
	for above := path.Dir(at); above != Root; above = path.Dir(above) {
		if _, ok, err := r.Read(above); ok || err != nil {
			return cmp.Or(err, failf("Error: The path %s is a file, so nothing can be put inside it", above))
		}
	}
	return nil
}

func absent(at string) error { return failf("Error: The path %s does not exist", at) }

func (r *run) create(at string, c Command) (string, error) {
	if c.FileText == nil {
		return "", missing("file_text")
	}
	if err := r.vacant(at, failf("Error: File %s already exists", at)); err != nil {
		return "", err
	}
	r.write(at, *c.FileText)
	return "File created successfully at: " + at, nil
}

func (r *run) replace(at string, c Command) (string, error) {
	if c.OldStr == "" {
		return "", missing("old_str")
	}
	text, ok, err := r.Read(at)
	if !ok {
		return "", cmp.Or(err, failf("%v. Please provide a valid path.", absent(at)))
	}
	lines, count := occurrences(text, c.OldStr)
	switch {
	case count == 0:
		return "", failf("No replacement was performed, old_str `%s` did not appear verbatim in %s.", c.OldStr, at)
	case count > 1:
		numbers := make([]string, len(lines))
		for i, n := range lines {
			numbers[i] = strconv.Itoa(n)
		}
		return "", failf("No replacement was performed. Multiple occurrences of old_str `%s` in lines: %s. Please ensure it is unique", c.OldStr, strings.Join(numbers, ", "))
	}
	edited := strings.Split(r.write(at, strings.Replace(text, c.OldStr, c.NewStr, 1)), "\n")
	return "The memory file has been edited. Here is the snippet showing the change (with line numbers):" +
		numbered(edited, lines[0]-2, lines[0]+strings.Count(c.NewStr, "\n")+2), nil
}

// occurrences returns the lines on which part starts, each once, and how often it does.
func occurrences(text, part string) (lines []int, count int) {
	for line := 1; ; count++ {
		before, after, found := strings.Cut(text, part)
		if !found {
			return slices.Compact(lines), count
		}
		line += strings.Count(before, "\n")
		lines = append(lines, line)
		line, text = line+strings.Count(part, "\n"), after
	}
}

func (r *run) insert(at string, c Command) (string, error) {
	switch {
	case c.InsertLine == nil:
		return "", missing("insert_line")
	case c.InsertText == nil:
		return "", missing("insert_text")
	}
	text, ok, err := r.Read(at)
	if !ok {
		return "", cmp.Or(err, absent(at))
	}
	lines := strings.Split(text, "\n")
	if *c.InsertLine < 0 || *c.InsertLine > len(lines) {
		return "", failf("Error: Invalid `insert_line` parameter: %d. It should be within the range of lines of the file: [0, %d]", *c.InsertLine, len(lines))
	}
	r.write(at, strings.Join(slices.Insert(lines, *c.InsertLine, strings.TrimSuffix(*c.InsertText, "\n")), "\n"))
	return "The file " + at + " has been edited.", nil
}

// remove deletes the file or the folder at a path, and returns what was there.
func (r *run) remove(at, verb string) ([]File, error) {
	if at == Root {
		return nil, failf("Error: The directory %s itself cannot be %s", Root, verb)
	}
	found, err := r.tree(at, 0)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, absent(at))
	}
	for _, f := range found {
		r.changes = append(r.changes, Change{Path: f.Path})
	}
	return found, nil
}

func (r *run) delete(at string, _ Command) (string, error) {
	_, err := r.remove(at, "deleted")
	return "Successfully deleted " + at, err
}

func (r *run) rename(from string, c Command) (string, error) {
	to, err := confine("new_path", c.NewPath)
	if err != nil {
		return "", err
	}
	moved, err := r.remove(from, "renamed")
	if err == nil {
		err = r.vacant(to, failf("Error: The destination %s already exists", to))
	}
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(to, from+"/") {
		return "", failf("Error: The directory %s cannot be moved into itself", from)
	}
	for _, f := range moved {
		text, _, err := r.Read(f.Path)
		if err != nil {
			return "", err
		}
		r.write(to+strings.TrimPrefix(f.Path, from), text)
	}
	return "Successfully renamed " + from + " to " + to, nil
}
