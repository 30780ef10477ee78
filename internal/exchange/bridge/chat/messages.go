package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
)

// This file turns a trail into messages, for an export.

// Brief returns a view's brief as the message that ends an export.
func Brief(v bridge.View) Message { return Message{Role: Other, Time: v.Now, Text: tagBrief + v.Brief} }

// Messages returns a view's trail, and counts it in out. Only an agent's message has
// calls, and then also a result for each.
func Messages(v bridge.View, out *bridge.Output) (list []Message) {
	var notes []string // the agent's words on the way to its next call
	for _, s := range infer.Kept(v.Steps) {
		m := Message{Time: s.At, Text: s.Text}
		switch s.Kind {
		case trail.Turn:
			out.Turns++
			m.Role = Person
			if !s.ByAPerson() {
				m.Role = Other
				m.Text = tagOther + s.Text
			}
		case trail.Summary:
			m.Role = Summary
			m.Text = tagSummary + s.Text
		case trail.Reply, trail.Question:
			if s.Interim {
				notes = append(notes, s.Text)
				continue
			}
		case trail.Command, trail.Call, trail.Edit, trail.Todos:
			m.Calls = calls(s)
			if m.Calls == nil {
				out.Omit(1, "commands that only looked")
				continue
			}
			for i := range m.Calls {
				m.Calls[i].ID = fmt.Sprintf("call_%d_%d", len(list)+1, i+1)
				m.Results = append(m.Results, result(m.Calls[i].ID, s))
			}
			m.Text = strings.Join(notes, "\n\n")
			notes = nil
		case trail.Plan, trail.Subagent, trail.Stop:
			out.Omit(1, "plans, subagents and stops, which only the brief tells of")
			continue
		default:
			continue
		}
		out.Omit(len(notes), remarks) // alone, one would pass for an answer
		notes = nil
		if s.Text != "" || m.Calls != nil {
			list = append(list, m)
		}
	}
	out.Omit(len(notes), remarks)
	return list
}

const remarks = "remarks that the agent made while it worked"

// calls is the reverse of [Call.step]. An edit has only its path: the trail keeps no more.
func calls(s trail.Step) []Call {
	root := ""
	if s.Session != nil {
		root = s.Session.Dir
	}
	switch s.Kind {
	case trail.Command:
		if shell.Parse(s.Text, s.Dir).OnlyLooks() {
			return nil
		}
		args := map[string]string{"command": s.Text}
		if dir := within(root, s.Dir); dir != "" && dir != "." {
			args["workdir"] = dir
		}
		return []Call{{Name: "shell", Args: JSON(args)}}
	case trail.Edit:
		var list []Call
		for _, f := range s.Files {
			list = append(list, Call{Name: editTool(f), Args: JSON(map[string]string{"path": within(root, f.Path)})})
		}
		return list
	case trail.Todos:
		if slices.ContainsFunc(s.Todos, func(t trail.Todo) bool { return t.ID != "" }) {
			return []Call{{Name: "update_todos", Args: JSON(map[string]any{"changes": s.Todos})}}
		}
		return []Call{{Name: "write_todos", Args: JSON(map[string]any{"todos": s.Todos})}}
	}
	name, given, _ := strings.Cut(s.Text, " ")
	args := jsontext.Value(given)
	if args.Kind() != '{' || !args.IsValid() { // it was cut short
		args = JSON(map[string]string{"arguments": given})
	}
	return []Call{{Name: toolName(name), Args: args}}
}

func editTool(f shell.Change) string {
	switch {
	case f.Removed:
		return "delete_file"
	case f.Created:
		return "create_file"
	}
	return "edit_file"
}

// toolName turns the trail's server.tool into server__tool, in the characters that models' servers take.
func toolName(name string) string {
	name = strings.Replace(strings.TrimPrefix(name, noServer+"."), ".", "__", 1)
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}
