package droid

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A replacement is one edit of a file's text.
type replacement struct {
	Old string `json:"old_str"`
	New string `json:"new_str"`
}

// arguments is what the tools that baton follows are given.
type arguments struct {
	replacement
	Changes []replacement `json:"changes"`

	Command       string         `json:"command"`
	Summary       string         `json:"summary"`
	FilePath      string         `json:"file_path"`
	Content       string         `json:"content"`
	Input         string         `json:"input"`
	Patch         string         `json:"patch"`
	Description   string         `json:"description"`
	Prompt        string         `json:"prompt"`
	Plan          string         `json:"plan"`
	Questionnaire string         `json:"questionnaire"`
	Todos         jsontext.Value `json:"todos"`
}

func callKey(id string) string { return "call " + id }

func (r reader) call(b block) {
	var args arguments
	jsonl.Decode(b.Input, &args)
	s, followed := step(b.Name, args, r.Session.Dir)
	if server, tool, isMCP := strings.Cut(b.Name, "___"); isMCP {
		s, followed = trail.ToolCall(server, tool, jsonl.Compact(b.Input))
	}
	if followed {
		s.Key = callKey(b.ID)
		r.Add(s)
	}
}

func step(tool string, args arguments, dir string) (s trail.Step, followed bool) {
	s.Dir = dir
	switch tool {
	case "Execute":
		s.Kind, s.Text, s.Prompt = trail.Command, args.Command, args.Summary
	case "Edit", "MultiEdit", "Create":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: shell.Join(dir, args.FilePath)}}
		for _, edit := range append(args.Changes, args.replacement) {
			s.Files[0].Replace(edit.Old, edit.New)
		}
		s.Files[0].Write(args.Content)
	case "ApplyPatch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(cmp.Or(args.Input, args.Patch), dir)
	case "TodoWrite":
		s.Kind, s.Todos = trail.Todos, todosIn(args.Todos)
	case "ExitSpecMode":
		s.Kind, s.Text = trail.Plan, args.Plan
	case "Task":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(args.Description, args.Prompt), args.Prompt
	case "AskUser":
		for _, m := range question().FindAllStringSubmatch(args.Questionnaire, -1) {
			s.Ask(m[1])
		}
	}
	return s, s.Kind != ""
}

var (
	todoLine = pattern.Lazy(`(?m)^\W*\d*\W*\[(pending|in_progress|completed)\] *(.+)`)
	question = pattern.Lazy(`\[question\] *(.+)`)
	answer   = pattern.Lazy(`\[question\] *(.+)\n\[answer\] *(.+)`)
)

// todosIn reads a list, which is a text with an item on each line, or in older versions has an object for each.
func todosIn(value jsontext.Value) (todos []trail.Todo) {
	for _, m := range todoLine().FindAllStringSubmatch(jsonl.String(value), -1) {
		todos = append(todos, trail.Todo{Text: m[2], Status: m[1]})
	}
	var items []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	}
	jsonl.Decode(value, &items)
	for _, item := range items {
		todos = append(todos, trail.Todo{Text: item.Content, Status: item.Status})
	}
	return todos
}

func (r reader) result(b block) {
	call, found := r.Find(callKey(b.CallID))
	if !found {
		return
	}
	output := strings.TrimSpace(textOf(b.Result))
	r.Update(call.Key, func(s *trail.Step) { finish(s, output, b.IsError) })
	if call.Kind != trail.Question || b.IsError {
		return
	}
	for _, m := range answer().FindAllStringSubmatch(output, -1) {
		r.Add(trail.Step{Kind: trail.Turn, Text: m[2], Prompt: m[1], MidTurn: true})
	}
}

func finish(s *trail.Step, output string, failed bool) {
	switch {
	case s.Kind == trail.Command:
		finishCommand(s, output, failed)
	case failed && s.Kind == trail.Plan:
		s.Outcome = trail.Rejected
	case failed && strings.HasPrefix(output, "Error: Tool execution"): // it was cancelled, and may have begun
		s.Outcome = trail.Unknown
	case failed:
		s.Conclude(trail.Failed, output)
	default:
		s.Conclude(trail.OK, output)
	}
}

func finishCommand(s *trail.Step, output string, failed bool) {
	start := strings.LastIndexByte(output, '\n') + 1
	code, exited := strings.CutPrefix(output[start:], "[Process exited with code ")
	exit, err := strconv.Atoi(strings.TrimSuffix(code, "]"))
	first, rest, _ := strings.Cut(output[:start], "\n")
	switch {
	case exited && err == nil && strings.HasPrefix(first, "Error: Command failed (exit code"):
		s.Finish(max(exit, trail.ExitUnknown), rest)
	case exited && err == nil:
		s.Finish(max(exit, trail.ExitUnknown), output[:start])
	case strings.HasPrefix(output, "Background process started"):
		s.Finish(trail.ExitRunning, "")
	case strings.HasPrefix(output, "Error: Command timed out"):
		s.Finish(124, output) // as timeout(1) reports it
	case failed:
		s.Outcome = trail.Unknown // it was refused, cancelled or killed
	default:
		s.Finish(trail.ExitUnknown, output)
	}
}
