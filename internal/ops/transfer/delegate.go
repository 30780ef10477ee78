package transfer

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A subtask leaves as a task of its own, which names the todo that waits for it.
// The ledger learns of that task only when the delegate's envelope comes back.

// mostRelevant is how many entries a subtask gets for sharing words with it.
const mostRelevant = 12

func (x *export) delegate(ctx context.Context, l *txn.Ledger) error {
	goal, err := ledger.Entry{Kind: ledger.Goal, Scope: ledger.Project, Text: x.For, DoneWhen: x.DoneWhen, ReplyTo: x.ReplyTo}.Normalize()
	if err != nil {
		return err
	}
	var todo ledger.Record
	if err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		todo, err = findTodo(tx, goal.Text)
		return err
	}); err != nil {
		return err
	}
	if todo.ID == "" {
		e, _, err := entries.Add(ctx, l, entries.Draft{Content: view.Content{Kind: string(ledger.Todo), Text: goal.Text, WaitingOn: "the delegate's envelope"}, Reopen: true})
		if todo.ID = ledger.Hash(e.ID); err != nil {
			return err
		}
	}
	if err := l.Read(ctx, func(tx *txn.Tx) error { return x.subtask(tx, todo.ID, goal) }); err != nil {
		return err
	}
	// The delegate's brief is the one that an empty ledger would give.
	return l.Transact(ctx, store.Rehearse, func(tx *txn.Tx) error {
		if err := (&EnvelopeChange{Contents: x.contents}).Apply(tx); err != nil {
			return err
		}
		task, _, err := tx.Store.Record(x.contents.Task)
		if err == nil {
			err = x.word(tx, briefing.Request{Task: task, ID: task.Ref})
		}
		if x.DoneWhen == "" {
			x.Weaknesses = append(x.Weaknesses, "the delegate cannot tell when to stop; say it with --done-when")
		}
		return err
	})
}

// findTodo returns the open todo with the given id or text, if there is one.
func findTodo(tx *txn.Tx, named string) (ledger.Record, error) {
	if len(named) >= ledger.ShortLen && ledger.IsHex(named) {
		r, err := tx.Store.Resolve(named)
		if err == nil && (r.Kind != ledger.Todo || !r.Status.Live()) {
			err = ledger.Refusedf("%s is a %s %s; delegate an open todo, or say the subtask in words", r.Ref, r.Status, r.Kind)
		}
		return r, err
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return task, err
	}
	same, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Todo}, Scopes: txn.ScopesOf(task.ID), Text: named, Live: true, Limit: 1})
	return append(same, ledger.Record{})[0], err
}

// subtask packs the goal, the rules, and what bears on the subtask.
func (x *export) subtask(tx *txn.Tx, id ledger.Hash, goal ledger.Entry) error {
	todo, _, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	parent := todo.Scope.Task()
	if todo.Private && !x.Private {
		return ledger.Refusedf("the todo %s is private; add --private to let it leave", todo.Ref)
	}
	own := func(e ledger.Entry, clock int64) ledger.Record {
		authority := map[bool]ledger.Authority{true: ledger.ByUser, false: ledger.ByAgent}[tx.Actor.Person]
		return ledger.Record{Entry: e, State: ledger.State{
			ID: e.ID(), Kind: e.Kind, Scope: e.Scope, Status: ledger.Current, Authority: authority, Actor: tx.Actor, Added: tx.Now, Clock: clock,
		}}
	}
	// Each round of a todo that is reopened is a task of its own.
	task := ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Text: "subtask-" + id.Short(), For: id, Nonce: ledger.Derive(string(id), fmt.Sprint(todo.Clock))}
	p := newPacking(tx, own(task, 0), x.Private)
	p.from = ledger.TaskScope(parent)
	goal.Scope, goal.Text, goal.Why, goal.On = ledger.TaskScope(p.task.ID), todo.Entry.Text, todo.Entry.Why, todo.Entry.On
	if goal, err = goal.Normalize(); err != nil {
		return err
	}
	p.records[goal.ID()] = own(goal, todo.Clock)

	if err := p.addRelevant(todo, goal.Text+"\n"+goal.DoneWhen); err != nil {
		return err
	}
	waiting, err := view.EntryOf(tx, todo)
	if x.Todo = &waiting; err != nil {
		return err
	}
	return x.fill(p, nil)
}

