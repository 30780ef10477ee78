package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// A Known is what a receiver has, as far as [Admit] needs it.
type Known struct {
	Clock    int64
	Listings []ledger.Event // its reviewers events; with none, any listing is taken
	// Entry returns the entry with an id, if the receiver has its body.
	Entry func(ledger.Hash) (ledger.Entry, bool)
}

// ErrOverturns says that a log would undo a listing of reviewers that the receiver has.
var ErrOverturns = errors.New("it would replace the reviewers that are listed here")

// maxLeap is how far a clock may be ahead of every lower one. Honest gaps are the
// private events of one clone, and with no limit one event could use up the clock.
const maxLeap = 1 << 24

// Admit returns, by id, why a receiver must refuse some of the verified logs.
func Admit(k Known, logs []Log) map[string]error {
	bodies := map[ledger.Hash][]byte{}
	for _, l := range logs {
		for _, body := range l.Bodies() {
			bodies[ledger.Sum(body)] = body
		}
	}
	refused := map[string]error{}
	for _, l := range logs {
		if err := k.checkAdds(l, bodies); err != nil {
			refused[l.ID] = err
		}
	}
	// Refusing one log can change the verdict on the others, so go on until none is added.
	for {
		var events []ledger.Event
		for _, l := range logs {
			if refused[l.ID] == nil {
				events = append(events, l.Events()...)
			}
		}
		slices.SortFunc(events, ledger.Compare)
		more := k.checkClocks(events)
		if log, found := k.firstOverturning(events); found {
			more[log] = ErrOverturns
		}
		if len(more) == 0 {
			return refused
		}
		maps.Copy(refused, more)
	}
}

// checkAdds keeps an event from passing an entry off as another kind, which could take
// a rule out of review, or out of force.
func (k Known) checkAdds(l Log, bodies map[ledger.Hash][]byte) error {
	for _, line := range l.Lines {
		if line.Op == ledger.OpAdd && !k.addFits(line.Event, bodies[line.Entry]) {
			return fmt.Errorf("event %d does not describe the entry that it adds", line.Seq)
		}
	}
	return nil
}

// addFits reports whether an add agrees with its entry. body is nil if the entry did
// not come with it. If the receiver lacks it too, there is nothing to disagree with.
func (k Known) addFits(add ledger.Event, body []byte) bool {
	if body == nil {
		entry, known := k.Entry(add.Entry)
		return !known || describes(add, entry)
	}
	entry, err := ledger.ParseEntry(body)
	if err != nil {
		return false
	}
	return describes(add, entry)
}

func describes(add ledger.Event, entry ledger.Entry) bool {
	want := entry.Add(false)
	return add.Kind == want.Kind && add.Scope == want.Scope && add.Key == want.Key
}

// checkClocks returns, by id, the logs whose clock leaps by more than [maxLeap]. events are in order.
func (k Known) checkClocks(events []ledger.Event) map[string]error {
	refused := map[string]error{}
	clock := k.Clock
	for _, e := range events {
		if e.Clock-clock > maxLeap {
			refused[e.Log] = fmt.Errorf("its clock leaps to %d", e.Clock)
			continue
		}
		clock = max(clock, e.Clock)
	}
	return refused
}

// firstOverturning finds the log of the first listing that, with those before it, undoes
// one that the receiver has. events are in order.
func (k Known) firstOverturning(events []ledger.Event) (log string, found bool) {
	var listings []ledger.Event
	for _, e := range events {
		if e.Op == ledger.OpReviewers {
			listings = append(listings, e)
		}
	}
	if !ledger.Overturns(k.Listings, listings) {
		return "", false
	}
	n := 1
	for !ledger.Overturns(k.Listings, listings[:n]) {
		n++
	}
	return listings[n-1].Log, true
}
