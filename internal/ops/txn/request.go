package txn

import (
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

// This file is the form in which the spool stores a change. What one release has queued, every
// later one must carry out: see the fixture in ../testdata/spool.

// A Change is a write that can wait in the spool. Its exported fields are stored as JSON, so they
// must be free of secrets. Anybody who can write to the worktree can write to the spool, so Apply
// must trust none of them.
type Change interface {
	// SpoolName returns the name under which a request stores the change. It must never change.
	SpoolName() string
	// Apply makes the change. It may be called several times, in different transactions.
	Apply(*Tx) error
}

// A ChangeList returns a new, empty value of each kind of change. Any call may find
// any kind in the spool, so a ledger is given all of them when it is opened.
type ChangeList func() []Change

// decode reads the one change of a request.
func (list ChangeList) decode(stored map[string]jsontext.Value) (Change, error) {
	for _, c := range list() {
		if data := stored[c.SpoolName()]; data != nil && data.Kind() != 'n' { // 'n' is null
			return c, json.Unmarshal(data, c)
		}
	}
	return unknownChange{}, nil
}

// An unknownChange stands for a change of no kind that is listed.
type unknownChange struct{}

func (unknownChange) SpoolName() string { return "" }

func (unknownChange) Apply(*Tx) error {
	return ledger.Invalidf("it asks for nothing that this baton knows")
}

const requestVersion = 1

// A Request is a change in the spool, and what is needed to make it as its
// sender would have. Its exported fields are the stored form. Client to Commit describe
// the sender, and like the change they are not trusted.
type Request struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Store   string    `json:"store"` // the ledger that it is for, so that a copy of the worktree does not use it
	Client  string    `json:"client,omitempty"`
	Session string    `json:"session,omitempty"`
	Task    string    `json:"task,omitempty"`
	Handoff string    `json:"handoff,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Commit  string    `json:"commit,omitempty"`
	// Change has one member, which is named for the kind of change.
	Change map[string]jsontext.Value `json:"change"`

	change Change // decoded
	file   spool.File
	err    error // why it cannot be carried out, if it cannot
}

// newRequest returns a request from the caller, with no change yet.
func (tx *Tx) newRequest() *Request {
	return &Request{
		Version: requestVersion,
		ID:      store.Nonce(),
		Time:    tx.Now,
		Store:   tx.StoreDir,
		Client:  tx.Actor.Client,
		Session: tx.Actor.Session,
		Task:    secret.Redact(tx.NamedTask()),
		Handoff: Identifier(tx.Env.Get(HandoffVar)),
		Branch:  tx.Tree.Branch,
		Commit:  tx.Tree.Commit,
	}
}

// asSender returns a Tx, within the same transaction, whose caller is the sender of a request.
// That is always an agent, and has the worktree, task, branch, commit and time of the request.
func (tx *Tx) asSender(r *Request) *Tx {
	sender := tx.As(ledger.Actor{Client: Identifier(r.Client), Session: Identifier(r.Session)})
	sender.Opts.Task = r.Task
	sender.Opts.Progress = nil
	sender.Tree = r.file.Tree
	sender.Tree.Branch = r.Branch
	sender.Tree.Commit = r.Commit
	sender.Env = append(slices.Clone(tx.Env), "BATON_TASK=", HandoffVar+"="+r.Handoff)

	now := tx.Now
	if r.Time.Before(now) && r.Time.Unix() > 0 {
		now = r.Time
	}
	senderTx := sender.newTx(tx.Ctx, tx.Store, now)
	senderTx.RequestID = r.ID
	return senderTx
}

// encode returns the request for a change, as it is stored.
func (r *Request) encode(c Change) ([]byte, error) {
	data, err := json.Marshal(c, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	r.Change = map[string]jsontext.Value{c.SpoolName(): data}
	return json.Marshal(r, jsontext.AllowInvalidUTF8(true))
}

// decode reads a stored request, and reports whether it is well formed.
func (r *Request) decode(data []byte, changes ChangeList) bool {
	if jsonl.TooDeep(data) {
		return false
	}
	if err := json.Unmarshal(data, r); err != nil {
		return false
	}
	change, err := changes.decode(r.Change)
	if err != nil {
		return false
	}
	r.change = change
	return ledger.IsHex(r.ID) && (r.Commit == "" || ledger.IsHex(r.Commit))
}
