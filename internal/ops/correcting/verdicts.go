package correcting

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/unshare"
	"github.com/baton/baton/internal/ops/view"
)

// Keep records a point of the caller's brief for the project, as the person's own.
func Keep(ctx context.Context, l *txn.Ledger, id string) (view.Entry, error) {
	p, err := find(ctx, l, id)
	if err != nil {
		return view.Entry{}, err
	}
	if p.standing != nil {
		return standing.Judge(ctx, l, standing.Of(l, *p.standing), standing.Keep)
	}
	draft := entries.Draft{Content: view.Content{Kind: string(p.kind), Text: p.Text}, Project: true, Reopen: true}
	if p.ReplyTo != "" {
		draft.Why = "said in reply to: " + p.ReplyTo
	}
	e, _, err := entries.Add(ctx, l, draft)
	return e, err
}

// Strike leaves a point of the caller's brief out of all later ones, and returns it. A standing rule is dropped.
// A state that this clone has shared, and that quotes the point, is erased.
func Strike(ctx context.Context, l *txn.Ledger, id string) (Point, error) {
	p, err := find(ctx, l, id)
	if err != nil {
		return p, err
	}
	if p.standing != nil {
		_, err = standing.Judge(ctx, l, standing.Of(l, *p.standing), standing.Drop)
		return p, err
	}
	return p, l.Write(ctx, func(tx *txn.Tx) error {
		if err := recalling.AddStrikes(tx, p.marks); err != nil {
			return err
		}
		return unshare.Quoting(tx, []string{p.Text})
	})
}

// Restore undoes a [Strike].
func Restore(ctx context.Context, l *txn.Ledger, id string) error {
	if !l.IsPerson() {
		return ledger.NeedsPerson("correct a brief")
	}
	return l.Write(ctx, func(tx *txn.Tx) error { return recalling.RemoveStrikes(tx, id) })
}

func find(ctx context.Context, l *txn.Ledger, id string) (Point, error) {
	if !l.IsPerson() {
		return Point{}, ledger.NeedsPerson("correct a brief")
	}
	b, err := briefing.Current(ctx, l, briefing.Options{})
	if err != nil {
		return Point{}, err
	}
	for _, p := range slices.Concat(Rules(b.State), Lessons(b.State)) {
		if p.ID == id {
			return p, nil
		}
	}
	return Point{}, ledger.Refusedf("that is no longer in the brief, so nothing was done; look at it again")
}
