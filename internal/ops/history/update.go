// Package history reads all of a project's past sessions, keeps their index up to date, and searches it.
//
// [Update] does all the reading, and is for commands that a person waits for. [CatchUp] is the part that a hook has
// time for. Neither starts a task: a session that was only read is kept in the archive, and belongs to none.
package history

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/archive"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/txn"
)

// Update reads every session of the project that has not been read to its end, and brings the index up to date.
// It saves a few sessions at a time, so hooks get their turns and a call that is cut short loses little. It
// creates no ledger unless there is a session, and does nothing where none can be written.
func Update(ctx context.Context, l *txn.Ledger) error {
	_, err := Read(ctx, l)
	if errors.Is(err, store.ErrReadOnly) {
		return nil
	}
	return err
}

// Read is [Update], but returns how many sessions it has read anything of, and fails if it cannot save them.
func Read(ctx context.Context, l *txn.Ledger) (sessions int, err error) {
	return ReadFrom(ctx, l, func(places *place.Map, settled agent.Settled) []agent.File {
		return places.All(l.Env, settled)
	})
}

// A Lister returns the files that are not settled, as [place.Map.All] does.
type Lister func(places *place.Map, settled agent.Settled) []agent.File

// ReadFrom is [Read] for a caller that knows the clients' files.
func ReadFrom(ctx context.Context, l *txn.Ledger, list Lister) (sessions int, err error) {
	if l.Host != nil || l.MayCreate() != nil {
		return 0, nil //nolint:nilerr // this is no project
	}
	settings, err := config.Load(l.Tree.Root, l.Env.Get)
	if err != nil { // they may exclude a folder
		l.Notify("no past session was read: %v", err)
		return 0, nil
	}
	r := &reader{Ledger: l.WithoutNotes().WithoutProgress(), settings: settings, progress: l.Opts.Progress, list: list}
	var todo backlog
	err = r.Read(ctx, func(tx *txn.Tx) (err error) {
		todo, err = backlogOf(tx, settings, true)
		if err != nil {
			return err
		}
		r.places = todo.places
		return tx.Store.LocalState(store.SettledKey, &r.settled)
	})
	if err != nil {
		return 0, err
	}
	if todo.exclusionsChanged {
		r.settled = nil
	}
	if err := r.readAll(ctx, todo.state.Whole); err != nil {
		return r.sessions, err
	}
	for _, failure := range r.failures[:min(len(r.failures), 3)] {
		l.Notify("a past session was not read: %v", failure)
	}
	if r.sessions == 0 && todo.isEmpty() {
		return 0, nil
	}
	return r.sessions, catchUp(ctx, r.Ledger, settings, true, nil)
}

// A reader is one call of [Read].
type reader struct {
	*txn.Ledger
	settings config.Settings
	progress func(done, total int64)
	list     Lister
	places   *place.Map
	settled  digests // of the files that need not be read again

	sessions int // that were saved
	failures []error
}

// readAll reads batches of files on all cores, and saves them in order. wasWhole is [state.Whole].
func (r *reader) readAll(ctx context.Context, wasWhole bool) error {
	const mostWorkers = 4
	batches, total := inBatches(r.unsettled())
	if len(batches) == 0 && !wasWhole && store.Exists(r.StoreDir) {
		return r.save(ctx, &batch{isLast: true})
	}
	ctx, cancel := context.WithCancel(ctx)
	started := make(chan *batch, min(runtime.GOMAXPROCS(0), mostWorkers))
	go func() {
		defer close(started)
		for _, b := range batches {
			started <- b
			go b.read(ctx, r)
		}
	}()
	defer func() {
		cancel()
		for b := range started {
			<-b.done
		}
	}()
	var done int64
	for b := range started {
		<-b.done
		if err := cmp.Or(b.err, ctx.Err()); err != nil {
			return err
		}
		if err := r.save(ctx, b); err != nil {
			return err
		}
		done += b.size
		if r.progress != nil {
			r.progress(done, total)
		}
	}
	return nil
}

// unsettled returns the files that are new or have changed, the oldest first. It leaves in r.settled only the rest.
func (r *reader) unsettled() []agent.File {
	known := r.settled.set()
	r.settled = nil
	files := r.list(r.places, func(_, path string, size int64, modified time.Time) bool {
		digest := digestOf(path, size, modified)
		if known[digest] {
			r.settled.add(digest)
		}
		return known[digest]
	})
	slices.SortStableFunc(files, func(a, b agent.File) int { return a.Modified.Compare(b.Modified) })
	return files
}

// A batch is some files whose sessions are read in one transaction, and saved in another.
type batch struct {
	files  []agent.File
	size   int64
	isLast bool
	done   chan struct{} // is closed once the rest is set

	readings []reading
	erasures int // how many the store had at the reading
	failures []error
	failed   map[string]bool // by path
	err      error
}

