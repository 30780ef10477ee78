package history

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/txn"
)

// This file brings the index up to date with what is stored already, and with the settings.

// A state is what this package remembers between calls. Its JSON is stored.
type state struct {
	// Whole says that all past sessions have been read once.
	Whole bool `json:"whole,omitzero"`
	// Exclusions is a digest of the folders that the index leaves out.
	Exclusions string `json:"exclusions,omitempty"`
	// Memories has a digest of each file of the clients' memories as it was read, by the key of its session.
	Memories map[string]uint64 `json:"memories,omitempty"`
}

const stateKey = "state of the history"

func changeState(tx *txn.Tx, change func(*state)) error {
	var s state
	if err := tx.Store.LocalState(stateKey, &s); err != nil {
		return err
	}
	change(&s)
	return tx.Store.SetLocalState(stateKey, s)
}

// A backlog is what the index is behind on, apart from transcripts.
type backlog struct {
	state             state
	places            *place.Map // only with the memories
	exclusionsChanged bool
	memories          map[string]agent.MemoryFile // those that changed, by key; one that is gone has no path
	hasUnindexed      bool
}

func (b backlog) isEmpty() bool {
	return !b.exclusionsChanged && len(b.memories) == 0 && !b.hasUnindexed
}

func backlogOf(tx *txn.Tx, settings config.Settings, withMemories bool) (b backlog, err error) {
	if err := tx.Store.LocalState(stateKey, &b.state); err != nil {
		return b, err
	}
	b.exclusionsChanged = b.state.Exclusions != exclusionsOf(settings)
	behind, err := tx.Store.Past().Behind(1)
	b.hasUnindexed = len(behind) > 0
	if err != nil || !withMemories {
		return b, err
	}
	b.places, err = tx.Places()
	if err != nil {
		return b, err
	}
	b.memories = changedMemories(tx, settings, b)
	return b, nil
}

func exclusionsOf(settings config.Settings) string {
	if len(settings.History.Exclude) == 0 {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(settings.History.Exclude, "\n"))))
}

// CatchUp is the part of [Update] that a hook has time for. It indexes what hooks have saved, the latest
// sessions first, and reads no transcript. If withMemories is set, it reads the clients' own memories too.
func CatchUp(ctx context.Context, l *txn.Ledger, settings config.Settings, withMemories bool) error {
	const budget = 200 * time.Millisecond
	start := time.Now()
	return catchUp(ctx, l, settings, withMemories, func() bool { return time.Since(start) > budget })
}

// catchUp goes on until the index is up to date, or until isLate, which may be nil, says to stop.
func catchUp(
	ctx context.Context, l *txn.Ledger, settings config.Settings, withMemories bool, isLate func() bool,
) error {
	var todo backlog
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		todo, err = backlogOf(tx, settings, withMemories)
		return err
	})
	if err != nil || todo.isEmpty() {
		return err
	}
	if todo.exclusionsChanged && !store.Exists(l.StoreDir) && len(todo.memories) == 0 {
		return nil
	}
	for more := true; more && err == nil; {
		err = l.WriteTrail(ctx, func(tx *txn.Tx) (err error) {
			if err := todo.apply(tx, settings); err != nil {
				return err
			}
			more, err = indexSome(tx, settings)
			return err
		})
		todo = backlog{}
		more = more && (isLate == nil || !isLate())
	}
	return err
}

// apply does all of a backlog but the indexing.
func (b backlog) apply(tx *txn.Tx, settings config.Settings) error {
	for _, key := range slices.Sorted(maps.Keys(b.memories)) {
		if err := saveMemories(tx, key, b.memories[key], b.places.Roots()); err != nil {
			return err
		}
	}
	if !b.exclusionsChanged {
		return nil
	}
	return applyExclusions(tx, settings)
}

// applyExclusions takes the sessions of the excluded folders out of the index, and puts those of the others back.
// What was only read for the history is dropped, and what hooks saved for handoffs stays.
func applyExclusions(tx *txn.Tx, settings config.Settings) error {
	sessions, err := tx.Store.Sessions()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		if err := applyExclusion(tx, s, settings.Excludes(s.Dir)); err != nil {
			return err
		}
	}
	if err := tx.Store.SetLocalState(store.SettledKey, digests{}); err != nil {
		return err
	}
	return changeState(tx, func(s *state) { s.Exclusions = exclusionsOf(settings) })
}

