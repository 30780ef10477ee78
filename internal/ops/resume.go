package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// findTarget finds the session to resume: the latest of that agent from which
// the source descends, or else its latest in this worktree.
func (p *pass) findTarget(ctx context.Context) error {
	l, to := p.ledger, p.PassOptions.To
	err := l.read(ctx, func(o *op) error {
		if p.source.ID == "" {
			return nil
		}
		if _, err := o.catchUp(p.source); err != nil {
			return err
		}
		steps, err := trail.Lineage(archive{o}, trail.Origin{Session: p.source.Key()})
		for _, s := range steps {
			if s.Session.Client == to && s.Session.Key() != p.source.Key() {
				p.target = l.transcriptOf(trail.Session{Client: to, ID: s.Session.ID})
				break
			}
		}
		return err
	})
	if err == nil && p.target.Path == "" {
		var list []candidate
		if list, err = l.candidateSessions(ctx, func(client string) bool { return client == to }); len(list) > 0 {
			p.target = list[0].glimpse.Session
		}
	}
	if err == nil && p.target.Path == "" {
		err = ledger.NotFoundf("%s has no earlier session in this worktree to resume; leave out --resume to start one", agent.Title(to))
	}
	return err
}

// onlyWhatIsNew drops from a briefing all that the resumed session has seen.
func (p *pass) onlyWhatIsNew(o *op, b *briefing) error {
	target, err := o.session(p.target.Key())
	if err != nil {
		return err
	}
	seen, err := trail.Lineage(archive{o}, trail.Origin{Session: target.Key()})
	known := map[string]bool{}
	for _, s := range seen {
		known[s.Ref] = true
	}
	b.steps = slices.DeleteFunc(b.steps, func(s trail.Step) bool { return known[s.Ref] })
	b.audience, b.since = brief.Resumed, target.Last

	described := describeSession(target.Session, target.steps)
	// Claude Code looks for a session only under the folder that it began in.
	p.Resumes, p.dir = &described, cmp.Or(target.Dir, p.dir)
	return err
}