// inBatches groups files, and returns the size of all that have sessions.
func inBatches(files []agent.File) (batches []*batch, total int64) {
	const batchSize = 8 << 20
	for _, f := range files {
		if len(batches) == 0 || batches[len(batches)-1].size >= batchSize {
			batches = append(batches, &batch{done: make(chan struct{}), failed: map[string]bool{}})
		}
		last := batches[len(batches)-1]
		last.files = append(last.files, f)
		if len(f.Sessions) > 0 {
			last.size += f.Size
			total += f.Size
		}
	}
	if len(batches) > 0 {
		batches[len(batches)-1].isLast = true
	}
	return batches, total
}

// A reading is a session that is ready to be saved: into the archive if it is packed, and else as rows.
type reading struct {
	*txn.Session
	packed archive.Packed
	digest past.Digest
}

func (b *batch) read(ctx context.Context, r *reader) {
	defer close(b.done)
	b.err = r.Read(ctx, func(tx *txn.Tx) (err error) {
		b.erasures, err = countErasures(tx)
		if err != nil {
			return err
		}
		for _, f := range b.files {
			for _, s := range slices.Backward(f.Sessions) {
				if r.settings.Excludes(s.Dir) {
					continue
				}
				if err := b.readSession(tx, s); err != nil {
					b.failures = append(b.failures, err)
					b.failed[f.Path] = true
				}
			}
		}
		return nil
	})
}

// countErasures returns a number that grows whenever text is erased.
func countErasures(tx *txn.Tx) (int, error) {
	erased, err := tx.Store.Erased()
	if err != nil {
		return 0, err
	}
	digests, err := tx.Store.ErasedDigests()
	return len(erased.Marks()) + len(digests), err
}

func (b *batch) readSession(tx *txn.Tx, found trail.Session) error {
	stored, _, err := tx.Store.Session(found.Key())
	if err != nil || stored.Forgotten || stored.Path == found.Path && !txn.HasUnread(stored) {
		return err
	}
	hasRows, err := tx.Store.HasRows(stored.N)
	if err != nil {
		return err
	}
	s, err := tx.CatchUp(found)
	delete(tx.Loaded, found.Key())
	if err != nil || !s.WasRead || len(s.Steps) == 0 {
		return err
	}
	// A session that got a brief is part of that brief's task.
	if hasRows || s.Task != "" || len(s.Steps) > store.MostArchived || len(txn.MarkersOf(s.Steps)) > 0 {
		b.readings = append(b.readings, reading{Session: s})
		return nil
	}
	s.Roots = found.Roots
	packed, err := archive.Pack(s.Steps)
	if err != nil {
		return err
	}
	digest, err := digestOfSteps(tx, s.Session, s.Steps, past.Span{First: 1})
	if err != nil {
		return err
	}
	s.Steps, s.Unsaved = nil, nil
	b.readings = append(b.readings, reading{s, packed, digest})
	return nil
}

// manySessions leave the full-text tables in enough pieces to slow each search, so those are then written anew.
const manySessions = 200

// save stores a batch. What another process has saved or erased meanwhile is left for the next call.
func (r *reader) save(ctx context.Context, b *batch) error {
	r.failures = append(r.failures, b.failures...)
	if len(b.readings) == 0 && !store.Exists(r.StoreDir) {
		return nil
	}
	err := r.Write(ctx, func(tx *txn.Tx) error {
		erasures, err := countErasures(tx)
		if err != nil || len(b.readings) > 0 && erasures != b.erasures {
			return err
		}
		if err := r.saveReadings(tx, b); err != nil {
			return err
		}
		for _, f := range b.files {
			if !b.failed[f.Path] {
				r.settled.add(digestOf(f.Path, f.Size, f.Modified))
			}
		}
		if b.isLast && r.sessions >= manySessions {
			if err := tx.Store.Past().Scrub(); err != nil {
				return err
			}
		}
		if b.isLast {
			markWhole := func(s *state) { s.Whole = true }
			if err := changeState(tx, markWhole); err != nil {
				return err
			}
		}
		return tx.Store.SetLocalState(store.SettledKey, r.settled)
	})
	b.readings = nil
	return err
}

func (r *reader) saveReadings(tx *txn.Tx, b *batch) error {
	digests := map[int64]past.Digest{}
	for _, reading := range b.readings {
		var n int64
		var err error
		if reading.packed == nil {
			err = tx.SaveSession(reading.Session)
		} else {
			n, err = tx.Store.Archive(reading.StoredSession, reading.packed)
		}
		switch {
		case errors.Is(err, store.ErrStale):
			b.failed[reading.Path] = true
			continue
		case err != nil:
			return err
		case reading.packed != nil:
			digests[n] = reading.digest
		}
		r.sessions++
	}
	return tx.Store.Past().PutAll(digests)
}

// IsUnread reports whether the project's past has never been read, though a client keeps transcripts that are
// older than hooks look back. It opens none of them.
func IsUnread(tx *txn.Tx) (bool, error) {
	var s state
	if err := tx.Store.LocalState(stateKey, &s); err != nil || s.Whole {
		return false, err
	}
	old := false
	agent.Files(tx.Env, []string{tx.Tree.Root}, func(_, _ string, _ int64, modified time.Time) bool {
		old = old || tx.Now.Sub(modified) > txn.LookBack
		return true
	})
	return old, nil
}
