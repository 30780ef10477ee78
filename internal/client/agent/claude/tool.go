package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// input is the arguments of the tools that baton follows.
type input struct {
	replacement
	Edits []replacement `json:"edits"`

	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Content      string `json:"content"`
	Description  string `json:"description"`
	Prompt       string `json:"prompt"`
	Plan         string `json:"plan"`
	Subject      string `json:"subject"`
	TaskID       string `json:"taskId"`
	Status       string `json:"status"`
	Todos        []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string `json:"question"`
	} `json:"questions"`
}

// A replacement is one edit of a file's text.
type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// details is the structured form of a tool's result.
type details struct {
	Type             string  `json:"type"`
	BackgroundTaskID string  `json:"backgroundTaskId"`
	AgentID          string  `json:"agentId"`
	IsAsync          bool    `json:"isAsync"`
	Status           string  `json:"status"`
	WorkflowID       string  `json:"taskId"`
	Summary          string  `json:"summary"` // of a workflow
	Content          content `json:"content"`
	Handback         struct {
		Text string `json:"text"`
	} `json:"handbackReport"`
	FilePath      string            `json:"filePath"`
	UserModified  bool              `json:"userModified"`
	Plan          string            `json:"plan"`
	Answers       map[string]string `json:"answers"`
	ShellID       string            `json:"shellId"`
	KilledShellID string            `json:"shell_id"`
	StoppedTaskID string            `json:"task_id"`
	ExitCode      *int              `json:"exitCode"`
	Stdout        string            `json:"stdout"`
	Task          struct {
		ID       string `json:"id"`
		TaskID   string `json:"task_id"`
		Status   string `json:"status"`
		Output   string `json:"output"`
		Result   string `json:"result"`
		ExitCode *int   `json:"exitCode"`
	} `json:"task"`
}

func (r reader) bySubagent() bool { return r.IsSidechain || r.Helper }

func (r reader) call(b block) {
	if _, seen := r.Find(b.ID); seen && r.bySubagent() {
		return // a subagent's calls can be in its own file and in the session's too
	}
	if !r.IsSidechain {
		r.Working()
	}
	var in input
	jsonl.Decode(b.Input, &in)
	s := trail.Step{Key: b.ID, Dir: cmp.Or(r.Cwd, r.Session.Dir)}
	switch b.Name {
	case "Bash", "PowerShell":
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, in.Description
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		path := shell.Join(s.Dir, cmp.Or(in.FilePath, in.NotebookPath))
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: path}}
		for _, edit := range append(in.Edits, in.replacement) {
			s.Files[0].Replace(edit.Old, edit.New)
		}
		if b.Name == "Write" && strings.Contains(path, "/.claude/plans/") {
			r.add(trail.Step{Kind: trail.Plan, Key: "draft", Text: in.Content, Files: []shell.Change{{Path: path}}})
		}
	case "TodoWrite":
		s.Kind = trail.Todos
		for _, t := range in.Todos {
			s.Todos = append(s.Todos, trail.Todo{Text: t.Content, Status: t.Status})
		}
	case "TaskCreate", "TaskUpdate":
		// A new task's number comes with the result.
		s.Kind, s.Todos = trail.Todos, []trail.Todo{{ID: cmp.Or(in.TaskID, b.ID), Text: in.Subject, Status: in.Status}}
	case "Task", "Agent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Description, in.Prompt), in.Prompt
		r.Note(noteDelegates, "yes")
	case "Workflow": // a script that runs subagents; its result says what it is for
		s.Kind, s.Text = trail.Subagent, "a workflow"
		r.Note(noteDelegates, "yes")
	case "ExitPlanMode", "exit_plan_mode":
		draft, _ := r.Find("draft")
		s.Kind, s.Text, s.Files = trail.Plan, cmp.Or(in.Plan, draft.Text), slices.Clone(draft.Files)
	case "AskUserQuestion":
		s.Kind = trail.Question
		for _, q := range in.Questions {
			s.Text += q.Question + "\n"
		}
	default:
		rest, isMCP := strings.CutPrefix(b.Name, "mcp__")
		if !isMCP {
			return
		}
		server, tool, _ := strings.Cut(rest, "__")
		call, outward := trail.ToolCall(server, tool, string(b.Input))
		if s.Kind, s.Text = call.Kind, call.Text; !outward {
			return
		}
	}
	r.add(s)
}

func (r reader) result(b block) {
	call, followed := r.Find(b.ToolUseID)
	if followed && call.Outcome != "" && r.bySubagent() {
		return // it has been read from the other file
	}
	if !followed && !b.IsError {
		r.poll()
		return
	}
	output := text.WithoutTags(textOf(b.Content), []string{"system-reminder"})
	if b.IsError && isRejection(output) {
		r.Amend(b.ToolUseID, func(s *trail.Step) { s.Outcome = trail.Rejected })
		r.objection(b.ToolUseID, output)
		return
	}

	var d details
	if r.ToolUseResult.Kind() == '{' {
		jsonl.Decode(r.ToolUseResult, &d)
	}
	r.noteOrigin(d)
	asked := false
	r.Amend(b.ToolUseID, func(s *trail.Step) {
		asked = s.Kind == trail.Question && !b.IsError
		finish(s, output, b.IsError, d)
	})
	if asked {
		r.answers(output, d)
	}
}

