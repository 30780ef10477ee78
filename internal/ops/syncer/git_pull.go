package syncer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A fetchedLog is a log that a pull has merged. The push of the same round uses it, so
// that neither side's copy is parsed again.
type fetchedLog struct {
	theirs snapshot.Log // as the remote has it
	ours   snapshot.Log // as the ledger has it after the merge
}

// pull fetches the refs that have moved, and merges the sound ones in one transaction.
func (s *gitSync) pull(ctx context.Context) error {
	s.fetched = map[string]fetchedLog{}
	s.rejected = map[string]error{}
	states := map[string]logState{} // a missing ref is forgotten, and so will be sent again
	var moved []string
	for _, id := range slices.Sorted(maps.Keys(s.refs)) {
		old := s.seen.Logs[id]
		switch {
		case !ledger.IsLog(id):
			s.rejected[id] = errors.New("its name is no log's id")
		case old.Commit == s.refs[id] && !old.Partial:
			states[id] = old
		default:
			moved = append(moved, id)
		}
	}
	logs, err := s.fetch(ctx, moved, states)
	if err != nil {
		return err
	}
	var received int
	err = s.Write(ctx, func(tx *txn.Tx) (err error) {
		received, err = s.merge(tx, logs)
		if err != nil {
			return err
		}
		maps.DeleteFunc(states, func(id string, _ logState) bool { return s.rejected[id] != nil })
		for id, log := range s.fetched {
			state := states[id]
			state.Partial = len(log.theirs.Beyond(log.ours).Lines) > 0
			states[id] = state
		}
		s.pulledAt, err = tx.Store.Arrivals()
		if err != nil {
			return err
		}
		return tx.Store.SetRemote(s.key, remoteState{Agreed: s.seen.Agreed, Logs: states})
	})
	if err != nil {
		return err
	}
	s.seen.Logs = states
	s.Received += received
	return nil
}

// fetch returns those of the logs that parse and verify, and adds each one's state to
// states. It sets the others aside.
func (s *gitSync) fetch(ctx context.Context, ids []string, states map[string]logState) ([]snapshot.Log, error) {
	if err := s.git.Fetch(ctx, ids); err != nil {
		return nil, err
	}
	var logs []snapshot.Log
	for i, id := range ids {
		if s.Opts.Progress != nil {
			s.Opts.Progress(int64(i), int64(len(ids)))
		}
		at, files, err := s.git.Read(ctx, s.refs[id])
		if errors.Is(err, gitremote.ErrUnread) { // git failed, which says nothing of the log
			return nil, err
		}
		if err != nil {
			s.rejected[id] = err
			continue
		}
		log, err := snapshot.Parse(id, files)
		if err != nil {
			s.rejected[id] = err
			continue
		}
		logs = append(logs, log)
		states[id] = logState{Snapshot: at, Digest: snapshot.Files(files).Digest(), Events: len(log.Lines)}
	}
	return logs, nil
}

// merge merges the logs that the ledger admits into it and into s.fetched, and sets the
// others aside. It returns the number of new events.
func (s *gitSync) merge(tx *txn.Tx, logs []snapshot.Log) (received int, _ error) {
	listings, err := trustedListings(tx, logs, s.Options)
	if err != nil {
		return 0, err
	}
	rejected, err := tx.Store.Admit(logs, listings)
	if err != nil {
		return 0, err
	}
	maps.Copy(s.rejected, rejected)
	var arrived snapshot.Log
	for _, theirs := range logs {
		if rejected[theirs.ID] != nil {
			continue
		}
		ours, err := tx.Store.SharedLog(theirs.ID)
		if err != nil {
			return 0, err
		}
		both := ours.Union(theirs)
		if err := tx.Store.SetHeads(theirs.ID, both.Heads); err != nil {
			return 0, err
		}
		received += len(both.Lines) - len(ours.Lines)
		arrived.Lines = append(arrived.Lines, theirs.Beyond(ours).Lines...)
		s.fetched[theirs.ID] = fetchedLog{theirs: theirs, ours: both}
	}
	if err := mergeArrived(tx, arrived); err != nil {
		return 0, err
	}
	return received, s.rereadIncomplete(tx)
}

// rereadIncomplete corrects s.fetched where the store may now have other bodies than the log had.
// The store keeps only the bodies of the entries that it can read and that are not redacted, and
// another log may have brought a body that this one lacks. Both are rare, so such a log is read back.
func (s *gitSync) rereadIncomplete(tx *txn.Tx) error {
	if len(s.fetched) == 0 {
		return nil
	}
	records, err := tx.Store.Records(store.Query{Status: ledger.Redacted})
	if err != nil {
		return err
	}
	redacted := map[ledger.Hash]bool{}
	for _, r := range records {
		redacted[r.ID] = true
	}
	mayBeDropped := func(line snapshot.Line) bool {
		return len(line.Bodies) > 0 && (line.Newer() || line.Entry == "" || redacted[line.Entry])
	}
	mayBeGained := func(line snapshot.Line) bool {
		return !redacted[line.Entry] && len(line.Bodies) < len(ledger.BodiesOf([]ledger.Event{line.Event}))
	}
	for id, log := range s.fetched {
		if !slices.ContainsFunc(log.ours.Lines, mayBeDropped) && !slices.ContainsFunc(log.ours.Lines, mayBeGained) {
			continue
		}
		log.ours, err = tx.Store.SharedLog(id)
		if err != nil {
			return err
		}
		s.fetched[id] = log
	}
	return nil
}