// addRelevant takes every constraint and effect, what the todo rests on, what is known of
// the files that it names, and the best matches for its words.
func (p *packing) addRelevant(todo ledger.Record, words string) error {
	scopes := txn.ScopesOf(todo.Scope.Task())
	known := []ledger.Kind{ledger.Decision, ledger.DeadEnd, ledger.Finding, ledger.Note}
	err := p.add(p.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Constraint}, Scopes: scopes, Live: true}))
	if err == nil {
		err = p.add(p.Store.Lookup(todo.Because...))
	}
	if err == nil { // any of them may be the action that the delegate is about to take
		err = p.add(p.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: todo.Task, OrNoTask: true}))
	}
	if err == nil {
		err = p.add(view.UnsettledEffects(p.Tx))
	}
	if paths := append(pathsIn(words), todo.Entry.On...); err == nil && len(paths) > 0 {
		err = p.add(p.Store.Records(store.Query{Kinds: known, Scopes: scopes, Paths: paths, Live: true, ByWeight: true, Limit: 4 * mostRelevant}))
	}
	if err != nil {
		return err
	}
	found, err := p.Store.Search(store.Search{Question: words, Among: store.Query{Kinds: append(known, ledger.Effect), Live: true, Shared: !p.private}, Limit: mostRelevant})
	for i := 0; i < len(found.Hits) && err == nil; i++ {
		err = p.add([]ledger.Record{*found.Hits[i].Record}, nil)
	}
	return err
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

// delegatedTodo returns the todo with the given id, if this ledger has one.
func (in *envelopeImport) delegatedTodo(id ledger.Hash) (ledger.Record, error) {
	todo, _, err := in.Store.Record(id)
	// The delegate may work in this very clone, and be the one who imports the request.
	if todo.Kind != ledger.Todo || !slices.ContainsFunc(in.items, func(it envelope.Item) bool { return it.OfTask || it.Status == ledger.Closed && it.ID == in.task.ID }) {
		return ledger.Record{}, err
	}
	return todo, err
}

// answer gives the todo the delegate's results as evidence, and closes it if the
// delegate finished, or has results and nothing outstanding.
func (in *envelopeImport) answer(c envelope.Contents) error {
	var (
		results       []ledger.Hash
		found, proved bool
		outstanding   []string
	)
	for _, it := range c.Items {
		e, _ := it.Entry()
		switch {
		case !it.Status.Live():
			continue
		case e.Kind == ledger.Todo, e.Kind == ledger.Next, e.Kind == ledger.Effect && it.OfTask && it.Outcome == "",
			e.Kind == ledger.Check && it.Standing != ledger.Verified, e.Kind == ledger.Finding && it.OfTask && it.Standing == ledger.Refuted:
			outstanding = append(outstanding, fmt.Sprintf("the %s %q", e.Kind, text.Head(text.Line(e.Text), 60)))
		case it.OfTask && e.Kind != ledger.Receipt && e.Kind != ledger.Task && e.Kind != ledger.Goal && in.local[it.ID] != "":
			results, found = append(results, in.local[it.ID]), found || e.Kind == ledger.Finding || e.Kind == ledger.Check || it.Outcome == ledger.Done
			proved = proved || it.Standing == ledger.Verified
		}
	}
	if err := evidence.Cite(in.Tx, in.todo.ID, results...); err != nil || !in.todo.Status.Live() {
		return err
	}
	switch {
	case !c.Finished() && len(outstanding) > 0:
		in.Note("the todo %s stays open, since the delegate has not finished: %s is outstanding", in.todo.Ref, outstanding[0])
		return nil
	case !c.Finished() && !found:
		in.Note("the todo %s stays open, since the delegate has neither finished nor recorded a result", in.todo.Ref)
		return nil
	case !proved:
		in.Note("no receipt backs the delegate's answer, so read it; if the work is not done, add the todo again")
	}
	if in.task.Status.Live() {
		if err := entries.ApplyVerdict(in.Tx, in.task.ID, "", ledger.OpClose); err != nil {
			return err
		}
	}
	return entries.ApplyVerdict(in.Tx, in.todo.ID, "the delegate answered, in an envelope that "+txn.Identifier(in.Signer)+" signed", ledger.OpClose)
}
