package store

import (
	"database/sql"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// A Run is what only this clone knows of a receipt that it made.
type Run struct {
	Receipt  ledger.Hash
	Root     string // the worktree that it ran in
	Met      bool   // it ended as expected
	Manifest ledger.Hash
}

// AddRun records that a receipt was made here, with the pieces of its manifest.
func (tx *Tx) AddRun(r Run, pieces [][]byte) error {
	erased, err := tx.ErasedStrings()
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		if erased.Holds(string(piece)) { // in the name of a file; it counts as pruned
			continue
		}
		if err := tx.exec(`INSERT OR IGNORE INTO manifests VALUES (?, ?)`, ledger.Sum(piece), piece); err != nil {
			return err
		}
	}
	return tx.exec(`INSERT OR IGNORE INTO runs (receipt, root, met, manifest) VALUES (?, ?, ?, ?)`,
		r.Receipt, r.Root, r.Met, r.Manifest)
}

// Piece returns a piece of a manifest, or nil if it was pruned.
func (tx *Tx) Piece(hash ledger.Hash) ([]byte, error) {
	return one[[]byte](tx, `SELECT data FROM manifests WHERE hash = ?`, hash)
}

// Prove lets a receipt bear on a claim's standing, if it was made here.
func (tx *Tx) Prove(claim, receipt ledger.Hash) error {
	return tx.exec(`INSERT OR IGNORE INTO proofs SELECT ?, n FROM runs WHERE receipt = ?`, claim, receipt)
}

// Runs returns the latest few runs that bear on a claim: those in the worktree
// at root, and then the clone's others.
func (tx *Tx) Runs(claim ledger.Hash, root string) ([]Run, error) {
	const query = `SELECT receipt, root, met, manifest FROM proofs JOIN runs ON n = run
		WHERE claim = ? ORDER BY root = ? DESC, n DESC LIMIT 16`
	return collect(tx, query, []any{claim, root}, func(rows *sql.Rows, r *Run) error {
		return rows.Scan(&r.Receipt, &r.Root, &r.Met, &r.Manifest)
	})
}

// Refuted returns the live claims whose first of [Tx.Runs] did not end as expected.
func (tx *Tx) Refuted(root string) ([]ledger.Record, error) {
	return tx.records(`live AND id IN (SELECT claim FROM proofs GROUP BY claim HAVING NOT
		(SELECT met FROM proofs p JOIN runs r ON r.n = p.run WHERE p.claim = proofs.claim
			ORDER BY r.root = ? DESC, r.n DESC LIMIT 1))
		ORDER BY clock DESC`, root)
}

// Receipts returns the latest few receipts that an entry cites, wherever they were made.
func (tx *Tx) Receipts(id ledger.Hash) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT target FROM links WHERE source = ? AND rel = 'evidence')
		AND kind = 'receipt' AND status != 'redacted' ORDER BY clock DESC LIMIT 16`, id)
}

// commandHash is the key of the table leaves, which holds the permissions to run a command again.
func commandHash(dir string, argv []string) ledger.Hash {
	return ledger.Sum([]byte(encode(append([]string{dir}, argv...))))
}

// HasPermission reports whether there is permission to run argv again in a folder of the worktree.
func (tx *Tx) HasPermission(dir string, argv []string) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM leaves WHERE command = ?`, commandHash(dir, argv))
}

// SetPermission gives that permission, or takes it back.
func (tx *Tx) SetPermission(dir string, argv []string, given bool) error {
	if !given {
		return tx.exec(`DELETE FROM leaves WHERE command = ?`, commandHash(dir, argv))
	}
	return tx.exec(`INSERT OR IGNORE INTO leaves VALUES (?)`, commandHash(dir, argv))
}

// RevokePermissions takes back every such permission.
func (tx *Tx) RevokePermissions() error { return tx.exec(`DELETE FROM leaves`) }

// Proved returns the live claims of the scopes that have been run here.
func (tx *Tx) Proved(scopes []ledger.Scope) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT claim FROM proofs)
		AND +live AND +scope IN `+placeholders(len(scopes))+` ORDER BY clock DESC`, asArgs(scopes)...)
}

// AnyProved reports whether [Tx.Proved] would return anything.
func (tx *Tx) AnyProved(scopes []ledger.Scope) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM proofs CROSS JOIN entries ON id = claim
		WHERE live AND scope IN `+placeholders(len(scopes))+` LIMIT 1`, asArgs(scopes)...)
}

// ProvedBy returns the live claims that have been run here with this command line.
func (tx *Tx) ProvedBy(line string) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT claim FROM proofs JOIN runs ON runs.n = run JOIN bodies ON hash = receipt
		WHERE iif(json_valid(data), data ->> 'text', '') = ?) AND +live ORDER BY clock`, line)
}

// RunByPeople returns the latest few receipts of a claim that a person made here.
func (tx *Tx) RunByPeople(claim ledger.Hash) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT receipt FROM proofs JOIN runs ON runs.n = run WHERE claim = ?)
		AND state ->> '$.actor.person' ORDER BY clock DESC LIMIT 16`, claim)
}

// UnmetAfter returns the latest receipts of the worktree at root that came after one, and did not end as expected.
func (tx *Tx) UnmetAfter(receipt ledger.Hash, root string) ([]ledger.Record, error) {
	return tx.records(`id IN (SELECT receipt FROM runs WHERE n > (SELECT n FROM runs WHERE receipt = ?)
		AND root = ? AND NOT met ORDER BY n DESC LIMIT ?)`, receipt, root, maxFailures)
}

// maxFailures is how many of the latest failures can cast doubt on a claim.
const maxFailures = 1000

// These must be written as in the index steps_failures, or SQLite will not use that.
// The first is [trail.Step.MayHaveFailed].
const (
	mayHaveFailed = `steps.data ->> 'kind' = 'command' AND steps.data ->> 'outcome' != 'blocked'
		AND (steps.data ->> 'outcome' = 'failed' OR steps.data ->> 'tested' OR steps.data ->> 'exit' > 0)`
	stepTime = `rtrim(steps.data ->> 'at', 'Z')`
)

// FailedSteps returns the latest commands that began between two times, and of which some part failed.
func (tx *Tx) FailedSteps(after, until time.Time) ([]trail.Step, error) {
	format := func(t time.Time) string { return strings.TrimSuffix(t.UTC().Format(time.RFC3339Nano), "Z") }
	stored, err := tx.storedSteps(mayHaveFailed+` AND `+stepTime+` > ? AND `+stepTime+` <= ?
		ORDER BY `+stepTime+` DESC LIMIT ?`, format(after), format(until), maxFailures)
	steps := make([]trail.Step, len(stored))
	for i, s := range stored {
		steps[i] = s.Step
	}
	return steps, err
}
