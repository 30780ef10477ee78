package distilling

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// maxMalformed is how many chunks in a row may get answers that cannot be read whole.
const maxMalformed = 3

// errCut marks a reply that ended at the model's limit before it was complete.
var errCut = errors.New("the reply was cut off by its token limit")

// sendAll sends the chunks in order, and returns the last error. It goes on after a chunk
// whose answers cannot be read, unless that keeps happening. Any other error stops it.
func (d *distiller) sendAll(ctx context.Context, chunks []distill.Chunk) error {
	var lastErr error
	malformed := 0
	for i, chunk := range chunks {
		if progress := d.ledger.Opts.Progress; progress != nil {
			progress(int64(i), int64(len(chunks)))
		}
		err := d.send(ctx, chunk)
		if err == nil {
			malformed = 0
			continue
		}
		lastErr = err
		malformed++
		readInPart := errors.Is(err, model.ErrMalformed) || errors.Is(err, errCut)
		if !readInPart || malformed == maxMalformed {
			break
		}
	}
	if lastErr != nil {
		return fmt.Errorf("%w; baton distill sends what is left (%d of %s) when it is run again",
			lastErr, d.Remaining, text.Count(d.Chunks, "chunk"))
	}
	return nil
}

// send asks about one chunk, and once more if the answer is not whole. After a cut that helps only
// if something was recorded: the next prompt lists those entries, which leaves room for the rest.
func (d *distiller) send(ctx context.Context, c distill.Chunk) error {
	before := len(d.proposed)
	err := d.sendOnce(ctx, c, "")
	switch {
	case errors.Is(err, model.ErrMalformed):
		return d.sendOnce(ctx, c, distill.Reminder)
	case errors.Is(err, errCut) && len(d.proposed) > before:
		return d.sendOnce(ctx, c, "")
	}
	return err
}

// sendOnce records what can be read of one answer. If that is not all of it, the error is
// [errCut] or [model.ErrMalformed].
func (d *distiller) sendOnce(ctx context.Context, c distill.Chunk, reminder string) error {
	var listed []ledger.Record
	err := d.ledger.Read(ctx, func(tx *txn.Tx) (err error) {
		listed, err = d.entriesToList(tx)
		return err
	})
	if err != nil {
		return err
	}
	prompt := c.Prompt(listed, d.ChunkBytes/3) + reminder
	if d.DryRun {
		d.Prompts = append(d.Prompts, prompt)
		return nil
	}
	reply, err := d.ask(ctx, prompt)
	if err != nil {
		return err
	}
	items, whole := distill.Parse(reply.Text)
	if reply.Cut {
		whole = whole && distill.IsSeamless(reply.Text)
		d.noteCut(len(items), whole)
	}
	if err := d.record(ctx, &answer{chunk: c, listed: listed, items: items, whole: whole}); err != nil {
		return err
	}
	switch {
	case whole:
		return nil
	case reply.Cut && d.model.TakesLimit():
		return fmt.Errorf("%s: %w; raise it with --max-tokens, or lower --chunk-bytes", d.To, errCut)
	case reply.Cut:
		return fmt.Errorf("%s: %w; lower --chunk-bytes for shorter replies", d.To, errCut)
	}
	return fmt.Errorf("%s: %w as a list of entries; if it was too long, lower --chunk-bytes", d.To, model.ErrMalformed)
}

// noteCut tells the user of a reply that ran into the token limit, and what is left of it.
func (d *distiller) noteCut(items int, whole bool) {
	d.CutOff++
	if whole {
		d.ledger.Notify("a reply ran into its token limit, but is complete")
		return
	}
	d.ledger.Notify("a reply was cut off by its token limit; complete entries in it: %d", items)
}

// ask makes one request of the model, within the time limit.
func (d *distiller) ask(ctx context.Context, prompt string) (model.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	reply, err := d.model.Ask(ctx, distill.System, prompt)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it timed out after %v: %w", d.Timeout, err)
	}
	return reply, err
}

// entriesToList returns the entries that the model may be told of, the newest first.
func (d *distiller) entriesToList(tx *txn.Tx) ([]ledger.Record, error) {
	private, err := tx.PrivateTexts(nil)
	if err != nil {
		return nil, err
	}
	q := d.related()
	q.Live = true
	q.Limit = 500
	records, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	var listed []ledger.Record
	for _, r := range records {
		step, err := view.QuotedStep(tx, r)
		if err != nil {
			return nil, err
		}
		if r.Private && !r.Distilled {
			continue
		}
		if step.Kind == trail.Erased { // the entry's text may be that step's words
			continue
		}
		r.Entry.Text = trail.Step{Text: r.Entry.Text}.Without(private).Text
		listed = append(listed, r)
	}
	return listed, nil
}
