package overview

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/txn"
)

// OfAll returns the overviews of the person's latest projects, at most so many, and the other projects.
func OfAll(ctx context.Context, l *txn.Ledger, most int) (list []Overview, rest []projects.Project, err error) {
	all, err := projects.List(ctx, l)
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(all, func(p projects.Project) bool { return p.Gone })
	for i, p := range all {
		// A project's own time is no earlier than its work's, since baton may have written there later.
		if len(list) >= most && !list[most-1].Last.Before(p.Last) {
			rest = all[i:]
			break
		}
		o, err := ofProject(ctx, l, p)
		if err != nil {
			l.Notify("%s is left out: %v", p.Root, err)
			continue
		}
		if !o.IsEmpty() {
			list = append(list, o)
			slices.SortStableFunc(list, func(a, b Overview) int { return b.Last.Compare(a.Last) })
		}
	}
	for _, o := range slices.Backward(list[min(most, len(list)):]) {
		rest = slices.Insert(rest, 0, projects.Project{Name: o.Project, Root: o.Root, Last: o.Last})
	}
	return list[:min(most, len(list))], rest, ctx.Err()
}

func ofProject(ctx context.Context, caller *txn.Ledger, p projects.Project) (Overview, error) {
	opts := caller.Opts
	opts.Dir = p.Root
	l, err := ops.Open(ctx, opts)
	if err != nil {
		return Overview{}, err
	}
	o, err := Of(ctx, l)
	o.Project = p.Name
	return o, err
}
