package chat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
)

// This file turns a trail into messages. What the formats have no field for is said in a line
// of text, which a model can read and a [Log] knows again. So these lines never change.

const (
	tagOther   = "(baton: an agent's or a program's words, not the user's)\n"
	tagSummary = "(baton: a summary of what came before)\n"
	tagBrief   = "(baton: the brief for whoever goes on)\n"
	noResult   = "no result was seen, so the outcome is unknown"

	exported Role = -1 // an export's brief, which its entries and its trail make again
)

var verdict = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\(baton: (` + noResult + `|ok|failed|blocked|rejected|unknown|running)(?:, exit (\d{1,3}))?(, tests failed)?(, tests skipped)?\)$`)
})

func untag(role Role, said string) (Role, string) {
	for tag, tagged := range map[string]Role{tagOther: Other, tagSummary: Summary} {
		if rest, ok := strings.CutPrefix(said, tag); ok {
			return tagged, rest
		}
	}
	if strings.HasPrefix(said, tagBrief) {
		return exported, ""
	}
	return role, said
}

// result says how a step ended. Models' servers refuse a call with no result, so that has one too.
func result(id string, s trail.Step) Result {
	line := cmp.Or(string(s.Outcome), noResult)
	if s.Exit != 0 {
		line += ", exit " + strconv.Itoa(s.Exit)
	}
	if s.Tested {
		line += ", tests failed"
	}
	if s.Skipped {
		line += ", tests skipped"
	}
	failed := s.Outcome == trail.Failed || s.Outcome == trail.Blocked || s.Outcome == trail.Rejected
	return Result{ID: id, Output: strings.TrimSpace(s.Output + "\n(baton: " + line + ")"), Outcome: FailedIf(failed)}
}

// restore undoes [result], if that wrote the output.
func restore(s *trail.Step, output string) bool {
	before, last := lastLine(output)
	m := verdict().FindStringSubmatch(last)
	if m != nil && m[1] != noResult {
		s.Exit, _ = strconv.Atoi(m[2])
		s.Outcome, s.Output, s.Tested, s.Skipped = trail.Outcome(m[1]), before, m[3] != "", m[4] != ""
		s.Background = s.Outcome == trail.Running
	}
	return m != nil
}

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
			if m.Role, out.Turns = Person, out.Turns+1; !s.ByAPerson() {
				m.Role, m.Text = Other, tagOther+s.Text
			}
		case trail.Summary:
			m.Role, m.Text = Summary, tagSummary+s.Text
		case trail.Reply, trail.Question:
			if s.Interim {
				notes = append(notes, s.Text)
				continue
			}
		case trail.Command, trail.Call, trail.Edit, trail.Todos:
			if m.Calls = calls(s); m.Calls == nil {
				out.Leave(1, "commands that only looked")
				continue
			}
			for i := range m.Calls {
				m.Calls[i].ID = fmt.Sprintf("call_%d_%d", len(list)+1, i+1)
				m.Results = append(m.Results, result(m.Calls[i].ID, s))
			}
			m.Text, notes = strings.Join(notes, "\n\n"), nil
		case trail.Plan, trail.Subagent, trail.Stop:
			out.Leave(1, "plans, subagents and stops, which only the brief tells of")
			continue
		default:
			continue
		}
		out.Leave(len(notes), remarks) // alone, one would pass for an answer
		if notes = nil; s.Text != "" || m.Calls != nil {
			list = append(list, m)
		}
	}
	out.Leave(len(notes), remarks)
	return list
}

const remarks = "remarks that the agent made while it worked"

// calls is the reverse of [Call.step]. An edit has only its path: the trail keeps no more.
func calls(s trail.Step) (list []Call) {
	root := ""
	if s.Session != nil {
		root = s.Session.Dir
	}
	switch s.Kind {
	case trail.Command:
		args := map[string]string{"command": s.Text}
		if dir := within(root, s.Dir); dir != "" && dir != "." {
			args["workdir"] = dir
		}
		if !shell.Parse(s.Text, s.Dir).OnlyLooks() {
			list = []Call{{Name: "shell", Args: JSON(args)}}
		}
	case trail.Edit:
		for _, f := range s.Files {
			name := "edit_file"
			if f.Removed {
				name = "delete_file"
			} else if f.Created {
				name = "create_file"
			}
			list = append(list, Call{Name: name, Args: JSON(map[string]string{"path": within(root, f.Path)})})
		}
	case trail.Todos:
		if slices.ContainsFunc(s.Todos, func(t trail.Todo) bool { return t.ID != "" }) {
			return []Call{{Name: "update_todos", Args: JSON(map[string]any{"changes": s.Todos})}}
		}
		list = []Call{{Name: "write_todos", Args: JSON(map[string]any{"todos": s.Todos})}}
	default:
		name, given, _ := strings.Cut(s.Text, " ")
		args := jsontext.Value(given)
		if args.Kind() != '{' || !args.IsValid() { // it was cut short
			args = JSON(map[string]string{"arguments": given})
		}
		list = []Call{{Name: toolName(strings.Replace(strings.TrimPrefix(name, noServer+"."), ".", "__", 1)), Args: args}}
	}
	return list
}

// toolName keeps to the characters that models' servers take.
func toolName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}
