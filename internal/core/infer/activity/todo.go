package activity

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/trail"
)

// An OpenTodo is an unfinished item of an agent's list.
type OpenTodo struct {
	trail.Todo
	Ref       string    // of the step that last changed its list
	Inherited bool      // an earlier session left it, so it may have been done since
	Stale     bool      // many edits were made after its list last changed
	At        time.Time // when its list last changed
}

// todoLists holds each session's own list, in the order of their last change.
type todoLists []todoList

type todoList struct {
	session *trail.Session
	ref     string
	at      time.Time
	edits   int // since it last changed
	items   []trail.Todo
}

func (lists *todoLists) apply(s trail.Step) {
	list := todoList{session: s.Session}
	if i := slices.IndexFunc(*lists, func(l todoList) bool { return l.session == s.Session }); i >= 0 {
		list = (*lists)[i]
		*lists = slices.Delete(*lists, i, i+1)
	}
	list.ref, list.at, list.edits = s.Ref, s.At, 0
	switch {
	case len(s.Todos) > 0 && s.Todos[0].ID != "":
		for _, t := range s.Todos {
			list.update(t)
		}
	case !s.Sub: // a subagent's list is its own
		list.items = slices.Clone(s.Todos)
	}
	*lists = append(*lists, list)
}

// manyEdits is more edits than it usually takes to finish one item of a list.
const manyEdits = 12

func (lists todoLists) noteEdit() {
	for i := range lists {
		lists[i].edits++
	}
}

func (l *todoList) update(t trail.Todo) {
	i := slices.IndexFunc(l.items, func(old trail.Todo) bool { return old.ID == t.ID })
	switch {
	case i >= 0 && t.Status == "deleted":
		l.items = slices.Delete(l.items, i, i+1)
	case i >= 0:
		l.items[i].Text = cmp.Or(t.Text, l.items[i].Text)
		l.items[i].Status = cmp.Or(t.Status, l.items[i].Status)
	case t.Text != "":
		l.items = append(l.items, t)
	}
}

// open returns the unfinished items, with the last session's item in progress first.
// An earlier session's stay open until a later one lists the same words.
func (lists todoLists) open(last *trail.Session) []OpenTodo {
	var begun, others []OpenTodo
	seen := map[string]bool{}
	for _, list := range slices.Backward(lists) {
		for _, t := range list.items {
			key := strings.ToLower(t.Text)
			todo := OpenTodo{
				Todo:      t,
				Ref:       list.ref,
				Inherited: list.session != last,
				Stale:     list.edits >= manyEdits,
				At:        list.at,
			}
			switch {
			case seen[key], t.Status == "completed", t.Status == "cancelled":
			case t.Status == "in_progress" && !todo.Inherited:
				begun = append(begun, todo)
			default:
				others = append(others, todo)
			}
			seen[key] = true
		}
	}
	return append(begun, others...)
}

// done returns the completed items of the latest list.
func (lists todoLists) done() []string {
	if len(lists) == 0 {
		return nil
	}
	var done []string
	for _, t := range lists[len(lists)-1].items {
		if t.Status == "completed" {
			done = append(done, t.Text)
		}
	}
	return done
}
