package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// Verify checks all that can be told from a whole log alone. A body may be missing, since
// the redaction that explains it is usually in another log.
func (l Log) Verify() error {
	if len(l.Lines) == 0 {
		return errors.New("it has no events")
	}
	return cmp.Or(l.VerifyPart(nil), l.VerifySigned())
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

// A Known is what a receiver has, as far as [Admit] needs it.
type Known struct {
	Clock int64
	Rules []ledger.Event // its reviewers events; with none, any listing is taken
	// Entry returns the entry with an id, if the receiver has its body.
	Entry func(ledger.Hash) (ledger.Entry, bool)
}

// ErrOverturns says that a log would undo a listing of reviewers that the receiver has.
var ErrOverturns = errors.New("it would replace the reviewers that are listed here")

// maxLeap is how far a clock may be ahead of every lower one. Honest gaps are the
// private events of one clone, and with no limit one event could use up the clock.
const maxLeap = 1 << 24

// Admit returns, by id, why a receiver must set some of the verified logs aside.
func Admit(k Known, logs []Log) map[string]error {
	bodies := map[ledger.Hash][]byte{}
	for _, l := range logs {
		for _, body := range l.Bodies() {
			bodies[ledger.Sum(body)] = body
		}
	}
	aside := map[string]error{}
	for _, l := range logs {
		if err := k.checkAdds(l, bodies); err != nil {
			aside[l.ID] = err
		}
	}
	for {
		rest := slices.DeleteFunc(slices.Clone(logs), func(l Log) bool { return aside[l.ID] != nil })
		more := k.leaping(rest)
		if maps.Copy(more, k.overturning(rest)); len(more) == 0 {
			return aside
		}
		maps.Copy(aside, more)
	}
}

// checkAdds keeps an event from passing an entry off as another kind, which could take
// a rule out of review, or out of force.
func (k Known) checkAdds(l Log, bodies map[ledger.Hash][]byte) error {
	for _, line := range l.Lines {
		if line.Op != ledger.OpAdd {
			continue
		}
		entry, err := ledger.ParseEntry(bodies[line.Entry])
		known := err == nil
		if bodies[line.Entry] == nil {
			if entry, known = k.Entry(line.Entry); !known {
				continue
			}
		}
		if want := entry.Add(false); !known || want.Kind != line.Kind || want.Scope != line.Scope || want.Key != line.Key {
			return fmt.Errorf("event %d does not describe the entry that it adds", line.Seq)
		}
	}
	return nil
}

func (k Known) leaping(logs []Log) map[string]error {
	var events []ledger.Event
	for _, l := range logs {
		events = append(events, l.Events()...)
	}
	slices.SortFunc(events, ledger.Compare)
	aside := map[string]error{}
	for _, e := range events {
		if e.Clock-k.Clock > maxLeap {
			aside[e.Log] = fmt.Errorf("its clock leaps to %d", e.Clock)
		} else {
			k.Clock = max(k.Clock, e.Clock)
		}
	}
	return aside
}

// overturning finds the first log whose listings, with those before it, undo one that holds.
func (k Known) overturning(logs []Log) map[string]error {
	var listings []ledger.Event
	for _, l := range logs {
		listings = append(listings, slices.DeleteFunc(l.Events(), func(e ledger.Event) bool { return e.Op != ledger.OpReviewers })...)
	}
	slices.SortFunc(listings, ledger.Compare)
	if !ledger.Overturns(k.Rules, listings) {
		return nil
	}
	n := 1
	for !ledger.Overturns(k.Rules, listings[:n]) {
		n++
	}
	return map[string]error{listings[n-1].Log: ErrOverturns}
}
