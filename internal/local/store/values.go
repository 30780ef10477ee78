package store

import (
	"database/sql"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
)

// latestVersion selects the entry that decides the value of the key with a given hash.
const latestVersion = `SELECT id FROM entries WHERE kind = 'value' AND state ->> 'key' = ?
	ORDER BY clock DESC, id DESC LIMIT 1`

// A Key is one that has a value now.
type Key struct {
	Name    string
	Version ledger.Hash
	Size    int // of the value, in bytes
}

// A KeyRange selects keys, in the order of their bytes.
type KeyRange struct {
	Prefix  string
	After   string // only those that come after this one in the order asked for
	Reverse bool
	Limit   int // 0 for none
}

// Key returns a key, if it has a value.
func (tx *Tx) Key(name string) (Key, bool, error) { return first(tx.keys(`key = ?`, name)) }

// Keys returns the keys in a range that have a value.
func (tx *Tx) Keys(r KeyRange) ([]Key, error) {
	// No key has a NUL or the byte 0xFF. SQLite is given one bound on each side, since it uses no more.
	from, to := r.Prefix, r.Prefix+"\xff"
	order := "key"
	if r.Reverse {
		order = "key DESC"
	}
	switch {
	case r.After != "" && r.Reverse:
		to = min(to, r.After)
	case r.After != "":
		from = max(from, r.After+"\x01")
	}
	return tx.keys(`key >= ? AND key < ? ORDER BY `+order+` LIMIT ?`, from, to, sqlLimit(r.Limit))
}

func (tx *Tx) keys(where string, args ...any) ([]Key, error) {
	return collect(tx, `SELECT key, version, size FROM keys WHERE `+where, args, func(rows *sql.Rows, k *Key) error {
		return rows.Scan(&k.Name, &k.Version, &k.Size)
	})
}

// Version returns the entry that holds a key's value. Unlike a look-up, it fails
// if that is damaged, since a program would take the gap for its data.
func (tx *Tx) Version(k Key) (ledger.Record, error) {
	r, _, err := tx.Record(k.Version)
	if err != nil {
		return r, err
	}
	if r.Entry.Text != k.Name {
		return r, database.ErrDamaged
	}
	return r, nil
}

// keyOf returns the row of the table keys that an entry has, if it has one.
func keyOf(s ledger.State, e ledger.Entry) (Key, bool) {
	hasValue := s.Kind == ledger.Value && s.Status.Live() && e.Text != "" && !e.Deleted
	return Key{Name: e.Text, Version: s.ID, Size: len(e.Value)}, hasValue
}

// indexKey brings the table keys up to date with the state of one entry.
func (tx *Tx) indexKey(s ledger.State) error {
	if s.Kind != ledger.Value {
		return nil
	}
	if err := tx.exec(`DELETE FROM keys WHERE version = ?`, s.ID); err != nil {
		return err
	}
	if !s.Status.Live() {
		return nil
	}
	entry, _, err := tx.entry(s.ID)
	if err != nil {
		return err
	}
	k, ok := keyOf(s, entry)
	if !ok {
		return nil
	}
	return tx.exec(`INSERT OR REPLACE INTO keys VALUES (?, ?, ?)`, k.Name, k.Version, k.Size)
}
