package ops

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/gitremote"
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
		if s.opts.Progress != nil {
			s.opts.Progress(int64(i), int64(len(moved)))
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
	err := s.write(ctx, func(o *op) (err error) {
		if received, err = s.mergeFetched(o, states); err != nil {
			return err
		}
		if err := s.findPartial(o, states); err != nil {
			return err
		}
		return o.tx.SetRemote(s.key, remoteState{Agreed: s.seen.Agreed, Logs: states})
	})
	if err == nil {
		s.seen.Logs, s.Received = states, s.Received+received
	}
	return err
}

// mergeFetched returns the number of new events, and brings states up to date.
func (s *syncing) mergeFetched(o *op, states map[string]logState) (received int, _ error) {
	aside, err := o.tx.Admit(slices.Collect(maps.Values(s.fetched)), s.NewReviewers)
	if err != nil {
		return 0, err
	}
	maps.Copy(s.aside, aside)
	maps.DeleteFunc(s.fetched, func(id string, _ snapshot.Log) bool { return aside[id] != nil })
	maps.DeleteFunc(states, func(id string, _ logState) bool { return s.aside[id] != nil })
	var news snapshot.Log
	for id, theirs := range s.fetched {
		ours, err := o.tx.SharedLog(id)
		if err != nil {
			return 0, err
		}
		both := ours.Union(theirs)
		received, news.Lines = received+len(both.Lines)-len(ours.Lines), append(news.Lines, theirs.Beyond(ours).Lines...)
		if err := o.tx.SetHeads(id, both.Heads); err != nil {
			return 0, err
		}
	}
	return received, o.takeNews(news)
}

// findPartial marks the snapshots that could not be written again from the ledger alone.
func (s *syncing) findPartial(o *op, states map[string]logState) error {
	for id, theirs := range s.fetched {
		ours, err := o.tx.SharedLog(id)
		if err != nil {
			return err
		}
		state := states[id]
		state.Partial = len(theirs.Beyond(ours).Lines) > 0
		states[id] = state
	}
	return nil
}
