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

var errTooManyEntries = ledger.Invalidf("it has more than 100,000 entries, the limit for one import; split it")

// entries adds an [entries.Draft] for each line of JSON in r. A line may link to an
// earlier one by its id.
func (im *importer) entries(ctx context.Context, r io.Reader) (Imported, error) {
	lines, err := readDrafts(im.Ledger, r)
	if err != nil || len(lines) == 0 {
		return Imported{}, err
	}
	c := &EntriesChange{Lines: lines}
	err = im.commit(ctx, lines[0].Transaction(im.Ledger), c, &c.result, noReport)
	return c.result, err
}

// A EntriesChange is the import of a list of entries, in the form in which it can wait in the spool.
type EntriesChange struct {
	Lines []draftLine `json:"lines"`

	result Imported
}

type draftLine struct {
	entries.AddChange
	Number int `json:"line"`
}

// SpoolName implements [txn.Change].
func (*EntriesChange) SpoolName() string { return "import" }

// Apply implements [txn.Change].
func (c *EntriesChange) Apply(tx *txn.Tx) error {
	c.result = Imported{}
	fresh := map[ledger.Hash]bool{}
	for i, line := range c.Lines {
		if err := c.add(tx, line.AddChange, fresh); err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		if tx.Opts.Progress != nil && i%256 == 0 {
			tx.Opts.Progress(int64(i), int64(len(c.Lines)))
		}
	}
	return nil
}

// add adds one line. Only an entry that this import added, which fresh holds,
// can be brought back by a later line.
func (c *EntriesChange) add(tx *txn.Tx, line entries.AddChange, fresh map[ledger.Hash]bool) error {
	a, task, err := line.Resolve(tx)
	if err != nil {
		return err
	}
	a.Entry, err = entries.WithoutErased(tx, a.Entry)
	if errors.Is(err, ledger.ErrRefused) {
		c.result.Withdrawn++
		return nil
	}
	if err != nil {
		return err
	}
	id := a.Entry.ID()
	old, exists, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	bringsBack := fresh[id] && (len(a.Supersedes) > 0 || old.Kind == ledger.Next)
	if exists && !old.Status.Live() && !bringsBack {
		c.result.Withdrawn++
		return nil
	}
	if !exists {
		fresh[id] = true
	}
	a.Restate = true
	changed, err := entries.AddResolved(tx, a, task)
	if err != nil {
		return err
	}
	if changed {
		c.result.Added++
	} else {
		c.result.Unchanged++
	}
	return nil
}

func readDrafts(l *txn.Ledger, r io.Reader) ([]draftLine, error) {
	in := jsonl.NewReader(r)
	var lines []draftLine
	for number := 1; ; number++ {
		raw, err := in.Next()
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		if err != nil {
			return nil, err
		}
		if blank := raw.Err == nil && len(raw.Data) == 0; blank {
			continue
		}
		if len(lines) == jsonl.MaxItems {
			return nil, errTooManyEntries
		}
		add, err := parseDraft(l, raw)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		lines = append(lines, draftLine{*add, number})
	}
}

func parseDraft(l *txn.Ledger, line jsonl.Line) (*entries.AddChange, error) {
	if line.Err != nil {
		return nil, ledger.Invalidf("it is %v", line.Err)
	}
	var d entries.Draft
	if err := jsonl.DecodeStrict(line.Data, &d); err != nil {
		return nil, ledger.Invalidf(`%v; a line has kind, text and any flags of baton add, `+
			`like {"kind":"goal","text":"…","done_when":"…"}`, err)
	}
	return entries.NewAddChange(l, d)
}
