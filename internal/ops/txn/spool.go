package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/store"
)

// A Change is a write that can wait in the spool. Its exported fields are stored,
// so they must be free of secrets, and Apply must trust none of them.
type Change interface {
	// SpoolName returns the name under which a request stores it, which must never change.
	SpoolName() string
	Apply(*Tx) error
}

// A ChangeList returns a new, empty value of each kind of change. Any call may find
// any kind in the spool, so a ledger is given all of them when it is opened.
type ChangeList func() []Change

// decode reads the one change of a request.
func (list ChangeList) decode(stored map[string]jsontext.Value) (Change, error) {
	for _, c := range list() {
		if data := stored[c.SpoolName()]; data.Kind() != 'n' && data != nil {
			return c, json.Unmarshal(data, c)
		}
	}
	return unknownChange{}, nil
}

type unknownChange struct{}

func (unknownChange) SpoolName() string { return "" }

func (unknownChange) Apply(*Tx) error {
	return ledger.Invalidf("it asks for nothing that this baton knows")
}

const requestVersion = 1

// A request is a change in the spool, and what is needed to make it as its
// sender would have.
type request struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Store   string    `json:"store"` // it is for this ledger, and for no copy of the files elsewhere
	Client  string    `json:"client,omitempty"`
	Session string    `json:"session,omitempty"`
	Task    string    `json:"task,omitempty"`
	Handoff string    `json:"handoff,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Commit  string    `json:"commit,omitempty"`
	// Change has one member, which is named for the kind of change.
	Change map[string]jsontext.Value `json:"change"`

	change Change
	file   string
	err    error // why it cannot be carried out
}

// encode returns the request for a change, as it is stored.
func (r *request) encode(c Change) ([]byte, error) {
	data, err := json.Marshal(c, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	r.Change = map[string]jsontext.Value{c.SpoolName(): data}
	return json.Marshal(r, jsontext.AllowInvalidUTF8(true))
}

// decode reads a stored request, and reports whether it is well formed.
func (r *request) decode(data []byte, changes ChangeList) bool {
	if jsonl.TooDeep(data) || json.Unmarshal(data, r) != nil {
		return false
	}
	c, err := changes.decode(r.Change)
	r.change = c
	return err == nil && ledger.IsHex(r.ID) && (r.Commit == "" || ledger.IsHex(r.Commit))
}

// Submit makes a change, and then calls report in the same transaction. If an
// agent may not write to the ledger, the change is tried on a copy and queued.
func (l *Ledger) Submit(ctx context.Context, in Transaction, c Change, report func(*Tx) error) (queued bool, err error) {
	err = in(ctx, func(tx *Tx) error {
		if err := c.Apply(tx); err != nil {
			return err
		}
		return report(tx)
	})
	if !errors.Is(err, store.ErrReadOnly) || l.Actor.Person || l.Host != nil {
		return false, err
	}
	denied := err
	err = l.TryOnCopy(ctx, l.WaitingRequests(ctx), func(tx *Tx) error {
		r := &request{
			Version: requestVersion, ID: store.Nonce(), Time: tx.Now, Store: l.StoreDir, Client: l.Actor.Client, Session: l.Actor.Session,
			Task: secret.Redact(tx.NamedTask()), Handoff: Identifier(l.Env.Get(HandoffVar)), Branch: l.Tree.Branch, Commit: l.Tree.Commit,
		}
		tx.RequestID = r.ID
		if err := c.Apply(tx); err != nil {
			return err
		}
		data, err := r.encode(c)
		if err != nil || l.Tree.Tracks(ctx, spool.Folder) {
			return cmp.Or(err, fmt.Errorf("%w; nothing can be queued either, because git tracks %s", denied, spool.Folder))
		}
		if err := report(tx); err != nil {
			return err
		}
		if spool.In(l.Tree.Root).Put(r.ID, r.Time, data) != nil {
			return denied
		}
		tx.Note("queued: the ledger cannot be written from here, so this waits in %s for the next baton call outside the sandbox", spool.Folder)
		return nil
	})
	return err == nil, err
}

// WaitingRequests returns the requests in the spool that are for this ledger. A spool
// that git tracks came with the repository, from anybody, and has none.
func (l *Ledger) WaitingRequests(ctx context.Context) []*request {
	folder := spool.In(l.Tree.Root)
	names := folder.Names()
	if len(names) == 0 || l.Tree.Tracks(ctx, spool.Folder) {
		return nil
	}
	var requests []*request
	for _, name := range names {
		data, err := folder.Read(name)
		r := &request{file: name}
		switch {
		case err != nil: // another process has just taken it
			continue
		case !r.decode(data, l.changes):
			r.err = ledger.Invalidf("it is not a request of baton's")
		case r.Store != l.StoreDir:
			r.err = ledger.Invalidf("it is for the ledger in %s", r.Store)
		}
		// What a later baton wrote, or one with another BATON_DIR, is left to it.
		if r.Version <= requestVersion && (r.Store == l.StoreDir || r.Store == "" || !store.Exists(r.Store) && l.Env.Get("BATON_DIR") == "") {
			requests = append(requests, r)
		}
	}
	return requests
}

// drain carries out the requests that wait, and returns them if it cannot. They
// are deleted only after the commit, and one that comes again changes nothing.
func (l *Ledger) drain(ctx context.Context) []*request {
	requests := l.WaitingRequests(ctx)
	if len(requests) == 0 || l.Transact(ctx, store.Write, func(tx *Tx) error { return tx.replay(requests) }) != nil {
		return requests
	}
	folder := spool.In(l.Tree.Root)
	for _, r := range requests {
		if r.err == nil {
			folder.Remove(r.file)
		} else if path, err := folder.SetAside(r.file); err == nil {
			l.Notify("a queued write was not made: %v; it is kept in %s", r.err, path)
		}
	}
	return nil
}

// TryOnCopy calls fn on the ledger as it will be after requests.
func (l *Ledger) TryOnCopy(ctx context.Context, requests []*request, fn func(*Tx) error) error {
	return l.Transact(ctx, store.Preview, func(tx *Tx) error {
		if err := tx.replay(requests); err != nil {
			return err
		}
		return fn(tx)
	})
}

// replay makes each change as the agent that asked for it, whoever is calling.
func (tx *Tx) replay(requests []*request) error {
	for _, r := range requests {
		if r.err != nil {
			continue
		}
		sender := *tx.Ledger
		sender.Actor = ledger.Actor{Client: Identifier(r.Client), Session: Identifier(r.Session)}
		sender.Opts.Task, sender.Opts.Progress, sender.Tree.Branch, sender.Tree.Commit = r.Task, nil, r.Branch, r.Commit
		sender.Env = append(slices.Clone(tx.Env), "BATON_TASK=", HandoffVar+"="+r.Handoff)
		as := sender.newOp(tx.Ctx, tx.Store, tx.Now)
		if as.RequestID = r.ID; r.Time.Before(tx.Now) && r.Time.Unix() > 0 {
			as.Now = r.Time
		}
		err := tx.Store.Once(r.ID, func() error { return r.change.Apply(as) })
		if err != nil && !errors.Is(err, ledger.ErrInvalid) && !errors.Is(err, ledger.ErrRefused) && !errors.Is(err, ledger.ErrNotFound) {
			return err
		}
		r.err = err
	}
	return nil
}
