package distilling

import (
	"strconv"
	"time"

	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
)

// unsent returns the pieces of the trail that there are to send, and counts them in the result.
func (d *distiller) unsent(tx *txn.Tx) ([]distill.Piece, error) {
	steps, err := d.steps(tx)
	if err != nil {
		return nil, err
	}
	var pieces []distill.Piece
	var lastCounted ledger.Source
	sent := sentLog{}
	d.times = map[ledger.Source]time.Time{}
	for _, p := range distill.Pieces(steps) {
		step := distill.Proposal{From: p}.Source()
		d.times[step] = p.Step.At
		lengths, err := sent.lengths(tx, p.Step.Session)
		if err != nil {
			return nil, err
		}
		if !d.Again && lengths[pieceKey(p)] == len(p.Text) {
			continue
		}
		pieces = append(pieces, p)
		d.Bytes += len(p.Text)
		if step != lastCounted { // a long step has several pieces
			lastCounted = step
			d.Steps++
		}
	}
	return pieces, nil
}

// steps returns the trail of the session and of those that led up to it, without the
// texts of private entries.
func (d *distiller) steps(tx *txn.Tx) ([]trail.Step, error) {
	// A proposal must point at a step that is stored, so only a dry run reads beyond those.
	s, err := tx.LoadSession(d.source.Key())
	if err != nil {
		return nil, err
	}
	if d.DryRun {
		s, err = tx.CatchUp(d.source)
		if err != nil {
			return nil, err
		}
		d.task, err = tx.TaskOfLoaded(s)
		if err != nil {
			return nil, err
		}
	}
	handoff := ledger.Entry{Scope: ledger.TaskScope(d.task.ID), Session: s.Key(), Through: s.Length()}
	origin, err := story.OriginOf(tx, handoff)
	if err != nil {
		return nil, err
	}
	steps, err := trail.Lineage(story.Archive{Tx: tx}, origin)
	if err != nil {
		return nil, err
	}
	return tx.Censor(steps, nil)
}

// markSent records that a model has answered for the pieces of a chunk.
func markSent(tx *txn.Tx, c distill.Chunk) error {
	sent := sentLog{}
	for _, p := range c {
		lengths, err := sent.lengths(tx, p.Step.Session)
		if err != nil {
			return err
		}
		lengths[pieceKey(p)] = len(p.Text)
	}
	return sent.save(tx)
}

// pieceLengths is how long each piece of a session was when a model answered for it, by
// [pieceKey]. A piece that has changed since, like a command that got its result, is sent again.
type pieceLengths map[string]int

func pieceKey(p distill.Piece) string {
	return strconv.Itoa(p.Step.Seq) + "." + strconv.Itoa(p.Part)
}

// A sentLog reads and writes the [pieceLengths] of sessions in the store's watches table.
// It holds those that it has read, by their keys there.
type sentLog map[string]pieceLengths

// lengths returns what was sent of a session. Changes to it are stored by save.
func (s sentLog) lengths(tx *txn.Tx, session *trail.Session) (pieceLengths, error) {
	key := session.Key() + "/(distilled)" // below the session's key, so that it is pruned with it
	if lengths, ok := s[key]; ok {
		return lengths, nil
	}
	lengths := pieceLengths{}
	if err := tx.Store.LocalState(key, &lengths); err != nil {
		return nil, err
	}
	s[key] = lengths
	return lengths, nil
}

func (s sentLog) save(tx *txn.Tx) error {
	for key, lengths := range s {
		if err := tx.Store.SetLocalState(key, lengths); err != nil {
			return err
		}
	}
	return nil
}
