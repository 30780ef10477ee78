package kimi

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// arguments is what the tools that baton follows are given.
type arguments struct {
	Command     string `json:"command"`
	Cwd         string `json:"cwd"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Content     string `json:"content"`
	Mode        string `json:"mode"`
	OldString   string `json:"old_string"`
	NewString   string `json:"new_string"`
	Prompt      string `json:"prompt"`
	Todos       []struct {
		Title  string `json:"title"`
		Status string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string         `json:"question"`
		Options  []trail.Choice `json:"options"`
	} `json:"questions"`
}

// draftKey is that of the plan which the agent last wrote to its file.
const draftKey = "draft"

func callKey(id string) string { return "call " + id }

func taskKey(id string) string { return "task " + text.Head(id, 80) }

func (r reader) call(e loopEvent) {
	var args arguments
	jsonl.Decode(e.Args, &args)
	s, followed := r.step(e.Name, args)
	if server, name, isMCP := trail.SplitMCPName(e.Name); isMCP {
		s, followed = trail.ToolCall(server, name, jsonl.Compact(e.Args))
	}
	if followed {
		s.Key = callKey(e.CallID)
		r.Add(s)
	}
}

func (r reader) step(tool string, args arguments) (s trail.Step, followed bool) {
	s.Dir = r.Session.Dir
	switch tool {
	case "Bash":
		s.Kind, s.Text, s.Prompt = trail.Command, args.Command, args.Description
		s.Dir = shell.Join(s.Dir, args.Cwd)
	case "Edit", "Write":
		path := shell.Join(s.Dir, args.Path)
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: path}}
		s.Files[0].Replace(args.OldString, args.NewString)
		if args.Mode != "append" {
			s.Files[0].Write(args.Content)
		}
		if strings.Contains(path, "/agents/main/plans/") && args.Content != "" {
			r.AddOnce(trail.Step{Kind: trail.Plan, Key: draftKey, Text: args.Content})
		}
	case "ExitPlanMode":
		draft, _ := r.Find(draftKey)
		s.Kind, s.Text = trail.Plan, draft.Text
	case "TodoList":
		s.Kind = trail.Todos
		for _, t := range args.Todos {
			status := strings.Replace(t.Status, "done", "completed", 1)
			s.Todos = append(s.Todos, trail.Todo{Text: t.Title, Status: status})
		}
		return s, args.Todos != nil // with none it only asks for the list
	case "Agent", "AgentSwarm":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(args.Description, args.Prompt), args.Prompt
	case "AskUserQuestion":
		s.Kind = trail.Question
		for _, q := range args.Questions {
			s.Ask(q.Question, q.Options...)
		}
	}
	return s, s.Kind != ""
}

func (r reader) result(id, output string, failed bool) {
	call, found := r.Find(callKey(id))
	if !found {
		return
	}
	r.Update(call.Key, func(s *trail.Step) { finish(s, output, failed) })
	r.userWords(call.Kind, output, failed)
}

// notRun reports whether a result is the client's word that it did not run a tool.
func notRun(output string) bool {
	first, _, _ := strings.Cut(output, "\n")
	return strings.HasPrefix(first, `Tool "`) &&
		(strings.Contains(first, `" was not run because`) || strings.Contains(first, `" was denied`))
}

func finish(s *trail.Step, output string, failed bool) {
	task := backgroundTask(output)
	switch {
	case failed && notRun(output):
		s.Outcome = trail.Rejected
	case s.Kind == trail.Plan:
		finishPlan(s, output)
	case task != "" && s.Kind == trail.Command:
		s.Key = taskKey(task)
		s.Finish(trail.ExitRunning, "")
	case task != "" && s.Kind == trail.Subagent:
		s.Key, s.Outcome = taskKey(task), trail.Running
	case s.Kind == trail.Command:
		finishCommand(s, output, failed)
	case failed:
		s.Conclude(trail.Failed, output)
	default:
		_, report, _ := strings.Cut(output, "\n[summary]\n")
		report, _, _ = strings.Cut(report, "\n\nresume_hint: ")
		s.Conclude(trail.OK, cmp.Or(report, output))
	}
}

// backgroundTask returns the id of a command or a subagent that a result says goes on in the background, or "".
func backgroundTask(output string) string {
	rest, isTask := strings.CutPrefix(output, "task_id: ")
	id, rest, _ := strings.Cut(rest, "\n")
	if !isTask || !strings.Contains("\n"+rest, "\nstatus: running") {
		return ""
	}
	return id
}

func finishPlan(s *trail.Step, output string) {
	if !strings.HasPrefix(output, "Exited plan mode.") {
		s.Outcome = trail.Rejected
		return
	}
	_, approved, _ := strings.Cut(output, "## Approved Plan:\n")
	s.Text, s.Outcome = cmp.Or(approved, s.Text), trail.OK
}

func finishCommand(s *trail.Step, output string, failed bool) {
	const failure = "Command failed with exit code: "
	start := strings.LastIndex(output, failure)
	switch {
	case !failed:
		s.Finish(0, strings.TrimSuffix(output, "Command executed successfully."))
	case start >= 0:
		number, _, _ := strings.Cut(output[start+len(failure):], ".")
		exit, _ := strconv.Atoi(number)
		s.Finish(cmp.Or(max(exit, 0), trail.ExitUnknown), output[:start])
	case strings.Contains(output, "Command killed by timeout"):
		s.Finish(124, output) // as timeout(1) reports it
	default:
		s.Outcome = trail.Unknown
	}
}

// A task is a command or a subagent in the background.
type task struct {
	ID     string `json:"taskId"`
	Status string `json:"status"`
	Exit   *int   `json:"exitCode"`
}

func (t task) finish(s *trail.Step, output string) {
	switch {
	case s.Kind == trail.Command && t.Exit != nil:
		s.Finish(max(*t.Exit, trail.ExitUnknown), output)
	case s.Kind == trail.Command:
		s.Finish(trail.ExitUnknown, output)
	case t.Status == "completed":
		s.Conclude(trail.OK, output)
	default:
		s.Conclude(trail.Failed, output)
	}
}

// userWords records the user's words in the result of a call of the given kind.
func (r reader) userWords(kind trail.Kind, output string, failed bool) {
	var result struct {
		Answers map[string]string `json:"answers"`
	}
	feedback, turnedDown := strings.CutPrefix(output, "User rejected the plan. Feedback:")
	switch {
	case kind == trail.Plan && turnedDown:
		r.Objected(trail.Plan, strings.TrimSpace(feedback))
	case failed && notRun(output):
		_, reason, _ := strings.Cut(output, "the user rejected the approval request. Reason: ")
		r.Objected(trail.Call, reason)
	case kind == trail.Question && jsonl.Decode([]byte(output), &result):
		for _, question := range slices.Sorted(maps.Keys(result.Answers)) {
			r.Add(trail.Step{Kind: trail.Turn, Text: result.Answers[question], Prompt: question, MidTurn: true})
		}
	}
}
