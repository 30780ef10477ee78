package ledger

import "strings"

// A Scope is where an entry applies: [Project], or one task.
type Scope string

// Project is the scope of entries that apply to every task.
const Project Scope = "project"

// TaskScope returns the scope of the task with the given id.
func TaskScope(task Hash) Scope { return "task:" + Scope(task) }

// Task returns the task that s names, or "" for [Project].
func (s Scope) Task() Hash {
	if id, ok := strings.CutPrefix(string(s), "task:"); ok {
		return Hash(id)
	}
	return ""
}

func (s Scope) valid() bool { return s == Project || s.Task().Valid() }
