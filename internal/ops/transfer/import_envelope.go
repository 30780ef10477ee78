package transfer

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// An EnvelopeChange is the import of a handoff from elsewhere, in the form in which it can
// wait in the spool. It holds an envelope's contents, or a bundle's entries.
type EnvelopeChange struct {
	Digest   ledger.Hash       `json:"digest"` // of the file, by which a second import is known
	Signer   string            `json:"signer,omitempty"`
	Contents envelope.Contents `json:"contents"`
	Loose    []ledger.Entry    `json:"loose,omitempty"` // a bundle's entries, which have no task yet

	// Apply sets these.
	result Imported
	todo   ledger.Hash // that the envelope answers, if any
}

var errEnvelopeSize = ledger.Invalidf("it is over 256 MiB, the limit for an envelope")

func (im *importer) envelope(ctx context.Context, r io.Reader) (Imported, error) {
	data, err := io.ReadAll(io.LimitReader(r, envelope.MaxSize+1))
	if err != nil {
		return Imported{}, err
	}
	if len(data) > envelope.MaxSize {
		return Imported{}, errEnvelopeSize
	}
	c, digest, err := envelope.Open(data)
	if err != nil {
		return Imported{}, err
	}
	signer := c.Signer.Fingerprint()
	if err := entries.CheckSigner(im.Ledger, signer, im.Signer); err != nil {
		return Imported{}, err
	}
	patch, err := tryPatch(ctx, im.Ledger, c.Patch, im.Apply)
	if err != nil {
		return Imported{}, err
	}
	storable, err := c.Redacted(time.Now()) // without what must not be stored, even in the spool
	if err != nil {
		return Imported{}, err
	}
	storable = storable.Concealed(im.Secrets.Known())
	result, err := im.receive(ctx, &EnvelopeChange{Digest: digest, Signer: signer, Contents: storable})
	if err != nil {
		return Imported{}, err
	}
	result.Signer = signer
	result.Commit = c.Commit
	result.Patch = patch
	result.Worktree = compareWorktree(ctx, im.Ledger, c)
	if patch == "applied" && !im.DryRun {
		if err := im.Tree.Apply(ctx, c.Patch); err != nil {
			result.Patch = "offered"
			im.Notify("the entries were imported, but the patch was not applied: %v", err)
		}
	}
	return result, nil
}

// receive commits the import of an envelope or a bundle.
func (im *importer) receive(ctx context.Context, r *EnvelopeChange) (Imported, error) {
	err := im.commit(ctx, im.Write, r, &r.result, func(tx *txn.Tx) error {
		if r.todo == "" {
			return nil
		}
		todo, err := view.Reload(tx, r.todo)
		r.result.Todo = &todo
		return err
	})
	return r.result, err
}

// An envelopeImport is an [EnvelopeChange] being applied.
type envelopeImport struct {
	*txn.Tx
	*EnvelopeChange
	items []envelope.Item
	task  ledger.Record
	todo  ledger.Record               // that the task was delegated for, if it was from here
	local map[ledger.Hash]ledger.Hash // for an item that the ledger has, its id there
	fresh map[ledger.Hash]bool        // the entries that this import added
}

// SpoolName implements [txn.Change].
func (*EnvelopeChange) SpoolName() string { return "receive" }

// Apply implements [txn.Change].
func (r *EnvelopeChange) Apply(tx *txn.Tx) error {
	defer tx.AsAgent()()
	r.result = Imported{}
	c, err := r.contents(tx)
	if err != nil {
		return err
	}
	in := &envelopeImport{
		Tx:             tx,
		EnvelopeChange: r,
		items:          c.Items,
		local:          map[ledger.Hash]ledger.Hash{},
		fresh:          map[ledger.Hash]bool{},
	}
	if err := in.takeTask(c); err != nil {
		return err
	}
	r.result.Task = in.task.Text()
	r.todo = in.todo.ID
	handoff := in.handoff(c)
	_, again, err := tx.Store.Record(handoff.ID())
	if err != nil {
		return err
	}
	if err := in.eachItem(in.take); err != nil {
		return err
	}
	if again { // the file was imported before, and whatever has happened here since stands
		if in.todo.ID != "" {
			return nil
		}
		return in.join(c)
	}
	if err := in.eachItem(in.link); err != nil {
		return err
	}
	if err := in.eachItem(in.withdraw); err != nil {
		return err
	}
	if err := in.record(handoff, c); err != nil {
		return err
	}
	if in.todo.ID != "" {
		return in.answer(c)
	}
	return in.join(c)
}

// contents returns what is to be imported, with a task even if it came from a bundle.
func (r *EnvelopeChange) contents(tx *txn.Tx) (c envelope.Contents, err error) {
	c = r.Contents
	if c.Task == "" {
		c, err = r.bundleContents(tx)
		if err != nil {
			return c, err
		}
	}
	if tx.RequestID != "" { // anybody can write to the spool, so what comes from it is checked again
		return c.Redacted(tx.Now)
	}
	return c, nil
}

// takeTask sets in.task and in.todo, and adds the task if the ledger lacks it.
func (in *envelopeImport) takeTask(c envelope.Contents) error {
	it := c.Items[slices.IndexFunc(c.Items, func(it envelope.Item) bool { return it.ID == c.Task })]
	e, err := it.Entry()
	if err != nil {
		return err
	}
	_, known, err := in.Store.Record(it.ID)
	if err != nil {
		return err
	}
	if !known {
		add := e.Add(true)
		add.Origin = in.origin(it)
		if err := in.Append([]ledger.Event{add}, "", e.Body()); err != nil {
			return err
		}
	}
	in.task, _, err = in.Store.Record(it.ID)
	if err != nil || e.For == "" {
		return err
	}
	in.todo, err = in.delegatedTodo(e.For)
	return err
}
