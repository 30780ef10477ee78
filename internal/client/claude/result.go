package claude

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/added"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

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
		r.Update(b.ToolUseID, func(s *trail.Step) { s.Outcome = trail.Rejected })
		r.objection(b.ToolUseID, output)
		return
	}

	output = r.withSaved(call, output)
	var d details
	if r.ToolUseResult.Kind() == '{' {
		jsonl.Decode(r.ToolUseResult, &d)
	}
	r.noteOrigin(d)
	asked := false
	r.Update(b.ToolUseID, func(s *trail.Step) {
		asked = s.Kind == trail.Question && !b.IsError
		finish(s, output, b.IsError, d)
	})
	if asked {
		r.answers(call, output)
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
		if len(d.Patch) > 0 {
			s.Files[0].Lines = added.InHunks(d.hunks())
		}
		if d.UserModified { // what was written is not what the call asked for
			s.Files[0].Delta, s.Files[0].Lines = 0, ""
		}
	case s.Kind == trail.Plan && d.FilePath != "":
		s.Text, s.Files = cmp.Or(d.Plan, s.Text), []shell.Change{{Path: d.FilePath}}
	case s.Kind == trail.Todos && len(s.Todos) == 1 && s.Todos[0].ID == s.Key:
		var number int
		_, _ = fmt.Sscanf(output, "Task #%d", &number) // a subagent's result has only the text
		s.Todos[0].ID = cmp.Or(d.Task.ID, fmt.Sprint(number))
	}
}

// hunks returns an edit's diff. Unlike the call, it has whole lines, and only those that changed.
func (d details) hunks() string {
	var all strings.Builder
	for _, hunk := range d.Patch {
		for _, line := range hunk.Lines {
			all.WriteString(line)
			all.WriteByte('\n')
		}
	}
	return all.String()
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
	case neverStarted(first):
		s.Outcome = trail.Rejected
	default:
		s.Finish(1, output) // early versions gave no number
	}
}

// neverStarted reports whether the first line of an error says that the client refused a command.
func neverStarted(line string) bool {
	return strings.HasPrefix(line, "<tool_use_error>") ||
		strings.HasPrefix(line, "Permission ") ||
		strings.Contains(line, "requires approval") ||
		strings.Contains(line, "requested permissions") ||
		strings.Contains(line, " hook ")
}

func isLimit(message string) bool {
	lower := strings.ToLower(message)
	return strings.Contains(lower, "limit reached") ||
		strings.Contains(lower, "hit your") && strings.Contains(lower, "limit")
}

// poll reads the result of a tool that looks at, or stops, a background task.
func (r reader) poll() {
	start := string(r.ToolUseResult[:min(len(r.ToolUseResult), 400)])
	if !strings.Contains(start, `"shell`) && !strings.Contains(start, `"task_id"`) {
		return
	}
	var d details
	jsonl.Decode(r.ToolUseResult, &d)
	r.Update(backgroundKey(cmp.Or(d.ShellID, d.KilledShellID, d.Task.TaskID, d.StoppedTaskID)), func(s *trail.Step) {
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
