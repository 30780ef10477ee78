package openhands

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// This file reads the events of OpenHands before its SDK.

// An event is an action or an observation. The oldest have their details beside their names.
type event struct {
	ID          *int     `json:"id"`
	Cause       *int     `json:"cause"`
	Time        string   `json:"timestamp"`
	Source      string   `json:"source"`
	Action      string   `json:"action"`
	Observation string   `json:"observation"`
	Message     string   `json:"message"`
	Args        *details `json:"args"`
	Extras      *details `json:"extras"`
	Own         details  `json:",embed"`
}

type details struct {
	Content  string   `json:"content"`
	Thought  string   `json:"thought"`
	Final    string   `json:"final_thought"`
	Images   []string `json:"image_urls"`
	Command  string   `json:"command"`
	IsInput  any      `json:"is_input"`
	Path     string   `json:"path"`
	Tasks    any      `json:"task_list"`
	Name     string   `json:"name"`
	Args     any      `json:"arguments"`
	Summary  string   `json:"summary"`
	State    string   `json:"agent_state"`
	Reason   string   `json:"reason"`
	Exit     *int     `json:"exit_code"`
	Metadata struct {
		Exit *int   `json:"exit_code"`
		Dir  string `json:"working_dir"`
	} `json:"metadata"`
}

func (e *event) details() *details { return cmp.Or(e.Args, e.Extras, &e.Own) }

type trajectory struct {
	*bridge.State
	source   *bridge.Source
	log      *chat.Log
	scripted bool   // a program stood in for the user
	read     int    // how many events were read
	action   string // the id of the last action
	dir      string // the shell's working folder
}

// sandbox is where OpenHands puts the project, or the folder that it clones one into.
const sandbox = "/workspace"

func newTrajectory(s *bridge.Source, state *bridge.State, id string, events []event) *trajectory {
	t := &trajectory{State: state, source: s, log: chat.New(state, id)}
	t.log.Root = sandbox
	for i := range events {
		// The first command with a folder shows where the shell started, unless it changed folder.
		if d := events[i].details(); d.Metadata.Dir != "" {
			if !strings.Contains(d.Command, "cd ") {
				t.log.Root = d.Metadata.Dir
			}
			break
		}
	}
	return t
}

func (t *trajectory) add(events []event) error {
	for i := range events {
		e := &events[i]
		var m chat.Message
		t.read++
		switch {
		case e.Action != "":
			t.action = strconv.Itoa(-t.read) // the oldest events have no id
			if e.ID != nil {
				t.action = strconv.Itoa(*e.ID)
			}
			m = t.act(e, e.details())
		case e.Observation != "":
			m = t.observe(e, e.details())
		default:
			return t.source.Invalidf("event %d is neither an action nor an observation", t.read)
		}
		m.Time = t.Time(e.Time)
		t.log.Add(m)
	}
	return nil
}

func (t *trajectory) act(e *event, d *details) chat.Message {
	call := func(name string, args any) chat.Message {
		return chat.Message{Text: d.Thought, Calls: []chat.Call{{ID: t.action, Name: name, Args: chat.JSON(args)}}}
	}
	switch strings.ToLower(e.Action) {
	case "message":
		t.Omit(len(d.Images), chat.Images)
		return chat.Message{Role: t.speaker(e), Text: cmp.Or(d.Content, e.Message)}
	case "system":
		return chat.Message{Role: chat.System}
	case "finish", "reject":
		return chat.Message{Text: cmp.Or(d.Final, d.Thought, e.Message)}
	case "condensation":
		return chat.Message{Role: chat.Summary, Text: d.Summary}
	case "run":
		return call("shell", map[string]any{"command": d.Command, "is_input": d.IsInput, "cwd": t.dir})
	case "edit", "write":
		return call("edit", map[string]any{"command": d.Command, "path": d.Path})
	case "task_tracking":
		return call("task_tracker", map[string]any{"command": d.Command, "task_list": d.Tasks})
	case "call_tool_mcp":
		return call(d.Name, d.Args)
	case "run_ipython":
		t.Omit(1, "Python cells")
	case "think":
		t.Omit(1, chat.Reasoning)
		return chat.Message{Working: true}
	case "change_agent_state", "null", "recall": // the runtime's own business
		return chat.Message{}
	default:
		t.Omit(1, chat.Named("actions of the kind", e.Action))
	}
	return chat.Message{Text: d.Thought, Working: true}
}

// speaker returns whose message an event is. The oldest events have no source: there, the first
// is the request, and the others are the agent's.
func (t *trajectory) speaker(e *event) chat.Role {
	switch source := strings.ToLower(e.Source); {
	case source == "agent", source == "" && t.read > 1:
		return chat.Agent
	case source == "user" && !t.scripted:
		return chat.Person
	}
	return chat.Other
}

func (t *trajectory) observe(e *event, d *details) chat.Message {
	r := chat.Result{ID: t.action, Output: e.Own.Content}
	if e.Cause != nil {
		r.ID = strconv.Itoa(*e.Cause)
	}
	switch strings.ToLower(e.Observation) {
	case "run":
		r.Exit, r.Outcome = ended(cmp.Or(d.Metadata.Exit, d.Exit))
		t.dir = cmp.Or(d.Metadata.Dir, t.dir)
	case "error":
		r.Outcome = trail.Failed
	case "user_rejected":
		r.Outcome = trail.Rejected
	case "agent_state_changed":
		if state := strings.ToLower(d.State); state == "error" || state == "rate_limited" {
			t.log.Fail(state, d.Reason)
		}
		return chat.Message{}
	case "null":
		return chat.Message{}
	}
	if !t.log.Awaits(r.ID) { // its action has been counted
		return chat.Message{}
	}
	return chat.Message{Results: []chat.Result{r}}
}

// ended reads an exit status, which is -1 for a command that went on after the tool gave up waiting.
func ended(exit *int) (*int, trail.Outcome) {
	if exit != nil && *exit == -1 {
		return nil, trail.Running
	}
	return exit, ""
}
