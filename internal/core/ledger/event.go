package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/pubkey"
)

// Version is the latest event format. This package folds all up to it, and writes each event in the
// earliest that can say it, so that clones can upgrade one at a time.
const Version = 2

// maxNumber is the largest integer that RFC 8785 carries exactly.
const maxNumber = 1<<53 - 1

// An Op is what an event does.
type Op string

// The operations.
const (
	OpAdd     Op = "add"
	OpLink    Op = "link"
	OpApprove Op = "approve"
	OpReject  Op = "reject"
	OpClose   Op = "close"
	OpReopen  Op = "reopen"
	OpRedact  Op = "redact"
	OpPolicy  Op = "policy"
	OpSettle  Op = "settle"

	OpReviewers Op = "reviewers"
	OpKeep      Op = "keep" // see [PlanKeep]
)

// A Rel is the meaning of a link from one entry to another.
type Rel string

// The relations.
const (
	Supersedes Rel = "supersedes"
	Because    Rel = "because"
	Evidence   Rel = "evidence"
)

func (r Rel) valid() bool { return r == Supersedes || r == Because || r == Evidence }

// An Actor is who caused an event.
type Actor struct {
	Person  bool   `json:"person,omitzero"`
	Client  string `json:"client,omitempty"`
	Model   string `json:"model,omitempty"`
	Session string `json:"session,omitempty"`
}

// An Origin is what an imported file says of an entry. It is shown and gives
// no authority.
type Origin struct {
	Signer    string    `json:"signer,omitempty"` // a key's fingerprint; "" if the file was not signed
	Authority Authority `json:"authority,omitempty"`
	Actor     Actor     `json:"actor,omitzero"`
	Time      time.Time `json:"time,omitzero"`
	// Format is that of another system's file, and File is a digest of its path. The
	// path itself is the reason of the add, which can be erased.
	Format string `json:"format,omitempty"`
	File   Hash   `json:"file,omitempty"`
}

// Phrase returns "imported", with the format if there is one. That may have come from
// another clone, so it is shown only if it is one short word.
func (o Origin) Phrase() string {
	if o.Format == "" || len(o.Format) > 16 || strings.Trim(o.Format, "abcdefghijklmnopqrstuvwxyz") != "" {
		return "imported"
	}
	return "imported from " + o.Format
}

// A Source is a step of the trail.
type Source struct {
	Session string `json:"session"`
	Step    int    `json:"step"`
}

// A Position places an event in its log and in the order of all events.
// Every format version has these fields.
type Position struct {
	Version int    `json:"v"`
	Log     string `json:"log"`
	Seq     int64  `json:"seq"`
	Prev    Hash   `json:"prev,omitempty"`
	Clock   int64  `json:"clock"`
}

// An Event says who did what to an entry. It holds no free text, so it never
// needs erasing.
type Event struct {
	Position
	Time    time.Time `json:"time"`
	Actor   Actor     `json:"actor"`
	Task    Hash      `json:"task,omitempty"`
	Commit  string    `json:"commit,omitempty"`
	Private bool      `json:"private,omitzero"`

	Op     Op     `json:"op"`
	Entry  Hash   `json:"entry,omitempty"`
	Kind   Kind   `json:"kind,omitempty"`
	Scope  Scope  `json:"scope,omitempty"`
	Quoted bool   `json:"quoted,omitzero"` // add: the text was found in a user's turn
	Rel    Rel    `json:"rel,omitempty"`
	Target Hash   `json:"target,omitempty"`
	Reason Hash   `json:"reason,omitempty"`
	Policy Policy `json:"policy,omitempty"`

	Origin  *Origin `json:"origin,omitempty"` // add: the entry was imported
	Key     Hash    `json:"key,omitempty"`    // add of an effect or a value: the [KeyHash], which outlives a redaction
	Outcome Outcome `json:"outcome,omitempty"`
	Probed  bool    `json:"probed,omitzero"` // settle: baton saw the outcome for itself

	Distilled bool   `json:"distilled,omitzero"` // add: a model drew the entry from a trail
	Source    Source `json:"source,omitzero"`    // add, in the local log: where its quote is

	Redone bool `json:"redone,omitzero"` // a server wrote it again after a restore, without its text

	List   []pubkey.Key `json:"list,omitempty"`   // reviewers: the keys that join
	Unlist []pubkey.Key `json:"unlist,omitempty"` // reviewers: the keys that leave
	// Signer and Sig are a reviewer's signature of the event, or an author's. See
	// [Roster.Statement] and [AuthorsStatement].
	Signer pubkey.Key `json:"signer,omitempty"`
	Sig    []byte     `json:"sig,omitempty"`

	// Refs names the events that this one answers: the closes that a reopen
	// undoes, the links that a reinstating link undoes, the challenges that a
	// verdict settles, the reports of done that an outcome corrects, or the events
	// by people that stay valid after a change of reviewers. Because it names
	// them, it cannot affect events that its writer never saw.
	Refs []Hash `json:"refs,omitempty"`

	// Hash and Data are the event's identity and its stored form. They are
	// set by [Head.Append] and [ParseEvent].
	Hash Hash   `json:"-"`
	Data []byte `json:"-"`

	trust trust // set during a fold
}

