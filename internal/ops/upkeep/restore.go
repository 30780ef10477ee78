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
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/archive"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// RestoreOptions say how to open a backup.
type RestoreOptions struct {
	// Identity is the file of a private key of age or SSH that it was encrypted for.
	Identity string
	// Passphrase is called if the backup, or that key, needs one.
	Passphrase func() (string, error)
	// Signer, if set, is who must have signed the backup; see [entries.CheckSigner].
	Signer string
}

// Restore merges a backup into the ledger exactly as it was recorded: all of it, or on any
// error none. It is for a person only, since it brings people's verdicts. A clone that has
// no ledger yet also takes the backup's key.
func Restore(ctx context.Context, l *txn.Ledger, in io.Reader, opts RestoreOptions) (Backup, error) {
	if !l.Actor.Person {
		return Backup{}, ledger.NeedsPerson("restore a backup")
	}
	file, err := openBackup(l, in, opts)
	if err != nil {
		return Backup{}, err
	}
	fingerprint := file.Signer.Fingerprint()
	if err := entries.CheckSigner(l, fingerprint, opts.Signer); err != nil {
		return Backup{}, err
	}
	r := &restorer{file: file, result: Backup{Signer: fingerprint}}
	if err := l.Write(ctx, r.run); err != nil {
		return Backup{}, err
	}
	if file.Key != "" {
		r.result.Key, err = adoptKey(l, file.Key, r.eventsBefore == 0)
		if err != nil { // the ledger is restored all the same
			l.Notify("the backup's key was not restored: %v", err)
		}
	}
	return r.result, erasing.FromFiles(ctx, l)
}

func openBackup(l *txn.Ledger, in io.Reader, opts RestoreOptions) (*backup.Reader, error) {
	unlock := backup.Unlock{Passphrase: opts.Passphrase}
	if unlock.Passphrase == nil {
		unlock.Passphrase = func() (string, error) {
			return "", ledger.Refusedf("it is encrypted, and needs a passphrase")
		}
	}
	if opts.Identity != "" {
		identity, err := os.ReadFile(l.Abs(opts.Identity))
		if err != nil {
			return nil, err
		}
		unlock.Identity = identity
	}
	return backup.Open(in, unlock)
}

// adoptKey makes a backup's private key the clone's, and reports whether it did. A clone
// that had a ledger keeps a key of its own, since that may have signed things already.
func adoptKey(l *txn.Ledger, private string, wasEmpty bool) (bool, error) {
	key, err := signer.Parse([]byte(private))
	if err != nil {
		return false, err
	}
	own, err := signer.Load(l.StoreDir)
	hasOther := err == nil && own.Public() != key.Public()
	if hasOther && !wasEmpty {
		l.Notify("this clone has a ledger and a key of its own, so it keeps that key")
		return false, nil
	}
	if err := key.Install(l.StoreDir); err != nil {
		return false, err
	}
	return true, nil
}

// A restorer holds the state of one restore. Events are merged in batches and sessions
// one by one, so it holds little of the file at a time.
type restorer struct {
	tx           *txn.Tx
	file         *backup.Reader
	result       Backup
	eventsBefore int // how many the ledger had

	// What has been read and not yet merged.
	events  []ledger.Event
	bodies  [][]byte
	session *backup.Session
	steps   []trail.Step

	erased []string // texts that either side has redacted, and the other's trail may hold
}

// eventBatch is how many events are merged at a time.
const eventBatch = 1000

func (r *restorer) run(tx *txn.Tx) (err error) {
	r.tx = tx
	r.eventsBefore, err = tx.Store.Events()
	if err != nil {
		return err
	}
	if err := place.DropCache(tx.StoreDir); err != nil {
		return err
	}
	if err := tx.Store.AddMarks(r.file.Erased); err != nil {
		return err
	}
	if err := recalling.AddVerdicts(tx, r.file.Verdicts); err != nil {
		return err
	}
	if err := recalling.AddStrikes(tx, r.file.Strikes); err != nil {
		return err
	}
	if err := tx.Store.AddErasedDigests(r.file.ErasedDigests); err != nil {
		return err
	}
	if err := r.mergeFile(); err != nil {
		return err
	}
	if err := r.restoreCurrentTasks(); err != nil {
		return err
	}
	if err := r.restoreNames(); err != nil {
		return err
	}
	if len(r.erased) > 0 {
		if err := tx.Store.EraseFromTrail(r.erased); err != nil {
			return err
		}
	}
	if err := erasing.FromStore(tx); err != nil { // this clone may hold what the backup's had erased
		return err
	}
	after, err := tx.Store.Events()
	r.result.Events = after - r.eventsBefore
	return err
}

func (r *restorer) mergeFile() error {
	for {
		line, err := r.file.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := r.addLine(line); err != nil {
			return err
		}
	}
	if err := r.mergeEvents(); err != nil {
		return err
	}
	return r.mergeSession()
}

// restoreCurrentTasks gives each branch the backup's current task, unless it has one.
func (r *restorer) restoreCurrentTasks() error {
	root := r.tx.Tree.Root
	for branch, task := range r.file.Tasks {
		current, err := r.tx.Store.CurrentTask(root, branch)
		if err != nil {
			return err
		}
		if current != "" {
			continue
		}
		if err := r.tx.Store.SetCurrentTask(root, branch, task); err != nil {
			return err
		}
	}
	return nil
}

