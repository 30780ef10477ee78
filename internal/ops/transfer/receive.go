package transfer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A EnvelopeChange is the import of a handoff from elsewhere: an envelope's contents,
// or a bundle's entries, which have no task yet.
type EnvelopeChange struct {
	Digest   ledger.Hash       `json:"digest"` // of the file, by which a second import is known
	Signer   string            `json:"signer,omitempty"`
	Contents envelope.Contents `json:"contents"`
	Loose    []ledger.Entry    `json:"loose,omitempty"`

	result Imported
	todo   ledger.Hash
}

// receivingEnvelope leaves out of c what must not be stored, even in the spool.
func receivingEnvelope(c envelope.Contents, digest ledger.Hash) (*EnvelopeChange, error) {
	r := &EnvelopeChange{Digest: digest, Signer: c.Signer.Fingerprint()}
	var err error
	r.Contents, err = c.Redacted(time.Now())
	return r, err
}

func (im *importer) receive(ctx context.Context, r *EnvelopeChange) (Imported, error) {
	err := im.commit(ctx, im.Write, r, &r.result, func(tx *txn.Tx) error {
		if r.todo == "" {
			return nil
		}
		todo, err := view.Reload(tx, r.todo)
		r.result.Todo = &todo
		return err
	})
	return r.result, err
}

// A envelopeImport is a receiving in progress.
type envelopeImport struct {
	*txn.Tx
	*EnvelopeChange
	items []envelope.Item
	task  ledger.Record
	todo  ledger.Record               // that the task was delegated for, if it was from here
	local map[ledger.Hash]ledger.Hash // for an item that the ledger has, its id there
	fresh map[ledger.Hash]bool        // the entries that this import added
}

// SpoolName implements [txn.Change].
func (*EnvelopeChange) SpoolName() string { return "receive" }

// Apply implements [txn.Change].
func (r *EnvelopeChange) Apply(tx *txn.Tx) (err error) {
	defer tx.AsAgent()()
	r.result = Imported{}
	c := r.Contents
	if c.Task == "" {
		c, err = r.place(tx)
	}
	if err == nil && tx.RequestID != "" {
		c, err = c.Redacted(tx.Now)
	}
	if err != nil {
		return err
	}
	in := &envelopeImport{Tx: tx, EnvelopeChange: r, items: c.Items, local: map[ledger.Hash]ledger.Hash{}, fresh: map[ledger.Hash]bool{}}
	if err := in.takeTask(c); err != nil {
		return err
	}
	r.result.Task, r.todo = in.task.Text(), in.todo.ID
	handoff := in.handoff(c)
	_, again, err := tx.Store.Record(handoff.ID())
	for _, step := range []func(envelope.Item) error{in.take, in.link, in.withdraw} {
		for i := 0; i < len(c.Items) && err == nil; i++ {
			err = step(c.Items[i])
		}
		if again { // whatever has happened here since stands
			break
		}
	}
	if err == nil && !again {
		err = in.record(handoff, c)
	}
	switch {
	case err != nil:
		return err
	case in.todo.ID != "" && again:
		return nil
	case in.todo.ID != "":
		return in.answer(c)
	}
	return in.join(c)
}

func (in *envelopeImport) takeTask(c envelope.Contents) error {
	it := c.Items[slices.IndexFunc(c.Items, func(it envelope.Item) bool { return it.ID == c.Task })]
	e, err := it.Entry()
	if err != nil {
		return err
	}
	_, known, err := in.Store.Record(it.ID)
	if err == nil && !known {
		add := e.Add(true)
		add.Origin = in.origin(it)
		err = in.Append([]ledger.Event{add}, "", e.Body())
	}
	if err == nil {
		in.task, _, err = in.Store.Record(it.ID)
	}
	if err == nil && e.For != "" {
		in.todo, err = in.delegatedTodo(e.For)
	}
	return err
}

func (in *envelopeImport) origin(it envelope.Item) *ledger.Origin {
	a := it.Actor
	o := &ledger.Origin{
		Signer: in.Signer, Authority: it.Authority,
		Actor: ledger.Actor{Person: a.Person, Client: txn.Identifier(a.Client), Model: txn.Identifier(a.Model), Session: txn.Identifier(a.Session)},
	}
	o.Time = past(in.Tx, it.Time)
	return o
}

