package transfer

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A BridgeChange is the import of another system's state.
type BridgeChange struct {
	Format        string                 `json:"format"`
	Files         map[ledger.Hash]string `json:"files,omitempty"` // that were read, by the digests of their paths
	Items         []bridged              `json:"items,omitempty"`
	Conversations []conversation         `json:"conversations,omitempty"`

	result Imported
}

// bridged is a [bridge.Item] as it can wait in the spool. Its links are places in the list.
type bridged struct {
	Entry      ledger.Entry `json:"entry"`
	Project    bool         `json:"project,omitzero"`
	Private    bool         `json:"private,omitzero"`
	File       ledger.Hash  `json:"file,omitempty"`
	Source     string       `json:"source,omitempty"`
	Supersedes []int        `json:"supersedes,omitempty"`
	Because    []int        `json:"because,omitempty"`
	Closed     string       `json:"closed,omitempty"`
	Time       time.Time    `json:"time,omitzero"`
}

func (im *importer) foreign(ctx context.Context, f bridge.Format, source *bridge.Source) (Imported, error) {
	var state bridge.State
	if err := f.Read(ctx, source, &state); err != nil {
		return Imported{}, err
	}
	b := &BridgeChange{Format: f.Name, Files: map[ledger.Hash]string{}}
	for _, path := range source.Read() {
		if file, name := nameFile(im.Ledger, path, source); file != "" {
			b.Files[file] = name
		}
	}
	b.addItems(im.Ledger, source, &state)
	var saved time.Time
	if info, err := os.Stat(source.Path); err == nil {
		saved = info.ModTime()
	}
	for _, c := range state.Conversations {
		if t := c.Trail(); t != nil {
			b.Conversations = append(b.Conversations, conversation{ID: ledger.Derive(c.ID), Trail: t, Last: cmp.Or(c.Session.Last, saved)})
		}
	}
	in := im.Write
	if len(b.Items)+len(b.Conversations) == 0 {
		in = im.WriteExisting
	}
	err := im.commit(ctx, in, b, &b.result, func(*txn.Tx) error { return nil })
	b.result.Left = state.Left
	return b.result, err
}

// nameFile returns the digest by which a file is known at its next import, and its name for
// people. Outside the worktree, that starts at what was imported and tells nothing of this machine.
func nameFile(l *txn.Ledger, path string, top *bridge.Source) (ledger.Hash, string) {
	if path == "" {
		return "", "standard input"
	}
	if rel, err := l.RelativePath(path); err == nil {
		return ledger.Sum([]byte(rel)), secret.Redact(text.Line(rel))
	}
	rel, _ := filepath.Rel(filepath.Dir(top.Path), path)
	return ledger.Sum([]byte(path)), secret.Redact(text.Line(filepath.ToSlash(rel)))
}

func (b *BridgeChange) addItems(l *txn.Ledger, top *bridge.Source, state *bridge.State) {
	places := map[string]int{}
	for i, it := range state.Items {
		if it.Key != "" {
			places[it.Key] = i
		}
	}
	find := func(keys []string) (found []int) {
		for _, key := range keys {
			if i, ok := places[key]; ok {
				found = append(found, i)
			} else {
				state.Leave(1, "links to items that are not in it")
			}
		}
		return found
	}
	for _, it := range state.Items {
		file, name := nameFile(l, cmp.Or(it.From, top).Path, top)
		if it.Key != "" && !strings.Contains(name, it.Key) {
			name += ", " + text.Head(secret.Redact(text.Line(it.Key)), 100)
		}
		b.Items = append(b.Items, bridged{
			Entry: it.Entry, Project: it.Project || !it.InTask && !it.Entry.Kind.InTask(false), Private: it.Private, File: file, Source: name,
			Supersedes: find(it.Supersedes), Because: find(it.Because), Closed: it.Closed, Time: it.Time,
		})
	}
}

// A formatImport is a bridging in progress.
type formatImport struct {
	*txn.Tx
	*BridgeChange
	task     ledger.Record
	ids      []ledger.Hash // of the items' entries
	fresh    map[ledger.Hash]bool
	replaced map[int]bool    // the items that another supersedes
	reverted map[string]bool // the texts of the todos that are open in the file, in a version withdrawn here
	erasedIn []ledger.Scope  // the scopes that have a redacted entry
}

// SpoolName implements [txn.Change].
func (*BridgeChange) SpoolName() string { return "bridge" }

