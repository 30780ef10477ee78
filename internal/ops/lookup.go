package ops

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// A Detail is an entry with all that is known of it.
type Detail struct {
	Entry
	History    []Event `json:"history,omitempty"`
	Dependents []Link  `json:"dependents,omitempty"` // the entries that rest on it
	// Brief is, for a handoff or a task, its brief with no budget.
	Brief string `json:"brief,omitempty"`
	// Exchanges is, for a session, its requests and replies in order.
	Exchanges []Exchange `json:"exchanges,omitempty"`
}

// An Event is something that happened to an entry.
type Event struct {
	// Action is add, approve, reject, close, reopen or redact; the name of a link:
	// supersedes, because or evidence; or an effect's outcome.
	Action string    `json:"action"`
	Target *Link     `json:"target,omitempty"`
	Why    string    `json:"why,omitempty"`
	Actor  Actor     `json:"actor"`
	Time   time.Time `json:"time"`
	Commit string    `json:"commit,omitempty"`
	Signer string    `json:"signer,omitempty"` // the fingerprint of the reviewer's key that signed it
}

// Show returns the entry, or the session or step of the trail, with the given id.
func (l *Ledger) Show(ctx context.Context, id string) (d Detail, err error) {
	err = l.read(ctx, func(o *op) error {
		if n, seq, ok := store.ParseStepRef(id); ok {
			step, client, err := o.step(n, seq)
			d.Entry = stepEntry(step, client)
			return err
		}
		if n, from, ok := store.ParseSessionRef(id); ok {
			d, err = o.showSession(n, from)
			return err
		}
		if len(id) > 1 && strings.ContainsRune("tT", rune(id[0])) && unicode.IsDigit(rune(id[1])) {
			return ledger.Invalidf("%q is no id of the trail; give a session as t3, a step as t3.41, or the rest from a step on as t3.41-", id)
		}
		r, err := o.tx.Resolve(id)
		if err != nil {
			return err
		}
		if r.Private && (r.Kind.IsAuthored() || r.Kind == ledger.Value) && o.delegated() {
			return ledger.Refusedf("%s is private, and subagents get no private entries", r.Ref)
		}
		d, err = o.detail(r)
		return err
	})
	return d, err
}

func (o *op) detail(r ledger.Record) (d Detail, err error) {
	if d.Entry, err = o.entry(r); err != nil {
		return d, err
	}
	dependents, err := o.tx.Dependents(r.ID)
	if err != nil {
		return d, err
	}
	d.Dependents = linksTo(o.visible(dependents))
	events, err := o.weighedHistory(r.ID)
	if err != nil {
		return d, err
	}
	for _, e := range events {
		event := Event{Action: cmp.Or(string(e.Rel), string(e.Outcome), string(e.Op)), Actor: Actor(e.Actor), Time: e.Time, Commit: e.Commit}
		if e.Actor.Person && e.Signer != "" {
			event.Signer = e.Signer.Fingerprint()
		}
		if event.Why, err = o.tx.Reason(e.Reason); err != nil {
			return d, err
		}
		target, err := o.tx.Lookup(e.Target)
		if err != nil {
			return d, err
		}
		if len(target) > 0 {
			event.Target = &linksTo(target)[0]
		}
		d.History = append(d.History, event)
	}
	if r.Kind.HasBrief() && r.Status != ledger.Redacted {
		d.Brief, err = o.wholeBrief(r)
	}
	return d, err
}

// Log returns entries, newest first. With [Options.Task] it returns only that
// task's and the project's. It has no default limit.
func (l *Ledger) Log(ctx context.Context, f Filter) (list []Entry, err error) {
	l.suggestSync(ctx)
	err = l.read(ctx, func(o *op) error {
		q, err := o.taskQuery(f)
		if err == nil {
			list, err = o.entries(o.page(q, f.After))
		}
		return err
	})
	return list, err
}

// Search returns the entries and the steps of the trail that best answer a
// question in any words and script, 20 by default. The kind "trail" keeps it to
// the trail, and [Options.Task] narrows the entries as for [Ledger.Log]. What it
// could not rank or return goes to [Options.Notify].
func (l *Ledger) Search(ctx context.Context, question string, f Filter) (list []Entry, err error) {
	if strings.TrimSpace(question) == "" {
		return nil, ledger.Invalidf("there is nothing to search for; give some words")
	}
	s := store.Search{Question: question, Trail: f.Kind == "trail" || f.Kind+f.Status+f.Authority == "", Limit: cmp.Or(max(f.Limit, 0), 20)}
	err = l.read(ctx, func(o *op) (err error) {
		if f.Kind != "trail" {
			if s.Among, err = o.taskQuery(f); err != nil {
				return err
			}
		}
		if f.Kind == "" {
			s.Among.Kinds = store.Searchable()
		}
		found, err := o.tx.Search(s)
		list = make([]Entry, len(found.Hits))
		for i := 0; i < len(list) && err == nil; i++ {
			if hit := found.Hits[i]; hit.Step != nil {
				list[i] = stepEntry(hit.Step.Step, hit.Step.Client)
			} else {
				list[i], err = o.entry(*hit.Record)
			}
		}
		if found.Bounded {
			o.note("some of these words are so common that only their newest matches were ranked; add a rarer word")
		} else if found.More > 0 {
			o.note("%d more matched less well; add a word to narrow the search", found.More)
		}
		return err
	})
	return list, err
}

// Why returns what explains a file or a folder: the entries that are on it, on
// a folder above it or on a file in it, and then the latest turns of the user
// that led an agent to change it.
func (l *Ledger) Why(ctx context.Context, path string, f Filter) (list []Entry, err error) {
	q, err := f.query()
	if err != nil {
		return nil, err
	}
	rel, err := l.relative(path)
	if err != nil {
		return nil, err
	}
	err = l.read(ctx, func(o *op) error {
		q.Paths, q.Shared = []string{rel}, o.delegated()
		if list, err = o.entries(o.tx.Records(q)); err != nil || f.Kind != "" {
			return err
		}
		turns, err := o.turnsBehind(filepath.ToSlash(filepath.Join(l.tree.Root, rel)))
		list = append(list, turns...)
		return err
	})
	return list, err
}

func (o *op) turnsBehind(path string) ([]Entry, error) {
	const most = 5
	edits, err := o.tx.StepsOn(path, 200)
	if err != nil {
		return nil, err
	}
	var turns []Entry
	for _, edit := range edits {
		s, err := o.session(edit.SessionKey)
		if err != nil || len(turns) == most {
			return turns, err
		}
		for _, step := range slices.Backward(s.steps[:min(edit.Seq, len(s.steps))]) {
			if step.Kind != trail.Turn || step.MidTurn || prose.IsGoAhead(step.Text) || step.At.After(edit.At) {
				continue
			}
			if !slices.ContainsFunc(turns, func(e Entry) bool { return e.ID == step.Ref }) {
				turns = append(turns, stepEntry(step, s.Client))
			}
			break
		}
	}
	return turns, nil
}
