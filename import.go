package baton

import (
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/jsonl"
	"github.com/baton/baton/internal/ledger"
)

// Imported counts what became of the lines of an import.
type Imported struct {
	Added     int `json:"added"`
	Unchanged int `json:"unchanged"` // the ledger had them already
	Withdrawn int `json:"withdrawn"` // the ledger had withdrawn them, and they stay so
}

// ImportEntries adds a [Draft] for each line of JSON in r: all of them, or on
// any error none. A line may link to an earlier one by its id. Importing the
// same lines again adds nothing.
func (l *Ledger) ImportEntries(ctx context.Context, r io.Reader) (Imported, error) {
	lines, err := l.readDrafts(r)
	if err != nil || len(lines) == 0 {
		return Imported{}, err
	}
	write := l.write
	if lines[0].linked() {
		write = l.amend
	}
	var n Imported
	err = write(ctx, func(o *op) error {
		fresh := map[ledger.Hash]bool{}
		for i, line := range lines {
			if err := o.importLine(line, fresh, &n); err != nil {
				return fmt.Errorf("line %d: %w", line.number, err)
			}
			if l.opts.Progress != nil && i%256 == 0 {
				l.opts.Progress(int64(i), int64(len(lines)))
			}
		}
		return nil
	})
	if err != nil {
		return Imported{}, err
	}
	return n, nil
}

type draftLine struct {
	Draft
	content ledger.Entry
	number  int
}

// importLine adds one line. Only an entry that this import added, which fresh
// holds, can be brought back by a later line.
func (o *op) importLine(line draftLine, fresh map[ledger.Hash]bool, n *Imported) error {
	a, task, err := o.addition(line.Draft, line.content)
	if err != nil {
		return err
	}
	id := a.Entry.ID()
	old, exists, err := o.tx.Record(id)
	if err != nil {
		return err
	}
	if exists && !old.Status.Live() && (!fresh[id] || len(a.Supersedes) == 0 && old.Kind != ledger.Next) {
		n.Withdrawn++
		return nil
	}
	fresh[id], a.Restate = fresh[id] || !exists, true
	changed, err := o.add(a, task)
	if changed {
		n.Added++
	} else {
		n.Unchanged++
	}
	return err
}

func (l *Ledger) readDrafts(r io.Reader) ([]draftLine, error) {
	// PowerShell writes UTF-16, with a byte order mark.
	in := jsonl.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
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
		line := draftLine{number: number}
		if line.Draft, err = parseDraft(raw); err == nil {
			line.content, err = l.normalize(line.Draft)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		line.Content = Content{}
		lines = append(lines, line)
	}
}

func parseDraft(line jsonl.Line) (Draft, error) {
	var d Draft
	if line.Err != nil {
		return d, ledger.Invalidf("it is %v", line.Err)
	}
	if err := jsonl.DecodeStrict(line.Data, &d); err != nil {
		return d, ledger.Invalidf(`%v; a line has kind, text and any flags of baton add, like {"kind":"goal","text":"…","done_when":"…"}`, err)
	}
	return d, nil
}
