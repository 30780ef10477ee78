package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/trail"
)

// Work is what a lineage did and planned.
type Work struct {
	// Edited, Removed and Outside are paths, the most recently changed last.
	// Outside is of files beyond the project, scratch files apart.
	Edited, Removed, Outside []string
	Commits                  []Commit
	Acts                     []Act // the latest last
	Subagents                []trail.Step

	Plan      *trail.Step
	PlanStale bool       // several requests have been answered since the plan
	Todos     []OpenTodo // the one in progress first
	TodosDone int        // of the latest list
	TodosAll  int
}

// A Commit is a git commit that a command made. Hash and Subject are known only
// if git printed them.
type Commit struct {
	Hash, Subject string
	Command       string
}

// An OpenTodo is an unfinished item of an agent's list.
type OpenTodo struct {
	trail.Todo
	Inherited bool // an earlier session left it, so it may have been done since
}

var (
	commitLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\[[^\]\n]* ([0-9a-f]{7,40})\] (.+)$`)
	})
)

func readWork(steps []trail.Step, scripts scripts, root string) Work {
	var (
		w         Work
		created   = map[string]bool{}
		lists     todoLists
		sincePlan int
	)
	for i, s := range steps {
		switch {
		case s.Kind == trail.Subagent && s.Outcome != trail.Rejected:
			w.Subagents = append(w.Subagents, s)
		case s.Kind == trail.Plan:
			w.Plan, sincePlan = &steps[i], 0
		case s.Kind == trail.Reply && !s.Interim:
			sincePlan++
		case s.Kind == trail.Todos && s.Outcome != trail.Failed:
			lists.apply(s)
		case s.Kind == trail.Command && tookEffect(s):
			w.command(s, scripts, root)
		}
		w.act(s, scripts)
		for _, f := range s.Files {
			if tookEffect(s) {
				w.change(s, f, root, created)
			}
		}
	}
	w.PlanStale = sincePlan > 2
	if len(steps) > 0 {
		lists.report(&w, lastAgentSession(steps))
	}
	return w
}

func lastAgentSession(steps []trail.Step) *trail.Session {
	for _, s := range slices.Backward(steps) {
		if s.Session.Client != trail.Aside {
			return s.Session
		}
	}
	return nil
}

func (w *Work) command(s trail.Step, scripts scripts, root string) {
	if !strings.Contains(s.Text, "commit") {
		return
	}
	dir, commits := scripts.of(s).Runs("git", "commit")
	if _, inside := relative(s, root, dir); commits && inside {
		commit := Commit{Command: s.Text}
		if m := commitLine().FindStringSubmatch(s.Output); m != nil {
			commit.Hash, commit.Subject = m[1], m[2]
		}
		if n := len(w.Commits); n > 0 && strings.Contains(s.Text, "--amend") {
			w.Commits = w.Commits[:n-1]
		}
		w.Commits = append(w.Commits, commit)
	}
}

func (w *Work) change(s trail.Step, f shell.Change, root string, created map[string]bool) {
	path, inside := relative(s, root, f.Path)
	list := &w.Edited
	if !inside {
		list = &w.Outside
	}
	if !inside && (s.Kind == trail.Command && !f.Removed || isScratch(path)) || strings.HasPrefix(path, ".git/") {
		return
	}
	known := slices.Contains(*list, path)
	gone := func(p string) bool { return p == path || f.Removed && strings.HasPrefix(p, path+"/") }
	*list, w.Removed = slices.DeleteFunc(*list, gone), slices.DeleteFunc(w.Removed, gone)
	switch {
	case !f.Removed:
		*list = append(*list, path)
		created[path] = created[path] || !known && (f.Created || s.Kind == trail.Command)
	case inside && !created[path] && (s.Kind == trail.Edit || strings.Contains(path[strings.LastIndex(path, "/")+1:], ".")):
		// A file that came and went, or a folder of build output, is no news.
		w.Removed = append(w.Removed, path)
	}
}

// isScratch reports whether a path is in a temporary folder or a client's own.
func isScratch(path string) bool {
	return slices.ContainsFunc([]string{"/tmp/", "/var/folders/", "/Temp/", "/.claude/", "/.codex/", "/.gemini/tmp/", "/.copilot/", "/.cursor/projects/"},
		func(part string) bool { return strings.Contains(path, part) })
}

// todoLists holds each session's own list, in the order of their last change.
type todoLists []todoList

type todoList struct {
	session *trail.Session
	items   []trail.Todo
}

func (lists *todoLists) apply(s trail.Step) {
	list := todoList{session: s.Session}
	if i := slices.IndexFunc(*lists, func(l todoList) bool { return l.session == s.Session }); i >= 0 {
		list = (*lists)[i]
		*lists = slices.Delete(*lists, i, i+1)
	}
	if len(s.Todos) == 0 || s.Todos[0].ID == "" {
		if !s.Sub { // a subagent's list is its own
			list.items = slices.Clone(s.Todos)
		}
	} else {
		for _, t := range s.Todos {
			list.update(t)
		}
	}
	*lists = append(*lists, list)
}

func (l *todoList) update(t trail.Todo) {
	switch i := slices.IndexFunc(l.items, func(old trail.Todo) bool { return old.ID == t.ID }); {
	case i >= 0 && t.Status == "deleted":
		l.items = slices.Delete(l.items, i, i+1)
	case i >= 0:
		l.items[i] = trail.Todo{ID: t.ID, Text: cmp.Or(t.Text, l.items[i].Text), Status: cmp.Or(t.Status, l.items[i].Status)}
	case t.Text != "":
		l.items = append(l.items, t)
	}
}

// report fills in the open items. An earlier session's stay open until a later
// one lists the same words.
func (lists todoLists) report(w *Work, last *trail.Session) {
	seen := map[string]bool{}
	for i, list := range slices.Backward(lists) {
		for _, t := range list.items {
			done := t.Status == "completed" || t.Status == "cancelled"
			if key := strings.ToLower(t.Text); !seen[key] {
				seen[key] = true
				if !done {
					w.Todos = append(w.Todos, OpenTodo{t, list.session != last})
				}
			}
			if i == len(lists)-1 && done {
				w.TodosDone++
			}
		}
		if i == len(lists)-1 {
			w.TodosAll = len(list.items)
		}
	}
	rank := func(t OpenTodo) int {
		if t.Status == "in_progress" && !t.Inherited {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(w.Todos, func(a, b OpenTodo) int { return rank(a) - rank(b) })
}
