package syncer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/ops/txn"
)

// pull fetches the refs that have moved, and merges the sound ones in one transaction.
func (s *syncing) pull(ctx context.Context) error {
	s.fetched, s.aside = map[string]snapshot.Log{}, map[string]error{}
	states := map[string]logState{} // a missing ref is forgotten, and so will be sent again
	var moved []string
	for _, id := range slices.Sorted(maps.Keys(s.refs)) {
		switch old := s.seen.Logs[id]; {
		case !ledger.IsLog(id):
			s.aside[id] = errors.New("its name is no log's id")
		case old.Commit == s.refs[id] && !old.Partial:
			states[id] = old
		default:
			moved = append(moved, id)
		}
	}
	if err := s.git.Fetch(ctx, moved); err != nil {
		return err
	}
	for i, id := range moved {
		if s.Opts.Progress != nil {
			s.Opts.Progress(int64(i), int64(len(moved)))
		}
		at, files, err := s.git.Read(ctx, s.refs[id])
		if errors.Is(err, gitremote.ErrUnread) {
			return err
		}
		var log snapshot.Log
		if err == nil {
			log, err = snapshot.Parse(id, files)
		}
		if err != nil {
			s.aside[id] = err
			continue
		}
		s.fetched[id], states[id] = log, logState{Snapshot: at, Digest: snapshot.Files(files).Digest(), Events: len(log.Lines)}
	}
	received := 0
	err := s.Write(ctx, func(tx *txn.Tx) (err error) {
		if received, err = s.mergeFetched(tx, states); err != nil {
			return err
		}
		if err := s.findPartial(tx, states); err != nil {
			return err
		}
		return tx.Store.SetRemote(s.key, remoteState{Agreed: s.seen.Agreed, Logs: states})
	})
	if err == nil {
		s.seen.Logs, s.Received = states, s.Received+received
	}
	return err
}

// mergeFetched returns the number of new events, and brings states up to date.
func (s *syncing) mergeFetched(tx *txn.Tx, states map[string]logState) (received int, _ error) {
	aside, err := tx.Store.Admit(slices.Collect(maps.Values(s.fetched)), s.NewReviewers)
	if err != nil {
		return 0, err
	}
	maps.Copy(s.aside, aside)
	maps.DeleteFunc(s.fetched, func(id string, _ snapshot.Log) bool { return aside[id] != nil })
	maps.DeleteFunc(states, func(id string, _ logState) bool { return s.aside[id] != nil })
	var news snapshot.Log
	for id, theirs := range s.fetched {
		ours, err := tx.Store.SharedLog(id)
		if err != nil {
			return 0, err
		}
		both := ours.Union(theirs)
		received, news.Lines = received+len(both.Lines)-len(ours.Lines), append(news.Lines, theirs.Beyond(ours).Lines...)
		if err := tx.Store.SetHeads(id, both.Heads); err != nil {
			return 0, err
		}
	}
	return received, takeNews(tx, news)
}

// findPartial marks the snapshots that could not be written again from the ledger alone.
func (s *syncing) findPartial(tx *txn.Tx, states map[string]logState) error {
	for id, theirs := range s.fetched {
		ours, err := tx.Store.SharedLog(id)
		if err != nil {
			return err
		}
		state := states[id]
		state.Partial = len(theirs.Beyond(ours).Lines) > 0
		states[id] = state
	}
	return nil
}
