package chat

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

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
	case "bash", "sh", "shell", "terminal", "powershell", "exec", "execute", "localshell", "bashcommand", "shellcommand", "shelltool",
		"runbash", "runshell", "runcommand", "runshellcommand", "runterminalcmd", "execcommand", "executebash", "executecommand", "executeshell":
		s = trail.Step{Kind: trail.Command, Text: args.command(), Dir: root}
		if dir := args.text("workdir", "cwd", "workingdirectory"); dir != "" {
			s.Dir = shell.Join(root, dir)
		}
		return s, s.Text != ""
	case "edit", "write", "replace", "multiedit", "editfile", "writefile", "createfile", "updatefile", "deletefile", "filedelete",
		"fileeditor", "strreplaceeditor", "strreplacebasededittool":
		file, verb := args.text("path", "filepath", "filename"), plain(args.text("command"))
		change := shell.Change{Path: shell.Join(root, file), Created: name == "createfile" || verb == "create", Removed: strings.Contains(name, "delete")}
		return trail.Step{Kind: trail.Edit, Files: []shell.Change{change}}, file != "" && verb != "view"
	case "applypatch":
		s = trail.Step{Kind: trail.Edit, Files: shell.PatchChanges(cmp.Or(args.text("patch", "input"), string(c.Object())), root)}
		return s, len(s.Files) > 0
	case "writetodos", "todowrite", "updateplan", "tasktracker":
		for _, list := range []string{"todos", "plan", "tasklist"} {
			if todos, isList := Todos(args[list]); isList && plain(args.text("command")) != "view" {
				return trail.Step{Kind: trail.Todos, Todos: todos}, true
			}
		}
		return s, false
	case "updatetodos": // as an export writes the changes to a list
		s.Kind = trail.Todos
		ok = decode(args["changes"], &s.Todos)
		return s, ok && len(s.Todos) > 0 && s.Todos[0].ID != ""
	}
	return trail.ToolCall(server, tool, sorted(c.Object()))
}

// sorted returns arguments in one spelling, so that a file that was saved again holds the same call.
func sorted(v jsontext.Value) string {
	v = v.Clone()
	_ = v.Format(jsontext.ReorderRawObjects(true)) // on an error it stays as it was
	return jsonl.Compact(v)
}

// command returns a shell tool's command line. Keys for a program that runs are none.
func (a arguments) command() string {
	var words []string
	switch {
	case string(a["isinput"]) == "true", a.text("isinput") == "true":
		return ""
	case decode(a["commands"], &words) && words != nil:
		return strings.TrimSpace(strings.Join(words, "\n"))
	case !decode(a["command"], &words) || len(words) == 0:
		return strings.TrimSpace(a.text("command", "commands", "cmd", "keystrokes"))
	case len(words) == 3 && strings.HasSuffix(path.Base(words[0]), "sh") && (words[1] == "-c" || words[1] == "-lc"):
		return strings.TrimSpace(words[2])
	}
	return shell.Line(words...)
}

var exitLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\[(]?(?:(?:the )?(?:command|process) (?:\w+ with )?)?(?:exit(?:ed with)?|return)[ _]?(?:code|status):? (\d{1,3})\.?[\])]?$`)
})

// status returns the exit status that a tool put around a command's output, as the first or the
// last line or in an object. One in the middle is the output's own.
func status(output string) (exit int, rest string) {
	output = strings.TrimSpace(output)
	var object struct {
		ExitCode   *int   `json:"exit_code"`
		ReturnCode *int   `json:"returncode"`
		Output     string `json:"output"`
		Stdout     string `json:"stdout"`
		Stderr     string `json:"stderr"`
	}
	if decode([]byte(output), &object) && cmp.Or(object.ExitCode, object.ReturnCode) != nil {
		return max(*cmp.Or(object.ExitCode, object.ReturnCode), trail.ExitUnknown), object.Output + object.Stdout + "\n" + object.Stderr
	}
	first, after, _ := strings.Cut(output, "\n")
	before, last := lastLine(output)
	for _, cut := range [][2]string{{last, before}, {first, after}} {
		if m := exitLine().FindStringSubmatch(cut[0]); m != nil {
			exit, _ = strconv.Atoi(m[1])
			return exit, cut[1]
		}
	}
	return trail.ExitUnknown, output
}

func lastLine(s string) (before, last string) {
	i := strings.LastIndexByte(s, '\n') + 1
	return s[:i], s[i:]
}

func timedOut(output string) bool {
	output = plain(output)
	return strings.Contains(output, "timeout") || strings.Contains(output, "timedout")
}

// finish gives a call's step its result.
func (r Result) finish(s *trail.Step) {
	switch {
	case restore(s, r.Output):
	case r.Outcome == trail.Rejected:
		s.Outcome = trail.Rejected
	case s.Kind != trail.Command:
		// Many tools report a failure as their text, with no flag.
		said := FailedIf(strings.HasPrefix(strings.ToLower(strings.TrimSpace(r.Output)), "error"))
		s.Conclude(cmp.Or(r.Outcome, said, trail.OK), r.Output)
		if s.Kind == trail.Call && s.Outcome == trail.Failed && timedOut(r.Output) { // it may have happened all the same
			s.Outcome, s.Output = trail.Unknown, ""
		}
	case r.Outcome == trail.Running:
		s.Finish(trail.ExitRunning, r.Output)
	case r.Exit != nil:
		s.Finish(max(*r.Exit, trail.ExitUnknown), r.Output)
	default:
		exit, output := status(r.Output)
		if s.Finish(exit, output); exit == trail.ExitUnknown && r.Outcome == trail.Failed {
			s.Outcome = trail.Failed
		}
	}
}