// past returns a time that a file gave as an event has it, or zero if it cannot be true.
func past(tx *txn.Tx, t time.Time) time.Time {
	if t.Unix() <= 0 || !t.Before(tx.Now) {
		return time.Time{}
	}
	return t.UTC().Truncate(time.Millisecond)
}

// take adds an item's entry, unless the ledger has it.
func (in *envelopeImport) take(it envelope.Item) error {
	e, err := it.Entry()
	if err != nil || e.Kind == ledger.Task {
		return err
	}
	old, known, err := in.find(e)
	switch {
	case err != nil:
		return err
	case known && old.Status != ledger.Redacted:
		in.local[it.ID] = old.ID
	case !known && !it.CanArrive(e.Kind):
		return nil
	case !known:
		in.local[it.ID], in.fresh[it.ID] = it.ID, true
		a := ledger.Addition{Entry: e, Private: it.Private || e.Kind == ledger.Receipt, Origin: in.origin(it)}
		if _, err := entries.AddResolved(in.Tx, a, in.task); err != nil {
			return err
		}
	}
	switch {
	case e.Kind == ledger.Receipt:
	case !known:
		in.result.Added++
	case it.Status.Live() && !old.Status.Live():
		in.result.Withdrawn++
	default:
		in.result.Unchanged++
	}
	return nil
}

// find also knows the copies that a delegate was given of the task's entries.
func (in *envelopeImport) find(e ledger.Entry) (ledger.Record, bool, error) {
	r, known, err := in.Store.Record(e.ID())
	if err != nil || known || in.todo.ID == "" || e.Scope == ledger.Project {
		return r, known, err
	}
	e.Scope = in.todo.Scope
	return in.Store.Record(e.ID())
}

// link gives an entry the item's links, and an effect its outcome.
func (in *envelopeImport) link(it envelope.Item) error {
	r, known, err := in.Store.Record(in.local[it.ID])
	if err != nil || !known {
		return err
	}
	var a ledger.Addition
	for list, ids := range map[*[]ledger.Record][]ledger.Hash{&a.Supersedes: it.Supersedes, &a.Because: it.Because, &a.Evidence: it.Evidence} {
		for _, id := range ids {
			target, err := in.Store.Lookup(in.local[id])
			if *list = append(*list, target...); err != nil {
				return err
			}
		}
	}
	history, err := in.Store.History(r.ID)
	if err != nil {
		return err
	}
	if err := in.Append(ledger.PlanArrival(r, history, a, it.Outcome), in.task.ID); err != nil {
		return err
	}
	if r.Kind == ledger.Effect && it.Outcome == ledger.Done && in.fresh[r.ID] {
		attempts, err := in.Store.Attempts(r.Key)
		if slices.ContainsFunc(attempts, func(other ledger.Record) bool { return other.ID != r.ID && other.Outcome == ledger.Done }) {
			in.Note("the effect %q was done both here and there, so it has happened more than once", r.Entry.Key)
		}
		return err
	}
	if r.Kind == ledger.Next && it.Status.Live() && r.Status == ledger.Superseded && len(r.ReplacedBy) == 0 {
		return in.restate(r)
	}
	return nil
}

// restate makes an earlier next step the latest again, if the sender went back to
// it knowing of the one that has displaced it here. A new bundle always does.
func (in *envelopeImport) restate(r ledger.Record) error {
	latest, err := in.Store.Replacements(r)
	if err != nil || len(latest) == 0 || len(in.Loose) == 0 && in.local[latest[0].ID] == "" {
		return err
	}
	in.result.Withdrawn, in.result.Added = in.result.Withdrawn-1, in.result.Added+1
	_, err = entries.AddResolved(in.Tx, ledger.Addition{Entry: r.Entry, Restate: true}, in.task)
	return err
}

// withdraw closes what the sender had withdrawn. A rejection is a person's word,
// which a file cannot give, so that too arrives as a close.
func (in *envelopeImport) withdraw(it envelope.Item) error {
	r, known, err := in.Store.Record(in.local[it.ID])
	if err != nil || !known || it.Status.Live() || !r.Status.Live() || !r.Kind.IsAuthored() || it.Status == ledger.Superseded && !in.fresh[r.ID] {
		return err
	}
	why := string(it.Status) + " by the sender"
	if it.Reason != "" {
		why = map[bool]string{false: why + ": "}[it.Status == ledger.Closed] + it.Reason
	}
	_, err = closeOnce(in.Tx, r, why)
	return err
}

