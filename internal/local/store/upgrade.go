package store

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
)

func init() {
	database.FinishMigration = func(db *database.Tx) error { return Within(db).finishMigration() }
}

// finishMigration does the part of a migration that SQL cannot do. It runs in the migration's transaction, so
// like a script it must be quick on most ledgers.
func (tx *Tx) finishMigration() error {
	if tx.db.MigratedFrom >= 3 {
		return nil
	}
	if tx.Try((*Tx).adoptFormat2) == nil {
		return nil
	}
	if err := tx.Reindex(); err != nil { // the indexes may be damaged, and a repair must migrate first
		return err
	}
	return tx.adoptFormat2()
}

// adoptFormat2 folds again the entries whose state differs in format 2, and leaves the shared log for one with a key.
func (tx *Tx) adoptFormat2() error {
	if err := tx.refoldJudged(); err != nil {
		return err
	}
	if err := tx.restoreOwnVerdicts(); err != nil {
		return err
	}
	return tx.exec(`UPDATE logs SET role = NULL WHERE role = 'shared'`)
}

// restoreOwnVerdicts makes what people did in this clone count here again. In format 1 a listing of
// reviewers took that back.
func (tx *Tx) restoreOwnVerdicts() error {
	roster, err := tx.Roster()
	if err != nil || !roster.Listed() {
		return err
	}
	events, err := tx.Claimed()
	if err != nil {
		return err
	}
	unconfirmed := slices.DeleteFunc(events, roster.ByPerson)
	if err := tx.index(unconfirmed, nil); err != nil {
		return err
	}
	var own []ledger.Event
	for _, e := range unconfirmed {
		isOwn, err := tx.IsOwnLog(e.Log)
		if err != nil {
			return err
		}
		if isOwn {
			own = append(own, e)
		}
	}
	keeps := ledger.PlanKeep(ledger.Roster{}, roster, own)
	for i := range keeps {
		keeps[i].Time = time.Now()
	}
	return tx.Append(keeps)
}

// refoldJudged folds again the entries that are done, rejected or redacted, whose state says more in format 2.
// That also indexes the words of the reasons for rejections.
func (tx *Tx) refoldJudged() error {
	events, err := tx.events(`SELECT hash, data FROM events WHERE entry IN (
		SELECT id FROM entries WHERE kind = 'effect' AND state ->> 'outcome' = 'done'
		UNION SELECT id FROM entries WHERE status = 'rejected'
		UNION SELECT id FROM entries WHERE status = 'redacted')`)
	if err != nil {
		return err
	}
	return tx.index(events, nil)
}
