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

// A BridgeChange is the import of another system's state, in the form in which it can wait in the spool.
type BridgeChange struct {
	Format string `json:"format"`
	// Files is the names of those that were read, by the digests of their paths.
	Files         map[ledger.Hash]string `json:"files,omitempty"`
	Items         []bridgeItem           `json:"items,omitempty"`
	Conversations []conversation         `json:"conversations,omitempty"`

	// own says that the caller is a person, and typed the conversations' turns. The spool cannot say so.
	own    bool
	result Imported
}

// A bridgeItem is a [bridge.Item] as it can wait in the spool. Its links are indexes into the list.
type bridgeItem struct {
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

// foreign imports another system's file or folder.
func (im *importer) foreign(ctx context.Context, f bridge.Format, source *bridge.Source) (Imported, error) {
	var state bridge.State
	if err := f.Read(ctx, source, &state); err != nil {
		return Imported{}, err
	}
	if err := state.Check(); err != nil {
		return Imported{}, err
	}
	if len(state.Choices) > 0 {
		return Imported{Conversations: state.Choices, Left: state.Omitted}, nil
	}
	b := &BridgeChange{Format: f.Name, Files: map[ledger.Hash]string{}, own: state.Personal && im.Actor.Person}
	for _, path := range source.FilesRead() {
		if file, name := nameFile(im.Ledger, path, source); file != "" {
			b.Files[file] = name
		}
	}
	b.addItems(im.Ledger, source, &state)
	b.addConversations(source, &state)
	write := im.Write
	if len(b.Items)+len(b.Conversations) == 0 { // it can only close entries, so it needs no new ledger
		write = im.WriteExisting
	}
	err := im.commit(ctx, write, b, &b.result, noReport)
	b.result.Left = state.Omitted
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
	indexes := map[string]int{}
	for i, it := range state.Items {
		if it.Key != "" {
			indexes[it.Key] = i
		}
	}
	indexesOf := func(keys []string) (found []int) {
		for _, key := range keys {
			if i, ok := indexes[key]; ok {
				found = append(found, i)
			} else {
				state.Omit(1, "links to items that are not in it")
			}
		}
		return found
	}
	for _, it := range state.Items {
		file, name := nameFile(l, cmp.Or(it.From, top).Path, top)
		if it.Key != "" && !strings.Contains(name, it.Key) {
			name += ", " + text.Head(secret.Redact(text.Line(it.Key)), 100)
		}
		b.Items = append(b.Items, bridgeItem{
			Entry:      it.Entry,
			Project:    it.Project || !it.InTask && !it.Entry.Kind.InTask(false),
			Private:    it.Private,
			File:       file,
			Source:     name,
			Supersedes: indexesOf(it.Supersedes),
			Because:    indexesOf(it.Because),
			Closed:     it.Closed,
			Time:       it.Time,
		})
	}
}

// addConversations gives one that has no time of its own that of the file.
func (b *BridgeChange) addConversations(source *bridge.Source, state *bridge.State) {
	var saved time.Time
	if info, err := os.Stat(source.Path); err == nil {
		saved = info.ModTime()
	}
	for _, c := range state.Conversations {
		if t := c.Trail(); t != nil {
			last := cmp.Or(c.Session.Last, saved)
			b.Conversations = append(b.Conversations, conversation{ID: ledger.Derive(c.ID), Trail: t, Last: last})
		}
	}
}

// A bridgeImport is a [BridgeChange] being applied.
type bridgeImport struct {
	*txn.Tx
	*BridgeChange
	task     ledger.Record
	ids      []ledger.Hash        // of the items' entries
	fresh    map[ledger.Hash]bool // the entries that this import added
	replaced map[int]bool         // the items that another supersedes
	reverted map[string]bool      // the texts of the todos that are open in the file, in a version withdrawn here
	erasedIn []ledger.Scope       // the scopes that have a redacted entry
}

// SpoolName implements [txn.Change].
func (*BridgeChange) SpoolName() string { return "bridge" }

// Apply implements [txn.Change].
func (b *BridgeChange) Apply(tx *txn.Tx) error {
	defer tx.AsAgent()()
	b.result = Imported{}
	b.Format = txn.Identifier(b.Format)
	c := &bridgeImport{
		Tx:           tx,
		BridgeChange: b,
		ids:          make([]ledger.Hash, len(b.Items)),
		fresh:        map[ledger.Hash]bool{},
		replaced:     map[int]bool{},
		reverted:     map[string]bool{},
	}
	earlier, err := c.earlierEntries()
	if err != nil {
		return err
	}
	if err := c.placeConversations(); err != nil {
		return err
	}
	if err := c.findTask(earlier); err != nil {
		return err
	}
	if err := c.applyItems(); err != nil {
		return err
	}
	if err := c.retire(earlier); err != nil {
		return err
	}
	return c.saveConversations()
}

// earlierEntries returns those that earlier imports of the same files added.
func (c *bridgeImport) earlierEntries() ([]ledger.Record, error) {
	if len(c.Files) == 0 {
		return nil, nil
	}
	return c.Store.Records(store.Query{Files: slices.Collect(maps.Keys(c.Files))})
}

// findTask sets c.task, if the import needs one. It goes back to the task of an earlier
// import of the same, unless the caller names another.
func (c *bridgeImport) findTask(earlier []ledger.Record) error {
	hasConversations := len(c.Conversations) > 0
	if !hasConversations && !slices.ContainsFunc(c.Items, func(it bridgeItem) bool { return !it.Project }) {
		return nil
	}
	var goal ledger.Entry
	isGoal := func(it bridgeItem) bool { return it.Entry.Kind == ledger.Goal && !it.Project }
	if i := slices.IndexFunc(c.Items, isGoal); i >= 0 {
		goal = c.Items[i].Entry
	}
	id, err := c.earlierTask(earlier)
	if err != nil {
		return err
	}
	task, _, err := c.Store.Record(id)
	if err != nil {
		return err
	}
	sameWork := task.ID != ""
	if sameWork && !task.Status.Live() && goal.Text != "" && !hasConversations {
		// That task is finished, and the file may have gone on to other work.
		_, sameWork, err = c.recordIn(ledger.TaskScope(task.ID), goal)
		if err != nil {
			return err
		}
	}
	if !sameWork || c.NamedTask() != "" {
		task, err = taskForImport(c.Tx, goal.Text, goal.Text != "" || hasConversations)
		if err != nil {
			return err
		}
	}
	c.task = task
	c.result.Task = task.Text()
	return joinImported(c.Tx, task)
}

// earlierTask returns the task that an earlier import of the same went into, or "".
func (c *bridgeImport) earlierTask(earlier []ledger.Record) (ledger.Hash, error) {
	var task ledger.Hash
	if i := slices.IndexFunc(earlier, func(r ledger.Record) bool { return r.Scope != ledger.Project }); i >= 0 {
		task = earlier[i].Scope.Task()
	}
	if n := len(c.Conversations); n > 0 {
		return cmp.Or(c.Conversations[n-1].stored.Task, task), nil
	}
	if task != "" {
		return task, nil
	}
	return c.taskWithItems()
}

// taskWithItems returns a task that has all of the items that need one, as after a file was moved, or "".
func (c *bridgeImport) taskWithItems() (ledger.Hash, error) {
	tasks, err := c.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}})
	if err != nil {
		return "", err
	}
	for _, task := range tasks {
		all, err := c.hasItems(task.ID)
		if err != nil {
			return "", err
		}
		if all {
			return task.ID, nil
		}
	}
	return "", nil
}

func (c *bridgeImport) hasItems(task ledger.Hash) (bool, error) {
	for _, it := range c.Items {
		if it.Project {
			continue
		}
		_, known, err := c.recordIn(ledger.TaskScope(task), it.Entry)
		if err != nil || !known {
			return false, err
		}
	}
	return true, nil
}

// recordIn looks for an entry as it would be in a scope.
func (c *bridgeImport) recordIn(scope ledger.Scope, e ledger.Entry) (ledger.Record, bool, error) {
	e.Scope = scope
	return c.Store.Record(e.ID())
}
