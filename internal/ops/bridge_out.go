package ops

import (
	"cmp"
	"context"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/local/store"
)

// exportForeign is [Ledger.Export] for another system's format. It needs no task.
func (l *Ledger) exportForeign(ctx context.Context, f bridge.Format, opts ExportOptions) (Export, error) {
	if opts.Patch || opts.For+opts.DoneWhen+opts.ReplyTo != "" {
		return Export{}, ledger.Invalidf("only an envelope carries a patch or a subtask; drop --format, or --patch and --for")
	}
	err := BriefOptions{Budget: opts.Budget}.validate()
	if err == nil && !opts.NoTrail {
		err = l.takeUpSession(ctx)
	}
	x := Export{Format: f.Name}
	var view bridge.View
	if err == nil {
		err = l.read(ctx, func(o *op) (err error) {
			view, x.Withheld, err = o.view(opts)
			if err == nil && opts.Private && f.Wrote == nil { // in a folder, the brief's file is one that anybody reads
				var shared bridge.View
				shared, _, err = o.view(ExportOptions{Budget: opts.Budget, NoTrail: opts.NoTrail})
				view.Brief = shared.Brief
			}
			return err
		})
	}
	if err != nil {
		return Export{}, err
	}
	out, err := f.Write(view)
	if err != nil {
		return Export{}, err
	}
	if x.Data = out.Files[""]; f.Wrote == nil {
		x.Files = out.Files
	}
	x.Task, x.Entries, x.Turns, x.Left = view.Task.Entry.Text, out.Entries, out.Turns, out.Left
	return x, nil
}

// view returns what may leave, and counts the private entries that may not.
func (o *op) view(opts ExportOptions) (v bridge.View, withheld int, err error) {
	if v.Task, err = o.readTask(); err != nil {
		return v, 0, err
	}
	p := o.packing(v.Task, opts.Private)
	err = p.addTask()
	if err == nil {
		err = p.add(o.tx.Records(store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.Project}, Withdrawn: true}))
	}
	for _, r := range p.oldestFirst() {
		if r.Kind == ledger.Receipt || err != nil {
			continue
		}
		proof, err1 := o.proof(r)
		reason, err2 := o.tx.Reason(r.Reason)
		v.Entries, err = append(v.Entries, bridge.Known{Record: r, Standing: proof.Standing, Reason: reason}), cmp.Or(err1, err2)
	}
	if err == nil && !opts.NoTrail && v.Task.ID != "" {
		if v.Steps, err = o.taskSteps(v.Task); err == nil {
			v.Steps, err = p.censor(v.Steps, p.leaves)
		}
	}
	if err != nil {
		return v, 0, err
	}
	b, err := o.brief(briefing{BriefOptions: BriefOptions{Budget: opts.Budget}, task: v.Task, id: v.Task.Ref, steps: v.Steps, shared: !p.private, audience: audienceFor(v.Task)})
	v.Brief, v.Now = b.Text, o.now
	return v, len(p.withheld), err
}

func audienceFor(task ledger.Record) brief.Audience {
	if task.ID == "" {
		return brief.Fresh
	}
	return brief.Successor
}
