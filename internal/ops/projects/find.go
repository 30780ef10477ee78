package projects

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/register"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// This file finds the projects: the caller's, those known to have had a ledger, and those in which sessions began.

func (s *survey) find(caller *txn.Ledger) {
	if caller.StoreDir != caller.Tree.Store && store.Exists(caller.StoreDir) {
		own := *caller.WithoutProgress()
		own.Opts.Dir, own.Opts.Task = own.Tree.Root, ""
		s.add(&own)
	}
	known := []string{caller.Tree.Root}
	for _, card := range s.cards {
		known = append(known, card.Root, card.Renamed())
	}
	for _, note := range register.All(s.caller.Env.Get) {
		known = append(known, filepath.Dir(note.Store))
	}
	isNowhere := func(dir string) bool { return dir == "" || worktree.Gone(dir) }
	for _, dir := range slices.DeleteFunc(known, isNowhere) {
		s.projectOf(dir)
	}
	s.addFiles(agent.Files(s.caller.Env, nil, func(string, string, int64, time.Time) bool { return false }))
	s.addFiles(s.filesOfRoots())
}

// filesOfRoots returns the files that can be found or placed only by somebody who knows a project's folders.
func (s *survey) filesOfRoots() []agent.File {
	var roots []string
	for _, p := range s.projects {
		for _, c := range p.ledger.Tree.Checkouts() {
			roots = append(roots, c.Root)
		}
	}
	paths, keys := map[string]bool{}, map[string]bool{}
	for _, f := range s.files {
		paths[f.Path] = true
		for _, session := range f.Sessions {
			keys[session.Key()] = true
		}
	}
	files := agent.Files(s.caller.Env, roots, func(_, path string, _ int64, _ time.Time) bool { return paths[path] })
	return only(files, func(session trail.Session) bool { return !keys[session.Key()] })
}

// only returns the files that have a wanted session, each with only those.
func only(files []agent.File, wants func(trail.Session) bool) (kept []agent.File) {
	for _, f := range files {
		f.Sessions = slices.DeleteFunc(slices.Clone(f.Sessions), func(s trail.Session) bool { return !wants(s) })
		if len(f.Sessions) > 0 {
			kept = append(kept, f)
		}
	}
	return kept
}

// addFiles gives each session to the project in which it began.
func (s *survey) addFiles(files []agent.File) {
	files = only(files, func(session trail.Session) bool { return filepath.IsAbs(session.Dir) })
	s.files = append(s.files, files...)
	var sessions []trail.Session
	for _, f := range files {
		sessions = append(sessions, f.Sessions...)
	}
	// The outer folders come first, since one that is gone takes in those below it.
	slices.SortStableFunc(sessions, func(a, b trail.Session) int { return len(a.Dir) - len(b.Dir) })
	for _, session := range sessions {
		if p := s.projectOf(session.Dir); p != nil && !p.settings.Excludes(session.Dir) {
			p.began = append(p.began, session)
		}
	}
}

// projectOf returns the project that a folder is in, or nil if that cannot be told.
func (s *survey) projectOf(dir string) *project {
	dir = filepath.Clean(dir)
	if p, known := s.byDir[dir]; known {
		return p
	}
	p, err := s.lookUp(dir)
	if err != nil {
		s.leaveOut(dir, err)
	}
	s.byDir[dir] = p
	return p
}

func (s *survey) lookUp(dir string) (*project, error) {
	there := dir
	for worktree.Gone(there) && there != filepath.Dir(there) {
		if p := s.byDir[there]; p != nil {
			return p, nil
		}
		there = filepath.Dir(there)
	}
	tree, err := s.locate(there)
	if err != nil {
		return nil, err
	}
	if there != dir && (!tree.IsProject() || tree.HoldsEverything()) {
		tree = worktree.Worktree{Root: dir, Store: filepath.Join(dir, storedir.OutsideGit)}
	}
	if i := slices.IndexFunc(s.projects, func(p *project) bool { return p.ledger.Tree.Store == tree.Store }); i >= 0 {
		return s.projects[i], nil
	}
	l, err := s.open(tree)
	if err != nil {
		return nil, err
	}
	return s.add(l), nil
}

// locate returns the main worktree of the project that dir is in.
func (s *survey) locate(dir string) (worktree.Worktree, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return worktree.Worktree{}, err
	}
	tree, err := worktree.Locate(s.ctx, dir, s.caller.Env)
	if main, isLinked := tree.Main(); isLinked {
		return main, err
	}
	return tree, err
}

// open returns the ledger of a project, or else its cache. One from before git init counts, and is carried over.
func (s *survey) open(tree worktree.Worktree) (*txn.Ledger, error) {
	if store.Exists(tree.Store) || store.Exists(filepath.Join(tree.Root, storedir.OutsideGit)) {
		opts := s.caller.Opts
		opts.Dir, opts.Notify = tree.Root, nil
		l, err := ops.Open(s.ctx, opts)
		if err != nil {
			return nil, err
		}
		l.Opts.Notify = s.caller.Opts.Notify
		if store.Exists(l.StoreDir) {
			return l, nil
		}
	}
	return s.caller.CacheOf(tree), nil
}

func (s *survey) add(l *txn.Ledger) *project {
	p := &project{Project: Project{Root: catalog.RootOf(l.Tree), HasLedger: !l.IsCache()}, ledger: l}
	s.projects = append(s.projects, p)
	settings, err := config.Load(l.Tree.Root, l.Env.Get)
	if err != nil { // they may exclude a folder
		s.fail(p, err)
	}
	p.settings = settings
	if worktree.Gone(p.Root) { // its own settings went with it
		for _, card := range s.cards {
			p.settings.History.Exclude = append(p.settings.History.Exclude, card.Excluded...)
		}
	}
	return p
}
