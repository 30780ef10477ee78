package txn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/words"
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
	needsTag := !worktree.MayBeTopic(branch) || tx.RefuseErased("branch", branch) != nil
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

// tasksCalled returns the task that was renamed to name, else those that began with that name,
// else those whose id starts with it.
func (tx *Tx) tasksCalled(name string) ([]ledger.Record, error) {
	names, err := tx.GivenNames()
	if err != nil {
		return nil, err
	}
	for id, given := range names {
		if given == name {
			return tx.Store.Lookup(id)
		}
	}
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

// givenNamesKey is where the store keeps [Tx.GivenNames].
const givenNamesKey = "names of tasks"

// GivenNames returns the names that tasks were given in this clone, in place of their first, by id.
// The first is part of a task's id, so it stays in the ledger, and other clones go on using it.
func (tx *Tx) GivenNames() (map[ledger.Hash]string, error) {
	names := map[ledger.Hash]string{}
	err := tx.Store.LocalState(givenNamesKey, &names)
	return names, err
}

// NameOf returns what a task is called in this clone, or "" for a zero one.
func (tx *Tx) NameOf(task ledger.Record) (string, error) {
	if task.ID == "" {
		return "", nil
	}
	names, err := tx.GivenNames()
	return cmp.Or(names[task.ID], task.Text()), err
}

// Rename gives a task another name in this clone. It refuses the name of another task.
func (tx *Tx) Rename(task ledger.Hash, name string) error {
	if err := tx.RefuseErased("name", name); err != nil {
		return err
	}
	other, err := tx.findTask(name)
	if err != nil {
		return err
	}
	if other.ID != "" && other.ID != task {
		return ledger.Refusedf("there is a task called %q already; choose another name", name)
	}
	names, err := tx.GivenNames()
	if err != nil {
		return err
	}
	names[task] = name
	return tx.Store.SetLocalState(givenNamesKey, names)
}

// madeUp matches the tag that [Tx.NewTaskName] puts after a name.
var madeUp = pattern.Lazy(`-[0-9a-f]{4}$`)

// IsMadeUp reports whether a task goes by a name that baton made up, and that says nothing of the work.
func (tx *Tx) IsMadeUp(task ledger.Record, name string) bool {
	return name == task.Text() && madeUp().MatchString(name) &&
		(task.Private || strings.HasPrefix(name, tx.ProjectName()+"-"))
}

// A TypoError refuses to start a task whose name is nearly that of another. It is an [ledger.ErrNotFound].
type TypoError struct{ Given, Meant string }

func (e *TypoError) Error() string {
	return fmt.Sprintf("there is no task called %q; did you mean %q? "+
		"If not, start it with baton task --new NAME", e.Given, e.Meant)
}

func (e *TypoError) Unwrap() error { return ledger.ErrNotFound }

// RefuseTypo returns a [TypoError] if no task has a name, and it looks like a slip for that of a recent one.
// Nobody types at a server, so there any name is taken as meant.
func (tx *Tx) RefuseTypo(name string) error {
	const recent = 200 // tasks
	task, err := tx.findTask(name)
	if err != nil || task.ID != "" || tx.Host != nil {
		return err
	}
	tasks, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}, Limit: recent})
	if err != nil {
		return err
	}
	names, err := tx.GivenNames()
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if known := cmp.Or(names[task.ID], task.Text()); words.Mistyped(name, known) {
			return &TypoError{Given: name, Meant: known}
		}
	}
	return nil
}
