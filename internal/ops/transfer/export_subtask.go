package transfer

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file exports a subtask as a task of its own, which names the todo that waits for it.
// The ledger learns of that task only when the delegate's envelope comes back.

// A subtask leaves as a task of its own, which names the todo that waits for it.
// The ledger learns of that task only when the delegate's envelope comes back.

// mostRelevant is how many entries a subtask gets for sharing words with it.
const mostRelevant = 12

// delegate packs the subtask that [ExportOptions.For] gives, and adds its todo if there is none.
func (x *export) delegate(ctx context.Context, l *txn.Ledger) error {
	x.For = l.Secrets.Known().Mask(x.For)
	goal, err := ledger.Entry{
		Kind:     ledger.Goal,
		Scope:    ledger.Project,
		Text:     x.For,
		DoneWhen: x.DoneWhen,
		ReplyTo:  x.ReplyTo,
	}.Normalize()
	if err != nil {
		return err
	}
	todo, err := ensureTodo(ctx, l, goal.Text)
	if err != nil {
		return err
	}
	if err := l.Read(ctx, func(tx *txn.Tx) error { return x.subtask(tx, todo, goal) }); err != nil {
		return err
	}
	// The delegate's brief is the one that an empty ledger would give after the import.
	err = l.Transact(ctx, store.Rehearse, func(tx *txn.Tx) error {
		if err := (&EnvelopeChange{Contents: x.contents}).Apply(tx); err != nil {
			return err
		}
		task, _, err := tx.Store.Record(x.contents.Task)
		if err != nil {
			return err
		}
		return x.writeBrief(tx, briefing.Request{Task: task, ID: task.Ref})
	})
	if err != nil {
		return err
	}
	if x.DoneWhen == "" {
		x.Weaknesses = append(x.Weaknesses, "the delegate cannot tell when to stop; say it with --done-when")
	}
	return nil
}

// ensureTodo returns the id of the open todo with the given id or text, which it adds if need be.
func ensureTodo(ctx context.Context, l *txn.Ledger, named string) (ledger.Hash, error) {
	var todo ledger.Record
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		todo, err = findTodo(tx, named)
		return err
	})
	if err != nil || todo.ID != "" {
		return todo.ID, err
	}
	content := view.Content{Kind: string(ledger.Todo), Text: named, WaitingOn: "the delegate's envelope"}
	added, _, err := entries.Add(ctx, l, entries.Draft{Content: content, Reopen: true})
	return ledger.Hash(added.ID), err
}

// findTodo returns the open todo with the given id or text, if there is one.
func findTodo(tx *txn.Tx, named string) (ledger.Record, error) {
	if len(named) >= ledger.ShortLen && ledger.IsHex(named) {
		r, err := tx.Store.Resolve(named)
		if err != nil {
			return r, err
		}
		if r.Kind != ledger.Todo || !r.Status.Live() {
			return r, ledger.Refusedf("%s is a %s %s; delegate an open todo, or say the subtask in words",
				r.Ref, r.Status, r.Kind)
		}
		return r, nil
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return ledger.Record{}, err
	}
	scopes := txn.ScopesOf(task.ID)
	q := store.Query{Kinds: []ledger.Kind{ledger.Todo}, Scopes: scopes, Text: named, Live: true, Limit: 1}
	same, err := tx.Store.Records(q)
	if err != nil || len(same) == 0 {
		return ledger.Record{}, err
	}
	return same[0], nil
}

// subtask packs the goal, the rules, and what bears on the subtask of the todo with an id.
func (x *export) subtask(tx *txn.Tx, id ledger.Hash, goal ledger.Entry) error {
	todo, _, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	if todo.Private && !x.Private {
		return ledger.Refusedf("the todo %s is private; add --private to let it be exported", todo.Ref)
	}
	task := ledger.Entry{
		Kind:  ledger.Task,
		Scope: ledger.Project,
		Text:  "subtask-" + id.Short(),
		For:   id,
		Nonce: ledger.Derive(string(id), fmt.Sprint(todo.Clock)), // a todo that is reopened gets a new task
	}
	p := newPacking(tx, unstoredRecord(tx, task, 0), x.Private)
	p.from = ledger.TaskScope(todo.Scope.Task())

	goal.Scope = ledger.TaskScope(p.task.ID)
	goal.Text, goal.Why, goal.On = todo.Entry.Text, todo.Entry.Why, todo.Entry.On
	goal, err = goal.Normalize()
	if err != nil {
		return err
	}
	p.records[goal.ID()] = unstoredRecord(tx, goal, todo.Clock)
	if err := p.addRelevant(todo, goal.Text+"\n"+goal.DoneWhen); err != nil {
		return err
	}
	waiting, err := view.EntryOf(tx, todo)
	if err != nil {
		return err
	}
	x.Todo = &waiting
	return x.fill(p, nil)
}

// unstoredRecord returns the record that e would have if the caller added it now.
func unstoredRecord(tx *txn.Tx, e ledger.Entry, clock int64) ledger.Record {
	authority := ledger.ByAgent
	if tx.Actor.Person {
		authority = ledger.ByUser
	}
	return ledger.Record{Entry: e, State: ledger.State{
		ID:        e.ID(),
		Kind:      e.Kind,
		Scope:     e.Scope,
		Status:    ledger.Current,
		Authority: authority,
		Actor:     tx.Actor,
		Added:     tx.Now,
		Clock:     clock,
	}}
}

// addRelevant takes every constraint and effect, what the todo rests on, what is known of
// the files that it names, and the best matches for its words.
func (p *packing) addRelevant(todo ledger.Record, words string) error {
	scopes := txn.ScopesOf(todo.Scope.Task())
	if err := p.addQuery(store.Query{Kinds: []ledger.Kind{ledger.Constraint}, Scopes: scopes, Live: true}); err != nil {
		return err
	}
	grounds, err := p.Store.Lookup(todo.Because...)
	if err != nil {
		return err
	}
	if err := p.add(grounds...); err != nil {
		return err
	}
	// Any of the effects may be the action that the delegate is about to take.
	effects := store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: todo.Task, OrNoTask: true}
	if err := p.addQuery(effects); err != nil {
		return err
	}
	if err := p.addUnsettledEffects(); err != nil {
		return err
	}
	knowledge := []ledger.Kind{ledger.Decision, ledger.DeadEnd, ledger.Finding, ledger.Note}
	if paths := append(pathsIn(words), todo.Entry.On...); len(paths) > 0 {
		const limit = 4 * mostRelevant
		q := store.Query{Kinds: knowledge, Scopes: scopes, Paths: paths, Live: true, ByWeight: true, Limit: limit}
		if err := p.addQuery(q); err != nil {
			return err
		}
	}
	among := store.Query{Kinds: append(knowledge, ledger.Effect), Live: true, Shared: !p.private}
	found, err := p.Store.Search(store.Search{Question: words, Among: among, Limit: mostRelevant})
	if err != nil {
		return err
	}
	for _, r := range found.Records {
		if err := p.add(r); err != nil {
			return err
		}
	}
	return nil
}

// pathsIn returns the words of a text that could name a file or a folder.
func pathsIn(words string) []string {
	var paths []string
	for _, word := range strings.Fields(words) {
		word = strings.TrimRight(strings.Trim(word, "`'\"(),:;!?"), ".")
		if clean := path.Clean(word); strings.ContainsAny(word, "/.") && clean != "." && ledger.IsPath(clean) {
			paths = append(paths, clean)
		}
	}
	return paths
}
