package kimi

import (
	"cmp"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// An event is one line, as far as baton reads it.
type event struct {
	Type      string `json:"type"`
	Time      int64  `json:"time"`
	Protocol  string `json:"protocol_version"`
	CreatedAt int64  `json:"created_at"`

	Message   message   `json:"message"`
	Loop      loopEvent `json:"event"`
	Count     int       `json:"count"`
	Summary   string    `json:"summary"`
	Objective string    `json:"objective"`
	Model     string    `json:"model"`
	Kind      string    `json:"kind"`

	Task       task   `json:"info"`
	OutputTail string `json:"outputTail"`

	Reason       string `json:"reason"`
	ErrorMessage string `json:"errorMessage"`
	Status       int    `json:"statusCode"`
	Error        struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

// A loopEvent is something that the agent said or did.
type loopEvent struct {
	Type   string         `json:"type"`
	Part   part           `json:"part"`
	CallID string         `json:"toolCallId"`
	Name   string         `json:"name"`
	Args   jsontext.Value `json:"args"`
	Result struct {
		Output  content `json:"output"`
		IsError bool    `json:"isError"`
	} `json:"result"`
	Usage struct {
		Other      int `json:"inputOther"`
		CacheRead  int `json:"inputCacheRead"`
		CacheWrite int `json:"inputCacheCreation"`
	} `json:"usage"`
}

// state is what the client keeps of a session beside its logs.
type state struct {
	Cwd        string `json:"cwd"`
	WorkDir    string `json:"workDir"` // in older versions
	ForkedFrom string `json:"forkedFrom"`
	Title      string `json:"title"`
	TitleKind  string `json:"titleKind"`
	ByHand     bool   `json:"isCustomTitle"`
}

// Recognizes reports whether line is the first of a log.
func (format) Recognizes(line []byte) bool {
	var e event
	return jsonl.Decode(line, &e) && e.Type == "metadata" && e.Protocol != "" && e.CreatedAt != 0
}

// IsBookkeeping reports whether line is an event of some kind. Most are no part of the conversation.
func (format) IsBookkeeping(line []byte) bool {
	var e event
	return jsonl.Decode(line, &e) && e.Type != "" && e.Time != 0 && e.Type != "turn.prompt"
}

// A reader turns one event into steps.
type reader struct {
	*trail.Recorder
	*event
}

// Read records what one line says. The client logs a message under several types, of which one is read.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	r := reader{rec, &event{}}
	if !jsonl.Decode(line, r.event) {
		return false
	}
	r.ClockMilli(cmp.Or(r.Time, r.CreatedAt))
	switch r.Type {
	case "metadata":
		r.describe()
	case "context.append_message":
		r.message()
	case "context.append_loop_event":
		r.loop()
	case "context.undo":
		r.undo()
	case "context.apply_compaction":
		r.Compacted(r.Summary)
	case "goal.create":
		r.Note(noteGoal, trail.Fingerprint(r.Objective))
	case "llm.request":
		if r.Kind == "loop" && !r.Helper {
			r.Session.Model = cmp.Or(r.Model, r.Session.Model)
		}
	case "task.terminated":
		r.Update(taskKey(r.Task.ID), func(s *trail.Step) { r.Task.finish(s, r.OutputTail) })
	case "turn.step.retrying": // the user may not wait for the last try
		r.AddOnce(trail.Failure(strconv.Itoa(r.Status), r.ErrorMessage))
	case "turn.ended":
		r.turnEnded()
	}
	return true
}

func (r reader) state() (s state) {
	where.ReadJSON(filepath.Join(folderOf(r.Session.Path), "state.json"), &s)
	return s
}

// describe fills in the session from its folder, since the log does not name it.
func (r reader) describe() {
	if r.Helper {
		return
	}
	s, state := r.Session, r.state()
	s.Dir = cmp.Or(s.Dir, state.Cwd, state.WorkDir)
	if s.Dir == "" {
		return // the log is a copy, away from its session
	}
	id := filepath.Base(folderOf(s.Path))
	if agent := agentOf(s.Path); agent != "main" {
		s.Role, s.Parent, id = trail.Delegated, id, id+"-"+agent
	}
	s.ID = cmp.Or(s.ID, id)
	s.ForkOf = state.ForkedFrom
}

func (r reader) loop() {
	switch e := r.Loop; e.Type {
	case "content.part":
		r.Add(trail.Step{Kind: trail.Reply, Text: textOf(content{e.Part})})
	case "tool.call":
		r.Working()
		r.call(e)
	case "tool.result":
		r.result(e.CallID, textOf(e.Result.Output), e.Result.IsError)
	case "step.end":
		if !r.Helper {
			r.Request(e.Usage.Other+e.Usage.CacheRead+e.Usage.CacheWrite, 0)
		}
	}
}

func (r reader) turnEnded() {
	if r.Helper {
		return
	}
	switch r.Reason {
	case "cancelled":
		r.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case "failed":
		r.AddOnce(trail.Failure(r.Error.Code, r.Error.Message))
	}
	switch state := r.state(); {
	case state.ByHand:
		r.Titled(state.Title, trail.ByHand)
	case state.TitleKind == "generated": // any other is only the first prompt
		r.Titled(state.Title, "")
	}
}
