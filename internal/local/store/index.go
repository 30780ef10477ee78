package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	memorytool "github.com/baton/baton/internal/core/memory"
	"github.com/baton/baton/internal/core/words"
)

// The neighbours of an entry that its state can change, and those that can
// change its state. Supersession works both ways.
const (
	downstream = `SELECT source FROM links WHERE target = ?1 AND rel IN ('supersedes', 'because')
		UNION ALL SELECT target FROM links WHERE source = ?1 AND rel = 'supersedes'`
	upstream = `SELECT target FROM links WHERE source = ?1 AND rel IN ('supersedes', 'because')
		UNION ALL SELECT source FROM links WHERE target = ?1 AND rel = 'supersedes'`
)

// latestNext selects the latest few next steps of a scope, and the latest few
// of those that wait for no review.
const latestNext = `SELECT * FROM (SELECT id FROM entries WHERE kind = 'next' AND status != 'rejected' AND scope = ?1
		ORDER BY clock DESC, id DESC LIMIT ?2)
	UNION SELECT * FROM (SELECT id FROM entries WHERE kind = 'next' AND status != 'rejected' AND scope = ?1
		AND state ->> 'unreviewed' IS NULL ORDER BY clock DESC, id DESC LIMIT ?2)`

// histories holds the events of the entries that a refold has loaded.
type histories map[ledger.Hash][]ledger.Event

// index folds again the part of the ledger that the stored events can have
// changed. Its cost goes with that part, not with the size of the ledger.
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
	loaded := histories{}
	if err := tx.load(loaded, touched, downstream, len(touched)+1); err != nil {
		return err
	}
	needed := maps.Clone(loaded)
	if err := tx.load(needed, slices.Collect(maps.Keys(loaded)), upstream, 1); err != nil {
		return err
	}
	all, err := tx.History(policyEvents)
	if err != nil {
		return err
	}
	for _, history := range needed {
		all = append(all, history...)
	}
	states := ledger.Fold(all)
	maps.DeleteFunc(states, func(id ledger.Hash, _ ledger.State) bool { return loaded[id] == nil })

	if err := tx.putBodies(loaded, states, bodies); err != nil {
		return err
	}
	return tx.putStates(states)
}

// load adds to h the entries in queue and all that neighbours leads to. With a
// next step it takes the latest few of its scope: one more than were touched
// is sure to include the winner, even if all those have just been rejected. With a
// value it takes the latest version, which nothing can displace but a later one.
func (tx *Tx) load(h histories, queue []ledger.Hash, neighbours string, latest int) error {
	seen := map[ledger.Hash]bool{}
	scopes := map[ledger.Scope]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		more, err := column[ledger.Hash](tx, neighbours, id)
		if err == nil && h[id] == nil {
			h[id], err = tx.History(id)
		}
		if err != nil {
			return err
		}
		queue = append(queue, more...)

		for _, e := range h[id] {
			switch {
			case e.Op == ledger.OpAdd && e.Kind == ledger.Value:
				more, err = column[ledger.Hash](tx, latestVersion, e.Key)
			case e.Op == ledger.OpAdd && e.Kind == ledger.Next && !scopes[e.Scope]:
				scopes[e.Scope] = true
				more, err = column[ledger.Hash](tx, latestNext, e.Scope, latest)
			default:
				continue
			}
			if err != nil {
				return err
			}
			queue = append(queue, more...)
		}
	}
	return nil
}

func (tx *Tx) indexLink(e ledger.Event) error {
	if e.Op != ledger.OpLink {
		return nil
	}
	return tx.exec(`INSERT OR IGNORE INTO links VALUES (?, ?, ?)`, e.Entry, e.Rel, e.Target)
}

