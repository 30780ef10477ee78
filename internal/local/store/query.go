package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// A Query selects entries. Its zero value selects all, newest first.
type Query struct {
	Kinds        []ledger.Kind
	Scopes       []ledger.Scope
	Task         ledger.Hash   // written while working on this task
	OrNoTask     bool          // or on none
	Paths        []string      // about one of these, a folder above, or a file below
	Files        []ledger.Hash // first imported from one of these
	Command      string        // with exactly this command
	Text         string        // with exactly this text
	Key          string        // the versions of the value with this key
	Status       ledger.Status
	Authority    ledger.Authority
	Live         bool
	Withdrawn    bool
	InConflict   bool
	Evidenced    bool // cites evidence
	Pending      bool
	Shared       bool // not private
	Private      bool
	Due          bool // has a due date, or recurs
	ChangedAfter time.Time
	ByWeight     bool // order by weight before age
	Limit        int  // 0 for none
}

func (q Query) where() (string, []any) {
	terms, args := []string{"1"}, []any(nil)
	add := func(when bool, term string, values ...any) {
		if when {
			terms, args = append(terms, term), append(args, values...)
		}
	}
	// A "+" keeps SQLite from walking the index of all entries of a kind, when another
	// table selects far fewer.
	kind, scope := "kind", "scope"
	if len(q.Paths) > 0 || q.Evidenced || q.Due || q.byEvents() {
		kind, scope = "+kind", "+scope"
	}
	add(len(q.Kinds) > 0, kind+" IN "+placeholders(len(q.Kinds)), anys(q.Kinds)...)
	add(len(q.Scopes) > 0, scope+" IN "+placeholders(len(q.Scopes)), anys(q.Scopes)...)
	add(q.Task != "" && !q.OrNoTask, "task = ?", q.Task)
	add(q.Task != "" && q.OrNoTask, "task IN (?, '')", q.Task)
	const member = `EXISTS (SELECT 1 FROM bodies WHERE hash = id AND iif(json_valid(data), data ->> ?, '') = ?)`
	add(q.Text != "", member, "text", q.Text)
	add(q.Command != "", member, "command", q.Command)
	add(q.Key != "", "kind = 'value' AND state ->> 'key' = ?", ledger.KeyHash(q.Key))
	add(q.Status != "", "status = ?", q.Status)
	add(q.Authority != "" && q.Authority != ledger.ByAgent, "+weight > 0") // quicker to test than what follows
	add(q.Authority != "", "state ->> 'authority' = ?", q.Authority)
	add(len(q.Files) > 0, `instr(state, '"file":') AND state ->> '$.origin.file' IN (SELECT value FROM json_each(?))`, encode(q.Files))
	add(q.Live, "live")
	add(q.Withdrawn, "NOT live")
	add(q.InConflict, "weight = 3 AND state ->> 'conflicts' IS NOT NULL") // as in the index entries_disputed
	add(q.Evidenced, "id IN (SELECT source FROM links WHERE rel = 'evidence')")
	add(q.Pending, "pending")
	add(q.Shared, "NOT private")
	add(q.Private, "private AND private = 1") // the first admits a partial index, and the second seeks in it
	add(q.Due, "n IN (SELECT entry FROM dated)")
	add(q.byEvents(), "id IN (SELECT entry FROM events WHERE "+eventTime+" >= ?)", q.ChangedAfter.UTC().Format("2006-01-02T15:04:05"))
	add(!q.ChangedAfter.IsZero(), "unixepoch(state ->> 'changed', 'subsec') > ?", float64(q.ChangedAfter.UnixMilli())/1000)
	if len(q.Paths) > 0 {
		var above []string
		for _, p := range q.Paths {
			for ; p != "." && p != "/" && !slices.Contains(above, p); p = path.Dir(p) {
				above = append(above, p)
			}
		}
		// '0' is the character after '/', so the range is all that is below.
		add(true, `n IN (SELECT entry FROM paths WHERE path IN (SELECT value FROM json_each(?)) OR ?
			UNION SELECT entry FROM json_each(?) j, paths p WHERE p.path > j.value || '/' AND p.path < j.value || '0')`,
			encode(append(above, ".")), slices.Contains(q.Paths, "."), encode(q.Paths))
	}
	return strings.Join(terms, " AND "), args
}

// eventTime is as in the index events_by_time.
const eventTime = `rtrim(iif(json_valid(data), data ->> 'time', ''), 'Z')`

// byEvents reports whether the latest events are the short way to what q selects. Of
// the kinds that baton makes, there are usually fewer entries than that.
func (q Query) byEvents() bool {
	return !q.ChangedAfter.IsZero() && !slices.ContainsFunc(q.Kinds, ledger.Kind.IsMade)
}

