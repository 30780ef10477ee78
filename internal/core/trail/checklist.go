package trail

import "strings"

// Checklist returns the items of a Markdown list with boxes, in which some agents keep their todos.
func Checklist(list string) []Todo {
	statuses := map[string]string{"[ ]": "pending", "[/]": "in_progress", "[x]": "completed", "[X]": "completed"}
	var todos []Todo
	for line := range strings.Lines(list) {
		line = strings.TrimLeft(line, " \t-*")
		box := line[:min(len(line), len("[ ]"))]
		if status := statuses[box]; status != "" {
			todos = append(todos, Todo{Text: strings.TrimSpace(line[len(box):]), Status: status})
		}
	}
	return todos
}
