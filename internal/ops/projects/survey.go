package projects

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
)

// A survey is all of a person's projects, for one operation. It holds the catalog's lock.
type survey struct {
	ctx      context.Context
	caller   *txn.Ledger // without what ties it to one project; see [forAll]
	catalog  catalog.Catalog
	settings config.Settings // the user's own
	cards    []catalog.Card
	erased   catalog.Erasures // in any project

	files    []agent.File // those that have sessions
	projects []*project
	byDir    map[string]*project // nil for a folder that cannot be read
	shared   place.Shared
	progress progress
}

// A project is a [Project] with what a survey knows of it.
type project struct {
	Project
	ledger   *txn.Ledger // its own, or its cache
	settings config.Settings
	began    []trail.Session // the sessions that began in it
	stored   []store.StoredSession
	failed   bool
}

// isLoose reports whether p is only a folder in which sessions began. Unlike a repository or a folder with a
// ledger, it has no way to tell which other sessions are its own, and yields its own to any that can.
func (p *project) isLoose() bool {
	return !p.HasLedger && (!p.ledger.Tree.InGit() || p.ledger.Tree.HoldsEverything())
}

func (p *project) isHidden() bool { return p.failed || p.settings.Excludes(p.Root) }

// A depth says whether a survey reads what is new in the transcripts.
type depth bool

const (
	asStored depth = false
	upToDate depth = true
)

// withSurvey calls fn with a survey, if the caller is a person.
func withSurvey(ctx context.Context, l *txn.Ledger, d depth, fn func(*survey) error) (err error) {
	if !l.IsPerson() || l.Host != nil {
		return ledger.NeedsPerson("look into other projects")
	}
	s := &survey{ctx: ctx, caller: forAll(l), catalog: l.Catalog(), byDir: map[string]*project{}}
	s.progress.report = l.Opts.Progress
	s.settings, err = config.LoadUser(l.Env.Get)
	if err != nil { // they may exclude a folder
		return err
	}
	unlock, err := s.catalog.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	s.cards, err = s.catalog.Cards()
	if err != nil {
		return err
	}
	s.find(l)
	if err := s.gatherErasures(); err != nil {
		return err
	}
	if err := s.update(d); err != nil {
		return err
	}
	s.describe()
	return fn(s)
}

// forAll returns a copy of l without the variables and options that are meant for the caller's project alone.
func forAll(l *txn.Ledger) *txn.Ledger {
	c := l.WithoutProgress()
	c.Env = l.Env.Without("BATON_DIR", txn.TaskVar, txn.HandoffVar, "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
	c.Opts.Env, c.Opts.Task = c.Env, ""
	return c
}

// fail leaves a project out from here on. If it has a cache, the next survey makes that anew.
func (s *survey) fail(p *project, err error) {
	p.failed = true
	s.leaveOut(p.Root, err)
	if p.ledger.IsCache() {
		_ = database.Delete(p.ledger.StoreDir) // if it stays, the next survey finds it in the way again
	}
}

func (s *survey) leaveOut(dir string, err error) {
	if !s.settings.Excludes(dir) {
		s.caller.Notify("%s is left out: %v", dir, err)
	}
}

// each calls fn on each project that is shown, and leaves out those on which it fails.
func (s *survey) each(fn func(*project) error) error {
	for _, p := range s.shown() {
		err := fn(p)
		if s.ctx.Err() != nil {
			return s.ctx.Err()
		}
		if err != nil {
			s.fail(p, err)
		}
	}
	return nil
}

// shown returns the projects that have something to show, the latest first.
func (s *survey) shown() []*project {
	return slices.DeleteFunc(slices.Clone(s.projects), func(p *project) bool { return p.isHidden() || p.Name == "" })
}

// describe dates and names the projects that have a ledger or a session, and puts the latest first.
func (s *survey) describe() {
	var named []*project
	for _, p := range s.projects {
		times := []time.Time{database.LastAppend(p.ledger.StoreDir)}
		for _, session := range p.began {
			times = append(times, session.Last)
		}
		for _, session := range p.sessions() {
			times = append(times, session.Seen)
		}
		p.Last = slices.MaxFunc(times, time.Time.Compare).UTC()
		p.Gone = worktree.Gone(p.Root)
		if !p.isHidden() && (p.HasLedger || len(times) > 1) {
			named = append(named, p)
		}
	}
	giveNames(named)
	slices.SortFunc(s.projects, func(a, b *project) int {
		return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Root, b.Root))
	})
}

// sessions returns those of p's stored sessions that a person or a script drove, and that may be shown.
func (p *project) sessions() []store.StoredSession {
	return slices.DeleteFunc(slices.Clone(p.stored), func(s store.StoredSession) bool {
		client, _ := agent.Named(s.Client)
		isDriven := client.Readable() && s.Role != trail.Delegated && s.Revision > 0
		return !isDriven || s.Forgotten || p.settings.Excludes(s.Dir)
	})
}
