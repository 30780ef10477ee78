package cline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// arguments is what the tools that baton follows are given.
type arguments struct {
	Path     string   `json:"path"`
	OldText  string   `json:"old_text"`
	NewText  string   `json:"new_text"`
	Line     int      `json:"insert_line"`
	Input    string   `json:"input"`
	Task     string   `json:"task"`
	Question string   `json:"question"`
	Options  []string `json:"options"`
	Summary  string   `json:"summary"`
}

// callKey names the step of a call, or of the nth of its commands.
func callKey(id string, n int) string { return fmt.Sprint("call ", id, " ", n) }

func (r reader) call(b block) {
	var args arguments
	jsonl.Decode(b.Input, &args)
	s := trail.Step{Key: callKey(b.ID, 0), Dir: r.Session.Dir}
	switch b.Name {
	case "run_commands":
		for n, line := range commandsIn(b.Input) {
			r.Add(trail.Step{Kind: trail.Command, Key: callKey(b.ID, n), Dir: s.Dir, Text: line})
		}
	case "editor":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: shell.Join(s.Dir, args.Path)}}
		if args.OldText == "" && args.Line == 0 {
			s.Files[0].Write(args.NewText)
		} else {
			s.Files[0].Replace(args.OldText, args.NewText)
		}
	case "apply_patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(cmp.Or(args.Input, jsonl.String(b.Input)), s.Dir)
	case "spawn_agent", "team_run_task":
		s.Kind, s.Text = trail.Subagent, args.Task
	case "ask_question":
		var choices []trail.Choice
		for _, option := range args.Options {
			choices = append(choices, trail.Choice{Label: option})
		}
		s.Ask(args.Question, choices...)
	case "submit_and_exit": // this is how a headless run answers
		s = trail.Step{Kind: trail.Reply, Text: args.Summary}
	default:
		server, tool, isMCP := strings.Cut(b.Name, "__")
		if call, outward := trail.ToolCall(server, tool, jsonl.Compact(b.Input)); isMCP && outward {
			s.Kind, s.Text = call.Kind, call.Text
		}
	}
	if s.Kind != "" {
		r.Add(s)
	}
}

// commandsIn returns the lines of a call. The client takes a line, a program with its arguments,
// or a list of those, either bare or as a member.
func commandsIn(value jsontext.Value) (lines []string) {
	var given struct {
		Commands jsontext.Value `json:"commands"`
		Command  string         `json:"command"`
		Cmd      string         `json:"cmd"`
		Args     []string       `json:"args"`
	}
	switch value.Kind() {
	case '"':
		return []string{jsonl.String(value)}
	case '[':
		var list []jsontext.Value
		jsonl.Decode(value, &list)
		for _, item := range list {
			lines = append(lines, commandsIn(item)...)
		}
		return lines
	}
	jsonl.Decode(value, &given)
	switch {
	case given.Commands != nil:
		return commandsIn(given.Commands)
	case given.Args != nil:
		return []string{shell.Line(append([]string{given.Command}, given.Args...)...)}
	}
	return []string{cmp.Or(given.Command, given.Cmd)}
}

// A result is how a call, or one of its commands, ended.
type result struct {
	Output  string `json:"result"`
	Text    string `json:"text"` // a subagent's report
	Error   string `json:"error"`
	Success *bool  `json:"success"`
}

// resultsIn reads a list of results, or a text that is one or is the JSON of one.
func resultsIn(value jsontext.Value) (results []result) {
	if value.Kind() == '[' {
		jsonl.Decode(value, &results)
		return results
	}
	var one result
	said := jsonl.String(value)
	if !jsonl.Decode([]byte(said), &one) || one == (result{}) {
		one = result{Output: said}
	}
	return []result{one}
}

func (r reader) result(b block) {
	results := resultsIn(b.Result)
	for n := 0; len(results) > 0; n++ {
		call, found := r.Find(callKey(b.CallID, n))
		if !found {
			return
		}
		res := results[min(n, len(results)-1)] // an error of the whole call is that of each command
		failed := b.IsError || res.Success != nil && !*res.Success
		r.Update(call.Key, func(s *trail.Step) { res.finish(s, failed) })
		if call.Kind == trail.Question && !failed {
			r.Add(trail.Step{Kind: trail.Turn, Text: jsonl.String(b.Result), Prompt: call.Asked(), MidTurn: true})
		}
	}
}

// refusal matches the client's word that it did not run a tool.
var refusal = pattern.Lazy(`rejected (by the user and not executed|before execution)|NOT a tool or system failure`)

func (res result) finish(s *trail.Step, failed bool) {
	output := cmp.Or(res.Output, res.Text, res.Error)
	switch {
	case failed && refusal().MatchString(cmp.Or(res.Error, output)):
		s.Outcome = trail.Rejected
	case s.Kind == trail.Command:
		res.finishCommand(s, failed)
	case failed:
		s.Conclude(trail.Failed, cmp.Or(res.Error, output))
	default:
		s.Conclude(trail.OK, output)
		if s.Kind == trail.Edit && len(s.Files) == 1 && strings.HasPrefix(output, "File created") {
			s.Files[0].Created = true
		}
	}
}

func (res result) finishCommand(s *trail.Step, failed bool) {
	var exit int
	_, err := fmt.Sscanf(res.Error, "Command exited with code %d", &exit)
	switch {
	case res.Success != nil && !failed:
		s.Finish(0, res.Output)
	case err == nil:
		s.Finish(max(exit, trail.ExitUnknown), strings.TrimPrefix(res.Output, "["+res.Error+"]"))
	case strings.Contains(res.Error, "timed out"):
		s.Finish(124, res.Output+"\n"+res.Error) // as timeout(1) reports it
	case failed:
		s.Outcome = trail.Unknown
	default:
		s.Finish(trail.ExitUnknown, res.Output)
	}
}
