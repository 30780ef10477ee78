package chat

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Todos reads a list of strings, or of objects with a text and a status, and reports whether it is one.
func Todos(v jsontext.Value) (todos []trail.Todo, ok bool) {
	var list []jsontext.Value
	if v.Kind() != '[' || !decode(v, &list) {
		return nil, false
	}
	for _, item := range list {
		var todo trail.Todo
		args := Call{Args: item}.arguments()
		if !decode(item, &todo.Text) {
			todo.Text = args.text("content", "title", "step", "text", "task", "description")
		}
		if todo.Text == "" {
			return nil, false
		}
		if notes := args.text("notes"); notes != "" {
			todo.Text += " (" + notes + ")"
		}
		todo.Status = todoStatus(args.text("status"))
		todos = append(todos, todo)
	}
	return todos, true
}

// todoStatus returns the trail's word for a status.
func todoStatus(given string) string {
	switch plain(given) {
	case "done", "completed", "complete":
		return "completed"
	case "cancelled", "canceled":
		return "cancelled"
	case "inprogress":
		return "in_progress"
	}
	return "pending"
}

// AddTodos adds a list that is explicit state to the task.
func AddTodos(state *bridge.State, from *bridge.Source, todos []trail.Todo) {
	for _, t := range todos {
		it := bridge.Item{From: from, Entry: ledger.Entry{Kind: ledger.Todo, Text: t.Text}}
		if t.Status == "completed" || t.Status == "cancelled" {
			it.Closed = t.Status
		}
		state.Add(it)
	}
}
