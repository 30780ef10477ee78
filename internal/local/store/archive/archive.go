// Package archive keeps the steps of past sessions compressed, in about a fiftieth of the size of their
// transcripts. Each row holds about one exchange, so a search decodes only what it shows.
package archive

import (
	"database/sql"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/database"
)

// largestRow is more than the steps of a row come to, and bounds what a damaged one can cost.
const largestRow = 256 << 20

// The options are constants, so neither constructor can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(largestRow))
		return d
	})
)

// Packed is the steps of a session, ready to be stored.
type Packed []row

type row struct {
	first, last int
	data        []byte // a JSON array of steps, in Zstandard
}

// Pack compresses steps. It needs no transaction, and is safe for concurrent use.
func Pack(steps []trail.Step) (Packed, error) {
	var rows Packed
	for _, e := range rank.Split(steps, 0) {
		data, err := json.Marshal(e.Steps, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{e.Steps[0].Seq, e.Steps[len(e.Steps)-1].Seq, encoder().EncodeAll(data, nil)})
	}
	return rows, nil
}

// Put replaces the archived steps of a session.
func Put(db *database.Tx, session int64, steps Packed) error {
	if err := Delete(db, session); err != nil {
		return err
	}
	for _, r := range steps {
		if err := db.Exec(`INSERT INTO archive VALUES (?, ?, ?, ?)`, session, r.last, r.first, r.data); err != nil {
			return err
		}
	}
	return nil
}

// Delete drops the archived steps of a session.
func Delete(db *database.Tx, session int64) error {
	return db.Exec(`DELETE FROM archive WHERE session = ?`, session)
}

// Read returns the archived steps of a session from one seq to another, in order.
func Read(db *database.Tx, session int64, first, last int) (steps []trail.Step, err error) {
	const query = `SELECT session, data FROM archive WHERE session = ? AND last >= ? AND first <= ? ORDER BY last`
	err = eachRow(db, query, []any{session, first, last}, func(_ int64, more []trail.Step) {
		steps = append(steps, more...)
	})
	return slices.DeleteFunc(steps, func(s trail.Step) bool { return s.Seq < first || s.Seq > last }), err
}

// Each calls take with every archived step, and the number of its session.
func Each(db *database.Tx, take func(session int64, s trail.Step)) error {
	const query = `SELECT session, data FROM archive ORDER BY session, last`
	return eachRow(db, query, nil, func(n int64, steps []trail.Step) {
		for _, s := range steps {
			take(n, s)
		}
	})
}

// DropDamaged deletes the archive of each session of which a row cannot be decoded, and reports whether any was.
func DropDamaged(db *database.Tx) (bool, error) {
	var damaged []int64
	err := db.Each(`SELECT session, data FROM archive`, nil, func(rows *sql.Rows) error {
		if session, _, err := decode(rows); err != nil {
			damaged = append(damaged, session)
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	for _, session := range damaged {
		if err := Delete(db, session); err != nil {
			return true, err
		}
	}
	return len(damaged) > 0, nil
}

func eachRow(db *database.Tx, query string, args []any, take func(session int64, steps []trail.Step)) error {
	return db.Each(query, args, func(rows *sql.Rows) error {
		session, steps, err := decode(rows)
		if err != nil {
			return err
		}
		take(session, steps)
		return nil
	})
}

func decode(rows *sql.Rows) (session int64, steps []trail.Step, err error) {
	var packed sql.RawBytes
	if err := rows.Scan(&session, &packed); err != nil {
		return session, nil, err
	}
	data, err := decoder().DecodeAll(packed, nil)
	if err != nil {
		return session, nil, fmt.Errorf("%w: %w", database.ErrDamaged, err)
	}
	err = database.Decode(data, &steps)
	return session, steps, err
}
