package opencode

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A call is one of a tool, in either version.
type call struct {
	key, tool string
	start     int64
	byHand    bool // the user ran it
	progress
	output    string // or the error
	cause     cause  // of the error
	objection string // what the user said on refusing it
}

// progress is how far a call has come. It is "completed" whenever the tool could run.
type progress struct {
	Status   string         `json:"status"`
	Input    jsontext.Value `json:"input"`
	Metadata struct {
		Exit    *int       `json:"exit"`
		Exists  *bool      `json:"exists"`
		Answers [][]string `json:"answers"`
		// Status is "running" for a command or a subagent that goes on in the background.
		Status    string `json:"status"`
		ShellID   string `json:"shellID"`
		SessionID string `json:"sessionID"`
		ToolCalls []struct {
			Tool   string         `json:"tool"`
			Status string         `json:"status"`
			Input  jsontext.Value `json:"input"`
		} `json:"toolCalls"`
	} `json:"metadata"`
}

func (p progress) ended() bool { return p.Status == "completed" || p.Status == "error" }

// A cause is why a call ended in an error.
type cause int

const (
	ownFault cause = iota
	refused        // by the user or by a rule
	cutShort       // it may have begun
)

// input is the arguments of the tools that baton follows.
type input struct {
	replacement
	Edits []replacement `json:"edits"`

	Action      string `json:"action"`
	Command     string `json:"command"`
	Workdir     string `json:"workdir"`
	Description string `json:"description"`
	FilePath    string `json:"filePath"`
	Path        string `json:"path"`
	Content     string `json:"content"`
	PatchText   string `json:"patchText"`
	Prompt      string `json:"prompt"`
	Todos       []struct {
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
	Old string `json:"oldString"`
	New string `json:"newString"`
}

// record records a call as far as it has come.
func (c call) record(rec *trail.Recorder) {
	source := ""
	if c.byHand {
		source = trail.ByHand
	} else {
		rec.Working()
	}
	if c.Status == "pending" || c.Status == "streaming" {
		return // its arguments are still arriving
	}
	var in input
	jsonl.Decode(c.Input, &in)
	if _, known := rec.Find(c.key); !known {
		rec.ClockMilli(c.start)
		if s, followed := c.step(in, workingFolder(rec)); followed {
			s.Key, s.Source = c.key, source
			rec.Add(s)
		}
	}
	if !c.ended() {
		return
	}
	rec.Update(c.key, c.finish)
	rec.Objected(trail.Call, c.objection)
	for i, answers := range c.Metadata.Answers {
		if c.tool == "question" && i < len(in.Questions) {
			said := strings.Join(answers, ", ")
			rec.Add(trail.Step{Kind: trail.Turn, Text: said, Prompt: in.Questions[i].Question, MidTurn: true})
		}
	}
}

// backgroundTool is Kilo's for commands that outlast their call.
const backgroundTool = "background_process"

func isSubagent(tool string) bool { return tool == "task" || tool == "subagent" }

func (c call) step(in input, dir string) (s trail.Step, followed bool) {
	s.Dir = dir
	switch c.tool {
	case "bash", "shell":
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, in.Description
		s.Dir = shell.Join(dir, in.Workdir)
	case backgroundTool:
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, in.Description
		s.Dir = shell.Join(dir, in.Workdir)
		return s, in.Command != "" && in.Action == "start"
	case "edit", "multiedit", "write":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: shell.Join(dir, cmp.Or(in.FilePath, in.Path))}}
		for _, edit := range append(in.Edits, in.replacement) {
			s.Files[0].Replace(edit.Old, edit.New)
		}
		s.Files[0].Write(in.Content)
	case "apply_patch", "patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(in.PatchText, dir)
	case "todowrite":
		s.Kind = trail.Todos
		for _, t := range in.Todos {
			s.Todos = append(s.Todos, trail.Todo{Text: t.Content, Status: t.Status})
		}
	case "task", "subagent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Description, in.Prompt), in.Prompt
	case "question":
		s.Kind = trail.Question
		for _, q := range in.Questions {
			s.Ask(q.Question, q.Options...)
		}
	default:
		server, tool, inScript := strings.Cut(c.tool, ".")
		if !inScript {
			server, tool, _ = strings.Cut(c.tool, "_")
		}
		return trail.ToolCall(server, tool, jsonl.Compact(c.Input))
	}
	return s, true
}

