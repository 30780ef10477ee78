package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// An ending is what a tool's output says of a process.
type ending struct {
	exit    int
	process string // its id, if it still runs
	output  string
}

func (r reader) result() {
	parts := []part{{Text: jsonl.String(r.Output)}}
	if r.Output.Kind() == '[' {
		parts = nil
		jsonl.Decode(r.Output, &parts)
	}
	if r.scriptResult(texts(parts)) {
		return
	}
	output := strings.Join(texts(parts), "\n")
	if r.Name == "proposed_plan" && r.CallID == "" {
		r.planPiece(output)
		return
	}
	key := r.keyOf(r.CallID)
	if strings.HasPrefix(output, `{"status":{`) || strings.HasPrefix(output, `{"previous_status":`) {
		r.statuses(key, output)
		return
	}
	switch s, _ := r.Find(key); {
	case !unfinished(s):
	case s.Kind == trail.Command, s.Kind == trail.Edit:
		r.end(key, parseEnding(output))
	case s.Kind == trail.Call: // older versions tell no more of how it went
		r.Update(key, func(s *trail.Step) { s.Answer(trail.Unknown, output) })
	case s.Kind == trail.Subagent:
		r.spawned(key, output)
	case s.Kind == trail.Question:
		r.answered(s, output)
	}
}

// keyOf returns the key of the step that a call is about: its own, or that of
// the process or subagent which it names.
func (r reader) keyOf(call string) string {
	key, ok := r.Cursor.Notes[call]
	delete(r.Cursor.Notes, call)
	if !ok {
		return call
	}
	return key
}

func (r reader) end(key string, e ending) {
	r.Update(key, func(s *trail.Step) {
		lower := strings.ToLower(e.output[:min(len(e.output), 200)])
		refused := strings.Contains(lower, "rejected") || strings.Contains(lower, "aborted by user")
		switch {
		case !unfinished(*s):
		case e.exit == trail.ExitUnknown && refused:
			s.Outcome = trail.Rejected
		case s.Kind == trail.Command:
			s.Finish(e.exit, e.output)
			if e.process != "" {
				s.Key = processKey(e.process)
			}
			s.Background = e.process != "" // the tool only yields; a command that ends was waited for
		case e.exit == 0, strings.HasPrefix(lower, "success"):
			s.Outcome = trail.OK
		default:
			s.Outcome = trail.Failed
		}
	})
}

// parseEnding reads a tool's output: JSON in some versions, and in others a few
// lines of prose before "Output:".
func parseEnding(output string) ending {
	e := ending{exit: trail.ExitUnknown, output: output}
	var object struct {
		Output   *string        `json:"output"`
		ExitCode *int           `json:"exit_code"`
		Session  jsontext.Value `json:"session_id"`
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}
	if strings.HasPrefix(output, "{") && jsonl.Decode([]byte(output), &object) && object.Output != nil {
		e.output = *object.Output
		if exit := cmp.Or(object.ExitCode, object.Metadata.ExitCode); exit != nil {
			e.exit = max(*exit, trail.ExitUnknown)
		} else if object.Session.Kind() == '0' {
			e.exit, e.process = trail.ExitRunning, string(object.Session)
		}
		return e
	}
	header, body, ok := strings.Cut(output, "\nOutput:")
	if !ok {
		return e
	}
	e.output = strings.TrimPrefix(body, "\n")
	for line := range strings.Lines(header) {
		line = strings.TrimSpace(line)
		last := line[strings.LastIndexByte(line, ' ')+1:]
		switch n, err := strconv.Atoi(last); {
		case err != nil:
		case strings.HasPrefix(line, "Process running with session ID"):
			e.exit, e.process = trail.ExitRunning, last
		case strings.HasPrefix(line, "Process exited with code"), strings.HasPrefix(line, "Exit code:"):
			e.exit = max(n, trail.ExitUnknown)
		}
	}
	return e
}

func (r reader) spawned(key, output string) {
	var agent struct {
		ID   string `json:"agent_id"`
		Name string `json:"task_name"`
	}
	jsonl.Decode([]byte(output), &agent)
	r.Update(key, func(s *trail.Step) {
		id := cmp.Or(agent.ID, agent.Name)
		if id == "" {
			s.Outcome = trail.Rejected
			return
		}
		s.Outcome, s.Key = trail.Running, agentKey(id)
	})
}

// statuses reads the result of waiting for subagents, or of closing one.
func (r reader) statuses(key, output string) {
	var result struct {
		Status   map[string]status `json:"status"`
		Previous status            `json:"previous_status"`
	}
	jsonl.Decode([]byte(output), &result)
	for agent, st := range result.Status {
		r.report(agent, st)
	}
	r.report(strings.TrimPrefix(key, agentKey("")), result.Previous)
}
