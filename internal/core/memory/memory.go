// Package memory is Anthropic's memory tool, version memory_20250818: what each command
// answers, and which files it changes. It is pure. A folder exists while it holds a file.
package memory

import (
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
	do, ok := commands[c.Command]
	if !ok {
		return "", nil, failf("Error: Unknown command %q. "+
			"Use view, create, str_replace, insert, delete or rename.", c.Command)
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
	reply, err = do(r, at, c)
	if err != nil {
		return "", nil, err
	}
	return reply, r.changes, nil
}

// commands holds the function of each command. It gets the clean form of the path to act on.
var commands = map[string]func(r *run, at string, c Command) (reply string, err error){
	"view":        (*run).view,
	"create":      (*run).create,
	"str_replace": (*run).replace,
	"insert":      (*run).insert,
	"delete":      (*run).delete,
	"rename":      (*run).rename,
}

// A run is one command in progress. Its reads do not see its own changes.
type run struct {
	Files
	changes []Change
}

// write gives a file a text, and returns that as it will be stored.
func (r *run) write(at, text string) string {
	text = secret.RedactData(text)
	r.changes = append(r.changes, Change{at, &text})
	return text
}

// tree returns the file at a path, or up to limit of those in the folder there.
func (r *run) tree(at string, limit int) ([]File, error) {
	text, isFile, err := r.Read(at)
	if err != nil {
		return nil, err
	}
	if isFile {
		return []File{{Path: at, Size: len(text)}}, nil
	}
	return r.Below(at, limit)
}

// vacant checks that a file can be put at a path. It returns taken if something is
// there, and another failure if a file is where a folder would have to be.
func (r *run) vacant(at string, taken error) error {
	found, err := r.tree(at, 1)
	if err != nil {
		return err
	}
	if len(found) > 0 || at == Root {
		return taken
	}
	for above := path.Dir(at); above != Root; above = path.Dir(above) {
		_, isFile, err := r.Read(above)
		if err != nil {
			return err
		}
		if isFile {
			return failf("Error: The path %s is a file, so nothing can be put inside it", above)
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
	if err != nil {
		return "", err
	}
	if !ok {
		return "", failf("%v. Please provide a valid path.", absent(at))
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
		return "", failf("No replacement was performed. Multiple occurrences of old_str `%s` in lines: %s. "+
			"Please ensure it is unique", c.OldStr, strings.Join(numbers, ", "))
	}
	edited := r.write(at, strings.Replace(text, c.OldStr, c.NewStr, 1))
	first := lines[0]
	last := first + strings.Count(c.NewStr, "\n")
	snippet := numbered(strings.Split(edited, "\n"), first-2, last+2)
	return "The memory file has been edited. Here is the snippet showing the change (with line numbers):" + snippet, nil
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
		line += strings.Count(part, "\n")
		text = after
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
	if err != nil {
		return "", err
	}
	if !ok {
		return "", absent(at)
	}
	lines := strings.Split(text, "\n")
	if *c.InsertLine < 0 || *c.InsertLine > len(lines) {
		return "", failf("Error: Invalid `insert_line` parameter: %d. "+
			"It should be within the range of lines of the file: [0, %d]", *c.InsertLine, len(lines))
	}
	lines = slices.Insert(lines, *c.InsertLine, strings.TrimSuffix(*c.InsertText, "\n"))
	r.write(at, strings.Join(lines, "\n"))
	return "The file " + at + " has been edited.", nil
}

// remove deletes the file or the folder at a path, and returns what was there.
func (r *run) remove(at, verb string) ([]File, error) {
	if at == Root {
		return nil, failf("Error: The directory %s itself cannot be %s", Root, verb)
	}
	found, err := r.tree(at, 0)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, absent(at)
	}
	for _, f := range found {
		r.changes = append(r.changes, Change{Path: f.Path})
	}
	return found, nil
}

func (r *run) delete(at string, _ Command) (string, error) {
	if _, err := r.remove(at, "deleted"); err != nil {
		return "", err
	}
	return "Successfully deleted " + at, nil
}

func (r *run) rename(from string, c Command) (string, error) {
	to, err := confine("new_path", c.NewPath)
	if err != nil {
		return "", err
	}
	moved, err := r.remove(from, "renamed")
	if err != nil {
		return "", err
	}
	if err := r.vacant(to, failf("Error: The destination %s already exists", to)); err != nil {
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
