package store

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/words"
)

// Rejected returns the latest entries that a person has rejected, the newest first.
func (tx *Tx) Rejected(limit int) ([]ledger.Record, error) {
	return tx.records(`status = 'rejected' ORDER BY clock DESC LIMIT ?`, limit)
}

// A rejection is a rejected entry, ready to be compared.
type rejection struct {
	ledger.Record
	stems words.Stems
}

// RejectedLike returns those of the latest rejected entries that say nearly the same as a text, the newest first.
// It reads them once between writes, since a brief asks for each of its entries.
func (tx *Tx) RejectedLike(text string) ([]ledger.Record, error) {
	const lookedAt = 100
	if tx.rejections == nil {
		records, err := tx.Rejected(lookedAt)
		if err != nil {
			return nil, err
		}
		tx.rejections = make([]rejection, len(records))
		for i, r := range records {
			tx.rejections[i] = rejection{r, words.StemsOf(r.Entry.Text)}
		}
	}
	if len(tx.rejections) == 0 {
		return nil, nil
	}
	stems := words.StemsOf(text)
	var alike []ledger.Record
	for _, r := range tx.rejections {
		if r.stems.Resemble(stems) {
			alike = append(alike, r.Record)
		}
	}
	return alike, nil
}