// restoreNames gives each task the name that it has in the backup, unless it was renamed here or the name is taken.
func (r *restorer) restoreNames() error {
	given, err := r.tx.GivenNames()
	if err != nil {
		return err
	}
	for task, name := range r.file.Names {
		if given[task] != "" {
			continue
		}
		if err := r.tx.Rename(task, name); err != nil && !errors.Is(err, ledger.ErrRefused) {
			return err
		}
	}
	return nil
}

func (r *restorer) addLine(line backup.Line) error {
	if line.Event != nil {
		return r.addEvent(line)
	}
	// Heads and sessions refer to the events before them.
	if err := r.mergeEvents(); err != nil {
		return err
	}
	switch {
	case line.Head != nil:
		return r.addHead(*line.Head)
	case line.Session != nil:
		if err := r.mergeSession(); err != nil {
			return err
		}
		r.session, r.steps = line.Session, nil
	case line.Step != nil:
		if r.session == nil || line.Step.Seq <= txn.LastSeq(r.steps) {
			return r.file.Damaged()
		}
		r.steps = append(r.steps, *line.Step)
	}
	return nil
}

func (r *restorer) addEvent(line backup.Line) error {
	e, err := ledger.ParseEvent(line.Event)
	if err != nil {
		return r.file.Damaged()
	}
	r.events = append(r.events, e)
	for _, body := range line.Bodies {
		r.bodies = append(r.bodies, body)
	}
	if len(r.events) < eventBatch {
		return nil
	}
	return r.mergeEvents()
}

// addHead stores the signed head of a log, whose events must have been merged.
func (r *restorer) addHead(h backup.Head) error {
	head := ledger.Head{Log: h.Log, Seq: h.Seq, Hash: h.Hash}
	reached, err := r.tx.Store.HasEvent(h.Hash)
	if err != nil {
		return err
	}
	if !reached || !h.Key.Verifies(head.Statement(), h.Sig) {
		return r.file.Damaged()
	}
	return r.tx.Store.AddHead(ledger.SignedHead{Head: head, Key: h.Key, Sig: h.Sig})
}

func (r *restorer) mergeEvents() error {
	if len(r.events) == 0 {
		return nil
	}
	// Only a ledger that had entries can disagree with the backup on a redaction.
	erased, err := syncer.Merge(r.tx, r.events, r.bodies, r.eventsBefore > 0)
	if err != nil {
		return err
	}
	r.erased = append(r.erased, erased...)
	r.events, r.bodies = nil, nil
	return nil
}

// mergeSession keeps the longer trail of a session, and any erasure in either.
func (r *restorer) mergeSession() error {
	if r.session == nil {
		return nil
	}
	stored, known, err := r.tx.Store.Session(r.session.Key())
	if err != nil {
		return err
	}
	if stored.Forgotten || r.session.Forgotten {
		stored.Client, stored.ID = r.session.Client, r.session.ID
		return r.tx.Store.Forget(stored)
	}
	own, err := r.tx.Store.Steps(stored.N)
	if err != nil {
		return err
	}
	if err := r.mergeErasures(&stored, own); err != nil {
		return err
	}
	longer := len(r.steps) > len(own)
	if longer || !known {
		r.result.Sessions++
	}
	if longer {
		stored.Session = r.session.Session
		if err := r.saveSteps(stored, own); err != nil {
			return err
		}
	}
	if stored.Task != "" {
		return nil
	}
	return r.tx.Store.Bind(r.session.Session, r.session.Task, r.session.Seen)
}

// saveSteps stores the backup's steps of a session. Those of one that is new here and has no task are archived.
func (r *restorer) saveSteps(stored store.StoredSession, own []trail.Step) error {
	isWhole := txn.LastSeq(r.steps) == len(r.steps) && len(r.steps) <= store.MostArchived
	isErased := func(s trail.Step) bool { return s.Kind == trail.Erased }
	if stored.N != 0 || r.session.Task != "" || !isWhole || slices.ContainsFunc(r.steps, isErased) {
		_, err := r.tx.Store.SaveTrail(stored, r.steps, max(txn.LastSeq(r.steps), txn.LastSeq(own)))
		return err
	}
	trail.Conceal(r.steps, r.tx.Secrets.Known())
	steps, err := r.tx.Store.WithoutErased(r.steps)
	if err != nil {
		return err
	}
	packed, err := archive.Pack(steps)
	if err != nil {
		return err
	}
	n, err := r.tx.Store.Archive(stored, packed)
	if err != nil {
		return err
	}
	return r.tx.Store.Past().Outdate(n, 1)
}

// mergeErasures erases the stored steps that are erased in the backup, and puts the stored
// steps that have had text removed in the place of the backup's.
func (r *restorer) mergeErasures(stored *store.StoredSession, own []trail.Step) error {
	bySeq := func(s trail.Step, seq int) int { return cmp.Compare(s.Seq, seq) }
	for _, step := range own {
		i, inBackup := slices.BinarySearchFunc(r.steps, step.Seq, bySeq)
		if !inBackup {
			continue
		}
		switch {
		case r.steps[i].Kind == trail.Erased:
			if _, err := r.tx.Store.EraseStep(stored.N, step); err != nil {
				return err
			}
			stored.Revision++ // as the erasure did in the store
		case step.Kind == trail.Erased, strings.Contains(step.Words(), secret.Marker): // perhaps by baton redact
			r.steps[i] = step
		}
	}
	return nil
}
