package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/baton/baton/internal/core/jsonl"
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
	c, size := r.Cursor, f.info.Size()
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
		whole := line.Err == nil && (len(line.Data) == 0 || f.format.Read(r.Recorder, line.Data))
		if !whole && !line.Ended && line.Err == nil {
			break // its writer is not done with it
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

func (f lineFile) ends(rec *trail.Recorder) {
	size := f.info.Size()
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
			f.format.Read(rec, line.Data)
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