// halves returns q as one query for live entries and one for the others, since no index
// by kind has both. It leaves whole a query that a smaller index answers.
func (q Query) halves() []Query {
	if q.Live || q.Withdrawn || q.Pending || q.InConflict || q.Private || q.Key != "" || q.byEvents() {
		return []Query{q}
	}
	live, withdrawn := q, q
	switch live.Live, withdrawn.Withdrawn = true, true; {
	case q.Status == "":
		return []Query{live, withdrawn}
	case q.Status.Live():
		return []Query{live}
	}
	return []Query{withdrawn}
}

// apart returns q, which has kinds, as a query for each kind and scope. An index has the
// order within one only.
func (q Query) apart() (parts []Query) {
	part := q
	for part.Kinds = range slices.Chunk(q.Kinds, 1) {
		if len(q.Scopes) == 0 {
			parts = append(parts, part)
		}
		for part.Scopes = range slices.Chunk(q.Scopes, 1) {
			parts = append(parts, part)
		}
	}
	return parts
}

func placeholders(n int) string { return "(" + strings.TrimPrefix(strings.Repeat(",?", n), ",") + ")" }

func anys[T any](list []T) []any {
	out := make([]any, len(list))
	for i, v := range list {
		out[i] = v
	}
	return out
}

// Count returns how many entries q selects, whatever its limit.
func (tx *Tx) Count(q Query) (total int, err error) {
	for _, half := range q.halves() {
		n, err := tx.count(half)
		if total += n; err != nil {
			return 0, err
		}
	}
	return total, nil
}

func (tx *Tx) count(q Query) (int, error) {
	where, args := q.where()
	tallied := Query{Kinds: q.Kinds, Scopes: q.Scopes, Shared: q.Shared, Private: q.Private, Live: true}
	if same, _ := tallied.where(); same == where {
		tallied.Live = false // all that the table counts are
		where, args = tallied.where()
		return one[int](tx, `SELECT coalesce(sum(n), 0) FROM tallies WHERE `+where, args...)
	}
	return one[int](tx, `SELECT count(*) FROM entries WHERE `+where, args...)
}

// Records returns the entries that q selects.
func (tx *Tx) Records(q Query) ([]ledger.Record, error) {
	order := "clock DESC"
	if q.ByWeight {
		order = "weight DESC, " + order
	}
	if q.Limit <= 0 {
		q.Limit = -1
	}
	parts := q.halves()
	if len(q.Scopes) > 0 && len(q.Kinds) > 0 && q.Limit > 0 {
		parts = nil
		for _, half := range q.halves() {
			parts = append(parts, half.apart()...)
		}
	}
	var rows []int64
	for _, part := range parts {
		where, values := part.where()
		found, err := column[int64](tx, `SELECT n FROM entries WHERE `+where+` ORDER BY `+order+` LIMIT ?`, append(values, q.Limit)...)
		if rows = append(rows, found...); err != nil {
			return nil, err
		}
	}
	list, err := tx.recordsAt(rows)
	slices.SortFunc(list, func(a, b *ledger.Record) int {
		if q.ByWeight && a.Weight() != b.Weight() {
			return b.Weight() - a.Weight()
		}
		return cmp.Or(cmp.Compare(b.Clock, a.Clock), cmp.Compare(a.ID, b.ID))
	})
	var records []ledger.Record
	for i := 0; i < len(list) && i != q.Limit; i++ {
		records = append(slices.Grow(records, len(list)-i), *list[i])
	}
	return records, err
}

// recordsAt returns the entries in some rows. A brief asks for many of them twice, so
// they are remembered until the transaction next writes.
func (tx *Tx) recordsAt(rows []int64) (list []*ledger.Record, err error) {
	if missing := slices.DeleteFunc(slices.Clone(rows), func(n int64) bool { return tx.seen[n] != nil }); len(missing) > 0 {
		err = tx.eachRecord(`n IN (SELECT value FROM json_each(?))`, []any{encode(missing)}, func(n int64, r *ledger.Record) { tx.seen[n] = r })
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		if r := tx.seen[rows[i]]; r != nil {
			list = append(list, r)
		}
	}
	return list, err
}

func (tx *Tx) records(where string, args ...any) (list []ledger.Record, err error) {
	err = tx.eachRecord(where, args, func(_ int64, r *ledger.Record) { list = append(list, *r) })
	return list, err
}

