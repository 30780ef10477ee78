package handoff

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// findTarget finds the session to resume: the latest of that agent from which
// the source descends, or else its latest in this worktree.
func (p *pass) findTarget(ctx context.Context) error {
	l, to := p.ledger, p.PassOptions.To
	err := l.Read(ctx, func(tx *txn.Tx) error {
		if p.source.ID == "" {
			return nil
		}
		if _, err := tx.CatchUp(p.source); err != nil {
			return err
		}
		steps, err := trail.Lineage(txn.Archive{Tx: tx}, trail.Origin{Session: p.source.Key()})
		for _, s := range steps {
			if s.Session.Client == to && s.Session.Key() != p.source.Key() {
				p.target = l.TranscriptOf(trail.Session{Client: to, ID: s.Session.ID})
				break
			}
		}
		return err
	})
	if err == nil && p.target.Path == "" {
		var list []source.Candidate
		if list, err = source.Candidates(ctx, l, func(client string) bool { return client == to }); len(list) > 0 {
			p.target = list[0].Preview.Session
		}
	}
	if err == nil && p.target.Path == "" {
		err = ledger.NotFoundf("%s has no earlier session in this worktree to resume; leave out --resume to start one", agent.Title(to))
	}
	return err
}

// onlyWhatIsNew drops from a briefing all that the resumed session has seen.
func (p *pass) onlyWhatIsNew(tx *txn.Tx, b *briefing.Request) error {
	target, err := tx.LoadSession(p.target.Key())
	if err != nil {
		return err
	}
	seen, err := trail.Lineage(txn.Archive{Tx: tx}, trail.Origin{Session: target.Key()})
	known := map[string]bool{}
	for _, s := range seen {
		known[s.Ref] = true
	}
	b.Steps = slices.DeleteFunc(b.Steps, func(s trail.Step) bool { return known[s.Ref] })
	b.Audience, b.Since = brief.Resumed, target.Last

	described := source.Describe(target.Session, target.Steps)
	// Claude Code looks for a session only under the folder that it began in.
	p.Resumes, p.dir = &described, cmp.Or(target.Dir, p.dir)
	return err
}
