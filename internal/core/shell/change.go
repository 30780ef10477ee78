package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/shell/added"
)

// A Change is a file, or a folder, that was written or removed.
type Change struct {
	Path    string `json:"path"`
	Created bool   `json:"created,omitzero"`
	Removed bool   `json:"removed,omitzero"`
	// Delta is the [Delta] of an edit in place, or 0 if that is not known, as when
	// a whole file was written. It is made from text that is not redacted, so it
	// must stay out of envelopes and exports.
	Delta uint32 `json:"delta,omitzero"`
	// Lines stands for the lines that were added, if they are known. It must stay out of those too.
	Lines added.Lines `json:"lines,omitempty"`
}

// Changes returns the files that the script's own words say it changed. What a
// generator or a formatter touched without being told to is not among them.
func (s Script) Changes() []Change {
	var all []Change
	for _, c := range s.calls {
		written, removed := c.files()
		for i, arg := range slices.Concat(removed, written, c.writes) {
			if p := c.resolve(arg); p != dynamic && !strings.HasPrefix(p, "/dev/") {
				all = append(all, Change{Path: p, Removed: i < len(removed), Lines: c.copiedInput()})
			}
		}
		if oneOf(c.name(), "apply_patch applypatch") && c.dir != dynamic {
			all = append(all, PatchChanges(c.input+strings.Join(c.args[1:], "\n"), c.dir)...)
		}
	}
	return all
}

// copiedInput returns the lines that the call copies to its files: a here-document, or the words of echo.
func (c call) copiedInput() added.Lines {
	copied := ""
	switch {
	case oneOf(c.name(), "cat tee"):
		copied = c.input
	case c.name() == "echo":
		copied = strings.Join(c.args[1:], " ")
	}
	hasOption := c.name() == "echo" && strings.HasPrefix(copied, "-")
	if copied == "" || hasOption || strings.Contains(copied, dynamic) { // only the shell knew some of them
		return ""
	}
	if c.appends || c.name() == "tee" && slices.Contains(c.args, "-a") {
		return added.Of(added.Diff, "", copied)
	}
	return added.Of(added.File, "", copied)
}

// A VagueChange is a change of files that a script names only by a pattern, a variable or braces.
type VagueChange struct {
	Folder  string // the one that they are all below: gen for gen/*.go
	Pattern string // the rest, if it is a plain pattern: *.go
	Removed bool
}

// VagueChanges returns those that [Script.Changes] leaves out, as far as their folder is known.
func (s Script) VagueChanges() []VagueChange {
	var all []VagueChange
	for _, c := range s.calls {
		written, removed := c.files()
		for i, arg := range slices.Concat(removed, written, c.writes) {
			vague := strings.IndexAny(arg, dynamic+"*?{")
			if vague < 0 {
				continue
			}
			folder, _ := path.Split(arg[:vague])
			change := VagueChange{Folder: c.resolve(cmp.Or(folder, ".")), Removed: i < len(removed)}
			isPattern := !strings.ContainsAny(arg, dynamic+"{")
			if isPattern {
				change.Pattern = arg[len(folder):]
			}
			if change.Folder != dynamic && (isPattern || folder != "") { // a variable may hold any path
				all = append(all, change)
			}
		}
	}
	return all
}

func (c call) files() (written, removed []string) {
	name, operands := c.name(), c.operands("")
	if name == "git" && len(operands) > 0 && c.args[1] == operands[0] {
		name, operands = "git-"+operands[0], operands[1:]
	}
	switch {
	case oneOf(name, "rm git-rm") && !slices.Contains(c.args, "--cached"):
		return nil, operands
	case oneOf(name, "mv git-mv cp") && len(operands) == 2:
		from, to := operands[0], operands[1]
		if strings.HasSuffix(to, "/") || path.Ext(to) == "" && path.Ext(from) != "" {
			to = path.Join(to, path.Base(from))
		}
		if name == "cp" {
			return []string{to}, nil
		}
		return []string{to}, []string{from}
	case name == "tee":
		return operands, nil
	case oneOf(name, "sed perl") && c.inPlace():
		return c.editedInPlace(), nil
	}
	return c.manifests(), nil
}

func (c call) inPlace() bool {
	return slices.ContainsFunc(c.args[1:], func(arg string) bool {
		flags, ok := strings.CutPrefix(arg, "-")
		afterOthers := strings.TrimLeft(flags, "0Ernpl") // as in perl -pi
		return ok && (strings.HasPrefix(flags, "-in-place") || strings.HasPrefix(afterOthers, "i"))
	})
}

// editedInPlace returns the files of sed -i or perl -i: what follows the program.
func (c call) editedInPlace() []string {
	operands := slices.DeleteFunc(c.operands("-e"), func(arg string) bool { return arg == "" })
	if !slices.Contains(c.args, "-e") && len(operands) > 0 {
		return operands[1:]
	}
	return operands
}

// manifests returns the files that a package manager rewrites when it is told
// to add or drop a dependency.
func (c call) manifests() []string {
	operands := c.operands("")
	if len(operands) < 2 || slices.Contains(c.args, "-g") || slices.Contains(c.args, "--global") {
		return nil
	}
	switch name, verb := c.name(), operands[0]; {
	case name == "go" && verb == "get":
		return []string{"go.mod", "go.sum"}
	case oneOf(name, "npm pnpm yarn bun") && oneOf(verb, "add install i remove uninstall"):
		return []string{"package.json"}
	case name == "cargo" && oneOf(verb, "add remove"):
		return []string{"Cargo.toml"}
	case oneOf(name, "uv poetry") && oneOf(verb, "add remove"):
		return []string{"pyproject.toml"}
	}
	return nil
}

// PatchChanges returns the files that a patch for apply_patch names.
func PatchChanges(patch, dir string) []Change {
	var all []Change
	updating := false  // the lines are the hunks of the last file, which stays where it is
	start, end := 0, 0 // of the last file's hunks
	endFile := func() {
		if len(all) > 0 && !all[len(all)-1].Removed {
			all[len(all)-1].Lines = added.InHunks(patch[start:end])
		}
		start = end
	}
	for line := range strings.Lines(patch) {
		end += len(line)
		header, ok := strings.CutPrefix(line, "*** ")
		if !ok {
			if updating {
				all[len(all)-1].diffLine(line)
			}
			continue
		}
		verb, file, found := strings.Cut(strings.TrimSpace(header), ": ")
		updating = found && verb == "Update File" || updating && verb == "End of File"
		if !found {
			continue
		}
		if verb == "Move to" && len(all) > 0 {
			all[len(all)-1].Removed = true
		}
		switch verb {
		case "Add File", "Update File", "Delete File", "Move to":
			endFile()
			change := Change{Path: Join(dir, file), Created: verb == "Add File", Removed: verb == "Delete File"}
			all = append(all, change)
		}
	}
	endFile()
	return all
}
