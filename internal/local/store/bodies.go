package store

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
)

// StoredBody returns a body, or nil if it is erased or never came. It does not check it against its hash.
func (tx *Tx) StoredBody(hash ledger.Hash) ([]byte, error) {
	return one[[]byte](tx, `SELECT data FROM bodies WHERE hash = ?`, hash)
}

// entry reads the body of an entry. A damaged one counts as absent: reporting it is for [Check].
func (tx *Tx) entry(id ledger.Hash) (ledger.Entry, bool, error) {
	body, err := tx.StoredBody(id)
	entry, ok := soundEntry(id, body)
	return entry, ok, err
}

// soundEntry parses a body, and reports whether it is an entry that matches its id.
func soundEntry(id ledger.Hash, body []byte) (ledger.Entry, bool) {
	if ledger.Sum(body) != id {
		return ledger.Entry{}, false
	}
	entry, err := ledger.ParseEntry(body)
	return entry, err == nil
}

// Reason returns the text of a reason, or "" if there is none or it is erased.
func (tx *Tx) Reason(id ledger.Hash) (string, error) {
	reason, err := tx.FullReason(id)
	return reason.Text, err
}

// FullReason is [Tx.Reason] with an effect's result.
func (tx *Tx) FullReason(id ledger.Hash) (ledger.Reason, error) {
	var reason ledger.Reason
	if id == "" {
		return reason, nil
	}
	body, err := tx.StoredBody(id)
	if err != nil || ledger.Sum(body) != id {
		return reason, err
	}
	err = database.Decode(body, &reason)
	return reason, err
}

// putBodies stores the offered bodies that the entries' events name, and
// erases all those of a redacted entry instead.
func (tx *Tx) putBodies(h histories, states map[ledger.Hash]ledger.State, bodies [][]byte) error {
	offered := map[ledger.Hash][]byte{}
	for _, body := range bodies {
		offered[ledger.Sum(body)] = body
	}
	for id, events := range h {
		erased, err := tx.staysErased(states[id], events)
		if err != nil {
			return err
		}
		for _, hash := range ledger.BodiesOf(events) {
			switch {
			case erased:
				err = tx.eraseBody(hash, id)
			case offered[hash] != nil:
				err = tx.putBody(hash, offered[hash])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// staysErased reports whether an entry is redacted, or ever was in this store. Events that arrive later can
// keep a redaction from counting, and must not bring its text back.
func (tx *Tx) staysErased(s ledger.State, history []ledger.Event) (bool, error) {
	if s.Status == ledger.Redacted {
		return true, tx.exec(`INSERT OR IGNORE INTO erased VALUES (?)`, s.ID)
	}
	if !slices.ContainsFunc(history, func(e ledger.Event) bool { return e.Op == ledger.OpRedact }) {
		return false, nil
	}
	return one[bool](tx, `SELECT 1 FROM erased WHERE digest = ?`, s.ID)
}

func (tx *Tx) putBody(hash ledger.Hash, body []byte) error {
	return tx.exec(`INSERT OR IGNORE INTO bodies VALUES (?, ?)`, hash, string(body))
}

// eraseBody erases a body that belongs to an entry: its own, a reason that names it, or one too damaged
// to say. So an event cannot have another entry's text erased by giving that as its reason.
func (tx *Tx) eraseBody(hash, entry ledger.Hash) error {
	tx.db.MarkErased()
	return tx.exec(`DELETE FROM bodies WHERE hash = ?1 AND ?2 IN (hash, iif(json_valid(data), data ->> 'entry', ?2))`,
		hash, entry)
}
