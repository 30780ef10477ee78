package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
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
	Condition    string `json:"condition"`
	Subject      string `json:"subject"`
	TaskID       string `json:"taskId"`
	Status       string `json:"status"`
	Todos        []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string         `json:"question"`
		Options  []trail.Choice `json:"options"`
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
	FilePath      string `json:"filePath"`
	UserModified  bool   `json:"userModified"`
	Plan          string `json:"plan"`
	ShellID       string `json:"shellId"`
	KilledShellID string `json:"shell_id"`
	StoppedTaskID string `json:"task_id"`
	ExitCode      *int   `json:"exitCode"`
	Stdout        string `json:"stdout"`
	Patch         []struct {
		Lines []string `json:"lines"`
	} `json:"structuredPatch"`
	Task struct {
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
		s.Files[0].Write(in.Content)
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
		s.Kind = trail.Todos
		s.Todos = []trail.Todo{{ID: cmp.Or(in.TaskID, b.ID), Text: in.Subject, Status: in.Status}}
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
			s.Ask(q.Question, q.Options...)
		}
	case "ScheduleWakeup", "CronCreate":
		r.scheduled(in.Prompt)
		return
	case "ProposeGoal":
		r.scheduled("/goal " + in.Condition)
		return
	default:
		server, tool, isMCP := trail.SplitMCPName(b.Name)
		if !isMCP {
			return
		}
		call, outward := trail.ToolCall(server, tool, string(b.Input))
		if !outward {
			return
		}
		s.Kind, s.Text = call.Kind, call.Text
	}
	r.add(s)
}
