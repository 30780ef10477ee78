package syncer

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/gitremote"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// push replaces each ref that lacks something of this ledger, or has what is redacted.
// Whose log it is makes no difference.
func (s *gitSync) push(ctx context.Context) error {
	key, err := signer.Own(s.StoreDir)
	if err != nil {
		return store.Explain(s.StoreDir, err)
	}
	p := &pushPlan{gitSync: s, own: key, states: maps.Clone(s.seen.Logs), updates: map[string]gitremote.Update{}}
	// One transaction makes both what is shown and what is sent, so they cannot differ.
	if err := s.Read(ctx, p.plan); err != nil {
		return err
	}
	if err := s.agree(ctx, p.shown, len(p.updates) > 0); err != nil {
		return err
	}
	if len(p.updates) > 0 {
		if err := s.git.Push(ctx, p.updates); err != nil {
			return err
		}
	}
	for id, update := range p.updates {
		s.Pushed++
		s.Sent += p.states[id].Events - s.seen.Logs[id].Events
		if s.rejected[id] == nil {
			continue
		}
		delete(s.rejected, id)
		if update.New.Commit == "" {
			s.Notify("the ref of the log %q is removed", id)
		} else {
			s.Notify("the ref of the log %q is repaired", id)
		}
	}
	if maps.Equal(p.states, s.seen.Logs) {
		return nil
	}
	s.seen.Logs = p.states
	return s.saveSeen(ctx)
}

func (s *gitSync) saveSeen(ctx context.Context) error {
	return s.Write(ctx, func(tx *txn.Tx) error { return tx.Store.SetRemote(s.key, s.seen) })
}

// A pushPlan is what one push will send.
type pushPlan struct {
	*gitSync
	own     signer.Key
	states  map[string]logState // as they will be
	updates map[string]gitremote.Update
	shown   Disclosure // if somebody may have to agree
}

func (p *pushPlan) plan(tx *txn.Tx) error {
	logs, err := tx.Store.SharedLogs()
	if err != nil {
		return err
	}
	withheld, err := withheldEntries(tx)
	if err != nil {
		return err
	}
	// A repair removes a bad ref, unless this clone's copy of the log replaces it below.
	for id, why := range p.rejected {
		if p.Repair && !errors.Is(why, snapshot.ErrNewer) {
			p.updates[id] = gitremote.Update{Old: gitremote.Snapshot{Commit: p.refs[id]}}
		}
	}
	redactions := ledger.Sum(fmt.Append(nil, withheld)).Short()
	for id, events := range logs {
		_, repairing := p.updates[id]
		mark := fmt.Sprint(events, " ", redactions)
		if p.states[id].Mark == mark || p.rejected[id] != nil && !repairing {
			continue
		}
		if err := p.planLog(tx, id, mark, withheld); err != nil {
			return err
		}
	}
	if !p.mustAsk() {
		return nil
	}
	p.shown, err = disclosure(tx, p.git.Name, p.git.URL, false)
	return err
}

// planLog adds an update for one log, if its snapshot would differ from the remote's.
func (p *pushPlan) planLog(tx *txn.Tx, id, mark string, withheld map[ledger.Hash]bool) error {
	ours, err := p.ourCopy(tx, id)
	if err != nil {
		return err
	}
	log := ours.Union(p.fetched[id].theirs).Without(withheld)
	log.Heads = signTips(tx.Ctx, p.own, log)
	files := log.Files()
	old := p.states[id]
	state := logState{
		Snapshot: old.Snapshot,
		Digest:   files.Digest(),
		Events:   len(log.Lines),
		Mark:     mark,
		Partial:  len(log.Beyond(ours).Lines) > 0,
	}
	if state.Digest == old.Digest && old.Tree != "" {
		p.states[id] = state
		return nil
	}
	if err := refuseSecrets(tx, log.Lines[min(old.Events, len(log.Lines)):]); err != nil {
		return err
	}
	if err := log.Verify(); err != nil {
		// A salvaged ledger may have a gap for good, which must not keep its later logs back.
		tx.Note("the log %s is not sent, since this clone's copy is damaged: %v; see baton fsck", id, err)
		return nil
	}
	state.Snapshot, err = p.git.Write(tx.Ctx, files)
	if err != nil {
		return err
	}
	old.Commit = p.refs[id]
	p.updates[id] = gitremote.Update{Old: old.Snapshot, New: state.Snapshot}
	p.states[id] = state
	return nil
}

// ourCopy returns a log as the ledger has it. That is what the pull left, unless another
// command has written to the ledger since.
func (p *pushPlan) ourCopy(tx *txn.Tx, id string) (snapshot.Log, error) {
	arrivals, err := tx.Store.Arrivals()
	if err != nil {
		return snapshot.Log{}, err
	}
	if log, ok := p.fetched[id]; ok && arrivals == p.pulledAt {
		return log.ours, nil
	}
	return tx.Store.SharedLog(id)
}

// signTips returns the heads of a log, with the clone's signature for each tip that has none.
func signTips(ctx context.Context, key signer.Key, log snapshot.Log) []ledger.SignedHead {
	for _, tip := range log.Unsigned() {
		sig, _ := key.Sign(ctx, tip.Statement()) // it never fails
		log.Heads = append(log.Heads, ledger.SignedHead{Head: tip, Key: key.Public(), Sig: sig})
	}
	return log.Heads
}
