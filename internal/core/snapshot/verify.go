package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// Verify checks all that can be told from a whole log alone. A body may be missing, since
// the redaction that explains it is usually in another log.
func (l Log) Verify() error {
	if len(l.Lines) == 0 {
		return errors.New("it has no events")
	}
	if err := l.VerifyPart(nil); err != nil {
		return err
	}
	return l.VerifySigned()
}

// VerifySigned checks that l has a head for each tip.
func (l Log) VerifySigned() error {
	if unsigned := l.Unsigned(); len(unsigned) > 0 {
		return fmt.Errorf("event %d is not signed", unsigned[0].Seq)
	}
	return nil
}

// VerifyPart checks the events, bodies, chain and signatures of a part of a log. before
// holds the events that it goes on from.
func (l Log) VerifyPart(before []ledger.Event) error {
	for _, line := range l.Lines {
		if err := line.verify(l.ID); err != nil {
			return fmt.Errorf("event %d %w", line.Seq, err)
		}
	}
	var heads []ledger.Head
	for _, h := range l.Heads {
		if !h.Key.Valid() || !h.Key.Verifies(h.Statement(), h.Sig) {
			return fmt.Errorf("the signature of event %d is wrong", h.Seq)
		}
		heads = append(heads, h.Head)
	}
	if faults := ledger.CheckChainsAfter(before, l.Events(), heads); len(faults) > 0 {
		return errors.New(faults[0])
	}
	return nil
}

// Starts returns the events that the part l goes on from.
func (l Log) Starts() (hashes []ledger.Hash) {
	own := l.byHash()
	for _, line := range l.Lines {
		if _, within := own[line.Prev]; !within && line.Prev != "" {
			hashes = append(hashes, line.Prev)
		}
	}
	return hashes
}

func (line Line) verify(log string) error {
	switch {
	case line.Log != log:
		return errors.New("is of another log")
	case line.Private:
		return errors.New("is private")
	case line.Newer():
		return nil
	}
	named := ledger.BodiesOf([]ledger.Event{line.Event})
	for _, body := range line.Bodies {
		if hash := ledger.Sum(body); len(body) > line.BodyLimit(hash) || !slices.Contains(named, hash) {
			return errors.New("has a text that was changed, or is too long")
		}
	}
	return nil
}
