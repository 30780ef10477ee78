package transfer

import (
	"cmp"
	"context"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// exportForeign is [ExportTask] for another system's format. It needs no task.
func exportForeign(ctx context.Context, l *txn.Ledger, f bridge.Format, opts ExportOptions) (Export, error) {
	if opts.Patch || opts.For+opts.DoneWhen+opts.ReplyTo != "" {
		return Export{}, ledger.Invalidf("only an envelope carries a patch or a subtask; drop --format, or --patch and --for")
	}
	err := briefing.BriefOptions{Budget: opts.Budget}.Validate()
	if err == nil && !opts.NoTrail {
		err = source.TakeUp(ctx, l)
	}
	x := Export{Format: f.Name}
	var shownState bridge.View
	if err == nil {
		err = l.Read(ctx, func(tx *txn.Tx) (err error) {
			shownState, x.Withheld, err = viewOfTask(tx, opts)
			if err == nil && opts.Private && f.Wrote == nil { // in a folder, the brief's file is one that anybody reads
				var shared bridge.View
				shared, _, err = viewOfTask(tx, ExportOptions{Budget: opts.Budget, NoTrail: opts.NoTrail})
				shownState.Brief = shared.Brief
			}
			return err
		})
	}
	if err != nil {
		return Export{}, err
	}
	out, err := f.Write(shownState)
	if err != nil {
		return Export{}, err
	}
	if x.Data = out.Files[""]; f.Wrote == nil {
		x.Files = out.Files
	}
	x.Task, x.Entries, x.Turns, x.Left = shownState.Task.Entry.Text, out.Entries, out.Turns, out.Left
	return x, nil
}

// viewOfTask returns what may leave, and counts the private entries that may not.
func viewOfTask(tx *txn.Tx, opts ExportOptions) (v bridge.View, withheld int, err error) {
	if v.Task, err = tx.ReadTask(); err != nil {
		return v, 0, err
	}
	p := newPacking(tx, v.Task, opts.Private)
	err = p.addTask()
	if err == nil {
		err = p.add(tx.Store.Records(store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.Project}, Withdrawn: true}))
	}
	for _, r := range p.oldestFirst() {
		if r.Kind == ledger.Receipt || err != nil {
			continue
		}
		proof, err1 := view.ProofOf(tx, r)
		reason, err2 := tx.Store.Reason(r.Reason)
		v.Entries, err = append(v.Entries, bridge.Known{Record: r, Standing: proof.Standing, Reason: reason}), cmp.Or(err1, err2)
	}
	if err == nil && !opts.NoTrail && v.Task.ID != "" {
		if v.Steps, err = briefing.TaskSteps(tx, v.Task); err == nil {
			v.Steps, err = p.Censor(v.Steps, p.leaves)
		}
	}
	if err != nil {
		return v, 0, err
	}
	b, err := briefing.Write(tx, briefing.Request{BriefOptions: briefing.BriefOptions{Budget: opts.Budget}, Task: v.Task, ID: v.Task.Ref, Steps: v.Steps, Shared: !p.private, Audience: audienceFor(v.Task)})
	v.Brief, v.Now = b.Text, tx.Now
	return v, len(p.withheld), err
}

func audienceFor(task ledger.Record) brief.Audience {
	if task.ID == "" {
		return brief.Fresh
	}
	return brief.Successor
}
