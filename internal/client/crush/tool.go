package crush

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// input is the arguments of the tools that baton follows.
type input struct {
	replacement
	Edits []replacement `json:"edits"`

	Command     string `json:"command"`
	Description string `json:"description"`
	Dir         string `json:"working_dir"`
	Path        string `json:"file_path"`
	Content     string `json:"content"`
	Prompt      string `json:"prompt"`
	Todos       []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Question string         `json:"question"`
		Choices  []trail.Choice `json:"choices"`
	} `json:"questions"`
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// key names the step of a call, or of a job in the background. A subagent's may have the same ids.
func (s session) key(id string) string { return s.id + " " + id }

func (s session) begin(rec *trail.Recorder, call data) {
	rec.Working()
	if step, followed := stepOf(call, rec.Session.Dir); followed && call.Finished {
		step.Key = s.key(call.ID)
		rec.Add(step)
	}
}

func stepOf(call data, dir string) (s trail.Step, followed bool) {
	var in input
	jsonl.Decode([]byte(call.Input), &in)
	s.Dir = dir
	switch call.Name {
	case "bash":
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, in.Description
		s.Dir = shell.Join(dir, in.Dir)
	case "edit", "multiedit", "write":
		change := shell.Change{Path: shell.Join(dir, in.Path)}
		for _, edit := range append(in.Edits, in.replacement) {
			change.Replace(edit.Old, edit.New)
		}
		change.Write(in.Content)
		s.Kind, s.Files = trail.Edit, []shell.Change{change}
		return s, in.Path != ""
	case "todos":
		s.Kind = trail.Todos
		for _, t := range in.Todos {
			s.Todos = append(s.Todos, trail.Todo{Text: t.Content, Status: t.Status})
		}
	case "agent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, in.Prompt, in.Prompt
	case "question":
		for _, q := range in.Questions {
			s.Ask(q.Question, q.Choices...)
		}
	default:
		name, isMCP := strings.CutPrefix(call.Name, "mcp_")
		server, tool, _ := strings.Cut(name, "_")
		s, followed = trail.ToolCall(server, tool, jsonl.Compact(jsontext.Value(call.Input)))
		return s, followed && isMCP
	}
	return s, s.Kind != ""
}

// job is the metadata of a command's result.
type job struct {
	ID   string `json:"shell_id"` // if it goes on in the background
	Done bool   `json:"done"`
}

func (s session) finish(rec *trail.Recorder, result data) {
	var j job
	jsonl.Decode([]byte(result.Metadata), &j)
	jobKey := s.key("job " + j.ID)
	step, found := rec.Find(s.key(result.CallID))
	switch {
	case result.Name == "job_output" && j.Done:
		_, output, _ := strings.Cut(result.Content, "\n\n") // after a line on its status
		endJob(rec, jobKey, func(step *trail.Step) { finishCommand(step, output) })
	case result.Name == "job_kill":
		endJob(rec, jobKey, func(step *trail.Step) { step.Outcome = trail.Unknown })
	case !found || step.Outcome != "": // some providers repeat the ids of calls
	case step.Kind == trail.Command && j.ID != "":
		rec.Update(step.Key, func(step *trail.Step) {
			step.Key = jobKey
			step.Finish(trail.ExitRunning, "")
		})
	default:
		rec.Update(step.Key, func(step *trail.Step) { conclude(step, result) })
	}
	if result.Name == "question" && !result.IsError {
		answered(rec, result.Content)
	}
}

func endJob(rec *trail.Recorder, key string, end func(*trail.Step)) {
	if step, _ := rec.Find(key); step.Outcome == trail.Running {
		rec.Update(key, end)
	}
}

func conclude(s *trail.Step, result data) {
	wasCancelled := strings.Contains(result.Content, "cancel")
	switch {
	case result.IsError && strings.HasPrefix(result.Content, "User denied permission"):
		s.Outcome = trail.Rejected
	case result.IsError && (s.Kind == trail.Command || s.Kind == trail.Call && wasCancelled): // it may have begun
		s.Outcome = trail.Unknown
	case result.IsError:
		s.Conclude(trail.Failed, result.Content)
	case s.Kind == trail.Command:
		finishCommand(s, result.Content)
	default:
		s.Conclude(trail.OK, result.Content)
		if s.Kind == trail.Edit {
			s.Files[0].Created = strings.Contains(result.Content, "File created")
		}
	}
}

// finishCommand reads the last line of a command's output, where Crush says how it ended, unless that was well.
func finishCommand(s *trail.Step, output string) {
	if i := strings.LastIndex(output, "\n\n<cwd>"); i >= 0 {
		output = output[:i]
	}
	start := strings.LastIndex(output, "\n") + 1
	before, last := output[:start], output[start:]
	code, hasCode := strings.CutPrefix(last, "Exit code ")
	exit, err := strconv.Atoi(code)
	switch {
	case hasCode && err == nil:
		s.Finish(exit, before)
	case last == "Command was aborted before completion":
		s.Outcome = trail.Unknown
	case output == "no output":
		s.Finish(0, "")
	default:
		s.Finish(0, output)
	}
}

// answered records the user's answers, each of which follows a line such as "Q1: Which?".
// A choice is known only by the id that the agent gave it.
func answered(rec *trail.Recorder, result string) {
	for n := 1; result != ""; n++ {
		var answer string
		answer, result, _ = strings.Cut(result, "\n\nQ"+strconv.Itoa(n+1)+": ")
		question, answer, _ := strings.Cut(strings.TrimPrefix(answer, "Q1: "), "\nUser ")
		if strings.HasPrefix(answer, "skipped") {
			continue
		}
		answer, written, _ := strings.Cut(answer, "provided: ")
		answer = strings.TrimSuffix(answer, "\nUser ")
		said := []string{strings.TrimPrefix(answer, "answered: ")}
		if ids, chose := strings.CutPrefix(answer, "selected: "); chose {
			ids, notes, _ := strings.Cut(ids, "\n")
			jsonl.Decode([]byte(ids), &said)
			said = append(said, strings.TrimSpace(notes))
		}
		said = slices.DeleteFunc(append(said, written), func(s string) bool { return s == "" })
		rec.Add(trail.Step{Kind: trail.Turn, Text: strings.Join(said, ", "), Prompt: question, MidTurn: true})
	}
}
