// Package past is the index of past sessions: their exchanges for search, and their memories for recall.
//
// It is a cache of the trail. The store notes which sessions it is behind on, and drops a session from it when
// any of its text is erased. Package ops/history fills it.
package past

import (
	"database/sql"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/database"
)

// An Index is the index as one transaction sees it.
type Index struct{ db *database.Tx }

// Within returns the index of a transaction's database.
func Within(db *database.Tx) Index { return Index{db} }

// A Digest is what the index keeps of a session, from one of its steps on.
type Digest struct {
	From int // the Seq of that step

	exchanges []exchange
	memories  []memory
}

type exchange struct {
	Span
	rank.Summary
	at, until int64
}

type memory struct {
	seq              int
	kind, key, stems string
	data             []byte
}

// A Span is where an exchange is in the trail.
type Span struct {
	Session              int64
	First, Last, Request int // each a Seq
}

// DigestOf works out the digest of some steps, which have their Session. They begin at from, within the exchange
// whose request is given. root is as for [infer.From], and only the exchanges that isOwn accepts leave memories.
// It needs no transaction, and is safe for concurrent use.
func DigestOf(steps []trail.Step, from Span, root string, isOwn func([]trail.Step) bool) (Digest, error) {
	d := Digest{From: from.First}
	steps = infer.Kept(steps)
	var others []Span
	for _, e := range rank.Split(steps, from.Request) {
		first, last := e.Steps[0], e.Steps[len(e.Steps)-1]
		span := Span{First: first.Seq, Last: last.Seq, Request: e.Request}
		d.exchanges = append(d.exchanges, exchange{span, e.Summarize(root), first.At.Unix(), last.At.Unix()})
		if !isOwn(e.Steps) {
			others = append(others, span)
		}
	}
	if len(others) > 0 {
		steps = slices.DeleteFunc(slices.Clone(steps), func(s trail.Step) bool {
			return slices.ContainsFunc(others, func(other Span) bool {
				return other.First <= s.Seq && s.Seq <= other.Last
			})
		})
	}
	for _, m := range recall.From(steps, root) {
		data, err := json.Marshal(m, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return d, err
		}
		d.memories = append(d.memories, memory{m.Seq, string(m.Kind), m.Key, m.Stems(), data})
	}
	return d, nil
}

// Put replaces what the index has of a session from d.From on, and notes that it is up to date on it.
func (x Index) Put(session int64, d Digest) error { return x.PutAll(map[int64]Digest{session: d}) }

// PutAll is [Index.Put] for several sessions, by their numbers. It adds the stems last, since any other write
// between two writes to a full-text table makes SQLite flush that.
func (x Index) PutAll(digests map[int64]Digest) error {
	var exchanges, memories []stemRow
	for _, session := range slices.Sorted(maps.Keys(digests)) {
		d := digests[session]
		if err := x.drop(session, d.From); err != nil {
			return err
		}
		for _, e := range d.exchanges {
			rows, err := x.addExchange(session, e)
			if err != nil {
				return err
			}
			exchanges = append(exchanges, rows...)
		}
		for _, m := range d.memories {
			var n int64
			_, err := x.db.Row(`INSERT INTO memories VALUES (NULL, ?, ?, ?, ?, ?) RETURNING n`,
				[]any{session, m.seq, m.kind, m.key, string(m.data)}, &n)
			if err != nil {
				return err
			}
			memories = append(memories, stemRow{n, m.stems})
		}
	}
	if err := x.addStems("exchange_stems", exchanges); err != nil {
		return err
	}
	return x.addStems("memory_stems", memories)
}

type stemRow struct {
	rowid int64
	stems string
}

func (x Index) addStems(table string, rows []stemRow) error {
	for _, r := range rows {
		if err := x.db.Exec(`INSERT INTO `+table+` (rowid, stems) VALUES (?, ?)`, r.rowid, r.stems); err != nil {
			return err
		}
	}
	return nil
}

// An exchange has two rows of stems: the user's, and then the agent's. A full-text table gives only rowids,
// so these also hold what a first ranking needs. Exchange n has n<<5 | size<<1, and the number after that.
const (
	idShift   = 5
	sizeShift = 1
	agentBit  = 1
	sizes     = 1 << (idShift - sizeShift)
)