// Apply implements [txn.Change].
func (b *BridgeChange) Apply(tx *txn.Tx) error {
	defer tx.AsAgent()()
	b.result, b.Format = Imported{}, txn.Identifier(b.Format)
	c := &formatImport{Tx: tx, BridgeChange: b, ids: make([]ledger.Hash, len(b.Items)), fresh: map[ledger.Hash]bool{}, replaced: map[int]bool{}, reverted: map[string]bool{}}
	for _, it := range b.Items {
		for _, i := range it.Supersedes {
			c.replaced[i] = true
		}
	}
	var earlier []ledger.Record
	var err error
	if len(b.Files) > 0 {
		earlier, err = tx.Store.Records(store.Query{Files: slices.Collect(maps.Keys(b.Files))})
	}
	if err == nil {
		err = c.placeConversations()
	}
	if err == nil {
		err = c.findTask(earlier)
	}
	if err == nil {
		err = c.findErased()
	}
	for _, step := range []func(int, bridged) error{c.take, c.link, c.withdraw} {
		for i := 0; i < len(b.Items) && err == nil; i++ {
			err = step(i, b.Items[i])
		}
	}
	if err == nil {
		err = c.retire(earlier)
	}
	if err != nil {
		return err
	}
	return c.saveConversations()
}

// findTask goes back to the task of an earlier import of the same, if the import needs one.
func (c *formatImport) findTask(earlier []ledger.Record) (err error) {
	if len(c.Conversations) == 0 && !slices.ContainsFunc(c.Items, func(it bridged) bool { return !it.Project }) {
		return nil
	}
	var known ledger.Hash
	if i := slices.IndexFunc(earlier, func(r ledger.Record) bool { return r.Scope != ledger.Project }); i >= 0 {
		known = earlier[i].Scope.Task()
	}
	if n := len(c.Conversations); n > 0 {
		known = cmp.Or(c.Conversations[n-1].stored.Task, known)
	} else if known == "" {
		if known, err = c.holder(); err != nil {
			return err
		}
	}
	var goal ledger.Entry
	if i := slices.IndexFunc(c.Items, func(it bridged) bool { return it.Entry.Kind == ledger.Goal && !it.Project }); i >= 0 {
		goal = c.Items[i].Entry
	}
	c.task, _, err = c.Store.Record(known)
	same := c.task.ID != ""
	if same && !c.task.Status.Live() && goal.Text != "" && len(c.Conversations) == 0 { // the file may have gone on to other work
		_, same, err = c.recordIn(ledger.TaskScope(c.task.ID), goal)
	}
	if err == nil && (!same || c.NamedTask() != "") {
		c.task, err = taskForImport(c.Tx, goal.Text, goal.Text != "" || len(c.Conversations) > 0)
	}
	if c.result.Task = c.task.Text(); err != nil {
		return err
	}
	return joinImported(c.Tx, c.task)
}

// holder returns a task that has all of the items that need one, as after a file was moved, or "".
func (c *formatImport) holder() (ledger.Hash, error) {
	tasks, err := c.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}})
	for _, task := range tasks {
		all := true
		for i := 0; i < len(c.Items) && all && err == nil; i++ {
			if !c.Items[i].Project {
				_, all, err = c.recordIn(ledger.TaskScope(task.ID), c.Items[i].Entry)
			}
		}
		if all || err != nil {
			return task.ID, err
		}
	}
	return "", err
}

// recordIn looks for an entry as it would be in a scope.
func (c *formatImport) recordIn(scope ledger.Scope, e ledger.Entry) (ledger.Record, bool, error) {
	e.Scope = scope
	return c.Store.Record(e.ID())
}

func (c *formatImport) findErased() error {
	erased, err := c.Store.Records(store.Query{Kinds: ledger.Authored(), Status: ledger.Redacted})
	for _, r := range erased {
		if !slices.Contains(c.erasedIn, r.Scope) {
			c.erasedIn = append(c.erasedIn, r.Scope)
		}
	}
	return err
}

// recordOf returns e's record or, if it has none, that of the same words where a person erased
// them: the scope is part of an id, and they must not come back in another task.
func (c *formatImport) recordOf(e ledger.Entry) (ledger.Record, bool, error) {
	own, known, err := c.Store.Record(e.ID())
	for i := 0; i < len(c.erasedIn) && !known && err == nil; i++ {
		if r, _, err := c.recordIn(c.erasedIn[i], e); err != nil || r.Status == ledger.Redacted {
			return r, true, err
		}
	}
	return own, known, err
}

