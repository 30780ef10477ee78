package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file gives a bundle, which has no ids and no task, the form of an envelope.

func (im *importer) bundle(ctx context.Context, r io.Reader) (Imported, error) {
	data, err := io.ReadAll(io.LimitReader(r, bundle.MaxSize+1))
	if err != nil {
		return Imported{}, err
	}
	b, warnings, err := bundle.Parse(string(data))
	if errors.Is(err, bundle.ErrNone) {
		return Imported{}, errUnknownContent
	}
	if err != nil {
		return Imported{}, err
	}
	change, err := bundleChange(b)
	if err != nil {
		return Imported{}, err
	}
	for _, w := range warnings {
		im.Notify("%s", w)
	}
	return im.receive(ctx, change)
}

// bundleChange returns the import of a bundle. Its digest is of what the bundle says, so a
// copy with other formatting is known as the same.
func bundleChange(b bundle.Bundle) (*EnvelopeChange, error) {
	r := &EnvelopeChange{}
	var said []string
	for _, e := range b.Entries() {
		e.Scope = ledger.TaskScope(ledger.Sum(nil)) // the longest, so that the size is known now
		normal, err := e.Normalize()
		if err != nil {
			return nil, fmt.Errorf("the %s %q: %w", e.Kind, text.Head(text.Line(e.Text), 40), err)
		}
		r.Loose = append(r.Loose, normal)
		said = append(said, string(normal.ID()))
	}
	var steps []envelope.Step
	for _, turn := range b.UserSaid {
		turn = trail.Stored(trail.Step{Kind: trail.Turn, Text: turn}).Text
		steps = append(steps, envelope.Step{Kind: trail.Turn, User: true, Text: turn})
		said = append(said, turn)
	}
	if len(steps) > 0 {
		r.Contents.Trail = &envelope.Trail{Steps: steps}
	}
	r.Digest = ledger.Hash(ledger.Derive(said...))
	return r, nil
}

// bundleContents finds the task of a bundle, and returns its entries as that task's.
func (r *EnvelopeChange) bundleContents(tx *txn.Tx) (envelope.Contents, error) {
	goal := ""
	if i := slices.IndexFunc(r.Loose, func(e ledger.Entry) bool { return e.Kind == ledger.Goal }); i >= 0 {
		goal = r.Loose[i].Text
	}
	task, err := taskForImport(tx, goal, goal != "")
	if err != nil {
		return envelope.Contents{}, err
	}
	c := envelope.Contents{Task: task.ID, Items: []envelope.Item{envelope.NewItem(task.Entry)}, Trail: r.Contents.Trail}
	had, err := liveByText(tx, task.ID, r.Loose)
	if err != nil {
		return c, err
	}
	listed := map[ledger.Hash]bool{task.ID: true}
	for _, e := range r.Loose {
		if !e.Kind.IsAuthored() {
			return c, ledger.Invalidf("a bundle cannot hold a %s", e.Kind)
		}
		e.Scope = ledger.Project
		if e.Kind.InTask(true) {
			e.Scope = ledger.TaskScope(task.ID)
		}
		// A bundle that was exported from here has lost some fields on the way.
		same := had[wording{e.Kind, e.Text}]
		if i := slices.IndexFunc(same, func(had ledger.Entry) bool { return bundle.Repeats(e, had) }); i >= 0 {
			e = same[i]
		}
		it := envelope.NewItem(e)
		if !listed[it.ID] {
			listed[it.ID] = true
			c.Items = append(c.Items, it)
		}
	}
	return c, nil
}

type wording struct {
	kind ledger.Kind
	text string
}

// liveByText returns the live entries of a task and of the project that have the kind and the text of one
// of wanted. Texts have no index, so a query for each would read the ledger once for each.
func liveByText(tx *txn.Tx, task ledger.Hash, wanted []ledger.Entry) (map[wording][]ledger.Entry, error) {
	found := map[wording][]ledger.Entry{}
	var kinds []ledger.Kind
	for _, e := range wanted {
		found[wording{e.Kind, e.Text}] = nil
		if !slices.Contains(kinds, e.Kind) {
			kinds = append(kinds, e.Kind)
		}
	}
	records, err := tx.Store.Records(store.Query{Kinds: kinds, Scopes: txn.ScopesOf(task), Live: true})
	for _, r := range records {
		w := wording{r.Kind, r.Entry.Text}
		if same, isWanted := found[w]; isWanted {
			found[w] = append(same, r.Entry)
		}
	}
	return found, err
}