// closeOnce closes a live entry on a file's word, unless it was closed before: it has
// then been reopened, or is under review.
func closeOnce(tx *txn.Tx, r ledger.Record, why string) (closed bool, err error) {
	history, err := tx.Store.History(r.ID)
	if err != nil || !r.Status.Live() || slices.ContainsFunc(history, func(e ledger.Event) bool { return e.Op == ledger.OpClose }) {
		return false, err
	}
	return true, entries.ApplyVerdict(tx, r.ID, why, ledger.OpClose)
}

// handoff returns the entry that records this import.
func (in *envelopeImport) handoff(c envelope.Contents) ledger.Entry {
	e := ledger.Entry{
		Kind: ledger.Handoff, Scope: ledger.TaskScope(in.task.ID), Nonce: ledger.Derive("import", string(in.Digest)),
		Text: "Imported from a bundle, which nobody signed",
	}
	if in.Signer != "" {
		e.Text = "Imported from an envelope that " + txn.Identifier(in.Signer) + " signed"
	}
	if c.Trail != nil {
		e.Session = in.sessionOf(c, e).Key()
	}
	return e
}

func (in *envelopeImport) sessionOf(c envelope.Contents, handoff ledger.Entry) trail.Session {
	client, _ := agent.Named(c.Trail.Client)
	return trail.Session{Client: cmp.Or(client.Name, "agent"), ID: "import-" + handoff.Nonce, Role: trail.Imported, First: c.Time, Last: c.Time}
}

// record stores the handoff, and the trail as a session of the task.
func (in *envelopeImport) record(handoff ledger.Entry, c envelope.Contents) error {
	if c.Trail != nil {
		if err := in.saveTrail(in.sessionOf(c, handoff), c); err != nil {
			return err
		}
	}
	add := handoff.Add(true)
	add.Origin = in.origin(envelope.Item{Actor: c.Actor, Time: c.Time})
	return in.Append([]ledger.Event{add}, in.task.ID, handoff.Body())
}

func (in *envelopeImport) saveTrail(s trail.Session, c envelope.Contents) error {
	steps := c.Trail.Local(in.Now)
	if n := len(steps); n > 0 && !steps[0].At.IsZero() {
		s.First, s.Last = steps[0].At, steps[n-1].At
	}
	if s.Last.IsZero() || s.Last.After(in.Now) {
		s.First, s.Last = in.Now, in.Now
	}
	// What was redacted here must not come back as a copy in somebody's trail.
	for _, it := range c.Items {
		r, _, err := in.Store.Record(it.ID)
		if err != nil {
			return err
		}
		if e, _ := it.Entry(); r.Status == ledger.Redacted {
			for i := range steps {
				steps[i] = steps[i].Without(e.DistinctTexts())
			}
		}
	}
	// A trail that was exported from here, with nothing added, says nothing new.
	sessions, err := in.Store.SessionsOf(in.task.ID)
	if err != nil {
		return err
	}
	if _, err := in.Store.SaveTrail(store.StoredSession{Session: s}, steps, len(steps)); err != nil {
		return err
	}
	if slices.ContainsFunc(sessions, func(had store.StoredSession) bool {
		return had.Revision > 0 && had.Last.Equal(s.Last) && had.Role != trail.Imported
	}) {
		return nil
	}
	in.result.Sessions, in.result.Steps = min(len(steps), 1), len(steps)
	return in.Store.Bind(s, in.task.ID, in.Now)
}

func (in *envelopeImport) join(c envelope.Contents) error {
	if c.Finished() && in.task.Status.Live() {
		in.Note("the sender had finished the task; baton task --done finishes it here")
	}
	return joinImported(in.Tx, in.task)
}

// joinImported makes the task the caller's, so that the next brief is of it.
func joinImported(tx *txn.Tx, task ledger.Record) error {
	if !task.Status.Live() {
		tx.Note("the task %s is finished here, and stays so; baton task %s reopens it", task.Text(), task.Ref)
		return nil
	}
	return tx.WorkOn(task)
}
