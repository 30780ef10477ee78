package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// downstream selects the entries whose state an entry can change, and upstream those that can
// change its state. Supersession works both ways.
const (
	downstream = `SELECT source FROM links WHERE target = ?1 AND rel IN ('supersedes', 'because')
		UNION ALL SELECT target FROM links WHERE source = ?1 AND rel = 'supersedes'`
	upstream = `SELECT target FROM links WHERE source = ?1 AND rel IN ('supersedes', 'because')
		UNION ALL SELECT source FROM links WHERE target = ?1 AND rel = 'supersedes'`
)

// standingNext selects the next steps that can displace others. It starts with the terms of the index entries_next.
const standingNext = `kind = 'next' AND status != 'rejected' AND state ->> 'turned_down' IS NULL`

// latestNext selects the latest few next steps of a scope, and the latest few
// of those that wait for no review.
const latestNext = `SELECT * FROM (SELECT id FROM entries WHERE ` + standingNext + ` AND scope = ?1
		ORDER BY clock DESC, id DESC LIMIT ?2)
	UNION SELECT * FROM (SELECT id FROM entries WHERE ` + standingNext + ` AND scope = ?1
		AND state ->> 'unreviewed' IS NULL ORDER BY clock DESC, id DESC LIMIT ?2)`

// histories holds the events of the entries that a refold has loaded.
type histories map[ledger.Hash][]ledger.Event

// index folds again the part of the ledger that the stored events can have
// changed. Its cost grows with that part, not with the size of the ledger.
func (tx *Tx) index(events []ledger.Event, bodies [][]byte) error {
	var touched []ledger.Hash
	for _, e := range events {
		if err := tx.indexLink(e); err != nil {
			return err
		}
		if e.Entry != "" {
			touched = append(touched, e.Entry)
		}
	}
	// The affected entries are written again. The others in needed are only input to the fold.
	affected := histories{}
	if err := tx.load(affected, touched, downstream, len(touched)+1); err != nil {
		return err
	}
	needed := maps.Clone(affected)
	if err := tx.load(needed, slices.Collect(maps.Keys(affected)), upstream, 1); err != nil {
		return err
	}
	all, err := tx.Rules()
	if err != nil {
		return err
	}
	for _, history := range needed {
		all = append(all, history...)
	}
	states := ledger.Fold(all)
	maps.DeleteFunc(states, func(id ledger.Hash, _ ledger.State) bool { return affected[id] == nil })

	if err := tx.putBodies(affected, states, bodies); err != nil {
		return err
	}
	return tx.putStates(states)
}

// load adds to h the entries in queue, all that the query neighbours leads to, and their rivals.
// latest is how many next steps of a scope count as rivals. One more than the number of entries that were
// touched is sure to include the winner, even if all of those have just been rejected.
func (tx *Tx) load(h histories, queue []ledger.Hash, neighbours string, latest int) error {
	seen := map[ledger.Hash]bool{}
	seenScopes := map[ledger.Scope]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		linked, err := column[ledger.Hash](tx, neighbours, id)
		if err != nil {
			return err
		}
		queue = append(queue, linked...)

		if h[id] == nil {
			h[id], err = tx.History(id)
			if err != nil {
				return err
			}
		}
		for _, e := range h[id] {
			rivals, err := tx.rivals(e, seenScopes, latest)
			if err != nil {
				return err
			}
			queue = append(queue, rivals...)
		}
	}
	return nil
}

// rivals returns the entries that compete, with no link, with the one that e adds. For a value that is its
// latest version, which only a later one can displace. For a next step it is the latest few of its scope,
// which are returned once for each scope.
func (tx *Tx) rivals(e ledger.Event, seenScopes map[ledger.Scope]bool, latest int) ([]ledger.Hash, error) {
	switch {
	case e.Op == ledger.OpAdd && e.Kind == ledger.Value:
		return column[ledger.Hash](tx, latestVersion, e.Key)
	case e.Op == ledger.OpAdd && e.Kind == ledger.Next && !seenScopes[e.Scope]:
		seenScopes[e.Scope] = true
		return column[ledger.Hash](tx, latestNext, e.Scope, latest)
	}
	return nil, nil
}

func (tx *Tx) indexLink(e ledger.Event) error {
	if e.Op != ledger.OpLink {
		return nil
	}
	return tx.exec(`INSERT OR IGNORE INTO links VALUES (?, ?, ?)`, e.Entry, e.Rel, e.Target)
}

const stateColumns = `id, kind, scope, task, status, live, private, pending, weight, clock, state`

// stateRow returns the values of [stateColumns].
func stateRow(s ledger.State) []any {
	return []any{
		s.ID, s.Kind, s.Scope, s.Task, s.Status, s.Status.Live(),
		s.Private, s.Pending(), s.Weight(), s.Clock, encode(s),
	}
}

// putStates writes index rows, oldest first, so that row numbers go with age.
func (tx *Tx) putStates(states map[ledger.Hash]ledger.State) error {
	const upsert = `INSERT INTO entries (` + stateColumns + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET (` + stateColumns + `) = (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
		RETURNING n`
	tx.forget()
	oldestFirst := slices.SortedFunc(maps.Values(states), func(a, b ledger.State) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
	})
	for _, s := range oldestFirst {
		n, err := one[int64](tx, upsert, stateRow(s)...)
		if err != nil {
			return err
		}
		if err := tx.indexText(n, s); err != nil {
			return err
		}
		if err := tx.indexKey(s); err != nil {
			return err
		}
	}
	return nil
}

// Reindex rebuilds every index from the events that are sound. It leaves that of past sessions
// empty, and behind on all of them. It changes no event.
func (tx *Tx) Reindex() error {
	if err := tx.db.ResetIndexes(); err != nil {
		return err
	}
	if err := tx.db.Script(`REINDEX`); err != nil { // SQLite's own indexes, on the tables that stay
		return err
	}
	all, err := tx.events(`SELECT hash, data FROM events`)
	if err != nil {
		return err
	}
	h := histories{}
	for _, e := range all {
		h[e.Entry] = append(h[e.Entry], e)
		if err := tx.indexLink(e); err != nil {
			return err
		}
	}
	states := ledger.Fold(all)
	if err := tx.putBodies(h, states, nil); err != nil {
		return err
	}
	return tx.putStates(states)
}
