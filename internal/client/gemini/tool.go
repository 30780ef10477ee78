package gemini

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A call is a use of a tool, with its result once there is one.
type call struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	DisplayName string         `json:"displayName"`
	Args        jsontext.Value `json:"args"`
	Status      string         `json:"status"`
	Result      Content        `json:"result"`
	AgentID     string         `json:"agentId"`
}

// arguments is what the tools that baton follows are given.
type arguments struct {
	Command     string `json:"command"`
	Description string `json:"description"`
	DirPath     string `json:"dir_path"`
	Directory   string `json:"directory"`
	FilePath    string `json:"file_path"`
	Content     string `json:"content"`
	OldString   string `json:"old_string"`
	NewString   string `json:"new_string"`
	Prompt      string `json:"prompt"`
	Objective   string `json:"objective"`
	Request     string `json:"request"`
	Todos       []struct {
		Description string `json:"description"`
		Status      string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string         `json:"question"`
		Options  []trail.Choice `json:"options"`
	} `json:"questions"`
}

// call records a call as far as it has come, and reports whether it has just ended.
func (r reader) call(c call) (ended bool) {
	output, _ := cutHookContext(TextOf(c.Result))
	r.place(output)
	var args arguments
	jsonl.Decode(c.Args, &args)
	r.place(args.FilePath)

	key := "call " + c.ID
	if _, known := r.Find(key); !known {
		if s, followed := r.step(c, args); followed {
			s.Key = key
			r.Add(s)
		}
	}
	over := c.Status == "success" || c.Status == "error" || c.Status == "cancelled"
	if s, ok := r.Find(key); !ok || s.Outcome != "" || !over {
		return false
	}
	output = strings.TrimPrefix(strings.TrimSpace(output), "<untrusted_context>")
	output = strings.TrimSpace(strings.TrimSuffix(output, "</untrusted_context>"))
	r.Update(key, func(s *trail.Step) { finish(s, c.Status, output) })
	r.userWords(c, args, output)
	return true
}

// subagentTools start a subagent, even in the versions whose calls have no agent id.
var subagentTools = []string{"invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"}

func (r reader) step(c call, args arguments) (s trail.Step, followed bool) {
	s.Dir = r.Session.Dir
	// An MCP tool is shown as "tool (server MCP Server)".
	label, isMCP := strings.CutSuffix(c.DisplayName, " MCP Server)")
	tool, server, hasServer := strings.Cut(label, " (")
	switch {
	case c.Name == "run_shell_command":
		s.Kind, s.Text, s.Prompt = trail.Command, args.Command, args.Description
		s.Dir = shell.Join(s.Dir, cmp.Or(args.DirPath, args.Directory))
	case c.Name == "replace", c.Name == "write_file":
		path := shell.Join(s.Dir, args.FilePath)
		s.Kind = trail.Edit
		s.Files = []shell.Change{{Path: path}}
		s.Files[0].Replace(args.OldString, args.NewString)
		s.Files[0].Write(args.Content)
		if strings.Contains(path, "/.gemini/tmp/") && strings.Contains(path, "/plans/") && args.Content != "" {
			plan := []shell.Change{{Path: path}}
			r.AddOnce(trail.Step{Kind: trail.Plan, Key: "draft", Text: args.Content, Files: plan})
		}
	case c.Name == "exit_plan_mode":
		draft, ok := r.Find("draft")
		return trail.Step{Kind: trail.Plan, Text: draft.Text, Files: slices.Clone(draft.Files)}, ok
	case c.Name == "write_todos":
		s.Kind = trail.Todos
		for _, t := range args.Todos {
			s.Todos = append(s.Todos, trail.Todo{Text: t.Description, Status: t.Status})
		}
	case c.Name == "ask_user":
		s.Kind = trail.Question
		for _, q := range args.Questions {
			s.Ask(q.Question, q.Options...)
		}
	case c.AgentID != "", slices.Contains(subagentTools, c.Name):
		s.Kind, s.Text = trail.Subagent, cmp.Or(args.Prompt, args.Objective, args.Request, c.Name)
	case isMCP && hasServer:
		return trail.ToolCall(server, tool, jsonl.Compact(c.Args))
	case strings.HasPrefix(c.Name, "mcp_"):
		server, tool, _ = strings.Cut(strings.TrimPrefix(c.Name, "mcp_"), "_")
		return trail.ToolCall(server, tool, jsonl.Compact(c.Args))
	}
	return s, s.Kind != ""
}

