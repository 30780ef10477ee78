package baton

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/gitremote"
	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/snapshot"
	"github.com/baton/baton/internal/text"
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

// admit sets aside the fetched logs that are sound in themselves, but not beside this ledger.
func (s *syncing) admit(o *op) error {
	var known snapshot.Known
	var errs [3]error
	if known.Clock, errs[0] = o.tx.Clock(); !s.NewReviewers {
		known.Rules, errs[1] = o.tx.Rules()
	}
	known.Entry = func(id ledger.Hash) (ledger.Entry, bool) {
		r, _, err := o.tx.Record(id)
		errs[2] = cmp.Or(errs[2], err)
		return r.Entry, r.Entry.Kind != ""
	}
	maps.Copy(s.aside, snapshot.Admit(known, slices.Collect(maps.Values(s.fetched))))
	maps.DeleteFunc(s.fetched, func(id string, _ snapshot.Log) bool { return s.aside[id] != nil })
	return cmp.Or(errs[:]...)
}

// mergeFetched returns the number of new events, and brings states up to date.
func (s *syncing) mergeFetched(o *op, states map[string]logState) (received int, _ error) {
	if err := s.admit(o); err != nil {
		return 0, err
	}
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
	if len(news.Lines) == 0 {
		return 0, nil
	}
	before, err := o.tx.Roster()
	if err != nil {
		return 0, err
	}
	erased, err := o.merge(news.Events(), news.Bodies(), true)
	if err == nil && len(erased) > 0 {
		err = o.tx.EraseFromTrail(erased)
	}
	if err != nil {
		return 0, err
	}
	return received, o.remarkOn(news, before)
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

// remarkOn tells what a person must know of events that have arrived.
func (o *op) remarkOn(news snapshot.Log, before ledger.Roster) error {
	newer, bare := 0, []ledger.Hash(nil)
	for _, line := range news.Lines {
		if line.Newer() {
			newer++
		} else if line.Op == ledger.OpAdd && len(line.Bodies) == 0 {
			bare = append(bare, line.Entry)
		}
	}
	if newer > 0 {
		o.note("%s of a newer format arrived, which this baton keeps and cannot read; upgrade it", text.Count(newer, "event"))
	}
	records, err := o.tx.Lookup(bare...)
	if records = slices.DeleteFunc(records, func(r ledger.Record) bool { return r.Status == ledger.Redacted || r.Entry.Text != "" }); len(records) > 0 {
		o.note("%s came without text, such as %s; it returns when a clone that has it syncs", text.Count(len(records), "entry"), records[0].Ref)
	}
	after, rosterErr := o.tx.Roster()
	if !slices.Equal(before.Keys, after.Keys) {
		var names []string
		for _, key := range after.Keys {
			names = append(names, key.Fingerprint())
		}
		o.note("the reviewers are now %s", strings.Join(names, ", "))
	}
	return cmp.Or(err, rosterErr)
}
