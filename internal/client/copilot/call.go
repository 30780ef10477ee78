package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// started records a call, or that one which was only requested now runs.
func (r reader) started(source string) {
	if s, known := r.Find(r.CallID); known && (s.Outcome == "" || s.Outcome == trail.Unknown) {
		r.Update(r.CallID, func(s *trail.Step) { s.Outcome = "" })
		return
	}
	var encoded string
	if r.Arguments.Kind() == '"' && jsonl.Decode(r.Arguments, &encoded) && strings.HasPrefix(encoded, "{") {
		r.Arguments = []byte(encoded)
	}
	s, followed := trail.ToolCall(r.MCPServer, r.MCPTool, jsonl.Compact(r.Arguments))
	if r.MCPTool == "" {
		dir := cmp.Or(r.Cursor.Notes[noteDir], r.Session.Dir)
		s, followed = r.Tool(r.Recorder, cmp.Or(r.ToolName, r.Name), r.Arguments, dir)
	}
	if followed {
		s.Key, s.Sub, s.Source = r.CallID, r.sub, source
		r.Add(s)
	}
}

type failure struct {
	Message string `json:"message"`
	Code    string `json:"code"`
}

func (r reader) failure() (f failure) {
	jsonl.Decode(r.Error, &f)
	if r.Error.Kind() == '"' {
		jsonl.Decode(r.Error, &f.Message)
	}
	return f
}

// completed reads a result. Its "success" says only that the tool could run.
func (r reader) completed() {
	f := r.failure()
	output := f.Message
	if r.Result != nil {
		output = cmp.Or(r.Result.Content, output)
	}
	switch s, followed := r.Find(r.CallID); {
	case !followed:
		r.polled(output)
	case f.Code == "denied", f.Code == "rejected",
		s.Kind == trail.Plan && strings.HasPrefix(output, "Plan not approved"):
		r.Update(r.CallID, func(s *trail.Step) { s.Outcome = trail.Rejected })
		_, said, _ := strings.Cut(output, "User feedback:")
		r.Objected(s.Kind, said)
	case s.Kind == trail.Command:
		r.Update(r.CallID, func(s *trail.Step) { r.finishCommand(s, output) })
	case !r.Success:
		r.Update(r.CallID, func(s *trail.Step) { s.Conclude(trail.Failed, output) })
	case s.Kind == trail.Subagent && strings.HasPrefix(output, "Agent started in background"):
		r.Update(r.CallID, func(s *trail.Step) { s.Outcome = cmp.Or(s.Outcome, trail.Running) })
	case s.Kind != trail.Reply && s.Outcome != trail.Failed:
		r.Update(r.CallID, func(s *trail.Step) { s.Conclude(trail.OK, cmp.Or(output, s.Output)) })
		label, answer, _ := strings.Cut(output, ": ")
		if s.Kind == trail.Question && strings.HasPrefix(label, "User ") {
			r.Add(trail.Step{Kind: trail.Turn, Text: answer, Prompt: s.Asked(), MidTurn: true})
		}
	}
}

// An ending is what the last line of a shell tool's output says.
type ending struct {
	exit          int
	shell, output string
}

var (
	shellID  = pattern.Lazy(`\b(?:shellId|sessionId|id): ([\w-]+)`)
	exitCode = pattern.Lazy(`^<.* exit code (\d+)>$|^Command exited with code (\d+)$`)
)

func parseEnding(output string) ending {
	output = strings.TrimSpace(output)
	start := strings.LastIndexByte(output, '\n') + 1
	last := output[start:]
	e := ending{exit: trail.ExitUnknown, output: output[:start]}
	if m := shellID().FindStringSubmatch(last); m != nil {
		e.shell = m[1]
	}
	switch m := exitCode().FindStringSubmatch(last); {
	case m != nil:
		e.exit, _ = strconv.Atoi(m[1] + m[2])
	case !strings.HasPrefix(last, "<") || e.shell == "":
		return ending{exit: trail.ExitUnknown, output: output}
	case strings.Contains(last, "background"), strings.Contains(last, "still running"):
		e.exit = trail.ExitRunning
	}
	return e
}

func shellKey(id string) string { return "shell " + text.Head(id, 60) }

func (r reader) finishCommand(s *trail.Step, output string) {
	e := parseEnding(output)
	if r.Shell.ExitCode != nil {
		e.exit = max(*r.Shell.ExitCode, trail.ExitUnknown)
	} else if s.Background && r.Success && e.exit == trail.ExitUnknown {
		e.exit = trail.ExitRunning
	}
	s.Finish(e.exit, e.output)
	if e.exit == trail.ExitRunning && e.shell != "" {
		s.Key = shellKey(e.shell)
	}
}

// polled reads the result of a tool that looks at, or stops, a running command.
func (r reader) polled(output string) {
	if !strings.HasSuffix(strings.TrimSpace(output), ">") {
		return
	}
	e := parseEnding(output)
	if s, _ := r.Find(shellKey(e.shell)); s.Outcome == trail.Running {
		r.Update(s.Key, func(s *trail.Step) { s.Finish(e.exit, e.output) })
	}
}
