package syncer

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/ops/txn"
)

// This file deals with events that reached a server without their text. A clone that has the
// text sends it, and the server then has every clone pull its events again.

// compareTexts compares the bodies of a line from the server with the clone's. It notes in s.Bare
// those that only the clone has, and reports whether the line has one that the clone lacks.
func (s *serverState) compareTexts(tx *txn.Tx, line snapshot.Line) (brings bool, _ error) {
	for _, hash := range ledger.BodiesOf([]ledger.Event{line.Event}) {
		own, err := tx.Store.StoredBody(hash)
		if err != nil {
			return false, err
		}
		sent := slices.ContainsFunc(line.Bodies, func(body []byte) bool { return ledger.Sum(body) == hash })
		switch {
		case sent:
			delete(s.Bare, hash)
			brings = brings || own == nil
		case own != nil:
			s.Bare[hash] = line.Entry
		}
	}
	return brings, nil
}

// missingTexts returns a line for each text that the server lacks and the clone has. It leaves out
// those that anybody has asked to redact, since that may be why they are missing.
func (s *serverState) missingTexts(tx *txn.Tx) ([]snapshot.Line, error) {
	var lines []snapshot.Line
	for hash, entry := range s.Bare {
		history, err := tx.Store.History(entry)
		if err != nil {
			return nil, err
		}
		body, err := tx.Store.StoredBody(hash)
		if err != nil {
			return nil, err
		}
		redacts := func(e ledger.Event) bool { return e.Op == ledger.OpRedact }
		names := func(e ledger.Event) bool {
			return !e.Private && slices.Contains(ledger.BodiesOf([]ledger.Event{e}), hash)
		}
		i := slices.IndexFunc(history, names)
		if i >= 0 && ledger.Sum(body) == hash && !slices.ContainsFunc(history, redacts) {
			lines = append(lines, snapshot.Line{Event: history[i], Bodies: [][]byte{body}})
		}
	}
	return lines, nil
}
