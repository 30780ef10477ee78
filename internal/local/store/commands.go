package store

import (
	"path"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
)

// commandKeys returns the keys under which an entry is found by a command.
func commandKeys(e ledger.Entry) []string {
	var keys []string
	for _, argv := range e.Commands() {
		keys = append(keys, shell.Start(argv))
	}
	if e.Kind == ledger.DeadEnd {
		keys = append(keys, shell.StartsIn(e.Text)...)
	}
	return keys
}

// Naming returns the latest live entries of a kind that may name a command. Its
// cost does not grow with the size of the ledger.
func (tx *Tx) Naming(kind ledger.Kind, argv []string) ([]ledger.Record, error) {
	const where = `n IN (SELECT entry FROM commands WHERE start = ?1 AND kind = ?3 ORDER BY entry DESC LIMIT 100)
			AND live
		OR n IN (SELECT entry FROM commands WHERE start = ?2 AND kind = ?3 ORDER BY entry DESC LIMIT 100)
			AND live
		ORDER BY n DESC`
	return tx.records(where, shell.Start(argv), shell.Start(argv[:1]), kind)
}

// Citing returns the live entries of a kind that give id as evidence.
func (tx *Tx) Citing(kind ledger.Kind, id ledger.Hash) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT source FROM links WHERE target = ? AND rel = 'evidence')
		AND +kind = ? AND +live`, id, kind)
}

// About returns the latest live entries of the kinds that are on a file or on a
// folder above it, the nearest first.
func (tx *Tx) About(file string, kinds []ledger.Kind, limit int) ([]ledger.Record, error) {
	where := `n IN (SELECT entry FROM paths CROSS JOIN entries ON n = entry
			WHERE path = ? AND live AND kind IN ` + placeholders(len(kinds)) + ` ORDER BY entry DESC LIMIT ?)
		ORDER BY n DESC`
	var list []ledger.Record
	for p := file; p != "." && p != "/" && len(list) < limit; p = path.Dir(p) {
		more, err := tx.records(where, slices.Concat([]any{p}, asArgs(kinds), []any{limit})...)
		list = append(list, more...)
		if err != nil {
			return list, err
		}
	}
	return list, nil
}