// finish judges a call. Its status is "success" whenever the tool could run.
func finish(s *trail.Step, status, output string) {
	acts := s.Kind == trail.Command || s.Kind == trail.Call || s.Kind == trail.Subagent
	denied := status == "cancelled" && (!acts || strings.Contains(output, "User denied"))
	switch {
	case denied, strings.HasPrefix(output, "Plan rejected"):
		s.Outcome = trail.Rejected
	case status == "cancelled":
		s.Outcome = trail.Unknown // it may have begun
	case s.Kind == trail.Command:
		FinishCommand(s, status, output)
	case status == "error":
		s.Conclude(trail.Failed, output)
	case s.Kind == trail.Subagent:
		head, report, ok := strings.Cut(output, "\nResult:\n")
		var result struct {
			Response string `json:"response"`
		}
		jsonl.Decode([]byte(report), &result)
		s.Conclude(trail.OK, cmp.Or(result.Response, report, output))
		if ok && !strings.Contains(head, "Reason: GOAL") {
			s.Outcome = trail.Failed
		}
	default:
		s.Conclude(trail.OK, output)
		if s.Kind == trail.Edit {
			s.Files[0].Created = SaysCreated(output)
		}
	}
}

// SaysCreated reports whether the result of an edit says that the file is new.
func SaysCreated(output string) bool {
	return strings.HasPrefix(output, "Successfully created") || strings.HasPrefix(output, "Created new file")
}

// FinishCommand judges a command by the status of its call, and the text that the model was given.
func FinishCommand(s *trail.Step, status, result string) {
	_, output, ran := strings.Cut("\n"+result, "\nOutput: ")
	switch {
	case strings.HasPrefix(result, "Command is running in background"),
		strings.HasPrefix(result, "Command moved to background"):
		s.Finish(trail.ExitRunning, "")
	case strings.HasPrefix(result, "Command was automatically cancelled"):
		s.Finish(124, result) // as timeout(1) reports it
	case strings.Contains(result, "<tool_output_masked>"): // the client has put a preview in its place
		s.Finish(maskedExit(result), result)
	case ran && !strings.HasPrefix(result, "Command was cancelled"):
		s.Finish(cutTrailer(output))
	case status == "error":
		s.Outcome = trail.Rejected // the client did not start it
	default:
		s.Finish(trail.ExitUnknown, result)
	}
}

// maskedExit returns the status of a failure that a preview still shows. It shows none for a success.
func maskedExit(preview string) int {
	_, rest, _ := strings.Cut(preview, "\nExit Code: ")
	number, _, _ := strings.Cut(rest, "\n")
	exit, err := strconv.Atoi(number)
	if err != nil || exit <= 0 {
		return trail.ExitUnknown
	}
	return exit
}

// cutTrailer reads the lines that the client puts after a command's output, in a
// fixed order. Newer versions leave out an exit code of 0.
func cutTrailer(result string) (exit int, output string) {
	for _, label := range []string{"Process Group PGID", "Background PIDs", "Signal", "Exit Code"} {
		end := max(0, strings.LastIndexByte(result, '\n'))
		value, ok := strings.CutPrefix(result[end:], "\n"+label+": ")
		if !ok {
			continue
		}
		switch n, err := strconv.Atoi(value); {
		case label == "Signal" && value != "0" && value != "(none)", label == "Exit Code" && err != nil:
			exit = trail.ExitUnknown
		case label == "Exit Code" && n != 0:
			exit = max(n, trail.ExitUnknown)
		}
		result = result[:end]
	}
	return exit, strings.TrimPrefix(strings.TrimSuffix(result, "\nError: (none)"), "(empty)")
}

// userWords records the user's words in a tool's result.
func (r reader) userWords(c call, args arguments, output string) {
	feedback, rejected := strings.CutPrefix(output, "Plan rejected. User feedback: ")
	if rejected && c.Name == "exit_plan_mode" {
		feedback, _, _ = strings.Cut(feedback, "\n\nThe plan is stored at")
		r.Objected(trail.Plan, feedback)
	}
	var result struct {
		Answers map[string]string `json:"answers"`
	}
	if c.Name == "ask_user" && jsonl.Decode([]byte(output), &result) {
		for i, q := range args.Questions {
			answer := result.Answers[strconv.Itoa(i)]
			r.Add(trail.Step{Kind: trail.Turn, Text: answer, Prompt: q.Question, MidTurn: true})
		}
	}
}
