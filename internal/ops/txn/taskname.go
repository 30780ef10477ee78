package txn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// ParseTaskName checks the name of a task, and returns it as it is stored.
func ParseTaskName(given string) (string, error) {
	name, err := ledger.NormalizeText("task's name", given)
	if err != nil {
		return name, err
	}
	if name == "" || utf8.RuneCountInString(name) > 100 || text.Line(name) != name {
		return name, ledger.Invalidf("a task's name is one line of 1 to 100 characters, like slow-orders")
	}
	return name, nil
}

// NewTaskName makes up a name that no task has, for work on a branch. That is the name of the branch
// if it may be a topic branch, and else the project's with a random tag. It never uses the user's
// words, which may be private or may later be redacted.
func (tx *Tx) NewTaskName(branch string) (string, error) {
	base := branch
	needsTag := !worktree.MayBeTopic(branch)
	if needsTag {
		base = tx.ProjectName()
	}
	base = strings.TrimSuffix(text.Head(text.Line(base), 60), " …")
	for {
		name := base
		if needsTag {
			name += "-" + tx.Nonce()[:4]
		}
		taken, err := tx.findTask(name)
		if err != nil || taken.ID == "" {
			return name, err
		}
		needsTag = true
	}
}

// findTask returns the task with a name or id, or a zero record. Of several with one name, it
// prefers an unfinished one, and of several unfinished ones the worktree's own.
func (tx *Tx) findTask(name string) (ledger.Record, error) {
	if task, ok := tx.tasksByName[name]; ok {
		return task, nil
	}
	normal, err := ParseTaskName(name)
	if err != nil {
		return ledger.Record{}, err
	}
	all, err := tx.tasksCalled(normal)
	if err != nil || len(all) == 0 {
		return ledger.Record{}, err
	}
	live := slices.DeleteFunc(slices.Clone(all), func(r ledger.Record) bool { return !r.Status.Live() })
	var task ledger.Record
	switch len(live) {
	case 0:
		task = all[0]
	case 1:
		task = live[0]
	default:
		task, _ = tx.worktreeTask() // on an error, the name stays ambiguous
		if task.Entry.Text != normal || !task.Status.Live() {
			return ledger.Record{}, ledger.NotFoundf("the task name %q is ambiguous; give the id of one: %s or %s",
				name, live[0].Ref, live[1].Ref)
		}
	}
	tx.tasksByName[name] = task
	return task, nil
}

// tasksCalled returns the tasks with a name, or else those whose id starts with it.
func (tx *Tx) tasksCalled(name string) ([]ledger.Record, error) {
	tasks, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}, Text: name})
	if err != nil || len(tasks) > 0 || len(name) < ledger.ShortLen {
		return tasks, err
	}
	records, err := tx.Store.WithPrefix(name)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(records, func(r ledger.Record) bool { return r.Kind != ledger.Task }), nil
}
