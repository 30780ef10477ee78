package upkeep

import (
	"cmp"
	"context"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/outfile"
)

// BackupOptions say who can read a backup. With neither it is not encrypted, and
// does not carry the clone's key.
type BackupOptions struct {
	Recipients []string // public keys of age or SSH
	Passphrase string
}

// A Backup says what one holds, or what [Restore] took from it.
type Backup struct {
	Events   int    `json:"events"`   // of a restore: only the new ones
	Sessions int    `json:"sessions"` // of the trail
	Signer   string `json:"signer"`   // the fingerprint of the clone's key
	Key      bool   `json:"has_key"`  // it carries that key itself, or a restore made that this clone's
}

// BackupTo is [WriteBackup] to a file, which is whole or as it was. It replaces only what looks like a backup.
func BackupTo(ctx context.Context, l *txn.Ledger, path string, opts BackupOptions) (b Backup, err error) {
	path = l.Abs(path)
	if err := cmp.Or(outfile.CheckOutside(path, l.StoreDir), outfile.CheckOurs(path, "a backup", backup.Looks)); err != nil {
		return b, err
	}
	err = outfile.Stream(path, func(w io.Writer) (err error) {
		b, err = WriteBackup(ctx, l, w, opts)
		return err
	})
	return b, err
}

// WriteBackup writes the whole ledger to w as it is at one moment: every log, the
// private ones too, and the trail.
func WriteBackup(ctx context.Context, l *txn.Ledger, w io.Writer, opts BackupOptions) (b Backup, err error) {
	lock, err := backup.NewLock(opts.Recipients, opts.Passphrase)
	if err != nil {
		return b, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		if !tx.SeesPrivate() {
			return ledger.Refusedf("a backup holds the private entries, and subagents get none")
		}
		total, err := tx.Store.Events()
		if err != nil || total == 0 {
			return cmp.Or(err, ledger.NotFoundf("there is no ledger in %s to back up", l.StoreDir))
		}
		key, err := signer.Own(l.StoreDir)
		if err != nil {
			return store.Explain(l.StoreDir, err)
		}
		b.Signer, b.Key = key.Public().Fingerprint(), len(lock) > 0
		h := backup.Header{Time: tx.Now.UTC()}
		if h.Tasks, err = tx.Store.CurrentTasks(l.Tree.Root); err != nil {
			return err
		}
		return backup.Write(w, h, key, lock, func(put func(backup.Line) error) error {
			if err := b.putLogs(tx, key, total, put); err != nil {
				return err
			}
			return b.putTrail(tx, put)
		})
	})
	return b, err
}

func (b *Backup) putLogs(tx *txn.Tx, key signer.Key, total int, put func(backup.Line) error) error {
	err := tx.Store.EachEvent(func(e ledger.Event, bodies [][]byte) error {
		line := backup.Line{Event: e.Data}
		for _, body := range bodies {
			line.Bodies = append(line.Bodies, jsontext.Value(body))
		}
		if b.Events++; tx.Opts.Progress != nil && b.Events%256 == 0 {
			tx.Opts.Progress(int64(b.Events), int64(total))
		}
		return put(line)
	})
	if err != nil {
		return err
	}
	heads, err := tx.Store.Heads()
	for i := 0; i < len(heads) && err == nil; i++ {
		h := heads[i]
		if h.Key == "" {
			h.Key = key.Public()
			h.Sig, _ = key.Sign(tx.Ctx, h.Statement())
		}
		err = put(backup.Line{Head: &backup.Head{Log: h.Log, Seq: h.Seq, Hash: h.Hash, Key: h.Key, Sig: h.Sig}})
	}
	return err
}

func (b *Backup) putTrail(tx *txn.Tx, put func(backup.Line) error) error {
	sessions, err := tx.Store.Sessions()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		steps, err := tx.Store.Steps(s.N)
		if err == nil {
			err = put(backup.Line{Session: &backup.Session{Session: s.Session, Task: s.Task, Seen: s.Seen}})
		}
		for i := 0; i < len(steps) && err == nil; i++ {
			err = put(backup.Line{Step: &steps[i]})
		}
		if b.Sessions++; err != nil {
			return err
		}
	}
	return nil
}
