package openhands

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// This file reads the SDK's folders. The secrets in base_state.json are never decoded.

type base struct {
	ID        string `json:"id"`
	Leaf      string `json:"leaf_event_id"`
	Workspace struct {
		Dir string `json:"working_dir"`
	} `json:"workspace"`
}

// A node is an event of the SDK's, which form a tree.
type node struct {
	Kind    string `json:"kind"`
	ID      string `json:"id"`
	Parent  string `json:"parent_id"`
	Time    string `json:"timestamp"`
	Source  string `json:"source"`
	Sender  string `json:"sender"`
	Message struct {
		Content   chat.Content `json:"content"`
		Reasoning string       `json:"reasoning_content"`
	} `json:"llm_message"`
	Thought   chat.Content `json:"thought"`
	Reasoning string       `json:"reasoning_content"`
	Tool      string       `json:"tool_name"`
	CallID    string       `json:"tool_call_id"`
	Call      struct {
		Args jsontext.Value `json:"arguments"`
	} `json:"tool_call"`
	Action      jsontext.Value `json:"action"`
	Observation struct {
		Content chat.Content `json:"content"`
		Output  string       `json:"output"`
		IsError bool         `json:"is_error"`
		Exit    *int         `json:"exit_code"`
	} `json:"observation"`
	Error   string `json:"error"`
	Code    string `json:"code"`
	Detail  string `json:"detail"`
	Summary string `json:"summary"`

	index int
}

const noParent = "__root__"

// readFolders takes todos only from the latest conversation, which is the task's.
func readFolders(s *bridge.Source, state *bridge.State) error {
	dirs := folders(s)
	if len(dirs) == 0 {
		return s.Invalidf("it has no %s, nor has a folder in it", baseState)
	}
	var tasks *bridge.Source
	var latest time.Time
	lists := 0
	for _, dir := range dirs {
		last, err := readFolder(dir, state)
		if err != nil {
			return err
		}
		file := dir.Child("TASKS.json")
		if file != nil {
			lists++
		}
		if !last.Before(latest) {
			latest = last
			tasks = file
		}
	}
	if tasks != nil {
		if err := readTasks(tasks, state); err != nil {
			return err
		}
		lists--
	}
	state.Omit(lists, "TASKS.json files of earlier conversations")
	return nil
}

func readTasks(file *bridge.Source, state *bridge.State) error {
	var list jsontext.Value
	if err := file.JSON(&list); err != nil {
		return err
	}
	todos, ok := chat.Todos(list)
	if !ok {
		return file.Invalidf("it is not a list of tasks, each with a title")
	}
	chat.AddTodos(state, file, todos)
	return nil
}

// readFolder adds one conversation, and returns the time of its last event.
func readFolder(dir *bridge.Source, state *bridge.State) (last time.Time, err error) {
	var b base
	if err := dir.Child(baseState).JSON(&b); err != nil {
		return last, err
	}
	nodes, err := readNodes(dir)
	if err != nil {
		return last, err
	}
	path, err := branch(dir, nodes, b.Leaf)
	if err != nil {
		return last, err
	}
	state.Omit(len(nodes)-len(path), "events on branches that were left")
	log := chat.New(state, b.ID)
	log.Root = b.Workspace.Dir
	for _, n := range path {
		m := n.message(log, &state.Omitted)
		m.Time = state.Time(n.Time)
		log.Add(m)
	}
	return log.Last(), nil
}

// readNodes returns the events in the order of the numbers in their files' names.
func readNodes(dir *bridge.Source) (nodes []*node, err error) {
	events := dir.Child("events")
	if events == nil {
		return nil, nil
	}
	for _, file := range events.Children() {
		name := strings.ToLower(file.Name())
		rest, ok := strings.CutPrefix(name, "event-")
		if !ok || !strings.HasSuffix(name, ".json") {
			continue
		}
		digits, _, _ := strings.Cut(strings.TrimSuffix(rest, ".json"), "-")
		index, err := strconv.Atoi(digits)
		if err != nil {
			return nil, file.Invalidf("its name has no number, so its place among the events is unknown")
		}
		n := &node{index: index}
		if err := file.JSON(n); err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(a.index, b.index) })
	return nodes, nil
}

// branch returns the events that lead to the leaf, or to the last. One with no parent follows the one before.
func branch(dir *bridge.Source, nodes []*node, leaf string) (path []*node, err error) {
	places := map[string]int{noParent: -1}
	for i, n := range nodes {
		places[n.ID] = i
	}
	at := len(nodes) // the walk goes back from past the end
	next := leaf
	for {
		place, found := places[next]
		switch {
		case next == "":
			place = at - 1
		case !found || place >= at:
			return nil, dir.Invalidf(
				"%s is missing from events/, or comes after what follows it; copy the whole folder",
				chat.Named("the event", next))
		}
		if place < 0 {
			slices.Reverse(path)
			return path, nil
		}
		path = append(path, nodes[place])
		at = place
		next = nodes[place].Parent
	}
}

func (n *node) message(log *chat.Log, left *bridge.Omitted) (m chat.Message) {
	left.OmitIf(n.Reasoning+n.Message.Reasoning != "", chat.Reasoning)
	result := chat.Result{ID: n.CallID, Output: n.Error}
	switch strings.ToLower(n.Kind) {
	case "messageevent":
		return chat.Message{Role: n.speaker(), Text: n.Message.Content.Text(left)}
	case "actionevent":
		return n.action(left)
	case "systempromptevent":
		return chat.Message{Role: chat.System}
	case "condensation":
		return chat.Message{Role: chat.Summary, Text: n.Summary}
	case "conversationerrorevent":
		log.Fail(n.Code, cmp.Or(n.Detail, n.Code))
		return m
	case "observationevent":
		o := n.Observation
		result.Output = cmp.Or(o.Content.Text(left), o.Output)
		result.Exit, result.Outcome = ended(o.Exit)
		result.Outcome = cmp.Or(result.Outcome, chat.FailedIf(o.IsError))
	case "agenterrorevent":
		result.Outcome = trail.Failed
	case "userrejectobservation":
		result.Outcome = trail.Rejected
	default:
		left.Omit(1, chat.Named("events of the kind", n.Kind))
		return m
	}
	if n.Tool != "finish" {
		m.Results = []chat.Result{result}
	}
	return m
}

func (n *node) speaker() chat.Role {
	switch {
	case strings.EqualFold(n.Source, "agent"):
		return chat.Agent
	case strings.EqualFold(n.Source, "user") && n.Sender == "":
		return chat.Person
	}
	return chat.Other
}

func (n *node) action(left *bridge.Omitted) chat.Message {
	c := chat.Call{ID: n.CallID, Name: n.Tool, Args: n.Call.Args}
	if len(c.Args) == 0 {
		c.Args = n.Action
	}
	thought := n.Thought.Text(left)
	if n.Tool == "finish" { // its message is the agent's answer
		return chat.Message{Text: c.Arg("message")}
	}
	return chat.Message{Text: thought, Calls: []chat.Call{c}}
}
