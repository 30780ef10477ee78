package upkeep

import (
	"context"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/outfile"
)

// BackupOptions say who can read a backup. With neither it is not encrypted, and
// does not carry the clone's key.
type BackupOptions struct {
	Recipients []string // public keys of age or SSH
	Passphrase string
}

// A Backup says what a backup holds, or what [Restore] took from it.
type Backup struct {
	Events   int    `json:"events"`   // of a restore: only the new ones
	Sessions int    `json:"sessions"` // of the trail
	Signer   string `json:"signer"`   // the fingerprint of the clone's key
	Key      bool   `json:"has_key"`  // it carries that key itself, or a restore made that this clone's
}

// BackupTo is [WriteBackup] to a file. After an error the file is as it was. It refuses
// to replace a file that does not look like a backup.
func BackupTo(ctx context.Context, l *txn.Ledger, path string, opts BackupOptions) (b Backup, err error) {
	path = l.Abs(path)
	if err := outfile.CheckOutside(path, l.StoreDir); err != nil {
		return b, err
	}
	if err := outfile.CheckOurs(path, "a backup", backup.Looks); err != nil {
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
		if err != nil {
			return err
		}
		sessions, err := tx.Store.LatestSessions(time.Time{}, 1)
		if err != nil {
			return err
		}
		if total+len(sessions) == 0 {
			return ledger.NotFoundf("there is no ledger in %s to back up", l.StoreDir)
		}
		key, err := signer.Own(l.StoreDir)
		if err != nil {
			return store.Explain(l.StoreDir, err)
		}
		b.Signer = key.Public().Fingerprint()
		b.Key = len(lock) > 0
		header, err := headerOf(tx)
		if err != nil {
			return err
		}
		return backup.Write(w, header, key, lock, func(put func(backup.Line) error) error {
			if err := b.putEvents(tx, total, put); err != nil {
				return err
			}
			if err := putHeads(tx, key, put); err != nil {
				return err
			}
			return b.putTrail(tx, put)
		})
	})
	return b, err
}

// headerOf returns what a backup says of the clone, besides its events and its trail.
func headerOf(tx *txn.Tx) (h backup.Header, err error) {
	h.Time = tx.Now.UTC()
	h.Tasks, err = tx.Store.CurrentTasks(tx.Tree.Root)
	if err != nil {
		return h, err
	}
	h.Names, err = tx.GivenNames()
	if err != nil {
		return h, err
	}
	erased, err := tx.Store.Erased()
	if err != nil {
		return h, err
	}
	h.Erased = erased.Marks()
	h.Verdicts, err = recalling.Verdicts(tx)
	if err != nil {
		return h, err
	}
	h.Strikes, err = recalling.Strikes(tx)
	if err != nil {
		return h, err
	}
	h.ErasedDigests, err = tx.Store.ErasedDigests()
	return h, err
}

// putEvents writes and counts every event. Total is their number, for reporting progress.
func (b *Backup) putEvents(tx *txn.Tx, total int, put func(backup.Line) error) error {
	return tx.Store.EachEvent(func(e ledger.Event, bodies [][]byte) error {
		line := backup.Line{Event: e.Data}
		for _, body := range bodies {
			line.Bodies = append(line.Bodies, jsontext.Value(body))
		}
		b.Events++
		if tx.Opts.Progress != nil && b.Events%256 == 0 {
			tx.Opts.Progress(int64(b.Events), int64(total))
		}
		return put(line)
	})
}

// putHeads writes the head of each log. It signs with key those that are not signed yet.
func putHeads(tx *txn.Tx, key signer.Key, put func(backup.Line) error) error {
	heads, err := tx.Store.Heads()
	if err != nil {
		return err
	}
	for _, h := range heads {
		if h.Key == "" {
			h.Key = key.Public()
			h.Sig, err = key.Sign(tx.Ctx, h.Statement())
			if err != nil {
				return err
			}
		}
		head := backup.Head{Log: h.Log, Seq: h.Seq, Hash: h.Hash, Key: h.Key, Sig: h.Sig}
		if err := put(backup.Line{Head: &head}); err != nil {
			return err
		}
	}
	return nil
}

// putTrail writes and counts the sessions, each followed by its steps.
func (b *Backup) putTrail(tx *txn.Tx, put func(backup.Line) error) error {
	sessions, err := tx.Store.Sessions()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		steps, err := tx.Store.Steps(s.N)
		if err != nil {
			return err
		}
		session := backup.Session{Session: s.Session, Task: s.Task, Seen: s.Seen}
		if err := put(backup.Line{Session: &session}); err != nil {
			return err
		}
		for i := range steps {
			if err := put(backup.Line{Step: &steps[i]}); err != nil {
				return err
			}
		}
		b.Sessions++
	}
	return nil
}
