package transfer

import (
	"context"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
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
		return Export{}, ledger.Invalidf("only an envelope carries a patch or a subtask; " +
			"drop --format, or --patch and --for")
	}
	if err := (briefing.Options{Budget: opts.Budget}).Validate(); err != nil {
		return Export{}, err
	}
	if !opts.NoTrail {
		if err := source.SaveCurrent(ctx, l); err != nil {
			return Export{}, err
		}
	}
	isFolder := f.Wrote == nil
	var v bridge.View
	var withheld int
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		v, withheld, err = viewOfTask(tx, opts)
		if err != nil || !opts.Private || !isFolder {
			return err
		}
		// In a folder, the brief's file is one that anybody reads, so it has nothing private.
		shared, _, err := viewOfTask(tx, ExportOptions{Budget: opts.Budget, NoTrail: opts.NoTrail})
		v.Brief = shared.Brief
		return err
	})
	if err != nil {
		return Export{}, err
	}
	out, err := f.Write(v)
	if err != nil {
		return Export{}, err
	}
	x := Export{
		Data:     out.Files[""],
		Format:   f.Name,
		Task:     v.Task.Entry.Text,
		Entries:  out.Entries,
		Turns:    out.Turns,
		Withheld: withheld,
		Left:     out.Omitted,
	}
	if isFolder {
		x.Files = out.Files
	}
	return x, nil
}

// viewOfTask returns what may be exported, and counts the private entries that may not.
func viewOfTask(tx *txn.Tx, opts ExportOptions) (v bridge.View, withheld int, _ error) {
	task, err := tx.ExistingTask()
	if err != nil {
		return v, 0, err
	}
	p := newPacking(tx, task, opts.Private)
	if err := p.addTask(); err != nil {
		return v, 0, err
	}
	withdrawn := store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.Project}, Withdrawn: true}
	if err := p.addQuery(withdrawn); err != nil {
		return v, 0, err
	}
	known, err := p.known()
	if err != nil {
		return v, 0, err
	}
	var steps []trail.Step
	if !opts.NoTrail && task.ID != "" {
		steps, err = p.steps()
		if err != nil {
			return v, 0, err
		}
	}
	b, err := briefing.Write(tx, briefing.Request{
		Options:  briefing.Options{Budget: opts.Budget},
		Task:     task,
		ID:       task.Ref,
		Steps:    steps,
		Shared:   !p.private,
		Exported: true,
		Audience: audienceFor(task),
	})
	if err != nil {
		return v, 0, err
	}
	return bridge.View{Task: task, Entries: known, Steps: steps, Brief: b.Text, Now: tx.Now}, len(p.withheld), nil
}

// known returns the packed entries, without receipts, in the form that a bridge takes.
func (p *packing) known() ([]bridge.Known, error) {
	var list []bridge.Known
	for _, r := range p.oldestFirst() {
		if r.Kind == ledger.Receipt {
			continue
		}
		proof, err := view.ProofOf(p.Tx, r)
		if err != nil {
			return nil, err
		}
		reason, err := p.Store.Reason(r.Reason)
		if err != nil {
			return nil, err
		}
		list = append(list, bridge.Known{Record: r, Standing: proof.Standing, Reason: reason})
	}
	return list, nil
}

func audienceFor(task ledger.Record) brief.Audience {
	if task.ID == "" {
		return brief.Fresh
	}
	return brief.Successor
}