// putBodies stores the offered bodies that the entries' events name, and
// erases all those of a redacted entry instead.
func (tx *Tx) putBodies(h histories, states map[ledger.Hash]ledger.State, bodies [][]byte) error {
	offered := map[ledger.Hash][]byte{}
	for _, body := range bodies {
		offered[ledger.Sum(body)] = body
	}
	for id, events := range h {
		for _, hash := range ledger.BodiesOf(events) {
			var err error
			switch body := offered[hash]; {
			case states[id].Status == ledger.Redacted:
				tx.erased = true
				err = tx.exec(`DELETE FROM bodies WHERE hash = ?1 AND ?2 IN (hash, iif(json_valid(data), data ->> 'entry', ?2))`, hash, id)
			case body != nil:
				err = tx.exec(`INSERT OR IGNORE INTO bodies VALUES (?, ?)`, hash, string(body))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// putStates writes index rows, oldest first, so that row numbers go with age.
func (tx *Tx) putStates(states map[ledger.Hash]ledger.State) error {
	clear(tx.seen)
	for _, s := range slices.SortedFunc(maps.Values(states), func(a, b ledger.State) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
	}) {
		n, err := one[int64](tx, `INSERT INTO entries (`+stateColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET (`+stateColumns+`) = (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) RETURNING n`,
			stateRow(s)...)
		if err == nil {
			err = cmp.Or(tx.indexText(n, s), tx.indexKey(s))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const stateColumns = `id, kind, scope, task, status, live, private, pending, weight, clock, state`

func stateRow(s ledger.State) []any {
	return []any{s.ID, s.Kind, s.Scope, s.Task, s.Status, s.Status.Live(), s.Private, s.Pending(), s.Weight(), s.Clock, encode(s)}
}

// indexText makes the entry in row n findable by its words and paths, or, once
// it is redacted, by neither.
func (tx *Tx) indexText(n int64, s ledger.State) error {
	had, err := one[string](tx, `SELECT 'entry_words' FROM entry_words WHERE rowid = ?1
		UNION ALL SELECT 'withdrawn_words' FROM withdrawn_words WHERE rowid = ?1`, n)
	table := wordsOf(s.Status)
	switch {
	case err != nil, had == table:
		return err
	case had != "" && table != "":
		return cmp.Or(tx.exec(`INSERT INTO `+table+` (rowid, words) SELECT rowid, words FROM `+had+` WHERE rowid = ?`, n), tx.exec(`DELETE FROM `+had+` WHERE rowid = ?`, n))
	case had != "":
		if err := tx.exec(`DELETE FROM paths WHERE entry = ?`, n); err != nil {
			return err
		}
		if err := tx.exec(`DELETE FROM commands WHERE entry = ?`, n); err != nil {
			return err
		}
		return tx.exec(`DELETE FROM `+had+` WHERE rowid = ?`, n)
	}
	entry, ok, err := tx.entry(s.ID)
	if err != nil || !ok {
		return err
	}
	for _, path := range indexedPaths(entry) {
		if err := tx.exec(`INSERT OR IGNORE INTO paths VALUES (?, ?)`, path, n); err != nil {
			return err
		}
	}
	if entry.Due+entry.Every != "" {
		if err := tx.exec(`INSERT OR IGNORE INTO dated VALUES (?)`, n); err != nil {
			return err
		}
	}
	for _, start := range commandKeys(entry) {
		if err := tx.exec(`INSERT OR IGNORE INTO commands VALUES (?, ?, ?)`, start, entry.Kind, n); err != nil {
			return err
		}
	}
	return tx.exec(`INSERT INTO `+table+` (rowid, words) VALUES (?, ?)`, n, entryWords(entry))
}

// wordsOf returns the table that has the words of the entries with a status, or "".
func wordsOf(s ledger.Status) string {
	switch {
	case s.Live():
		return "entry_words"
	case s == ledger.Redacted:
		return ""
	}
	return "withdrawn_words"
}

// entry reads a body. A damaged one counts as absent: reporting it is for Check.
func (tx *Tx) entry(id ledger.Hash) (ledger.Entry, bool, error) {
	body, err := one[[]byte](tx, `SELECT data FROM bodies WHERE hash = ?`, id)
	entry, ok := soundEntry(id, body)
	return entry, ok, err
}

func soundEntry(id ledger.Hash, body []byte) (ledger.Entry, bool) {
	if ledger.Sum(body) != id {
		return ledger.Entry{}, false
	}
	entry, err := ledger.ParseEntry(body)
	return entry, err == nil
}

// indexedPaths leaves out those of receipts, which would soon outnumber all others.
func indexedPaths(e ledger.Entry) []string {
	if e.Kind == ledger.Receipt {
		return nil
	}
	return e.On
}

func entryWords(e ledger.Entry) string {
	if e.Kind == ledger.Value && !e.Deleted && memorytool.Holds(e.Text) { // other values are not for reading
		return words.Index(e.Text + "\n" + e.Value)
	}
	if !e.Kind.IsAuthored() && e.Kind != ledger.Effect {
		return ""
	}
	return words.Index(strings.Join(append(e.Texts(), e.On...), "\n"))
}

// Reindex rebuilds every index from the events that are sound, and from the
// trail. It changes no event.
func (tx *Tx) Reindex() error {
	if _, err := tx.conn.ExecContext(tx.ctx, indexes+`REINDEX;`); err != nil {
		return err
	}
	all, err := tx.events(`SELECT hash, data FROM events`)
	h := histories{}
	for i := 0; i < len(all) && err == nil; i++ {
		h[all[i].Entry] = append(h[all[i].Entry], all[i])
		err = tx.indexLink(all[i])
	}
	if err != nil {
		return err
	}
	states := ledger.Fold(all)
	if err := tx.putBodies(h, states, nil); err != nil {
		return err
	}
	if err := tx.putStates(states); err != nil {
		return err
	}
	return tx.reindexSteps()
}
