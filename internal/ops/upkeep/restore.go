package upkeep

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// RestoreOptions say how to open a backup.
type RestoreOptions struct {
	// Identity is the file of a private key of age or SSH that it was encrypted for.
	Identity string
	// Passphrase is called if the backup, or that key, needs one.
	Passphrase func() (string, error)
	// Signer is as in [transfer.ImportOptions].
	Signer string
}

// Restore merges a backup into the ledger with nothing changed: all of it, or on
// any error none. It is for a person only, since it brings people's verdicts. A
// clone that has no ledger yet also takes the backup's key.
func Restore(ctx context.Context, l *txn.Ledger, r io.Reader, opts RestoreOptions) (Backup, error) {
	if !l.Actor.Person {
		return Backup{}, ledger.NeedsPerson("restore a backup")
	}
	unlock := backup.Unlock{Passphrase: opts.Passphrase}
	if unlock.Passphrase == nil {
		unlock.Passphrase = func() (string, error) { return "", ledger.Refusedf("it is encrypted, and needs a passphrase") }
	}
	var err error
	if opts.Identity != "" {
		if unlock.Identity, err = os.ReadFile(l.Abs(opts.Identity)); err != nil {
			return Backup{}, err
		}
	}
	file, err := backup.Open(r, unlock)
	if err == nil {
		err = entries.CheckSigner(l, file.Signer.Fingerprint(), opts.Signer)
	}
	if err != nil {
		return Backup{}, err
	}
	re := &restoring{file: file, Backup: Backup{Signer: file.Signer.Fingerprint()}}
	if err := l.Write(ctx, re.run); err != nil {
		return Backup{}, err
	}
	if file.Key != "" {
		re.Key = adopt(l, file.Key, re.before == 0)
	}
	return re.Backup, nil
}

// adopt makes a backup's key the clone's, unless that has signed for a ledger.
func adopt(l *txn.Ledger, private string, empty bool) bool {
	key, err := signer.Parse([]byte(private))
	if err == nil {
		own, ownErr := signer.Load(l.StoreDir)
		if ownErr == nil && !empty && own.Public() != key.Public() {
			l.Notify("this clone has a ledger and a key of its own, so it keeps that key")
			return false
		}
		err = key.Install(l.StoreDir)
	}
	if err != nil {
		l.Notify("the backup's key was not restored: %v", err)
	}
	return err == nil
}

// A restoring is a restore in progress. Events are merged in batches and sessions
// one by one, so it holds little of the file at a time.
type restoring struct {
	*txn.Tx
	Backup
	file   *backup.Reader
	before int // events in the ledger

	events  []ledger.Event
	bodies  [][]byte
	session *backup.Session
	steps   []trail.Step
	erased  []string // texts that either side has redacted, and the other's trail may hold
}

func (re *restoring) run(tx *txn.Tx) (err error) {
	re.Tx = tx
	if re.before, err = tx.Store.Events(); err != nil {
		return err
	}
	for err == nil {
		var line backup.Line
		if line, err = re.file.Next(); err == nil {
			err = re.take(line)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if err := cmp.Or(re.mergeEvents(), re.mergeSession()); err != nil {
		return err
	}
	for branch, task := range re.file.Tasks {
		had, err := tx.Store.CurrentTask(tx.Tree.Root, branch)
		if err == nil && had == "" {
			err = tx.Store.SetCurrentTask(tx.Tree.Root, branch, task)
		}
		if err != nil {
			return err
		}
	}
	if len(re.erased) > 0 {
		if err := tx.Store.EraseFromTrail(re.erased); err != nil {
			return err
		}
	}
	after, err := tx.Store.Events()
	re.Events = after - re.before
	return err
}

func (re *restoring) take(line backup.Line) error {
	if line.Event != nil {
		e, err := ledger.ParseEvent(line.Event)
		if err != nil {
			return re.file.Damaged()
		}
		re.events = append(re.events, e)
		for _, body := range line.Bodies {
			re.bodies = append(re.bodies, body)
		}
		if len(re.events) < 1000 {
			return nil
		}
	}
	switch err := re.mergeEvents(); {
	case err != nil:
		return err
	case line.Head != nil:
		return re.takeHead(*line.Head)
	case line.Session != nil:
		err := re.mergeSession()
		re.session, re.steps = line.Session, nil
		return err
	case line.Step != nil && (re.session == nil || line.Step.Seq <= txn.LastSeq(re.steps)):
		return re.file.Damaged()
	case line.Step != nil:
		re.steps = append(re.steps, *line.Step)
	}
	return nil
}

func (re *restoring) mergeEvents() error {
	if len(re.events) == 0 {
		return nil
	}
	// Only a ledger that had entries can disagree with the backup on a redaction.
	erased, err := syncer.Merge(re.Tx, re.events, re.bodies, re.before > 0)
	re.events, re.bodies, re.erased = nil, nil, append(re.erased, erased...)
	return err
}

func (re *restoring) takeHead(h backup.Head) error {
	head := ledger.Head{Log: h.Log, Seq: h.Seq, Hash: h.Hash}
	reached, err := re.Store.HasEvent(h.Hash)
	if err != nil || !reached || !h.Key.Verifies(head.Statement(), h.Sig) {
		return cmp.Or(err, re.file.Damaged())
	}
	return re.Store.AddHead(ledger.SignedHead{Head: head, Key: h.Key, Sig: h.Sig})
}

// mergeSession keeps the longer trail of a session, and any erasure in either.
func (re *restoring) mergeSession() error {
	if re.session == nil {
		return nil
	}
	had, known, err := re.Store.Session(re.session.Key())
	if err != nil {
		return err
	}
	steps, err := re.Store.Steps(had.N)
	if err != nil {
		return err
	}
	for _, own := range steps {
		switch i, both := slices.BinarySearchFunc(re.steps, own.Seq, func(s trail.Step, seq int) int { return s.Seq - seq }); {
		case !both:
		case re.steps[i].Kind == trail.Erased:
			if _, err := re.Store.EraseStep(had.N, own); err != nil {
				return err
			}
			had.Revision++
		case strings.Contains(own.Words(), secret.Marker): // perhaps by baton redact
			re.steps[i] = own
		}
	}
	if longer := len(re.steps) > len(steps); longer || !known {
		re.Sessions++
		if had.Session = re.session.Session; longer {
			_, err = re.Store.SaveTrail(had, re.steps, max(txn.LastSeq(re.steps), txn.LastSeq(steps)))
		}
	}
	if err != nil || had.Task != "" {
		return err
	}
	return re.Store.Bind(re.session.Session, re.session.Task, re.session.Seen)
}