func applyExclusion(tx *txn.Tx, s store.StoredSession, excluded bool) error {
	hasRows, err := tx.Store.HasRows(s.N)
	switch {
	case err != nil:
		return err
	case excluded && hasRows:
		return tx.Store.Unindex(s.N)
	case excluded:
		_, err := tx.Store.PruneSession(s)
		return err
	case hasRows:
		return tx.Store.Past().Outdate(s.N, 1)
	}
	return nil
}

// indexSome indexes for a moment, since the ledger is locked meanwhile, and reports whether there may be more.
func indexSome(tx *txn.Tx, settings config.Settings) (more bool, err error) {
	const moment, mostSessions = 100 * time.Millisecond, 50
	behind, err := tx.Store.Past().Behind(mostSessions)
	if err != nil {
		return false, err
	}
	more = len(behind) == mostSessions
	for i, from := range behind {
		if i > 0 && time.Since(tx.Now) > moment {
			return true, nil
		}
		whole, err := indexFrom(tx, settings, from)
		if err != nil {
			return false, err
		}
		more = more || !whole
	}
	return more, nil
}

// indexFrom indexes a stretch of a session, and reports whether that reached its end.
func indexFrom(tx *txn.Tx, settings config.Settings, from past.Span) (whole bool, err error) {
	const stretch = 2000 // steps
	stored, _, err := tx.Store.SessionNumber(from.Session)
	if err != nil {
		return false, err
	}
	if settings.Excludes(stored.Dir) {
		return true, tx.Store.Unindex(stored.N)
	}
	hasRows, err := tx.Store.HasRows(stored.N)
	if err != nil {
		return false, err
	}
	end := from.First + stretch
	if !hasRows {
		end = store.MostArchived + 1
	}
	steps, err := loadSteps(tx, &stored, from.First, end)
	if err != nil {
		return false, err
	}
	whole = txn.LastSeq(steps) < end
	rewinds, err := tx.Store.RewindsAfter(stored.N, end)
	if err != nil {
		return false, err
	}
	steps = append(steps, labelled(&stored, rewinds)...)
	if _, err := tx.Settle(steps); err != nil {
		return false, err
	}
	digest, err := digestOfSteps(tx, stored.Session, steps, from)
	if err != nil {
		return false, err
	}
	if err := tx.Store.Past().Put(stored.N, digest); err != nil || whole {
		return whole, err
	}
	return false, tx.Store.Past().Outdate(stored.N, end)
}

// loadSteps returns the steps of a session from one seq to another, with their Session and Ref.
func loadSteps(tx *txn.Tx, s *store.StoredSession, first, last int) ([]trail.Step, error) {
	steps, err := tx.Store.StepsBetween(s.N, first, last)
	return labelled(s, steps), err
}

func labelled(s *store.StoredSession, steps []trail.Step) []trail.Step {
	for i := range steps {
		steps[i].Session, steps[i].Ref = &s.Session, trail.StepRef(s.N, steps[i].Seq)
	}
	return steps
}

// Reading returns a transaction that only reads, and in which the index has all that is stored. It first calls
// [Update]. If the ledger cannot be written, as in a sandbox, it indexes a copy of that in memory.
func Reading(l *txn.Ledger) txn.Transaction {
	return func(ctx context.Context, fn func(*txn.Tx) error) error {
		_, err := Read(ctx, l)
		if err == nil {
			return l.Read(ctx, fn)
		}
		if !errors.Is(err, store.ErrReadOnly) && !errors.Is(err, store.ErrFull) {
			return err
		}
		return readBehind(ctx, l, fn)
	}
}

func readBehind(ctx context.Context, l *txn.Ledger, fn func(*txn.Tx) error) error {
	settings := l.LoadSettings()
	var todo backlog
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		todo, err = backlogOf(tx, settings, false)
		if err != nil || todo.hasUnindexed {
			return err
		}
		return fn(tx)
	})
	if err != nil || !todo.hasUnindexed {
		return err
	}
	return l.TryOnCopy(ctx, nil, func(tx *txn.Tx) (err error) {
		for more := true; more && err == nil; {
			more, err = indexSome(tx, settings)
		}
		if err != nil {
			return err
		}
		return fn(tx)
	})
}