// sizeClass returns the class of a size in bytes. Each class is half as large again as the one before.
func sizeClass(size int) int64 {
	return int64(min(max(math.Round(math.Log(float64(size+1)/200)/math.Log(1.5)), 0), sizes-1))
}

// usualSizes has the size in the middle of each class.
var usualSizes = func() (list [sizes]int) {
	for class := range list {
		list[class] = int(200 * math.Pow(1.5, float64(class)))
	}
	return list
}()

func (x Index) addExchange(session int64, e exchange) ([]stemRow, error) {
	var n int64
	size := sizeClass(e.Size)
	files := "\n" + strings.Join(e.Files, "\n") + "\n"
	_, err := x.db.Row(`INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING n`,
		[]any{session, e.First, e.Last, e.Request, e.at, e.until, size, files}, &n)
	rowid := n<<idShift | size<<sizeShift
	return []stemRow{{rowid, e.User}, {rowid | agentBit, e.Agent}}, err
}

// drop deletes the exchanges and the memories of a session from a step on.
func (x Index) drop(session int64, from int) error {
	const returningRowids = `DELETE FROM exchanges WHERE session = ? AND last >= ? RETURNING (n << ?) | (size << ?)`
	exchanges, err := x.numbers(returningRowids, session, from, idShift, sizeShift)
	if err != nil {
		return err
	}
	memories, err := x.numbers(`DELETE FROM memories WHERE session = ? AND seq >= ? RETURNING n`, session, from)
	if err != nil {
		return err
	}
	for _, rowid := range exchanges {
		if err := x.db.Exec(`DELETE FROM exchange_stems WHERE rowid IN (?, ?)`, rowid, rowid|agentBit); err != nil {
			return err
		}
	}
	for _, rowid := range memories {
		if err := x.db.Exec(`DELETE FROM memory_stems WHERE rowid = ?`, rowid); err != nil {
			return err
		}
	}
	return x.db.Exec(`DELETE FROM unindexed WHERE session = ?`, session)
}

// numbers returns the first column of every row.
func (x Index) numbers(query string, args ...any) (list []int64, err error) {
	err = x.db.Each(query, args, func(rows *sql.Rows) error {
		list = append(list, 0)
		return rows.Scan(&list[len(list)-1])
	})
	return list, err
}

// Scrub writes the full-text tables anew. Until then they keep the stems of deleted rows.
func (x Index) Scrub() error {
	return x.db.Script(`INSERT INTO exchange_stems (exchange_stems) VALUES ('optimize');
		INSERT INTO memory_stems (memory_stems) VALUES ('optimize')`)
}

// IsWhole reports whether each exchange and each memory has its stems.
func (x Index) IsWhole() (whole bool, err error) {
	_, err = x.db.Row(`SELECT (SELECT 2 * count(*) FROM exchanges) = (SELECT count(*) FROM exchange_stems)
		AND (SELECT count(*) FROM memories) = (SELECT count(*) FROM memory_stems)`, nil, &whole)
	return whole, err
}

// Outdate notes that the index is behind on a session, from a step on.
func (x Index) Outdate(session int64, seq int) error {
	return x.db.Exec(`INSERT INTO unindexed VALUES (?, ?)
		ON CONFLICT DO UPDATE SET seq = excluded.seq WHERE excluded.seq < seq`, session, seq)
}

// Behind returns, for the latest few sessions that the index is behind on, where to take each up again.
// That is the exchange before the first one that has changed, which gives that one its context.
func (x Index) Behind(limit int) ([]Span, error) {
	const query = `SELECT u.session, coalesce(e.first, 1), 0, coalesce(iif(e.request < e.first, e.request, 0), 0)
		FROM unindexed u JOIN sessions s ON s.n = u.session LEFT JOIN exchanges e ON e.n =
			(SELECT n FROM exchanges WHERE session = u.session AND first <= u.seq ORDER BY first DESC LIMIT 1 OFFSET 1)
		ORDER BY s.seen DESC LIMIT ?`
	return x.spans(query, limit)
}

func (x Index) spans(query string, args ...any) (list []Span, err error) {
	err = x.db.Each(query, args, func(rows *sql.Rows) error {
		var s Span
		err := rows.Scan(&s.Session, &s.First, &s.Last, &s.Request)
		list = append(list, s)
		return err
	})
	return list, err
}