func (c *formatImport) take(i int, it bridged) (err error) {
	e := it.Entry
	if e.Scope = ledger.Project; !it.Project {
		e.Scope = ledger.TaskScope(c.task.ID)
	}
	if e, err = e.Normalize(); err != nil || !e.Kind.IsAuthored() || e.Quote != "" {
		return cmp.Or(err, ledger.Invalidf("a %s cannot be imported", e.Kind))
	}
	old, known, err := c.recordOf(e)
	c.ids[i] = cmp.Or(old.ID, e.ID())
	switch {
	case err != nil, c.fresh[c.ids[i]]:
		return err
	case known && it.Closed == "" && !old.Status.Live() && !c.replaced[i] && e.Kind != ledger.Next:
		if c.result.Withdrawn++; e.Kind == ledger.Todo && old.Status == ledger.Closed {
			c.reverted[e.Text] = true
		}
		return nil
	case known:
		c.result.Unchanged++
		return nil
	}
	c.result.Added++
	c.fresh[c.ids[i]] = true
	source, err := ledger.NormalizeText("source", it.Source)
	if err == nil && !it.Private && !it.Project {
		err = c.PublishTask(c.task.ID)
	}
	if err != nil {
		return err
	}
	add, reason := e.Add(it.Private), ledger.Reason{Entry: c.ids[i], Text: source}.Body()
	add.Reason, add.Origin = ledger.Sum(reason), &ledger.Origin{Format: c.Format, Time: past(c.Tx, it.Time)}
	if it.File.Valid() {
		add.Origin.File = it.File
	}
	if it.Closed == "" || e.Kind == ledger.Check {
		return c.Append([]ledger.Event{add}, c.task.ID, e.Body(), reason)
	}
	// Closed at once, it is indexed only once. A tracker's history is mostly such entries.
	why, err := ledger.NormalizeText("reason", it.Closed)
	if err != nil {
		return err
	}
	closing := ledger.Reason{Entry: add.Entry, Text: why}.Body()
	end := ledger.Event{Op: ledger.OpClose, Entry: add.Entry, Kind: e.Kind, Private: it.Private, Reason: ledger.Sum(closing)}
	return c.Append([]ledger.Event{add, end}, c.task.ID, e.Body(), reason, closing)
}

func (c *formatImport) link(i int, it bridged) error {
	if len(it.Supersedes)+len(it.Because) == 0 {
		return nil
	}
	var a ledger.Addition
	for list, places := range map[*[]ledger.Record][]int{&a.Supersedes: it.Supersedes, &a.Because: it.Because} {
		for _, j := range places {
			if j < 0 || j >= len(c.ids) {
				return ledger.Invalidf("a link leads to no item")
			}
			target, err := c.Store.Lookup(c.ids[j])
			if *list = append(*list, target...); err != nil {
				return err
			}
		}
	}
	r, _, err1 := c.Store.Record(c.ids[i])
	history, err2 := c.Store.History(c.ids[i])
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	return c.Append(ledger.PlanArrival(r, history, a, ""), c.task.ID)
}

func (c *formatImport) withdraw(i int, it bridged) error {
	if it.Closed == "" {
		return nil
	}
	r, _, err := c.Store.Record(c.ids[i])
	if err != nil {
		return err
	}
	return c.close(r, it.Closed)
}

// retire closes the entries that the files gave before, and give no longer.
func (c *formatImport) retire(earlier []ledger.Record) error {
	present := map[ledger.Hash]bool{}
	for _, id := range c.ids {
		present[id] = true
	}
	for _, was := range earlier {
		if was.Kind == ledger.Todo && c.reverted[was.Entry.Text] {
			continue // it is all that is left of work that is still open
		}
		if present[was.ID] || was.Origin.Format != c.Format || c.NamedTask() != "" && was.Scope != ledger.Project && was.Scope.Task() != c.task.ID {
			continue
		}
		r, _, err := c.Store.Record(was.ID) // this import may have replaced it
		if err == nil {
			err = c.close(r, "it is gone from "+c.Files[was.Origin.File]+", or has changed there")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *formatImport) close(r ledger.Record, why string) error {
	why, err := ledger.NormalizeText("reason", why)
	if err != nil {
		return err
	}
	closed, err := closeOnce(c.Tx, r, why)
	if !closed || err != nil || c.fresh[r.ID] {
		return err
	}
	if r, _, err = c.Store.Record(r.ID); r.Status.Live() {
		c.Note("%s stays until a person agrees to close it (baton review)", r.Ref)
	} else {
		c.result.Closed++
	}
	return err
}
