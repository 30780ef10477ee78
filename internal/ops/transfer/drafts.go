package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

// entries adds a [entries.Draft] for each line of JSON in r. A line may link to an
// earlier one by its id.
func (im *importer) entries(ctx context.Context, r io.Reader) (Imported, error) {
	lines, err := readDrafts(im.Ledger, r)
	if err != nil || len(lines) == 0 {
		return Imported{}, err
	}
	c := &LinesChange{Lines: lines}
	err = im.commit(ctx, lines[0].Transaction(im.Ledger), c, &c.Imported, func(*txn.Tx) error { return nil })
	return c.Imported, err
}

type LinesChange struct {
	Lines    []draftLine `json:"lines"`
	Imported `json:"-"`
}

type draftLine struct {
	entries.AddChange
	Number int `json:"line"`
}

// SpoolName implements [txn.Change].
func (*LinesChange) SpoolName() string { return "import" }

// Apply implements [txn.Change].
func (im *LinesChange) Apply(tx *txn.Tx) error {
	im.Imported = Imported{}
	fresh := map[ledger.Hash]bool{}
	for i, line := range im.Lines {
		if err := im.add(tx, line.AddChange, fresh); err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		if tx.Opts.Progress != nil && i%256 == 0 {
			tx.Opts.Progress(int64(i), int64(len(im.Lines)))
		}
	}
	return nil
}

// add adds one line. Only an entry that this import added, which fresh holds,
// can be brought back by a later line.
func (im *LinesChange) add(tx *txn.Tx, line entries.AddChange, fresh map[ledger.Hash]bool) error {
	a, task, err := line.Resolve(tx)
	if err != nil {
		return err
	}
	id := a.Entry.ID()
	old, exists, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	if exists && !old.Status.Live() && (!fresh[id] || len(a.Supersedes) == 0 && old.Kind != ledger.Next) {
		im.Withdrawn++
		return nil
	}
	fresh[id], a.Restate = fresh[id] || !exists, true
	changed, err := entries.AddResolved(tx, a, task)
	if changed {
		im.Added++
	} else {
		im.Unchanged++
	}
	return err
}

func readDrafts(l *txn.Ledger, r io.Reader) ([]draftLine, error) {
	in := jsonl.NewReader(r)
	var lines []draftLine
	for number := 1; ; number++ {
		raw, err := in.Next()
		if errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, err
		}
		if raw.Err == nil && len(raw.Data) == 0 {
			continue
		}
		var a *entries.AddChange
		d, err := parseDraft(raw)
		if err == nil {
			a, err = entries.NewAddChange(l, d)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		lines = append(lines, draftLine{*a, number})
	}
}

func parseDraft(line jsonl.Line) (entries.Draft, error) {
	var d entries.Draft
	if line.Err != nil {
		return d, ledger.Invalidf("it is %v", line.Err)
	}
	if err := jsonl.DecodeStrict(line.Data, &d); err != nil {
		return d, ledger.Invalidf(`%v; a line has kind, text and any flags of baton add, like {"kind":"goal","text":"…","done_when":"…"}`, err)
	}
	return d, nil
}
