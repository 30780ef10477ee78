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
func (s *syncing) push(ctx context.Context) error {
	key, err := signer.Own(s.StoreDir)
	if err != nil {
		return store.Explain(s.StoreDir, err)
	}
	p := &pushing{syncing: s, own: key, states: maps.Clone(s.seen.Logs), updates: map[string]gitremote.Update{}}
	// What is shown and what is sent are of one moment.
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
	for id := range p.updates {
		if s.Pushed, s.Sent = s.Pushed+1, s.Sent+p.states[id].Events-s.seen.Logs[id].Events; s.aside[id] != nil {
			s.Notify("the ref of the log %q is %s", id, map[bool]string{true: "removed", false: "repaired"}[p.updates[id].New.Commit == ""])
			delete(s.aside, id)
		}
	}
	if maps.Equal(p.states, s.seen.Logs) {
		return nil
	}
	s.seen.Logs = p.states
	return s.Write(ctx, func(tx *txn.Tx) error { return tx.Store.SetRemote(s.key, s.seen) })
}

type pushing struct {
	*syncing
	own     signer.Key
	states  map[string]logState // as they will be
	updates map[string]gitremote.Update
	shown   Disclosure // if somebody may have to agree
}

func (p *pushing) plan(tx *txn.Tx) error {
	logs, err := tx.Store.SharedLogs()
	if err != nil {
		return err
	}
	list, err := tx.Store.RedactedForAll()
	if err != nil {
		return err
	}
	redacted := map[ledger.Hash]bool{}
	for _, id := range list {
		redacted[id] = true
	}
	for id, why := range p.aside {
		if p.Repair && !errors.Is(why, snapshot.ErrNewer) {
			p.updates[id] = gitremote.Update{Old: gitremote.Snapshot{Commit: p.refs[id]}}
		}
	}
	erasures := ledger.Sum(fmt.Append(nil, list)).Short()
	for id, events := range logs {
		_, repairing := p.updates[id]
		mark := fmt.Sprint(events, " ", erasures)
		if p.states[id].Mark == mark || p.aside[id] != nil && !repairing {
			continue
		}
		if err := p.planLog(tx, id, mark, redacted); err != nil {
			return err
		}
	}
	if p.mustAsk() {
		p.shown, err = disclosure(tx, p.git.Name, p.git.URL, false)
	}
	return err
}

func (p *pushing) planLog(tx *txn.Tx, id, mark string, redacted map[ledger.Hash]bool) error {
	ours, err := tx.Store.SharedLog(id)
	if err != nil {
		return err
	}
	log := ours.Union(p.fetched[id]).Without(redacted)
	log.Heads = signTips(tx.Ctx, p.own, log)
	old, files := p.states[id], log.Files()
	state := logState{Snapshot: old.Snapshot, Digest: files.Digest(), Events: len(log.Lines), Mark: mark, Partial: len(log.Beyond(ours).Lines) > 0}
	if state.Digest != old.Digest || old.Tree == "" {
		if err := log.Verify(); err != nil {
			// A salvaged ledger may have a gap for good, which must not keep its later logs back.
			tx.Note("the log %s is not sent, since this clone's copy is damaged: %v; see baton fsck", id, err)
			return nil
		}
		if state.Snapshot, err = p.git.Write(tx.Ctx, files); err != nil {
			return err
		}
		old.Commit = p.refs[id]
		p.updates[id] = gitremote.Update{Old: old.Snapshot, New: state.Snapshot}
	}
	p.states[id] = state
	return nil
}

// signTips returns the heads of a log, with the clone's signature for each tip that has none.
func signTips(ctx context.Context, key signer.Key, log snapshot.Log) []ledger.SignedHead {
	for _, tip := range log.Unsigned() {
		sig, _ := key.Sign(ctx, tip.Statement()) // it never fails
		log.Heads = append(log.Heads, ledger.SignedHead{Head: tip, Key: key.Public(), Sig: sig})
	}
	return log.Heads
}
