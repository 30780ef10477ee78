package copilot

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// The agent keeps its todos by giving SQL to a tool. That SQL is never run here.
// The plain statements are read as text, and any other is left out.

// noteTodo starts the name of the note that holds one todo's status.
const noteTodo = "todo "

var sqlToken = pattern.Lazy(`'(?:[^']|'')*'|"(?:[^"]|"")*"|--.*|\w+|!=|<>|\S`)

// A statement is a list of tokens. Strings keep their quotes, and the rest is in lower case.
type statement []string

// todoChanges returns what a query does to the table of todos.
func todoChanges(rec *trail.Recorder, query string) []trail.Todo {
	var (
		changes []trail.Todo
		tokens  statement
	)
	for _, token := range sqlToken().FindAllString(query, -1) {
		if token[0] != '\'' && token[0] != '"' {
			token = strings.ToLower(token)
		}
		if !strings.HasPrefix(token, "--") {
			tokens = append(tokens, token)
		}
	}
	for _, s := range tokens.split(";") {
		for _, t := range s.changes(rec.Cursor.Notes) {
			if t.Status == "deleted" {
				delete(rec.Cursor.Notes, noteTodo+t.ID)
			} else if t.Status != "" {
				rec.Note(noteTodo+t.ID, t.Status)
			}
			changes = append(changes, t)
		}
	}
	return changes
}

func (s statement) changes(notes map[string]string) []trail.Todo {
	verb, rest, ok := s.cut("todos")
	rest, condition, _ := rest.cut("where")
	var change trail.Todo
	switch {
	case !ok || len(verb) == 0:
		return nil
	case (verb[0] == "insert" || verb[0] == "replace") && verb[len(verb)-1] == "into":
		return rest.inserted()
	case slices.Equal(verb, statement{"delete", "from"}):
		change.Status = "deleted"
	case slices.Equal(verb, statement{"update"}):
		_, assignments, _ := rest.cut("set")
		for _, a := range assignments.split(",") {
			if len(a) == 3 && a[1] == "=" {
				set(&change, a[0], a[2:])
			}
		}
	default:
		return nil
	}
	var changes []trail.Todo
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		id, isTodo := strings.CutPrefix(name, noteTodo)
		if isTodo && condition.holds(trail.Todo{ID: id, Status: notes[name]}) {
			changes = append(changes, trail.Todo{ID: id, Text: change.Text, Status: change.Status})
		}
	}
	return changes
}

// inserted reads "(columns) VALUES (row), (row)".
func (s statement) inserted() []trail.Todo {
	names, rows, _ := s.cut("values")
	rows, _, _ = rows.cut("on")
	columns := []statement{{"id"}, {"title"}, {"description"}, {"status"}}
	if len(names) > 0 {
		columns = names.list()
	}
	var todos []trail.Todo
	for _, row := range rows.split(",") {
		t := trail.Todo{Status: "pending"}
		for i, value := range row.list() {
			if i < len(columns) && len(columns[i]) == 1 {
				set(&t, columns[i][0], value)
			}
		}
		if t.ID != "" {
			todos = append(todos, t)
		}
	}
	return todos
}

// holds reports whether a condition, of comparisons of the id or the status with
// constants, is true of t. An empty one is, and one that is not understood is not.
func (s statement) holds(t trail.Todo) bool {
	return len(s) == 0 || slices.ContainsFunc(s.split("or"), func(all statement) bool {
		return !slices.ContainsFunc(all.split("and"), func(one statement) bool { return !one.compares(t) })
	})
}

func (s statement) compares(t trail.Todo) bool {
	if len(s) < 3 || s[0] != "id" && s[0] != "status" {
		return false
	}
	values := []statement{s[2:]}
	negated := s[1] == "!=" || s[1] == "<>" || s[1] == "not"
	if _, list, ok := s.cut("in"); ok {
		values = list.list()
	} else if len(s) != 3 || s[1] != "=" && !negated {
		return false
	}
	return negated != slices.ContainsFunc(values, func(value statement) bool {
		same := t
		return set(&same, s[0], value) && same == t
	})
}

// set gives a column of t a value, and reports whether that is a constant.
func set(t *trail.Todo, column string, value statement) bool {
	if len(value) != 1 {
		return false
	}
	v := value[0]
	if quote := v[:1]; len(v) > 1 && (quote == "'" || quote == `"`) {
		v = strings.ReplaceAll(v[1:len(v)-1], quote+quote, quote)
	}
	switch column {
	case "id": // the agent's free text, which a note must not hold
		t.ID = fmt.Sprintf("%.4x", sha256.Sum256([]byte(v)))
	case "title":
		t.Text = v
	case "status":
		t.Status = statusOf(v)
	}
	return true
}

// statusOf returns the trail's word for a value of the status column.
func statusOf(value string) string {
	switch value {
	case "done":
		return "completed"
	case "in_progress", "blocked":
		return value
	}
	return "pending"
}

func (s statement) cut(token string) (before, after statement, found bool) {
	if i := slices.Index(s, token); i >= 0 {
		return s[:i], s[i+1:], true
	}
	return s, nil, false
}

// split parts s at each separator outside brackets.
func (s statement) split(separator string) []statement {
	parts, depth := make([]statement, 1), 0
	for _, token := range s {
		switch {
		case token == separator && depth == 0:
			parts = append(parts, nil)
			continue
		case token == "(":
			depth++
		case token == ")":
			depth--
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], token)
	}
	return parts
}

// list returns the items of "(a, b)".
func (s statement) list() []statement {
	if len(s) < 2 || s[0] != "(" || s[len(s)-1] != ")" {
		return nil
	}
	return s[1 : len(s)-1].split(",")
}
