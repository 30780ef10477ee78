package qwen

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/gemini"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// arguments is what the tools that baton follows are given.
type arguments struct {
	Command      string `json:"command"`
	Description  string `json:"description"`
	Directory    string `json:"directory"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Content      string `json:"content"`
	OldString    string `json:"old_string"`
	NewString    string `json:"new_string"`
	Prompt       string `json:"prompt"`
	Plan         string `json:"plan"`
	Todos        []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string         `json:"question"`
		Options  []trail.Choice `json:"options"`
	} `json:"questions"`

	// Name and Arguments are those of a tool that is called by way of tool_call.
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

func (r reader) call(id, tool string, input jsontext.Value) {
	var args arguments
	jsonl.Decode(input, &args)
	if tool == "tool_call" {
		tool, input, args = args.Name, args.Arguments, arguments{}
		jsonl.Decode(input, &args)
	}
	s, followed := step(tool, args, cmp.Or(r.Cwd, r.Session.Dir))
	if server, name, isMCP := trail.SplitMCPName(tool); isMCP {
		s, followed = trail.ToolCall(server, name, jsonl.Compact(input))
	}
	if followed {
		s.Key = callKey(id)
		r.Add(s)
	}
}

func callKey(id string) string { return "call " + id }

func taskKey(id string) string { return "task " + text.Head(id, 80) }

func step(tool string, args arguments, dir string) (s trail.Step, followed bool) {
	s.Dir = dir
	switch tool {
	case "run_shell_command":
		s.Kind, s.Text, s.Prompt = trail.Command, args.Command, args.Description
		s.Dir = shell.Join(dir, args.Directory)
	case "edit", "replace", "write_file", "notebook_edit":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: shell.Join(dir, cmp.Or(args.FilePath, args.NotebookPath))}}
		s.Files[0].Replace(args.OldString, args.NewString)
		s.Files[0].Write(args.Content)
	case "todo_write":
		s.Kind = trail.Todos
		for _, t := range args.Todos {
			s.Todos = append(s.Todos, trail.Todo{Text: t.Content, Status: t.Status})
		}
	case "exit_plan_mode":
		s.Kind, s.Text = trail.Plan, args.Plan
	case "agent", "task":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(args.Description, args.Prompt), args.Prompt
	case "ask_user_question":
		s.Kind = trail.Question
		for _, q := range args.Questions {
			s.Ask(q.Question, q.Options...)
		}
	}
	return s, s.Kind != ""
}

// A result is what the client notes of how a call ended. A subagent's file has none of it.
type result struct {
	Status    string `json:"status"`
	Execution string `json:"executionStatus"`
	// Display is free of what a hook adds to the text that the model gets.
	Display struct {
		Type    string `json:"type"`
		Exit    *int   `json:"exitCode"`
		Output  string `json:"output"`
		Status  string `json:"status"`
		Report  string `json:"result"`
		Answers []struct {
			Question string `json:"question"`
			Answer   string `json:"answer"`
		} `json:"answers"`
	} `json:"resultDisplay"`
}

func (r reader) results() {
	for _, p := range r.Message.Parts {
		if p.Response == nil {
			continue
		}
		res := r.Result
		if res.Status == "" && p.Response.Response.Error != "" {
			res.Status = "error"
		}
		r.Update(callKey(p.Response.ID), func(s *trail.Step) { res.finish(s, gemini.TextOf(gemini.Content{p})) })
	}
	for _, a := range r.Result.Display.Answers {
		r.Add(trail.Step{Kind: trail.Turn, Text: a.Answer, Prompt: a.Question, MidTurn: true})
	}
	if r.Result.Status == "cancelled" {
		r.AddOnce(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	}
}

func (res result) finish(s *trail.Step, output string) {
	acts := s.Kind == trail.Command || s.Kind == trail.Call || s.Kind == trail.Subagent
	cancelled := res.Status == "cancelled" || strings.HasPrefix(output, "[Operation Cancelled]")
	refused := cancelled && (!acts || strings.Contains(output, "User did not allow"))
	switch task := backgroundTask(output); {
	case refused, res.Execution == "not_started" && (acts || cancelled):
		s.Outcome = trail.Rejected
	case cancelled:
		s.Outcome = trail.Unknown // it may have begun
	case task != "" && s.Kind == trail.Command:
		s.Key = taskKey(task)
		s.Finish(trail.ExitRunning, "")
	case task != "" && s.Kind == trail.Subagent:
		s.Key, s.Outcome = taskKey(task), trail.Running
	case s.Kind == trail.Command:
		res.finishCommand(s, output)
	case s.Kind == trail.Plan && !strings.HasPrefix(output, "User approved"):
		s.Outcome = trail.Rejected
	case res.Status == "error", res.Display.Status == "failed":
		s.Conclude(trail.Failed, output)
	default:
		s.Conclude(trail.OK, cmp.Or(res.Display.Report, output))
		if s.Kind == trail.Edit {
			s.Files[0].Created = gemini.SaysCreated(output)
		}
	}
}

// backgroundTask returns the id of a command or a subagent that a result says goes on in the background, or "".
func backgroundTask(output string) string {
	first, rest, _ := strings.Cut(output, "\n")
	if !strings.HasPrefix(first, "Background shell started") && !strings.HasPrefix(first, "Background agent launched") {
		return ""
	}
	if words := strings.Fields(rest); len(words) > 1 { // a label, and the id
		return words[1]
	}
	return ""
}

func (res result) finishCommand(s *trail.Step, output string) {
	if d := res.Display; d.Type == "shell_result" && d.Exit != nil {
		s.Finish(max(*d.Exit, trail.ExitUnknown), d.Output)
		return
	}
	if strings.HasPrefix(output, "Command timed out") {
		s.Finish(124, output) // as timeout(1) reports it
		return
	}
	// A hook's text follows the last line of the client's own.
	if last := strings.LastIndex(output, "\nProcess Group PGID: "); last >= 0 {
		output = output[:last]
	}
	gemini.FinishCommand(s, res.Status, output)
}