func (tx *Tx) eachRecord(where string, args []any, take func(n int64, r *ledger.Record)) error {
	return tx.each(`SELECT n, state, (SELECT data FROM bodies WHERE hash = e.id), (SELECT coalesce(group_concat(o.id), '')
		FROM entries o WHERE o.id > substr(e.id, 1, 8) AND o.id < substr(e.id, 1, 8) || 'g' AND o.id != e.id)
		FROM entries e WHERE `+where, args, func(rows *sql.Rows) error {
		var (
			n           int64
			r           ledger.Record
			state, body []byte
			alike       string
		)
		if err := rows.Scan(&n, &state, &body, &alike); err != nil {
			return err
		}
		if err := decode(state, &r.State); err != nil {
			return err
		}
		r.Entry, _ = soundEntry(r.ID, body)
		r.Ref = r.ID.Short()
		for len(r.Ref) < len(r.ID) && strings.Contains(","+alike, ","+r.Ref) {
			r.Ref = string(r.ID[:len(r.Ref)+1])
		}
		take(n, &r)
		return nil
	})
}

// Record returns the entry with the given id, if there is one.
func (tx *Tx) Record(id ledger.Hash) (ledger.Record, bool, error) {
	list, err := tx.records(`id = ?`, id)
	if len(list) == 0 {
		return ledger.Record{}, false, err
	}
	return list[0], true, err
}

// Lookup returns those of the entries with the given ids that exist, in order.
func (tx *Tx) Lookup(ids ...ledger.Hash) ([]ledger.Record, error) {
	var list []ledger.Record
	for _, id := range ids {
		r, ok, err := tx.Record(id)
		if err != nil {
			return nil, err
		}
		if ok {
			list = append(list, r)
		}
	}
	return list, nil
}

// WithPrefix returns the first few entries whose id starts with prefix.
func (tx *Tx) WithPrefix(prefix string) ([]ledger.Record, error) {
	return tx.records(`id >= ?1 AND id < ?1 || 'g' ORDER BY id LIMIT 5`, prefix)
}

// Resolve returns the one entry whose id starts with prefix.
func (tx *Tx) Resolve(prefix string) (ledger.Record, error) {
	id := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(prefix)), "baton:")
	if !ledger.IsHex(id) {
		return ledger.Record{}, ledger.NotFoundf("unknown id %q: an id is hexadecimal, like 5d21f8c3; find it with baton log or baton search", prefix)
	}
	list, err := tx.WithPrefix(id)
	switch {
	case err != nil:
		return ledger.Record{}, err
	case len(list) == 0:
		return ledger.Record{}, ledger.NotFoundf("unknown id %q: no entry has it; find the id with baton log --all or baton search", prefix)
	case len(list) > 1:
		var some []string
		for _, r := range list {
			some = append(some, fmt.Sprintf("%s (%s)", r.Ref, r.Kind))
		}
		return ledger.Record{}, ledger.NotFoundf("the id %q is ambiguous: it starts, among others, %s; give more of it", prefix, strings.Join(some, ", "))
	case len(id) < 4:
		return ledger.Record{}, ledger.NotFoundf("the id %q is too short to be sure of; give at least 4 characters, as in %s", prefix, list[0].Ref)
	}
	return list[0], nil
}

// Replacements returns the entries that directly supersede r: those that link
// to it or, for a next step that none links to and for a value, the latest one.
func (tx *Tx) Replacements(r ledger.Record) ([]ledger.Record, error) {
	if r.Status == ledger.Superseded && r.Kind == ledger.Value {
		return tx.records(`id = (`+latestVersion+`)`, r.Key)
	}
	if r.Status == ledger.Superseded && len(r.ReplacedBy) == 0 {
		return tx.records(`kind = 'next' AND status != 'rejected' AND scope = ? ORDER BY clock DESC, id DESC LIMIT 1`, r.Scope)
	}
	var ids []ledger.Hash
	for _, l := range r.ReplacedBy {
		if !slices.Contains(ids, l.Entry) {
			ids = append(ids, l.Entry)
		}
	}
	return tx.Lookup(ids...)
}

// Dependents returns the entries that give id as a premise.
func (tx *Tx) Dependents(id ledger.Hash) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT source FROM links WHERE target = ? AND rel = 'because') ORDER BY clock, id`, id)
}

// Reason returns the text of a reason, or "" if there is none or it is erased.
func (tx *Tx) Reason(id ledger.Hash) (string, error) {
	reason, err := tx.FullReason(id)
	return reason.Text, err
}

// FullReason is [Tx.Reason] with an effect's result.
func (tx *Tx) FullReason(id ledger.Hash) (reason ledger.Reason, err error) {
	if id == "" {
		return reason, nil
	}
	body, err := one[[]byte](tx, `SELECT data FROM bodies WHERE hash = ?`, id)
	if err != nil || ledger.Sum(body) != id {
		return reason, err
	}
	err = decode(body, &reason)
	return reason, err
}
