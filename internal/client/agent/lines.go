package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A lineFile is a transcript in JSON Lines, which its client appends to.
type lineFile struct{ file }

func (f lineFile) continues(c *trail.Cursor) (bool, error) {
	return c.Print == f.fingerprint(c.Offset), nil
}

// read stops at the end of the last whole line.
func (f lineFile) read(ctx context.Context, r *Reading, progress Progress) error {
	c, size := r.Cursor, f.size
	lines := jsonl.NewReader(io.NewSectionReader(f, c.Offset, max(0, size-c.Offset)))
	broken, firstBroken := 0, 0
	for ctx.Err() == nil {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", f.Name(), err)
		}
		whole, salvaged := readLine(f.format, r.Recorder, line, r.secrets)
		if !whole && !line.Ended && line.Err == nil {
			c.Offset += salvaged
			break // its writer is not done with the rest
		}
		if line.Err != nil {
			r.warn("%s:%d: skipped a line %v", f.Name(), c.Line+1, line.Err)
		} else if !whole {
			broken++
			if broken == 1 {
				firstBroken = c.Line + 1
			}
		}
		c.Offset += line.Size
		if line.Ended {
			c.Line++
		}
		if progress != nil && c.Line%256 == 0 {
			progress(c.Offset, size)
		}
	}
	if broken > 0 {
		r.warn("%s:%d: skipped %s of broken JSON", f.Name(), firstBroken, text.Count(broken, "line"))
	}
	c.Print = f.fingerprint(c.Offset)
	return nil
}

// readLine reads a line's record, and reports whether the line is just that or empty. If it is
// not, it reads the records that share it with debris, which end after salvaged bytes.
func readLine(format spec.Format, rec *trail.Recorder, line jsonl.Line, k *secret.Known) (whole bool, salvaged int64) {
	if line.Err == nil && (len(line.Data) == 0 || format.Read(rec, k.MaskJSON(line.Data))) {
		return true, 0
	}
	records, salvaged := line.Salvage()
	for _, record := range records {
		format.Read(rec, k.MaskJSON(record))
	}
	return false, salvaged
}

// recognize returns the index of the client that wrote a line, or -1.
func recognize(clients []Client, line jsonl.Line) int {
	writerOf := func(record []byte) int {
		return slices.IndexFunc(clients, func(c Client) bool { return c.Format.Recognizes(record) })
	}
	if i := writerOf(line.Data); i >= 0 {
		return i
	}
	records, _ := line.Salvage()
	for _, record := range records {
		if len(record) == len(line.Data) {
			break // there was no debris
		}
		if i := writerOf(record); i >= 0 {
			return i
		}
	}
	return -1
}

func (f lineFile) ends(rec *trail.Recorder) {
	size := f.size
	spans := [][2]int64{{0, size}}
	if size > 2*peekSpan {
		spans = [][2]int64{{0, peekSpan}, {size - peekSpan, peekSpan}} // a line that is cut does not parse
	}
	for _, part := range spans {
		lines := jsonl.NewReader(io.NewSectionReader(f, part[0], part[1]))
		for {
			line, err := lines.Next()
			if err != nil {
				break
			}
			readLine(f.format, rec, line, nil)
		}
	}
}

// fingerprint digests the two ends of the first n bytes of f. It is "" if f is
// shorter than that.
func (f lineFile) fingerprint(n int64) string {
	sum := sha256.New()
	span := min(n, 4096)
	for _, start := range []int64{0, n - span} {
		if _, err := io.CopyN(sum, io.NewSectionReader(f, start, span), span); err != nil {
			return ""
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}
