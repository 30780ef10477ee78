package cursor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// A result is what the editor keeps of how a call ended.
type result struct {
	Output     string `json:"output"`
	Report     string `json:"result"`
	Exit       *int   `json:"exitCode"` // which may be left out if it is 0
	ExitV2     *int   `json:"exitCodeV2"`
	Rejected   bool   `json:"rejected"`
	Background bool   `json:"isRunningInBackground"`
	Todos      []todo `json:"finalTodos"`
	Answers    []struct {
		Question string   `json:"questionId"`
		Options  []string `json:"selectedOptionIds"`
		Text     string   `json:"freeformText"`
	} `json:"answers"`
}

// finish records the result of a bubble's call.
func (b bubble) finish(rec *trail.Recorder) {
	var r result
	jsonl.Decode(b.Tool.Result, &r)
	r.Output = cmp.Or(r.Output, r.Report, jsonl.String(b.Tool.Result))
	if r.Todos != nil && !rec.Helper {
		list := trail.Step{Kind: trail.Todos, Outcome: trail.OK}
		for _, t := range r.Todos {
			list.Todos = append(list.Todos, trail.Todo{Text: t.Content, Status: t.Status})
		}
		rec.Add(list)
	}
	whole := b.step(rec)
	rec.Update(b.ID, func(s *trail.Step) {
		if s.Kind == trail.Command { // it may have been recorded while it was being written
			s.Text, s.Dir = whole.Text, whole.Dir
		}
		b.Tool.conclude(s, r)
	})
	for _, q := range b.Tool.input().Questions {
		rec.Add(trail.Step{Kind: trail.Turn, Text: r.answerTo(q), Prompt: q.Prompt, MidTurn: true})
	}
}

func (t toolUse) conclude(s *trail.Step, r result) {
	exit := cmp.Or(r.ExitV2, r.Exit)
	switch {
	case r.Rejected, t.Decision == "rejected":
		s.Outcome = trail.Rejected
	case s.Kind == trail.Command && r.Background:
		s.Finish(trail.ExitRunning, r.Output)
	case s.Kind == trail.Command && exit != nil && t.Status != "cancelled":
		s.Finish(max(*exit, trail.ExitUnknown), r.Output)
	case s.Kind == trail.Command && t.Status == "completed":
		s.Finish(trail.ExitUnknown, r.Output)
	case t.Status == "completed":
		s.Conclude(trail.OK, r.Output)
	case s.Kind == trail.Command, s.Kind == trail.Call && t.Status != "error": // it may have begun
		s.Outcome = trail.Unknown
	default:
		s.Conclude(trail.Failed, r.Output)
	}
}

// answerTo returns what the user chose and wrote, or "".
func (r result) answerTo(q question) string {
	var said []string
	for _, answer := range r.Answers {
		if answer.Question != q.ID {
			continue
		}
		for _, option := range q.Options {
			if slices.Contains(answer.Options, option.ID) {
				said = append(said, option.Label)
			}
		}
		if answer.Text != "" {
			said = append(said, answer.Text)
		}
	}
	return strings.Join(said, ", ")
}
