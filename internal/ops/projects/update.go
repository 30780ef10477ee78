package projects

import (
	"errors"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
)

// This file decides which store has which session, and reads the sessions into them.

// update serves the projects that can claim sessions first. A loose folder gets only those that none of them has.
// So a worktree that was removed is no project of its own, and no cache copies what a ledger has.
func (s *survey) update(d depth) error {
	s.dropForgotten()
	s.progress.begin(s.projects)
	loose := slices.DeleteFunc(slices.Clone(s.projects), func(p *project) bool { return !p.isLoose() })
	firm := slices.DeleteFunc(slices.Clone(s.projects), (*project).isLoose)
	taken := map[string]bool{}
	for _, p := range firm {
		s.refresh(p, d, s.files, func(trail.Session) bool { return false })
		for _, session := range p.stored {
			taken[session.Key()] = taken[session.Key()] || session.Revision > 0
		}
	}
	s.claimUnread(firm, loose, d, taken)
	isTaken := func(session trail.Session) bool { return taken[session.Key()] }
	for _, p := range loose {
		p.began = slices.DeleteFunc(p.began, isTaken)
		s.refresh(p, d, s.filesOf(p.began), isTaken)
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return s.sweep()
}

func (s *survey) dropForgotten() {
	for _, p := range s.projects {
		p.began = slices.DeleteFunc(p.began, func(session trail.Session) bool {
			return slices.Contains(s.erased.Sessions, session.Key())
		})
	}
}

func (s *survey) filesOf(sessions []trail.Session) []agent.File {
	if len(sessions) == 0 {
		return nil
	}
	keys, paths := map[string]bool{}, map[string]bool{}
	for _, session := range sessions {
		keys[session.Key()], paths[session.Path] = true, true
	}
	files := slices.DeleteFunc(slices.Clone(s.files), func(f agent.File) bool { return !paths[f.Sessions[0].Path] })
	return only(files, func(session trail.Session) bool { return keys[session.Key()] })
}

// claimUnread adds to taken the loose sessions that belong to a project which has not read them.
func (s *survey) claimUnread(firm, loose []*project, d depth, taken map[string]bool) {
	var all, unplaced []trail.Session
	for _, p := range loose {
		cached := map[string]bool{}
		for _, session := range p.stored {
			cached[session.Key()] = true
		}
		for _, session := range p.began {
			if taken[session.Key()] {
				continue
			}
			all = append(all, session)
			if !cached[session.Key()] {
				unplaced = append(unplaced, session)
			}
		}
	}
	for _, p := range firm {
		var files []agent.File
		switch {
		case p.isHidden():
			files = s.filesOf(all)
		case d == asStored:
			files = s.filesOf(unplaced)
		}
		places := s.shared.Share(place.NewMap(s.ctx, p.ledger.Tree, nil))
		for _, f := range places.Among(s.caller.Env, files) {
			for _, session := range f.Sessions {
				taken[session.Key()] = true
				p.began = append(p.began, session)
			}
		}
	}
}

// refresh rids a cache of what it may not have, and at the depth [upToDate] reads what is new in files.
func (s *survey) refresh(p *project, d depth, files []agent.File, isTaken func(trail.Session) bool) {
	if p.isHidden() || s.ctx.Err() != nil {
		return
	}
	mayNotStay := func(stored store.StoredSession) bool {
		return !stored.Forgotten && (isTaken(stored.Session) || p.settings.Excludes(stored.Dir))
	}
	var err error
	if p.ledger.IsCache() && slices.ContainsFunc(p.stored, mayNotStay) {
		p.stored, err = nil, database.Delete(p.ledger.StoreDir)
	}
	if err == nil && d == upToDate && (p.HasLedger || len(files) > 0) {
		err = s.read(p, files)
	}
	if err != nil && s.ctx.Err() == nil {
		s.fail(p, err)
	}
}

func (s *survey) read(p *project, files []agent.File) error {
	if p.ledger.IsCache() && !store.Exists(p.ledger.StoreDir) {
		if err := s.startCache(p); err != nil {
			return err
		}
	}
	l := *p.ledger
	l.Opts.Progress = s.progress.of(p)
	saved, err := history.ReadFrom(s.ctx, &l, func(places *place.Map, settled agent.Settled) []agent.File {
		unread := slices.DeleteFunc(slices.Clone(files), func(f agent.File) bool {
			return settled(f.Client, f.Path, f.Size, f.Modified)
		})
		return s.shared.Share(places).Among(l.Env, unread)
	})
	if errors.Is(err, store.ErrReadOnly) && p.HasLedger {
		s.caller.Notify("the ledger of %s cannot be written, so its latest sessions may be missing", p.Root)
		return nil
	}
	if err != nil || saved == 0 {
		return err
	}
	return p.ledger.Read(s.ctx, func(tx *txn.Tx) (err error) {
		p.stored, err = tx.Store.Sessions()
		return err
	})
}

// sweep drops the caches that stand for no project: it has a ledger by now, or is excluded, or has no session left.
func (s *survey) sweep() error {
	dirs, err := s.catalog.Caches()
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		isInUse := slices.ContainsFunc(s.projects, func(p *project) bool {
			return p.ledger.StoreDir == dir && !p.isHidden() && (len(p.began) > 0 || !p.isLoose())
		})
		if isInUse {
			continue
		}
		if err := database.Delete(dir); err != nil {
			return err
		}
	}
	for _, p := range s.projects {
		if !store.Exists(p.ledger.StoreDir) {
			p.stored = nil
		}
	}
	return nil
}
