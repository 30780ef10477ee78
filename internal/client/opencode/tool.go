package opencode

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A state is how far a tool call has come. It is "completed" whenever the tool could run.
type state struct {
	Status   string         `json:"status"`
	Input    jsontext.Value `json:"input"`
	Output   string         `json:"output"`
	Error    string         `json:"error"`
	Time     span           `json:"time"`
	Metadata struct {
		Exit    *int       `json:"exit"`
		Exists  *bool      `json:"exists"`
		Answers [][]string `json:"answers"`
	} `json:"metadata"`
}

func (s state) ended() bool { return s.Status == "completed" || s.Status == "error" }

// input is the arguments of the tools that baton follows.
type input struct {
	replacement
	Edits []replacement `json:"edits"`

	Command     string `json:"command"`
	Workdir     string `json:"workdir"`
	Description string `json:"description"`
	FilePath    string `json:"filePath"`
	PatchText   string `json:"patchText"`
	Prompt      string `json:"prompt"`
	Todos       []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string `json:"question"`
	} `json:"questions"`
}

// A replacement is one edit of a file's text.
type replacement struct {
	Old string `json:"oldString"`
	New string `json:"newString"`
}

// call records a call as far as it has come. Its part's id is its key, since some
// providers repeat the ids of calls.
func call(rec *trail.Recorder, p part) {
	source := ""
	if rec.Cursor.Notes[noteByHand] != "" {
		source = trail.ByHand
	} else {
		rec.Working()
	}
	if p.State.Status == "pending" {
		return // its arguments are still arriving
	}
	var in input
	jsonl.Decode(p.State.Input, &in)
	if _, known := rec.Find(p.ID); !known {
		rec.ClockMilli(p.State.Time.Start)
		if s, followed := step(p, in, rec.Session.Dir); followed {
			s.Key, s.Source = p.ID, source
			rec.Add(s)
		}
	}
	if !p.State.ended() {
		return
	}
	rec.Update(p.ID, func(s *trail.Step) { finish(s, p.State) })
	if _, said, ok := strings.Cut(p.State.Error, "with the following feedback: "); ok && isRejection(p.State.Error) {
		rec.Objected(trail.Call, said)
	}
	for i, answers := range p.State.Metadata.Answers {
		if p.Tool == "question" && i < len(in.Questions) {
			said := strings.Join(answers, ", ")
			rec.Add(trail.Step{Kind: trail.Turn, Text: said, Prompt: in.Questions[i].Question, MidTurn: true})
		}
	}
}

func step(p part, in input, dir string) (s trail.Step, followed bool) {
	s.Dir = dir
	switch p.Tool {
	case "bash", "shell":
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, in.Description
		s.Dir = shell.Join(dir, in.Workdir)
	case "edit", "multiedit", "write":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: shell.Join(dir, in.FilePath)}}
		for _, edit := range append(in.Edits, in.replacement) {
			s.Files[0].Replace(edit.Old, edit.New)
		}
	case "apply_patch", "patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(in.PatchText, dir)
	case "todowrite":
		s.Kind = trail.Todos
		for _, t := range in.Todos {
			s.Todos = append(s.Todos, trail.Todo{Text: t.Content, Status: t.Status})
		}
	case "task":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Description, in.Prompt), in.Prompt
	case "question":
		s.Kind = trail.Question
		for _, q := range in.Questions {
			s.Text += q.Question + "\n"
		}
	default:
		server, tool, _ := strings.Cut(p.Tool, "_")
		return trail.ToolCall(server, tool, jsonl.Compact(p.State.Input))
	}
	return s, true
}

func isRejection(message string) bool {
	return strings.Contains(message, "The user rejected permission") ||
		strings.Contains(message, "The user has specified a rule")
}

func finish(s *trail.Step, st state) {
	switch failed := st.Status == "error"; {
	case failed && isRejection(st.Error):
		s.Outcome = trail.Rejected
	case failed && strings.Contains(st.Error, "aborted") && (s.Kind == trail.Command || s.Kind == trail.Call):
		s.Outcome = trail.Unknown // it may have begun
	case failed && s.Kind == trail.Command:
		s.Outcome = trail.Rejected // the client did not start it
	case failed:
		s.Conclude(trail.Failed, st.Error)
	case s.Kind == trail.Command:
		exit := trail.ExitUnknown // it was killed
		if st.Metadata.Exit != nil {
			exit = max(*st.Metadata.Exit, exit)
		}
		s.Finish(exit, strings.TrimPrefix(st.Output, "(no output)"))
	case s.Kind == trail.Subagent:
		finishSubagent(s, st.Output)
	default:
		s.Conclude(trail.OK, st.Output)
		if len(s.Files) == 1 && st.Metadata.Exists != nil {
			s.Files[0].Created = !*st.Metadata.Exists
		}
	}
}

// taskKey returns the key of the subagent that a text tells the state of, or "".
func taskKey(output string) string {
	rest, ok := strings.CutPrefix(output, `<task id="`)
	if !ok {
		return ""
	}
	id, _, _ := strings.Cut(rest, `"`)
	return "task " + text.Head(id, 60)
}

func finishSubagent(s *trail.Step, output string) {
	head, _, _ := strings.Cut(output, "\n")
	switch report, tagged := text.Tagged(output, "task_result"); {
	case strings.Contains(head, `state="running"`):
		s.Outcome, s.Key = trail.Running, cmp.Or(taskKey(output), s.Key)
	case strings.Contains(head, `state="error"`):
		reason, _ := text.Tagged(output, "task_error")
		s.Conclude(trail.Failed, cmp.Or(reason, output))
	case tagged:
		s.Conclude(trail.OK, report)
	default:
		s.Conclude(trail.OK, text.WithoutTags(output, []string{"task_metadata"}))
	}
}
