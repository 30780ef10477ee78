package store

// finishMigration does the part of a migration that SQL cannot do. It runs in the migration's transaction, so
// like a script it must be quick on most ledgers.
func (tx *Tx) finishMigration() error {
	if from := tx.db.MigratedFrom; from == 0 || from >= 3 {
		return nil
	}
	roster, err := tx.Roster()
	if err != nil || !roster.Listed() { // without reviewers, both formats give the same state
		return err
	}
	return tx.Reindex()
}
