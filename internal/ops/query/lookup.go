// Package query answers questions about a ledger: show, log, search, status and the data of the pages.
package query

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
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Detail is an entry with all that is known of it.
type Detail struct {
	view.Entry
	History    []Event     `json:"history,omitempty"`
	Dependents []view.Link `json:"dependents,omitempty"` // the entries that rest on it
	// Brief is, for a handoff or a task, its brief with no budget.
	Brief string `json:"brief,omitempty"`
	// Exchanges is, for a session, its requests and replies in order.
	Exchanges []Exchange `json:"exchanges,omitempty"`
}

// An Event is something that happened to an entry.
type Event struct {
	// Action is add, approve, reject, close, reopen or redact; the name of a link:
	// supersedes, because or evidence; or an effect's outcome.
	Action string     `json:"action"`
	Target *view.Link `json:"target,omitempty"`
	Why    string     `json:"why,omitempty"`
	Actor  view.Actor `json:"actor"`
	Time   time.Time  `json:"time"`
	Commit string     `json:"commit,omitempty"`
	Signer string     `json:"signer,omitempty"` // the fingerprint of the reviewer's key that signed it
}

// Show returns the entry, or the session or step of the trail, with the given id.
func Show(ctx context.Context, l *txn.Ledger, id string) (d Detail, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		if n, seq, ok := store.ParseStepRef(id); ok {
			step, client, err := tx.FindStep(n, seq)
			d.Entry = view.StepEntry(step, client)
			return err
		}
		if n, from, ok := store.ParseSessionRef(id); ok {
			d, err = showSession(tx, n, from)
			return err
		}
		if len(id) > 1 && strings.ContainsRune("tT", rune(id[0])) && unicode.IsDigit(rune(id[1])) {
			return ledger.Invalidf("%q is no id of the trail; give a session as t3, a step as t3.41, or the rest from a step on as t3.41-", id)
		}
		r, err := tx.Store.Resolve(id)
		if err != nil {
			return err
		}
		if (r.Kind.IsAuthored() || r.Kind == ledger.Value) && !tx.MaySee(r) {
			return ledger.Refusedf("%s is private, and subagents get no private entries", r.Ref)
		}
		d, err = detail(tx, r)
		return err
	})
	return d, err
}

func detail(tx *txn.Tx, r ledger.Record) (d Detail, err error) {
	if d.Entry, err = view.EntryOf(tx, r); err != nil {
		return d, err
	}
	dependents, err := tx.Store.Dependents(r.ID)
	if err != nil {
		return d, err
	}
	d.Dependents = view.LinksTo(tx.Visible(dependents))
	events, err := entries.WeighedHistory(tx, r.ID)
	if err != nil {
		return d, err
	}
	for _, e := range events {
		event := Event{Action: cmp.Or(string(e.Rel), string(e.Outcome), string(e.Op)), Actor: view.Actor(e.Actor), Time: e.Time, Commit: e.Commit}
		if e.Actor.Person && e.Signer != "" {
			event.Signer = e.Signer.Fingerprint()
		}
		if event.Why, err = tx.Store.Reason(e.Reason); err != nil {
			return d, err
		}
		target, err := tx.Store.Lookup(e.Target)
		if err != nil {
			return d, err
		}
		if len(target) > 0 {
			event.Target = &view.LinksTo(target)[0]
		}
		d.History = append(d.History, event)
	}
	if r.Kind.HasBrief() && r.Status != ledger.Redacted {
		d.Brief, err = briefing.Whole(tx, r)
	}
	return d, err
}

// Log returns entries, newest first. With [txn.Options.Task] it returns only that
// task's and the project's. It has no default limit.
func Log(ctx context.Context, l *txn.Ledger, f view.Filter) (list []view.Entry, err error) {
	syncer.SuggestSync(ctx, l)
	err = l.Read(ctx, func(tx *txn.Tx) error {
		q, err := view.TaskQuery(tx, f)
		if err == nil {
			found, err := view.PageOf(tx, q, f.After)
			if err != nil {
				return err
			}
			list, err = view.EntriesOf(tx, found)
		}
		return err
	})
	return list, err
}

// Search returns the entries and the steps of the trail that best answer a
// question in any words and script, 20 by default. The kind "trail" keeps it to
// the trail, and [txn.Options.Task] narrows the entries as for [Log]. What it
// could not rank or return goes to [txn.Options.Notify].
func Search(ctx context.Context, l *txn.Ledger, question string, f view.Filter) (list []view.Entry, err error) {
	if strings.TrimSpace(question) == "" {
		return nil, ledger.Invalidf("there is nothing to search for; give some words")
	}
	s := store.Search{Question: question, Trail: f.Kind == "trail" || f.Kind+f.Status+f.Authority == "", Limit: cmp.Or(max(f.Limit, 0), 20)}
	err = l.Read(ctx, func(tx *txn.Tx) (err error) {
		if f.Kind != "trail" {
			if s.Among, err = view.TaskQuery(tx, f); err != nil {
				return err
			}
		}
		if f.Kind == "" {
			s.Among.Kinds = store.Searchable()
		}
		found, err := tx.Store.Search(s)
		list = make([]view.Entry, len(found.Hits))
		for i := 0; i < len(list) && err == nil; i++ {
			if hit := found.Hits[i]; hit.Step != nil {
				list[i] = view.StepEntry(hit.Step.Step, hit.Step.Client)
			} else {
				list[i], err = view.EntryOf(tx, *hit.Record)
			}
		}
		if found.Bounded {
			tx.Note("some of these words are so common that only their newest matches were ranked; add a rarer word")
		} else if found.More > 0 {
			tx.Note("%d more matched less well; add a word to narrow the search", found.More)
		}
		return err
	})
	return list, err
}

// Why returns what explains a file or a folder: the entries that are on it, on
// a folder above it or on a file in it, and then the latest turns of the user
// that led an agent to change it.
func Why(ctx context.Context, l *txn.Ledger, path string, f view.Filter) (list []view.Entry, err error) {
	q, err := f.ToQuery()
	if err != nil {
		return nil, err
	}
	rel, err := l.RelativePath(path)
	if err != nil {
		return nil, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		q.Paths = []string{rel}
		q = tx.OnlyVisible(q)
		if list, err = view.Find(tx, q); err != nil || f.Kind != "" {
			return err
		}
		turns, err := turnsBehind(tx, filepath.ToSlash(filepath.Join(l.Tree.Root, rel)))
		list = append(list, turns...)
		return err
	})
	return list, err
}

func turnsBehind(tx *txn.Tx, path string) ([]view.Entry, error) {
	const most = 5
	edits, err := tx.Store.StepsOn(path, 200)
	if err != nil {
		return nil, err
	}
	var turns []view.Entry
	for _, edit := range edits {
		s, err := tx.LoadSession(edit.SessionKey)
		if err != nil || len(turns) == most {
			return turns, err
		}
		for _, step := range slices.Backward(s.Steps[:min(edit.Seq, len(s.Steps))]) {
			if step.Kind != trail.Turn || step.MidTurn || prose.IsGoAhead(step.Text) || step.At.After(edit.At) {
				continue
			}
			if !slices.ContainsFunc(turns, func(e view.Entry) bool { return e.ID == step.Ref }) {
				turns = append(turns, view.StepEntry(step, s.Client))
			}
			break
		}
	}
	return turns, nil
}
