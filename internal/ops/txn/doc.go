// Package txn is the kernel of baton's operations. It knows who is calling and from where, runs
// transactions, appends events, finds the caller's task, loads trails, and decides what the
// caller may see. It knows no feature.
//
// An operation is a function that takes a [Ledger] and does its work in a [Tx]:
//
//	err := l.Write(ctx, func(tx *txn.Tx) error {
//		task, err := tx.EnsureTask("", tx.Tree.Branch)
//		if err != nil {
//			return err
//		}
//		return tx.Append(events, task.ID, bodies...)
//	})
//
// [Ledger.Read] and [Ledger.Write] run a transaction. A write that should also work inside an
// agent's sandbox is a [Change], and goes through [Ledger.Submit], which queues it in the spool
// if the store cannot be written.
//
// Start with ledger.go, tx.go and append.go. Each of the other files holds one rule or one job.
package txn
