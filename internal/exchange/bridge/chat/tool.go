package chat

import (
	"cmp"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// This file says what a call is. Each program names its own tools, so it goes by the
// names in common use, and only if the arguments are those of such a tool.

// noServer stands for the server of a tool that is the program's own.
const noServer = "tool"

// arguments are by their [plain] names.
type arguments map[string]jsontext.Value

// Object returns the arguments, taken out of the string that they may be in.
func (c Call) Object() jsontext.Value {
	var inner string
	if c.Args.Kind() == '"' && decode(c.Args, &inner) {
		return jsontext.Value(inner)
	}
	return c.Args
}

func (c Call) arguments() arguments {
	var given map[string]jsontext.Value
	decode(c.Object(), &given) // a model's broken arguments are none
	args := arguments{}
	for name, v := range given {
		if old, ok := args[plain(name)]; !ok || string(v) < string(old) { // whatever the map's order
			args[plain(name)] = v
		}
	}
	return args
}

// Arg returns an argument that is a string, or "".
func (c Call) Arg(name string) string { return c.arguments().text(plain(name)) }

// text returns the first of the named arguments that is a string and not empty, or "".
func (a arguments) text(names ...string) (s string) {
	for _, name := range names {
		if decode(a[name], &s) && s != "" {
			break
		}
	}
	return s
}

// step returns what a call is in the trail, if it is a command, an edit, a todo list or an
// action on the world outside.
func (c Call) step(root string) (s trail.Step, ok bool) {
	server, tool, found := strings.Cut(strings.TrimPrefix(c.Name, "mcp__"), "__")
	if !found {
		server, tool = noServer, c.Name
	}
	args := c.arguments()
	switch name := plain(tool); name {
	case "bash", "sh", "shell", "terminal", "powershell", "exec", "execute", "localshell", "bashcommand",
		"shellcommand", "shelltool", "runbash", "runshell", "runcommand", "runshellcommand", "runterminalcmd",
		"execcommand", "executebash", "executecommand", "executeshell":
		return args.commandStep(root)
	case "edit", "write", "replace", "multiedit", "editfile", "writefile", "createfile", "updatefile",
		"deletefile", "filedelete", "fileeditor", "strreplaceeditor", "strreplacebasededittool":
		return args.editStep(name, root)
	case "applypatch":
		patch := cmp.Or(args.text("patch", "input"), string(c.Object()))
		s = trail.Step{Kind: trail.Edit, Files: shell.PatchChanges(patch, root)}
		return s, len(s.Files) > 0
	case "writetodos", "todowrite", "updateplan", "tasktracker":
		return args.todosStep()
	case "updatetodos": // as an export writes the changes to a list
		s.Kind = trail.Todos
		ok = decode(args["changes"], &s.Todos)
		return s, ok && len(s.Todos) > 0 && s.Todos[0].ID != ""
	}
	return trail.ToolCall(server, tool, sorted(c.Object()))
}

func (a arguments) commandStep(root string) (trail.Step, bool) {
	s := trail.Step{Kind: trail.Command, Text: a.command(), Dir: root}
	if dir := a.text("workdir", "cwd", "workingdirectory"); dir != "" {
		s.Dir = shell.Join(root, dir)
	}
	return s, s.Text != ""
}

func (a arguments) editStep(tool, root string) (trail.Step, bool) {
	file := a.text("path", "filepath", "filename")
	verb := plain(a.text("command"))
	change := shell.Change{
		Path:    shell.Join(root, file),
		Created: tool == "createfile" || verb == "create",
		Removed: strings.Contains(tool, "delete"),
	}
	return trail.Step{Kind: trail.Edit, Files: []shell.Change{change}}, file != "" && verb != "view"
}

func (a arguments) todosStep() (trail.Step, bool) {
	if plain(a.text("command")) == "view" {
		return trail.Step{}, false
	}
	for _, name := range []string{"todos", "plan", "tasklist"} {
		if todos, ok := Todos(a[name]); ok {
			return trail.Step{Kind: trail.Todos, Todos: todos}, true
		}
	}
	return trail.Step{}, false
}

// sorted returns arguments in one spelling, so that a file that was saved again holds the same call.
func sorted(v jsontext.Value) string {
	v = v.Clone()
	_ = v.Format(jsontext.ReorderRawObjects(true)) // on an error it stays as it was
	return jsonl.Compact(v)
}

// command returns a shell tool's command line. It is "" for input to a program that already runs.
func (a arguments) command() string {
	if string(a["isinput"]) == "true" || a.text("isinput") == "true" {
		return ""
	}
	var words []string
	if decode(a["commands"], &words) && words != nil {
		return strings.TrimSpace(strings.Join(words, "\n"))
	}
	if !decode(a["command"], &words) || len(words) == 0 {
		return strings.TrimSpace(a.text("command", "commands", "cmd", "keystrokes"))
	}
	if len(words) == 3 && strings.HasSuffix(path.Base(words[0]), "sh") && (words[1] == "-c" || words[1] == "-lc") {
		return strings.TrimSpace(words[2])
	}
	return shell.Line(words...)
}
