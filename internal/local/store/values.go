package store

import (
	"database/sql"

	"github.com/baton/baton/internal/core/ledger"
)

// latestVersion selects the entry that decides the value of the key with a given hash.
const latestVersion = `SELECT id FROM entries WHERE kind = 'value' AND state ->> 'key' = ? ORDER BY clock DESC, id DESC LIMIT 1`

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
	if r.Limit <= 0 {
		r.Limit = -1
	}
	// No key has a NUL or the byte 0xFF. SQLite is given one bound on each side, since it uses no more.
	from, to, order := r.Prefix, r.Prefix+"\xff", "key"
	switch {
	case r.Reverse && r.After != "":
		to, order = min(to, r.After), "key DESC"
	case r.Reverse:
		order = "key DESC"
	case r.After != "":
		from = max(from, r.After+"\x01")
	}
	return tx.keys(`key >= ? AND key < ? ORDER BY `+order+` LIMIT ?`, from, to, r.Limit)
}

func (tx *Tx) keys(where string, args ...any) (list []Key, err error) {
	err = tx.each(`SELECT key, version, size FROM keys WHERE `+where, args, func(rows *sql.Rows) error {
		var k Key
		err := rows.Scan(&k.Name, &k.Version, &k.Size)
		list = append(list, k)
		return err
	})
	return list, err
}

// Version returns the entry that holds a key's value. Unlike a look-up, it fails
// if that is damaged, since a program would take the gap for its data.
func (tx *Tx) Version(k Key) (ledger.Record, error) {
	r, _, err := tx.Record(k.Version)
	if err == nil && r.Entry.Text != k.Name {
		err = errDamaged
	}
	return r, err
}

// keyOf returns the row of the table keys that an entry has, if it has one.
func keyOf(s ledger.State, e ledger.Entry) (Key, bool) {
	return Key{e.Text, s.ID, len(e.Value)}, s.Kind == ledger.Value && s.Status.Live() && e.Text != "" && !e.Deleted
}

func (tx *Tx) indexKey(s ledger.State) error {
	if s.Kind != ledger.Value {
		return nil
	}
	if err := tx.exec(`DELETE FROM keys WHERE version = ?`, s.ID); err != nil || !s.Status.Live() {
		return err
	}
	entry, _, err := tx.entry(s.ID)
	if k, ok := keyOf(s, entry); ok && err == nil {
		return tx.exec(`INSERT OR REPLACE INTO keys VALUES (?, ?, ?)`, k.Name, k.Version, k.Size)
	}
	return err
}
