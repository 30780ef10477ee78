package projects

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A ProjectEntry is an entry or a step of one of the person's projects. Its ref holds in any folder.
type ProjectEntry struct {
	view.Entry
	Project string `json:"project"` // the top of the project's main worktree; empty for a rule for all projects
}

// Search is [query.Search] in all the person's projects. It ranks their exchanges as if they were of one.
// A path in the filter is from the top of each project.
func Search(ctx context.Context, l *txn.Ledger, question string, f view.Filter) (list []ProjectEntry, err error) {
	if IsQualified(strings.TrimSpace(question)) {
		return named(ctx, l, strings.TrimSpace(question), f)
	}
	across, err := query.NewAcross(l, question, f)
	if err != nil {
		return nil, err
	}
	err = withSurvey(ctx, l, upToDate, func(s *survey) error {
		if err := s.each(func(p *project) error { return across.Count(ctx, p.ledger) }); err != nil {
			return err
		}
		if err := s.each(func(p *project) error { return across.Search(ctx, p.ledger) }); err != nil {
			return err
		}
		if err := searchRules(ctx, l, across); err != nil {
			return err
		}
		for _, found := range across.Results(l) {
			i := slices.IndexFunc(s.projects, func(p *project) bool { return p.ledger == found.In })
			if i < 0 {
				list = append(list, ProjectEntry{Entry: found.Entry})
				continue
			}
			p := s.projects[i]
			result := ProjectEntry{Entry: found.Entry, Project: p.Root}
			if err := p.ledger.Secrets.Known().MaskFields(&result.Entry); err != nil {
				return err
			}
			result.Ref += p.suffix()
			list = append(list, result)
		}
		return nil
	})
	return list, err
}

// searchRules adds the person's rules for all projects to a search.
func searchRules(ctx context.Context, l *txn.Ledger, across *query.Across) error {
	if !everywhere.Exists(l) {
		return nil
	}
	rules, err := everywhere.Open(ctx, l)
	if err != nil {
		return err
	}
	return across.Search(ctx, rules)
}

// named searches one project for an id that [IsQualified].
func named(ctx context.Context, l *txn.Ledger, id string, f view.Filter) (list []ProjectEntry, err error) {
	err = withSurvey(ctx, l, asStored, func(s *survey) error {
		p, own, err := s.resolve(id)
		if err != nil {
			return err
		}
		found, err := query.Search(ctx, p.ledger, own, f)
		for _, e := range found {
			e.Ref += p.suffix()
			list = append(list, ProjectEntry{Entry: e, Project: p.Root})
		}
		return err
	})
	return list, err
}

// Show is [query.Show] for an id that [IsQualified]. So are the refs of the result and of its steps.
func Show(ctx context.Context, l *txn.Ledger, id string) (d query.Detail, err error) {
	err = withSurvey(ctx, l, asStored, func(s *survey) error {
		p, own, err := s.resolve(id)
		if err != nil {
			return err
		}
		d, err = query.Show(ctx, p.ledger, own)
		if err != nil {
			return err
		}
		d.Ref += p.suffix()
		for i, e := range d.Exchanges {
			d.Exchanges[i].Ref += p.suffix()
			for j := range e.Steps {
				e.Steps[j].Ref += p.suffix()
			}
		}
		return nil
	})
	return d, err
}
