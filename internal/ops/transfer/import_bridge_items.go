package transfer

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// This file makes entries out of another system's items.

// applyItems makes three passes, since an item may link to one that comes after it.
func (c *bridgeImport) applyItems() error {
	for _, it := range c.Items {
		for _, i := range it.Supersedes {
			c.replaced[i] = true
		}
	}
	if err := c.findErased(); err != nil {
		return err
	}
	for _, pass := range []func(int, bridgeItem) error{c.take, c.link, c.withdraw} {
		for i, it := range c.Items {
			if err := pass(i, it); err != nil {
				return err
			}
		}
	}
	return nil
}

// findErased sets c.erasedIn.
func (c *bridgeImport) findErased() error {
	erased, err := c.Store.Records(store.Query{Kinds: ledger.Authored(), Status: ledger.Redacted})
	if err != nil {
		return err
	}
	for _, r := range erased {
		if !slices.Contains(c.erasedIn, r.Scope) {
			c.erasedIn = append(c.erasedIn, r.Scope)
		}
	}
	return nil
}

// recordOf returns e's record or, if it has none, that of the same words where a person erased
// them: the scope is part of an id, and they must not come back in another task.
func (c *bridgeImport) recordOf(e ledger.Entry) (ledger.Record, bool, error) {
	own, known, err := c.Store.Record(e.ID())
	if err != nil || known {
		return own, known, err
	}
	for _, scope := range c.erasedIn {
		r, _, err := c.recordIn(scope, e)
		if err != nil {
			return ledger.Record{}, false, err
		}
		if r.Status == ledger.Redacted {
			return r, true, nil
		}
	}
	return own, false, nil
}

// take sets c.ids[i], and adds the item's entry unless the ledger has it.
func (c *bridgeImport) take(i int, it bridgeItem) error {
	e := it.Entry
	e.Scope = ledger.Project
	if !it.Project {
		e.Scope = ledger.TaskScope(c.task.ID)
	}
	e, err := e.Normalize()
	if err != nil {
		return err
	}
	if !e.Kind.IsAuthored() || e.Quote != "" {
		return ledger.Invalidf("a %s cannot be imported", e.Kind)
	}
	erased, err := c.Store.ErasedStrings()
	if err != nil {
		return err
	}
	e = e.Masked(erased.Mask)
	old, known, err := c.recordOf(e)
	if err != nil {
		return err
	}
	id := cmp.Or(old.ID, e.ID())
	c.ids[i] = id
	liveInFile := it.Closed == "" && !c.replaced[i]
	switch {
	case c.fresh[id]: // the file has it twice
	case !known:
		c.result.Added++
		c.fresh[id] = true
		return c.add(e, it)
	case liveInFile && !old.Status.Live() && e.Kind != ledger.Next:
		c.result.Withdrawn++
		if e.Kind == ledger.Todo && old.Status == ledger.Closed {
			c.reverted[e.Text] = true
		}
	default:
		c.result.Unchanged++
	}
	return nil
}

// add appends e, the new entry of an item, with the item's source as its reason.
func (c *bridgeImport) add(e ledger.Entry, it bridgeItem) error {
	source, err := ledger.NormalizeText("source", it.Source)
	if err != nil {
		return err
	}
	if !it.Private && !it.Project {
		if err := c.PublishTask(c.task.ID); err != nil {
			return err
		}
	}
	add := e.Add(it.Private)
	reason := ledger.Reason{Entry: add.Entry, Text: source}.Body()
	add.Reason = ledger.Sum(reason)
	add.Origin = &ledger.Origin{Format: c.Format, Time: pastTime(c.Tx, it.Time)}
	if it.File.Valid() {
		add.Origin.File = it.File
	}
	if it.Closed == "" || e.Kind == ledger.Check {
		return c.Append([]ledger.Event{add}, c.task.ID, e.Body(), reason)
	}
	// An entry that is added and closed together is indexed only once. That matters, since
	// a tracker's history is mostly such entries.
	why, err := ledger.NormalizeText("reason", it.Closed)
	if err != nil {
		return err
	}
	closeReason := ledger.Reason{Entry: add.Entry, Text: why}.Body()
	closing := ledger.Event{
		Op:      ledger.OpClose,
		Entry:   add.Entry,
		Kind:    e.Kind,
		Private: it.Private,
		Reason:  ledger.Sum(closeReason),
	}
	return c.Append([]ledger.Event{add, closing}, c.task.ID, e.Body(), reason, closeReason)
}

// link gives an item's entry the item's links.
func (c *bridgeImport) link(i int, it bridgeItem) error {
	if len(it.Supersedes)+len(it.Because) == 0 {
		return nil
	}
	supersedes, err := c.records(it.Supersedes)
	if err != nil {
		return err
	}
	because, err := c.records(it.Because)
	if err != nil {
		return err
	}
	r, _, err := c.Store.Record(c.ids[i])
	if err != nil {
		return err
	}
	history, err := c.Store.History(c.ids[i])
	if err != nil {
		return err
	}
	links := ledger.Addition{Supersedes: supersedes, Because: because}
	return c.Append(ledger.PlanArrival(r, history, links, ""), c.task.ID)
}

// records returns those of the items at some indexes.
func (c *bridgeImport) records(indexes []int) ([]ledger.Record, error) {
	var records []ledger.Record
	for _, i := range indexes {
		if i < 0 || i >= len(c.ids) {
			return nil, ledger.Invalidf("a link leads to no item")
		}
		found, err := c.Store.Lookup(c.ids[i])
		if err != nil {
			return nil, err
		}
		records = append(records, found...)
	}
	return records, nil
}

// withdraw closes an item's entry, if the item is closed.
func (c *bridgeImport) withdraw(i int, it bridgeItem) error {
	if it.Closed == "" {
		return nil
	}
	return c.close(c.ids[i], it.Closed)
}

// retire closes the entries that the files gave before, and give no longer.
func (c *bridgeImport) retire(earlier []ledger.Record) error {
	present := map[ledger.Hash]bool{}
	for _, id := range c.ids {
		present[id] = true
	}
	for _, was := range earlier {
		if was.Kind == ledger.Todo && c.reverted[was.Entry.Text] {
			continue // it is all that is left of work that is still open
		}
		ofOtherTask := c.NamedTask() != "" && was.Scope != ledger.Project && was.Scope.Task() != c.task.ID
		if present[was.ID] || was.Origin.Format != c.Format || ofOtherTask {
			continue
		}
		if err := c.close(was.ID, "it is gone from "+c.Files[was.Origin.File]+", or has changed there"); err != nil {
			return err
		}
	}
	return nil
}

// close closes an entry as it stands now, and counts it unless this import added it.
func (c *bridgeImport) close(id ledger.Hash, why string) error {
	why, err := ledger.NormalizeText("reason", why)
	if err != nil {
		return err
	}
	r, _, err := c.Store.Record(id)
	if err != nil {
		return err
	}
	closed, err := closeOnce(c.Tx, r, why)
	if err != nil || !closed || c.fresh[id] {
		return err
	}
	r, _, err = c.Store.Record(id)
	if err != nil {
		return err
	}
	if r.Status.Live() {
		c.Note("%s stays until a person agrees to close it (baton review)", r.Ref)
	} else {
		c.result.Closed++
	}
	return nil
}
