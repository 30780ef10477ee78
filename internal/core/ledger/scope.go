package ledger

import "strings"

// A Scope is where an entry applies: [Project], one task, or [Everywhere].
type Scope string

// Project is the scope of entries that apply to every task.
const Project Scope = "project"

// Everywhere is the scope of entries that apply to all of a user's projects. They are always private.
const Everywhere Scope = "everywhere"

// TaskScope returns the scope of the task with the given id.
func TaskScope(task Hash) Scope { return "task:" + Scope(task) }

// Task returns the task that s names, or "" if it names none.
func (s Scope) Task() Hash {
	if id, ok := strings.CutPrefix(string(s), "task:"); ok {
		return Hash(id)
	}
	return ""
}

func (s Scope) valid() bool { return s == Project || s == Everywhere || s.Task().Valid() }
