package txn

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn/survey"
)

// A Tx is one operation in progress, within its transaction. It is for one goroutine, and is
// valid only until the function that was given it returns.
type Tx struct {
	*Ledger
	// Ctx is the context of the operation.
	Ctx context.Context
	// Store is the store's transaction. Append events with [Tx.Append], which stamps and signs them.
	Store *store.Tx
	// Now is the time of the operation, which all its events get.
	Now time.Time
	// RequestID is the id of the spooled request that is being carried out, or "".
	RequestID string
	// Notes are the remarks that go to [Options.Notify] if the transaction succeeds.
	Notes []string
	// ErasingString says that entries are being redacted only for a string that they hold.
	ErasingString bool

	// The rest is what the transaction has worked out so far, so that nothing is worked out twice.

	// OwnTask is what [Tx.CurrentTask] returns, or nil until that is known. Set it to choose the task.
	OwnTask *ledger.Record
	// Loaded holds the sessions that [Tx.LoadSession] has loaded, by key.
	Loaded map[string]*Session
	// Proofs holds how each claim is known, by its id. Whatever may change that must clear it.
	Proofs map[ledger.Hash]ledger.Proof
	// Scripts holds the commands that have been parsed.
	Scripts activity.Scripts
	// Survey is the worktree's files.
	Survey *survey.Survey

	unbound       []trail.Session // those of the caller's thread; see [Thread]
	lives         map[ledger.Hash]Life
	found         []agent.Preview // see [Tx.previews]
	tasksByName   map[string]ledger.Record
	callerPreview *agent.Preview
	nonces        int // how many [Tx.Nonce] has returned
	clockChecked  bool
}

func (l *Ledger) newTx(ctx context.Context, storeTx *store.Tx, now time.Time) *Tx {
	storeTx.Conceal(l.Secrets.Known)
	return &Tx{
		Ledger:      l,
		Ctx:         ctx,
		Store:       storeTx,
		Now:         now,
		Loaded:      map[string]*Session{},
		Proofs:      map[ledger.Hash]ledger.Proof{},
		Scripts:     activity.Scripts{},
		Survey:      l.NewSurvey(ctx),
		lives:       map[ledger.Hash]Life{},
		tasksByName: map[string]ledger.Record{},
	}
}

// Note adds a remark for a person, which is passed on only if the transaction succeeds.
// A remark that it has already is not added again.
func (tx *Tx) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(tx.Notes, note) {
		tx.Notes = append(tx.Notes, note)
	}
}

// Nonce returns a value that makes an entry's id unique. It is random, except in a spooled
// request. That gets the same nonces each time it is carried out, so its entries get the ids
// that its sender was told.
func (tx *Tx) Nonce() string {
	tx.nonces++
	if tx.RequestID != "" {
		return ledger.Derive(tx.RequestID, strconv.Itoa(tx.nonces))
	}
	return store.Nonce()
}

// A Transaction runs fn in a transaction. [Ledger.Read], [Ledger.Write] and
// [Ledger.WriteExisting] are the usual ones.
type Transaction func(ctx context.Context, fn func(*Tx) error) error

// Read calls fn on a consistent view of the ledger. It first carries out the requests in the
// spool. If it cannot, fn sees a copy of the ledger on which they were carried out.
func (l *Ledger) Read(ctx context.Context, fn func(*Tx) error) error {
	if l.Host != nil {
		return l.Transact(ctx, l.readHosted, fn)
	}
	if waiting := l.drain(ctx); len(waiting) > 0 {
		return l.TryOnCopy(ctx, waiting, fn)
	}
	if l.held != nil {
		return l.Transact(ctx, l.readHeld, fn)
	}
	return l.Transact(ctx, store.Read, fn)
}

// Write calls fn with the ledger locked, and keeps what it did unless it fails. It first carries
// out the requests in the spool, and it creates the ledger if there is none.
func (l *Ledger) Write(ctx context.Context, fn func(*Tx) error) error {
	if l.Host != nil {
		return l.Transact(ctx, l.writeHosted, fn)
	}
	l = l.Followed()
	if err := l.MayCreate(); err != nil {
		return err
	}
	isNew := !store.Exists(l.StoreDir)
	l.drain(ctx)
	if err := l.Transact(ctx, store.Write, registering(fn)); err != nil {
		return err
	}
	if isNew {
		// Make the clone's key now, since a call in a sandbox could not. If this fails,
		// the first call that needs the key tries again.
		_, _ = signer.Own(l.StoreDir)
		l.enlist()
	}
	return nil
}

// WriteExisting is [Ledger.Write] for an operation on existing entries. With no ledger such an
// operation can only fail, so it runs on an empty one in memory and leaves no files behind.
func (l *Ledger) WriteExisting(ctx context.Context, fn func(*Tx) error) error {
	if l.Host != nil {
		return l.Transact(ctx, l.writeHosted, fn)
	}
	l = l.Followed()
	waiting := l.drain(ctx)
	if len(waiting) == 0 && !store.Exists(l.StoreDir) {
		return l.Transact(ctx, store.Rehearse, fn)
	}
	return l.Transact(ctx, store.Write, registering(fn))
}

// WriteTrail is [Ledger.Write] for steps that can be read again from a transcript.
// Under [Ledger.KeepOpen] it does not wait for the disk.
func (l *Ledger) WriteTrail(ctx context.Context, fn func(*Tx) error) error {
	if l.held == nil || !store.Exists(l.StoreDir) {
		return l.Write(ctx, fn)
	}
	return l.Transact(ctx, l.writeHeld, fn)
}

// A storeTransaction runs fn in a transaction on the store in dir, as [store.Read] does.
type storeTransaction = func(ctx context.Context, dir string, fn func(*store.Tx) error) error

// Transact calls fn within a transaction of the store, such as [store.Read], and passes on its
// notes if it succeeds. It ignores the spool, so most callers want [Ledger.Read] or [Ledger.Write].
func (l *Ledger) Transact(ctx context.Context, in storeTransaction, fn func(*Tx) error) error {
	var tx *Tx
	l = l.Followed()
	err := in(ctx, l.StoreDir, func(storeTx *store.Tx) error {
		if l.Followed() != l { // while this call waited for the lock
			return errCarried
		}
		tx = l.newTx(ctx, storeTx, time.Now())
		if err := tx.inheritErasures(); err != nil {
			return err
		}
		return fn(tx)
	})
	if tx == nil && l.Followed() != l {
		return l.Transact(ctx, in, fn)
	}
	if err != nil {
		return err
	}
	tx.noteKeptOut()
	for _, note := range tx.Notes {
		l.Notify("%s", note)
	}
	return nil
}

func (l *Ledger) readHeld(ctx context.Context, dir string, fn func(*store.Tx) error) error {
	if dir != l.StoreDir { // see [Ledger.Followed]
		return store.Read(ctx, dir, fn)
	}
	return l.held.Read(ctx, fn)
}

func (l *Ledger) writeHeld(ctx context.Context, dir string, fn func(*store.Tx) error) error {
	if dir != l.StoreDir {
		return store.Write(ctx, dir, fn)
	}
	return l.held.WriteUnsynced(ctx, fn)
}
