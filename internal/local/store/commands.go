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
// cost does not go with the size of the ledger.
func (tx *Tx) Naming(kind ledger.Kind, argv []string) ([]ledger.Record, error) {
	return tx.records(`n IN (SELECT entry FROM commands WHERE start = ?1 AND kind = ?3 ORDER BY entry DESC LIMIT 100)
		AND live OR n IN (SELECT entry FROM commands WHERE start = ?2 AND kind = ?3 ORDER BY entry DESC LIMIT 100) AND live ORDER BY n DESC`,
		shell.Start(argv), shell.Start(argv[:1]), kind)
}

// Citing returns the live entries of a kind that give id as evidence.
func (tx *Tx) Citing(kind ledger.Kind, id ledger.Hash) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT source FROM links WHERE target = ? AND rel = 'evidence') AND +kind = ? AND +live`, id, kind)
}

// About returns the latest live entries of the kinds that are on a file or on a
// folder above it, the nearest first.
func (tx *Tx) About(file string, kinds []ledger.Kind, limit int) (list []ledger.Record, err error) {
	for p := file; p != "." && p != "/" && len(list) < limit && err == nil; p = path.Dir(p) {
		var more []ledger.Record
		more, err = tx.records(`n IN (SELECT entry FROM paths CROSS JOIN entries ON n = entry WHERE path = ? AND live AND kind IN `+placeholders(len(kinds))+`
			ORDER BY entry DESC LIMIT ?) ORDER BY n DESC`, slices.Concat([]any{p}, anys(kinds), []any{limit})...)
		list = append(list, more...)
	}
	return list, err
}
