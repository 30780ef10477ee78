package antigravity

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A step is one line, as far as baton reads it.
type step struct {
	Index   *int   `json:"step_index"`
	Source  string `json:"source"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Created string `json:"created_at"`
	Content string `json:"content"`

	Calls  []call `json:"tool_calls"`
	Model  string `json:"model"`
	Input  int    `json:"input_tokens"`
	Cached int    `json:"cache_read_tokens"`

	Exit      *int   `json:"exit_code"`
	Error     string `json:"error"`
	ErrorCode int    `json:"error_code"`
}

// Recognizes reports whether line is a step of a conversation.
func (format) Recognizes(line []byte) bool {
	var s step
	return jsonl.Decode(line, &s) && s.Index != nil && s.Source != "" && s.Type != ""
}

// key names the step with an index. Each subagent counts its own.
func key(rec *trail.Recorder, index int) string {
	return trail.Fingerprint(rec.Cursor.Path) + " " + strconv.Itoa(index)
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	var s step
	if !jsonl.Decode(line, &s) {
		return false
	}
	if s.Index == nil {
		return true
	}
	if rec.Session.ID == "" && !rec.Helper {
		identify(rec.Session)
	}
	rec.Clock(s.Created)
	switch {
	case s.Type == "USER_INPUT":
		s.user(rec)
	case s.Type == "PLANNER_RESPONSE":
		s.answer(rec)
	case s.Type == "CHECKPOINT" && strings.HasPrefix(s.Content, "{{ CHECKPOINT 0 }}"): // every conversation has it
	case s.Type == "CHECKPOINT":
		rec.Compacted(summaryIn(s.Content))
	case s.Type == "SYSTEM_MESSAGE":
		s.notice(rec)
	case s.Type == "ERROR_MESSAGE" && !isResult(rec, *s.Index):
		rec.Working()
		rec.AddOnce(trail.Failure(strconv.Itoa(s.ErrorCode), cmp.Or(s.Error, withoutTimes(s.Content))))
	case s.Type == "ERROR_MESSAGE", s.Source == "MODEL":
		s.result(rec)
	}
	return true
}

func (s step) user(rec *trail.Recorder) {
	// The client puts the time, the open files and the templates of workflows around the request.
	_, request, tagged := strings.Cut(s.Content, "<USER_REQUEST>")
	if end := strings.LastIndex(request, "</USER_REQUEST>"); end >= 0 {
		request = request[:end]
	}
	if !tagged {
		request = text.WithoutTags(s.Content, []string{"ADDITIONAL_METADATA", "USER_SETTINGS_CHANGE"})
	}
	turn := trail.Step{Text: strings.TrimSpace(request)}
	switch {
	case s.Source != "USER_EXPLICIT":
		rec.Prompted(turn.Text)
	case turn.Text == "" && strings.Contains(s.Content, planFile) && strings.Contains(s.Content, "has approved"):
		rec.Update(planKey, func(plan *trail.Step) { plan.Outcome = trail.OK })
	default:
		rec.Told(turn)
	}
}

// The reader's notes.
const (
	noteAnswer = "answer" // the index and the time of the agent's last step
	noteCalls  = "calls"  // the index that the result of its last call will have
)

// isResult reports whether the step with an index answers a call that has been read.
func isResult(rec *trail.Recorder, index int) bool {
	last, _ := strconv.Atoi(rec.Cursor.Notes[noteCalls])
	return index <= last && last > 0
}

// answer records the agent's words and calls. A call has no id: the results take the next indexes, in order.
func (s step) answer(rec *trail.Recorder) {
	id := strconv.Itoa(*s.Index) + " " + s.Created
	if rec.Cursor.Notes[noteAnswer] == id { // it is written again when its status changes
		return
	}
	if s.Content == "" && len(s.Calls) == 0 {
		return
	}
	rec.Note(noteAnswer, id)
	rec.Note(noteCalls, strconv.Itoa(*s.Index+len(s.Calls)))
	if !rec.Helper {
		rec.Session.Model = cmp.Or(s.Model, rec.Session.Model)
	}
	rec.Request(s.Input+s.Cached, 0)
	rec.Add(trail.Step{Kind: trail.Reply, Text: s.Content})
	for i, c := range s.Calls {
		c.record(rec, *s.Index+1+i)
	}
	forgetEarly(rec)
}

// notice reads a message from the client, from a task in the background or from another agent.
func (s step) notice(rec *trail.Recorder) {
	if *s.Index == 0 && !rec.Helper && strings.Contains(s.Content, " sender=") {
		rec.Session.Role = trail.Delegated // its assignment
	}
	_, message, _ := strings.Cut(s.Content, "content=")
	message = strings.TrimSuffix(strings.TrimSpace(message), "</SYSTEM_MESSAGE>")
	task, isTask := strings.CutPrefix(message, `Task id "`)
	id, result, finished := strings.Cut(task, `" finished with result:`)
	if running, _ := rec.Find(id); isTask && finished && running.Outcome == trail.Running {
		rec.Update(id, func(command *trail.Step) { command.Finish(exitOf(result)) })
	}
}

// summaryIn returns a checkpoint from its first heading on.
func summaryIn(checkpoint string) string {
	if i := strings.Index("\n"+checkpoint, "\n# "); i >= 0 {
		return checkpoint[i:]
	}
	return checkpoint
}

// withoutTimes returns the content of a result without the lines that date it.
func withoutTimes(content string) string {
	for _, label := range []string{"Created At: ", "Completed At: "} {
		if strings.HasPrefix(content, label) {
			_, content, _ = strings.Cut(content, "\n")
		}
	}
	return strings.TrimSpace(content)
}
