package handoff

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
)

// findTarget finds the session to resume: the one that is named, or the latest of that agent from
// which the source descends, or else its latest in this worktree.
func (p *pass) findTarget(ctx context.Context) error {
	to := p.PassOptions.To
	if p.ResumeID != "" {
		p.target = p.ledger.TranscriptOf(trail.Session{Client: to, ID: p.ResumeID})
		p.Resume = p.target.Path != "" // if it is gone, a new session gets the whole brief
		return nil
	}
	if p.choice.IsOpen() && p.source.ID != "" {
		own, err := source.Undisputed(ctx, p.ledger, to)
		if err != nil || own.ID != "" { // the other agents' sessions are older work
			p.source, p.target = trail.Session{}, own
			return err
		}
	}
	err := p.ledger.Read(ctx, func(tx *txn.Tx) (err error) {
		p.target, err = p.ancestor(tx, to)
		return err
	})
	if err != nil {
		return err
	}
	if p.target.Path != "" {
		return nil
	}
	candidates, err := source.Candidates(ctx, p.ledger, func(client string) bool { return client == to })
	if err != nil {
		return err
	}
	if len(candidates) > 0 {
		p.target = candidates[0].Preview.Session
	}
	if p.target.Path == "" {
		return ledger.NotFoundf("%s has no earlier session in this worktree to resume; leave out --resume to start one",
			agent.Title(to))
	}
	return nil
}

// ancestor returns the latest session of a client in the source's lineage, or a zero one.
func (p *pass) ancestor(tx *txn.Tx, client string) (trail.Session, error) {
	if p.source.ID == "" {
		return trail.Session{}, nil
	}
	if _, err := tx.CatchUp(p.source); err != nil {
		return trail.Session{}, err
	}
	steps, err := trail.Lineage(story.Archive{Tx: tx}, trail.Origin{Session: p.source.Key()})
	if err != nil {
		return trail.Session{}, err
	}
	for _, s := range slices.Backward(steps) {
		if s.Session.Client == client && s.Session.Key() != p.source.Key() {
			return p.ledger.TranscriptOf(trail.Session{Client: client, ID: s.Session.ID}), nil
		}
	}
	return trail.Session{}, nil
}

// onlyWhatIsNew drops from req all that the resumed session has seen.
func (p *pass) onlyWhatIsNew(tx *txn.Tx, req *briefing.Request) error {
	target, err := tx.LoadSession(p.target.Key())
	if err != nil {
		return err
	}
	steps, err := trail.Lineage(story.Archive{Tx: tx}, trail.Origin{Session: target.Key()})
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, s := range steps {
		seen[s.Ref] = true
	}
	req.Steps = slices.DeleteFunc(req.Steps, func(s trail.Step) bool { return seen[s.Ref] })
	req.Audience = brief.Resumed
	req.Since = target.Last

	described := source.Describe(target.Session, target.Steps)
	p.Resumes = &described
	// A client may look for a session only under the folder that it is filed under.
	if target.Dir != "" && !worktree.Gone(target.Dir) && !agent.Refiled(target.Session, p.dir) {
		p.dir = target.Dir
	}
	return nil
}