// earliestVersion returns the first format that can say e.
func (e Event) earliestVersion() int {
	if e.Scope == Everywhere || e.Rel == Because && len(e.Refs) > 0 {
		return 2
	}
	if e.Op == OpKeep || e.Op == OpSettle && e.Actor.Person && e.Outcome != Done {
		return 2
	}
	return 1
}

// Newer reports whether e is of a later format. Such an event is kept and
// passed on, but only its Position is read and the fold ignores it.
func (e Event) Newer() bool { return e.Version > Version }

// Compare orders events by Lamport clock, then by hash.
func Compare(a, b Event) int {
	return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.Hash, b.Hash))
}

// BodiesOf returns the hashes of the bodies that events name.
func BodiesOf(events []Event) []Hash {
	var hashes []Hash
	for _, e := range events {
		if e.Op == OpAdd {
			hashes = insert(hashes, e.Entry)
		}
		if e.Reason != "" {
			hashes = insert(hashes, e.Reason)
		}
	}
	return hashes
}

// ParseEvent decodes and validates the stored form of an event. Each event
// has exactly one: any other spelling of the same JSON is refused.
func ParseEvent(data []byte) (Event, error) {
	form := jsontext.Value(bytes.Clone(data))
	if err := form.Canonicalize(); err != nil {
		return Event{}, err
	}
	if !bytes.Equal(form, data) {
		return Event{}, errors.New("not in canonical form")
	}
	e := Event{Hash: Sum(data), Data: data}
	if err := json.Unmarshal(data, &e.Position); err != nil {
		return Event{}, err
	}
	if err := e.Position.validate(); err != nil {
		return Event{}, err
	}
	if e.Newer() {
		return e, nil
	}
	if err := json.Unmarshal(data, &e); err != nil {
		return Event{}, err
	}
	return e, e.validate()
}

// IsLog reports whether id has the form of a log's.
func IsLog(id string) bool { return len(id) == 32 && IsHex(id) }

func (p Position) validate() error {
	switch {
	case p.Version < 1:
		return errors.New("no format version")
	case !IsLog(p.Log):
		return errors.New("bad log id")
	case p.Seq < 1 || p.Clock < p.Seq || p.Clock > maxNumber:
		return errors.New("bad sequence number or clock")
	case p.Seq == 1 && p.Prev != "", p.Seq > 1 && !p.Prev.Valid():
		return errors.New("bad link to the previous event")
	}
	return nil
}

func (e Event) validate() error {
	if !e.hashesValid() {
		return errors.New("malformed hash")
	}
	switch e.Op {
	case OpPolicy:
		if e.Entry != "" {
			return errors.New("a policy names no entry")
		}
		_, err := ParsePolicy(string(e.Policy))
		return err
	case OpReviewers:
		badKey := func(k pubkey.Key) bool { return !k.Valid() }
		if e.Entry != "" || e.Private || slices.ContainsFunc(slices.Concat(e.List, e.Unlist), badKey) {
			return errors.New("bad list of reviewers")
		}
		return nil
	case OpAdd:
		if !e.Scope.valid() || e.Scope == Everywhere && !e.Private {
			return errors.New("bad scope")
		}
	case OpLink:
		if !e.Target.Valid() || e.Target == e.Entry || !e.Rel.valid() {
			return errors.New("bad link")
		}
	case OpSettle:
		if !e.Outcome.Valid() {
			return errors.New("bad outcome")
		}
	case OpKeep:
		if !e.Private || e.Version < 2 {
			return errors.New("a keep event is private, and of format 2")
		}
	case OpApprove, OpReject, OpClose, OpReopen, OpRedact:
	default:
		return fmt.Errorf("unknown operation %q", e.Op)
	}
	if !e.Entry.Valid() || e.Kind == "" {
		return errors.New("no entry or kind")
	}
	return nil
}

// hashesValid reports whether the hashes that any event may have are well formed.
func (e Event) hashesValid() bool {
	for _, optional := range []Hash{e.Task, e.Reason, e.Key} {
		if optional != "" && !optional.Valid() {
			return false
		}
	}
	return !slices.ContainsFunc(e.Refs, func(h Hash) bool { return !h.Valid() })
}
