package codex

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// arguments is what the tools that baton follows are given.
type arguments struct {
	Cmd       string         `json:"cmd"`
	Command   jsontext.Value `json:"command"` // a line, or an argv
	Workdir   string         `json:"workdir"`
	Input     string         `json:"input"`
	Session   jsontext.Value `json:"session_id"`
	Message   string         `json:"message"`
	Target    string         `json:"target"`
	Plan      []planStep     `json:"plan"`
	Questions []question     `json:"questions"`
	Objective string         `json:"objective"`
}

type planStep struct {
	Step   string `json:"step"`
	Status string `json:"status"`
}

func (r reader) call() {
	args := r.Action
	var encoded string
	jsonl.Decode(r.Arguments, &encoded)
	if encoded != "" {
		jsonl.Decode([]byte(encoded), &args)
	}
	if strings.Contains(r.Name, "spawn_agent") || r.Name == "exec" && strings.Contains(r.Input, "spawn_agent") {
		r.Note(noteDelegates, "yes")
	}
	switch {
	case r.Name == "exec":
		for i, c := range scriptCalls(r.Input) {
			r.tool(c.name, c.args, scriptKey(r.CallID, i))
		}
	case strings.HasPrefix(r.Namespace+r.Name, "mcp__"):
		r.mcpCall(encoded)
	case r.Type == "local_shell_call":
		r.tool("shell", args, r.CallID)
	default:
		args.Input = cmp.Or(r.Input, args.Input)
		r.tool(r.Name, args, r.CallID)
	}
}

func (r reader) tool(name string, args arguments, key string) {
	s := trail.Step{Key: key, Dir: r.dir(args.Workdir)}
	switch name {
	case "shell", "shell_command", "exec_command", "container.exec":
		var argv []string
		jsonl.Decode(args.Command, &argv)
		if argv == nil {
			jsonl.Decode(args.Command, &args.Cmd)
		}
		if len(argv) == 2 && argv[0] == "apply_patch" {
			r.tool("apply_patch", arguments{Input: argv[1], Workdir: args.Workdir}, key)
			return
		}
		s.Kind, s.Text = trail.Command, cmp.Or(args.Cmd, commandLine(argv))
	case "apply_patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(args.Input, s.Dir)
	case "update_plan":
		s.Kind, s.Outcome = trail.Todos, trail.OK
		for _, p := range args.Plan {
			s.Todos = append(s.Todos, trail.Todo{Text: p.Step, Status: p.Status})
		}
	case "spawn_agent":
		s.Kind, s.Text = trail.Subagent, args.Message
	case "request_user_input":
		r.ask(key, args.Questions)
		return
	case "request_user_input_async":
		r.askAndGoOn(args.Questions)
		return
	case "create_goal":
		r.agentSetGoal(args.Objective)
		return
	case "write_stdin":
		r.Note(key, processKey(string(args.Session)))
		return
	case "close_agent":
		r.Note(key, agentKey(args.Target))
		return
	default:
		return
	}
	r.Add(s)
}

func processKey(id string) string { return "process " + id }

func commandLine(argv []string) string {
	if script, ok := shell.Inner(argv); ok {
		return script
	}
	return shell.Line(argv...)
}

// commandEnded reads the event that has a command's true result. It comes
// before the tool's own output, and in code mode has an id of its own.
func (r reader) commandEnded() {
	key := r.pending(trail.Step{Kind: trail.Command, Text: commandLine(r.Command), Dir: r.dir(r.Cwd)})
	exit := trail.ExitUnknown
	if r.ExitCode != nil && *r.ExitCode >= 0 {
		exit = *r.ExitCode
	}
	r.Update(key, func(s *trail.Step) {
		s.Output = ""
		if r.Status == "declined" {
			s.Outcome = trail.Rejected
		} else {
			s.Finish(exit, r.Printed)
		}
	})
}

func (r reader) patchEnded() {
	var files []shell.Change
	for _, path := range slices.Sorted(maps.Keys(r.Changes)) {
		c := r.Changes[path]
		file := shell.Change{Path: r.dir(path), Created: c.Type == "add"}
		file.Removed = c.Type == "delete" || c.MovePath != ""
		if !file.Created && !file.Removed {
			file.Delta, file.Lines = shell.DiffDelta(c.Diff), shell.DiffLines(c.Diff)
		}
		if file.Created {
			file.Write(c.Content)
		}
		files = append(files, file)
		if c.MovePath != "" {
			files = append(files, shell.Change{Path: r.dir(c.MovePath), Lines: shell.DiffLines(c.Diff)})
		}
	}
	r.Update(r.pending(trail.Step{Kind: trail.Edit, Dir: r.dir("")}), func(s *trail.Step) {
		if s.Kind != trail.Edit {
			return // a patch given through the shell
		}
		keepDeltas(files, s.Files)
		s.Files = files
		s.Outcome = trail.Failed
		if r.Success || r.Status == "completed" {
			s.Outcome = trail.OK
		}
	})
}

// keepDeltas gives the files that an event has no diff for the deltas and lines of the call's patch.
func keepDeltas(files, patched []shell.Change) {
	for i, file := range files {
		j := slices.IndexFunc(patched, func(p shell.Change) bool { return p.Path == file.Path })
		if j >= 0 && file.Delta == 0 {
			files[i].Delta = patched[j].Delta
		}
		if j >= 0 && file.Lines == "" {
			files[i].Lines = patched[j].Lines
		}
	}
}

// pending returns the key of the call that an event ends: the one with its id,
// else the latest unfinished one like it, else a new one. A subagent's event
// never ends its parent's call, nor the other way round.
func (r reader) pending(like trail.Step) string {
	like.Key = cmp.Or(r.CallID, r.ID)
	if _, ok := r.Find(like.Key); ok {
		return like.Key
	}
	steps := r.Steps()
	for _, s := range slices.Backward(steps[max(0, len(steps)-200):]) {
		if s.Kind == like.Kind && s.Sub == r.Helper && s.Text == trail.Stored(like).Text && unfinished(s) {
			return s.Key
		}
	}
	r.Add(like)
	return like.Key
}

func unfinished(s trail.Step) bool { return s.Outcome == "" || s.Outcome == trail.Running }