func (c call) finish(s *trail.Step) {
	switch failed, background := c.Status == "error", c.Metadata.Status == "running" || c.tool == backgroundTool; {
	case failed && c.cause == refused:
		s.Outcome = trail.Rejected
	case failed && c.cause == cutShort && (s.Kind == trail.Command || s.Kind == trail.Call):
		s.Outcome = trail.Unknown
	case failed && s.Kind == trail.Command:
		s.Outcome = trail.Rejected // the client did not start it
	case failed:
		s.Conclude(trail.Failed, c.output)
	case background && s.Kind == trail.Command:
		s.Key = cmp.Or(c.Metadata.ShellID, s.Key)
		s.Finish(trail.ExitRunning, "")
	case background && s.Kind == trail.Subagent:
		s.Outcome, s.Key = trail.Running, subagentKey(c.Metadata.SessionID)
	case s.Kind == trail.Command:
		finishCommand(s, c.Metadata.Exit, c.output)
	case s.Kind == trail.Subagent:
		finishSubagent(s, c.output)
	default:
		s.Conclude(trail.OK, c.output)
		if c.tool == "write" && len(s.Files) == 1 {
			s.Files[0].Created = c.created()
		}
	}
}

// created reports whether a write made a new file.
func (c call) created() bool {
	if c.Metadata.Exists != nil {
		return !*c.Metadata.Exists
	}
	return strings.HasPrefix(c.output, "Created file")
}

func finishCommand(s *trail.Step, status *int, output string) {
	exit := trail.ExitUnknown // it was killed
	if status != nil {
		exit = max(*status, exit)
	}
	output = strings.TrimSuffix(output, "Exited with code "+strconv.Itoa(exit))
	s.Finish(exit, strings.TrimPrefix(output, "(no output)"))
}

// finishBackground gives a command in the background its result, which the client may tell twice.
func finishBackground(rec *trail.Recorder, key string, status *int, output string) {
	if s, found := rec.Find(key); found && (s.Outcome == "" || s.Outcome == trail.Running) {
		rec.Update(key, func(s *trail.Step) { finishCommand(s, status, output) })
	}
}

func subagentKey(session string) string { return "task " + text.Head(session, 60) }

// taskKey returns the key of the subagent that a text tells the state of, or "".
func taskKey(output string) string {
	for _, start := range []string{`<task id="`, `<subagent sessionID="`} {
		if rest, ok := strings.CutPrefix(output, start); ok {
			id, _, _ := strings.Cut(rest, `"`)
			return subagentKey(id)
		}
	}
	return ""
}

func finishSubagent(s *trail.Step, output string) {
	head, _, _ := strings.Cut(output, "\n")
	output = inside(output, "subagent")
	switch report, tagged := text.Tagged(output, "task_result"); {
	case strings.Contains(head, `state="running"`):
		s.Outcome, s.Key = trail.Running, cmp.Or(taskKey(head), s.Key)
	case strings.Contains(head, `state="error"`), strings.Contains(head, `state="cancelled"`):
		reason, _ := text.Tagged(output, "task_error")
		s.Conclude(trail.Failed, cmp.Or(reason, output))
	case tagged:
		s.Conclude(trail.OK, report)
	default:
		s.Conclude(trail.OK, text.WithoutTags(output, []string{"task_metadata"}))
	}
}

// inside returns the lines between those of a tag that version 2 puts around a result, or else all of it.
func inside(result, tag string) string {
	body, closed := strings.CutSuffix(result, "\n</"+tag+">")
	_, body, opened := strings.Cut(body, "\">\n")
	if !opened || !closed {
		return result
	}
	return body
}