func finish(s *trail.Step, output string, failed bool, d details) {
	switch {
	case s.Kind == trail.Command:
		finishCommand(s, output, failed, d)
	case s.Kind == trail.Subagent:
		subagentResult(s, output, failed, d)
	case failed:
		s.Outcome = trail.Failed
	default:
		s.Outcome = trail.OK
	}
	switch {
	case s.Kind == trail.Call:
		s.Answer(s.Outcome, output)
	case s.Kind == trail.Edit:
		// A subagent's result has only the text.
		s.Files[0].Created = d.Type == "create" || strings.HasPrefix(output, "File created successfully")
		if d.UserModified {
			s.Files[0].Delta = 0 // what was written is not what the call asked for
		}
	case s.Kind == trail.Plan && d.FilePath != "":
		s.Text, s.Files = cmp.Or(d.Plan, s.Text), []shell.Change{{Path: d.FilePath}}
	case s.Kind == trail.Todos && len(s.Todos) == 1 && s.Todos[0].ID == s.Key:
		var number int
		_, _ = fmt.Sscanf(output, "Task #%d", &number) // a subagent's result has only the text
		s.Todos[0].ID = cmp.Or(d.Task.ID, fmt.Sprint(number))
	}
}

func finishCommand(s *trail.Step, output string, failed bool, d details) {
	first, rest, _ := strings.Cut(output, "\n")
	switch {
	case d.BackgroundTaskID != "":
		s.Finish(trail.ExitRunning, "")
		s.Key = backgroundKey(d.BackgroundTaskID)
	case !failed:
		s.Finish(0, output)
	case strings.HasPrefix(first, "Exit code "):
		s.Finish(exitIn(first), rest)
	case strings.HasPrefix(first, "<tool_use_error>"), strings.Contains(first, "requires approval"), strings.Contains(first, " hook "),
		strings.HasPrefix(first, "Permission "), strings.Contains(first, "requested permissions"):
		s.Outcome = trail.Rejected // the client did not start it
	default:
		s.Finish(1, output) // early versions gave no number
	}
}

func isLimit(message string) bool {
	lower := strings.ToLower(message)
	return strings.Contains(lower, "limit reached") || strings.Contains(lower, "hit your") && strings.Contains(lower, "limit")
}

// poll reads the result of a tool that looks at, or stops, a background task.
func (r reader) poll() {
	start := string(r.ToolUseResult[:min(len(r.ToolUseResult), 400)])
	if !strings.Contains(start, `"shell`) && !strings.Contains(start, `"task_id"`) {
		return
	}
	var d details
	jsonl.Decode(r.ToolUseResult, &d)
	r.Amend(backgroundKey(cmp.Or(d.ShellID, d.KilledShellID, d.Task.TaskID, d.StoppedTaskID)), func(s *trail.Step) {
		exit := cmp.Or(d.ExitCode, d.Task.ExitCode)
		switch {
		case d.StoppedTaskID != "" && s.Outcome != trail.Running: // it had ended
		case d.StoppedTaskID != "" && s.Kind == trail.Subagent:
			s.Outcome = trail.Unknown
		case s.Kind == trail.Subagent && d.Task.Status != "running":
			finishSubagent(s, cmp.Or(d.Task.Result, d.Task.Output), d.Task.Status != "completed")
		case s.Kind == trail.Subagent:
		case exit != nil:
			s.Finish(*exit, d.Stdout+d.Task.Output)
		case d.KilledShellID != "", d.StoppedTaskID != "":
			s.Finish(trail.ExitUnknown, "")
		default:
			s.Finish(trail.ExitRunning, d.Stdout+d.Task.Output)
		}
	})
}

func isRejection(output string) bool {
	return strings.HasPrefix(output, "The user doesn't want to") || strings.HasPrefix(output, "[Request interrupted by user")
}

// objection records what the user said on turning a tool call down. The user
// says it even when the call was a subagent's.
func (r reader) objection(call, output string) {
	_, said, ok := strings.Cut(output, "the user said:\n")
	if !ok {
		_, said, _ = strings.Cut(output, "reason for the rejection:")
	}
	said, _, _ = strings.Cut(said, "\n\nNote: The user's next message")
	s, _ := r.Find(call)
	if s.Kind != trail.Command {
		r.Objected(s.Kind, said)
		return
	}
	prompt := "a command that the user turned down: " + text.Head(text.Line(cmp.Or(s.Prompt, s.Text)), 60)
	r.Add(trail.Step{Kind: trail.Turn, Text: said, Prompt: prompt, MidTurn: true})
}

// answers records the user's answers to questions asked through a tool.
func (r reader) answers(output string, d details) {
	if len(d.Answers) == 0 {
		// The text has them as "question"="answer", "question"="answer".
		d.Answers = map[string]string{}
		quoted := output[strings.Index(output, `"`)+1 : max(strings.LastIndex(output, `"`), strings.Index(output, `"`)+1)]
		for pair := range strings.SplitSeq(quoted, `", "`) {
			if question, answer, ok := strings.Cut(pair, `"="`); ok {
				d.Answers[question] = answer
			}
		}
	}
	for _, question := range slices.SortedFunc(maps.Keys(d.Answers), func(a, b string) int {
		return cmp.Or(strings.Index(output, a)-strings.Index(output, b), strings.Compare(a, b))
	}) {
		r.Add(trail.Step{Kind: trail.Turn, Text: d.Answers[question], Prompt: question, MidTurn: true})
	}
}
