package ops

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

// A change is a write that can wait in the spool. Its exported fields are stored,
// so they must be free of secrets, and Apply must trust none of them.
type change interface {
	// SpoolName returns the name under which a request stores it, which must never change.
	SpoolName() string
	Apply(*op) error
}

// A ChangeList returns a new, empty value of each kind of change. Any call may find
// any kind in the spool, so a ledger is given all of them when it is opened.
type ChangeList func() []change

// decode reads the one change of a request.
func (list ChangeList) decode(stored map[string]jsontext.Value) (change, error) {
	for _, c := range list() {
		if data := stored[c.SpoolName()]; data.Kind() != 'n' && data != nil {
			return c, json.Unmarshal(data, c)
		}
	}
	return unknownChange{}, nil
}

type unknownChange struct{}

func (unknownChange) SpoolName() string { return "" }

func (unknownChange) Apply(*op) error {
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

	change change
	file   string
	err    error // why it cannot be carried out
}

// encode returns the request for a change, as it is stored.
func (r *request) encode(c change) ([]byte, error) {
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

// submit makes a change, and then calls report in the same transaction. If an
// agent may not write to the ledger, the change is tried on a copy and queued.
func (l *Ledger) submit(ctx context.Context, in transaction, c change, report func(*op) error) (queued bool, err error) {
	err = in(ctx, func(o *op) error {
		if err := c.Apply(o); err != nil {
			return err
		}
		return report(o)
	})
	if !errors.Is(err, store.ErrReadOnly) || l.actor.Person || l.host != nil {
		return false, err
	}
	denied := err
	err = l.preview(ctx, l.waiting(ctx), func(o *op) error {
		r := &request{
			Version: requestVersion, ID: store.Nonce(), Time: o.now, Store: l.dir, Client: l.actor.Client, Session: l.actor.Session,
			Task: secret.Redact(o.namedTask()), Handoff: identifier(l.env.Get(handoffVar)), Branch: l.tree.Branch, Commit: l.tree.Commit,
		}
		o.request = r.ID
		if err := c.Apply(o); err != nil {
			return err
		}
		data, err := r.encode(c)
		if err != nil || l.tree.Tracks(ctx, spool.Folder) {
			return cmp.Or(err, fmt.Errorf("%w; nothing can be queued either, because git tracks %s", denied, spool.Folder))
		}
		if err := report(o); err != nil {
			return err
		}
		if spool.In(l.tree.Root).Put(r.ID, r.Time, data) != nil {
			return denied
		}
		o.note("queued: the ledger cannot be written from here, so this waits in %s for the next baton call outside the sandbox", spool.Folder)
		return nil
	})
	return err == nil, err
}

// waiting returns the requests in the spool that are for this ledger. A spool
// that git tracks came with the repository, from anybody, and has none.
func (l *Ledger) waiting(ctx context.Context) []*request {
	folder := spool.In(l.tree.Root)
	names := folder.Names()
	if len(names) == 0 || l.tree.Tracks(ctx, spool.Folder) {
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
		case r.Store != l.dir:
			r.err = ledger.Invalidf("it is for the ledger in %s", r.Store)
		}
		// What a later baton wrote, or one with another BATON_DIR, is left to it.
		if r.Version <= requestVersion && (r.Store == l.dir || r.Store == "" || !store.Exists(r.Store) && l.env.Get("BATON_DIR") == "") {
			requests = append(requests, r)
		}
	}
	return requests
}

// drain carries out the requests that wait, and returns them if it cannot. They
// are deleted only after the commit, and one that comes again changes nothing.
func (l *Ledger) drain(ctx context.Context) []*request {
	requests := l.waiting(ctx)
	if len(requests) == 0 || l.transact(ctx, store.Write, func(o *op) error { return o.replay(requests) }) != nil {
		return requests
	}
	folder := spool.In(l.tree.Root)
	for _, r := range requests {
		if r.err == nil {
			folder.Remove(r.file)
		} else if path, err := folder.SetAside(r.file); err == nil {
			l.notify("a queued write was not made: %v; it is kept in %s", r.err, path)
		}
	}
	return nil
}

// preview calls fn on the ledger as it will be after requests.
func (l *Ledger) preview(ctx context.Context, requests []*request, fn func(*op) error) error {
	return l.transact(ctx, store.Preview, func(o *op) error {
		if err := o.replay(requests); err != nil {
			return err
		}
		return fn(o)
	})
}

// replay makes each change as the agent that asked for it, whoever is calling.
func (o *op) replay(requests []*request) error {
	for _, r := range requests {
		if r.err != nil {
			continue
		}
		sender := *o.Ledger
		sender.actor = ledger.Actor{Client: identifier(r.Client), Session: identifier(r.Session)}
		sender.opts.Task, sender.opts.Progress, sender.tree.Branch, sender.tree.Commit = r.Task, nil, r.Branch, r.Commit
		sender.env = append(slices.Clone(o.env), "BATON_TASK=", handoffVar+"="+r.Handoff)
		as := sender.newOp(o.ctx, o.tx, o.now)
		if as.request = r.ID; r.Time.Before(o.now) && r.Time.Unix() > 0 {
			as.now = r.Time
		}
		err := o.tx.Once(r.ID, func() error { return r.change.Apply(as) })
		if err != nil && !errors.Is(err, ledger.ErrInvalid) && !errors.Is(err, ledger.ErrRefused) && !errors.Is(err, ledger.ErrNotFound) {
			return err
		}
		r.err = err
	}
	return nil
}
