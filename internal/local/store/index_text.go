package store

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store/fulltext"
)

// indexText makes the entry in row n findable by its words and paths, or, once
// it is redacted, by neither.
func (tx *Tx) indexText(n int64, s ledger.State) error {
	from, err := one[string](tx, `SELECT 'entry_words' FROM entry_words WHERE rowid = ?1
		UNION ALL SELECT 'withdrawn_words' FROM withdrawn_words WHERE rowid = ?1`, n)
	if err != nil {
		return err
	}
	to := fulltext.TableFor(s.Status)
	switch {
	case from == to:
	case from == "":
		err = tx.addText(n, s.ID, to)
	case to == "":
		return tx.removeText(n, from)
	default:
		err = tx.moveWords(n, from, to)
	}
	mayHaveBeenRejected := from == fulltext.LiveTable && s.Kind.IsAuthored()
	if err != nil || s.Status != ledger.Rejected && !mayHaveBeenRejected {
		return err
	}
	return tx.updateWords(n, s, to)
}

// updateWords adds the words of the reason for a rejection, or takes them out again.
func (tx *Tx) updateWords(n int64, s ledger.State, table string) error {
	entry, _, err := tx.entry(s.ID)
	if err != nil {
		return err
	}
	terms, err := tx.wordsOf(s, entry)
	if err != nil {
		return err
	}
	return tx.exec(`UPDATE `+table+` SET words = ?1 WHERE rowid = ?2 AND words != ?1`, terms, n)
}

// wordsOf is [fulltext.Words], with those of the reason if the entry is rejected.
func (tx *Tx) wordsOf(s ledger.State, e ledger.Entry) (string, error) {
	if s.Status != ledger.Rejected || e.Text == "" {
		return fulltext.Words(e), nil
	}
	reason, err := tx.Reason(s.Reason)
	return fulltext.Words(e) + " " + words.Index(reason), err
}

func (tx *Tx) addText(n int64, id ledger.Hash, table string) error {
	entry, ok, err := tx.entry(id)
	if err != nil || !ok {
		return err
	}
	for _, path := range indexedPaths(entry) {
		if err := tx.exec(`INSERT OR IGNORE INTO paths VALUES (?, ?)`, path, n); err != nil {
			return err
		}
	}
	if entry.Due != "" || entry.Every != "" {
		if err := tx.exec(`INSERT OR IGNORE INTO dated VALUES (?)`, n); err != nil {
			return err
		}
	}
	for _, start := range commandKeys(entry) {
		if err := tx.exec(`INSERT OR IGNORE INTO commands VALUES (?, ?, ?)`, start, entry.Kind, n); err != nil {
			return err
		}
	}
	return tx.exec(`INSERT INTO `+table+` (rowid, words) VALUES (?, ?)`, n, fulltext.Words(entry))
}

func (tx *Tx) removeText(n int64, table string) error {
	if err := tx.exec(`DELETE FROM paths WHERE entry = ?`, n); err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM commands WHERE entry = ?`, n); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM `+table+` WHERE rowid = ?`, n)
}

func (tx *Tx) moveWords(n int64, from, to string) error {
	err := tx.exec(`INSERT INTO `+to+` (rowid, words) SELECT rowid, words FROM `+from+` WHERE rowid = ?`, n)
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM `+from+` WHERE rowid = ?`, n)
}

// indexedPaths returns the paths by which an entry is found. A receipt has none, since the paths of
// receipts would soon outnumber all others.
func indexedPaths(e ledger.Entry) []string {
	if e.Kind == ledger.Receipt {
		return nil
	}
	return e.On
}
