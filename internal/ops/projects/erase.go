package projects

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file has the ways to erase, each of which also reaches the caches.

// Redact is [everywhere.Redact], for an id of the caller's project or one that [IsQualified].
func Redact(ctx context.Context, l *txn.Ledger, id string) (e view.Entry, err error) {
	if !IsQualified(id) {
		e, err = everywhere.Redact(ctx, l, id)
		if err != nil {
			return e, err
		}
		return e, reach(ctx, l)
	}
	err = withSurvey(ctx, l, asStored, func(s *survey) error {
		p, own, err := s.resolve(id)
		if err != nil {
			return err
		}
		e, err = everywhere.Redact(ctx, p.ledger, own)
		if err != nil {
			return err
		}
		e.Ref += p.suffix()
		return keep(ctx, p.ledger)
	})
	return e, err
}

// Erase is [erasing.Erase]. It leaves the ledgers of other projects alone.
func Erase(
	ctx context.Context, l *txn.Ledger, s string, agree func(erasing.Erasure) (bool, error),
) (erasing.Erasure, error) {
	done, err := erasing.Erase(ctx, l, s, agree)
	if err != nil {
		return done, err
	}
	return done, reach(ctx, l)
}

// EraseInAll is [Erase] in all the person's projects, even those that are excluded from searches.
func EraseInAll(
	ctx context.Context, l *txn.Ledger, str string, agree func(erasing.Erasure) (bool, error),
) (done erasing.Erasure, err error) {
	if err := erasing.CheckCaller(l); err != nil {
		return done, err
	}
	err = withSurvey(ctx, l, upToDate, func(s *survey) error {
		stored := s.withStores()
		giveNames(stored)
		var targets []erasing.Target
		for _, p := range stored {
			targets = append(targets, erasing.Target{Ledger: p.ledger, Suffix: p.suffix()})
		}
		var erased catalog.Erasures
		var failure error
		done, erased.Marks, failure = erasing.Across(ctx, l, targets, str, agree)
		failures := []error{failure, addToCard(s.catalog, catalog.Everywhere, erased)}
		for _, p := range stored {
			failures = append(failures, addToCard(s.catalog, p.Root, erased))
		}
		return errors.Join(failures...)
	})
	return done, err
}

// withStores returns the projects that have a ledger or a cache which can be read.
func (s *survey) withStores() []*project {
	return slices.DeleteFunc(slices.Clone(s.projects), func(p *project) bool {
		return p.failed || !store.Exists(p.ledger.StoreDir)
	})
}

// Forget is [history.Forget], for a session of the caller's project.
func Forget(ctx context.Context, l *txn.Ledger, id string) (history.Forgotten, error) {
	f, err := history.Forget(ctx, l, id)
	if err != nil {
		return f, err
	}
	return f, reach(ctx, l)
}

// ForgetInAll forgets a session in each project that has it. id [IsQualified], or is the start of the session's own.
func ForgetInAll(ctx context.Context, l *txn.Ledger, id string) (f history.Forgotten, err error) {
	d := upToDate
	if IsQualified(id) {
		d = asStored // a cache that is made anew may give the number to another session
	}
	err = withSurvey(ctx, l, d, func(s *survey) error {
		key, err := s.sessionKey(strings.TrimSpace(id))
		if err != nil {
			return err
		}
		for _, p := range s.withStores() {
			part, err := s.forget(p, key)
			if err != nil {
				return err
			}
			if f.ID == "" || part.Steps > f.Steps {
				f = part
			}
		}
		_, err = spread(ctx, l)
		return err
	})
	return f, err
}

// forget returns a zero result if p does not have the session.
func (s *survey) forget(p *project, key string) (history.Forgotten, error) {
	i := slices.IndexFunc(p.stored, func(stored store.StoredSession) bool { return stored.Key() == key })
	if i < 0 {
		return history.Forgotten{}, nil
	}
	if session := p.stored[i]; session.Forgotten {
		return history.Forgotten{ID: session.ID, Agent: session.Client}, nil
	}
	f, err := history.Forget(s.ctx, p.ledger, trail.SessionRef(p.stored[i].N))
	if err != nil {
		return f, err
	}
	return f, addToCard(s.catalog, p.Root, catalog.Erasures{Sessions: []string{key}})
}

func (s *survey) sessionKey(id string) (string, error) {
	among := s.withStores()
	matches := func(stored store.StoredSession) bool { return strings.HasPrefix(stored.ID, id) }
	switch {
	case IsQualified(id):
		p, own, err := s.resolve(id)
		if err != nil {
			return "", err
		}
		among = []*project{p}
		matches = func(stored store.StoredSession) bool { return trail.SessionRef(stored.N) == strings.ToLower(own) }
	case id == "" || history.IsSessionNumber(id):
		return "", ledger.Invalidf("name a session by its id, or with its project as in t3@shop")
	}
	var keys []string
	for _, p := range among {
		for _, stored := range p.stored {
			if matches(stored) && !slices.Contains(keys, stored.Key()) {
				keys = append(keys, stored.Key())
			}
		}
	}
	switch len(keys) {
	case 0:
		return "", ledger.NotFoundf("%q names no whole session; baton sessions --everywhere lists them", id)
	case 1:
		return keys[0], nil
	}
	return "", ledger.NotFoundf("%d sessions have an id that starts with %q; give more of it", len(keys), id)
}
