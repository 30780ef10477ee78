package activity

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Work is what a lineage did and planned.
type Work struct {
	// Edited, Removed and Outside are paths, the most recently changed last.
	// Outside is of files beyond the project, scratch files apart.
	Edited, Removed, Outside []string
	// SinceCommit is those of Edited that were changed after the last commit that the trail saw.
	SinceCommit []string
	Commits     []Commit
	Acts        []Act // the latest last
	Subagents   []trail.Step

	Todos     []OpenTodo // the one in progress first
	TodosDone []string   // of the latest list
}

// A workReader is a Work being read.
type workReader struct {
	Work
	created map[string]bool          // files that the work made
	pending map[string]pendingChange // by the file's path

	clientFolders []string
}

// A pendingChange is what was done to a file after the last commit.
type pendingChange struct {
	delta   uint32 // the sum of its edits' deltas
	unknown bool   // one of them had none
	staged  bool   // git add may have saved it from a discard
	first   bool   // the work had not changed the file before
}

// ReadWork returns what steps did and planned. Paths are made relative to root. A file
// outside it whose path contains one of clientFolders is a client's own, and is left out.
func ReadWork(steps []trail.Step, scripts Scripts, root string, clientFolders ...string) Work {
	w := workReader{created: map[string]bool{}, pending: map[string]pendingChange{}, clientFolders: clientFolders}
	var lists todoLists
	for _, s := range steps {
		for _, f := range s.Files {
			if wroteFiles(s) {
				w.change(s, f, root)
			}
		}
		w.noteCommits(s, scripts, root)
		switch {
		case s.Kind == trail.Subagent && s.Outcome != trail.Rejected:
			w.Subagents = append(w.Subagents, s)
		case s.Kind == trail.Todos && s.Outcome != trail.Failed:
			lists.apply(s)
		case s.Kind == trail.Edit && TookEffect(s):
			lists.noteEdit()
		case s.Kind == trail.Command && TookEffect(s):
			w.discard(s, scripts, root)
			w.noteSwitch(s, scripts)
		}
		w.act(s, scripts)
	}
	w.SinceCommit = slices.DeleteFunc(slices.Clone(w.Edited), func(path string) bool {
		_, changed := w.pending[path]
		return !changed
	})
	w.Todos = lists.open(lastAgentSession(steps))
	w.TodosDone = lists.done()
	return w.Work
}

func lastAgentSession(steps []trail.Step) *trail.Session {
	for _, s := range slices.Backward(steps) {
		if s.Session.Client != trail.AddedToBrief {
			return s.Session
		}
	}
	return nil
}

func (w *workReader) noteSwitch(s trail.Step, scripts Scripts) {
	if len(w.Acts) == 0 {
		return
	}
	if _, switches := scripts.Of(s).SwitchesTo(); switches {
		for i := range w.Acts {
			w.Acts[i].BranchLeft = true
		}
	}
}

// change notes that a step wrote or removed a file.
func (w *workReader) change(s trail.Step, f shell.Change, root string) {
	path, inside := Relative(s, root, f.Path)
	list := &w.Edited
	if !inside {
		list = &w.Outside
	}
	if path == "." || strings.HasPrefix(path, ".git/") {
		return
	}
	if !inside && (s.Kind == trail.Command && !f.Removed || w.isScratch(path)) {
		return
	}
	known := slices.Contains(*list, path)
	isFile := s.Kind == trail.Edit || strings.Contains(path[strings.LastIndex(path, "/")+1:], ".")
	gone := func(p string) bool { return p == path || f.Removed && strings.HasPrefix(p, path+"/") }
	*list = slices.DeleteFunc(*list, gone)
	w.Removed = slices.DeleteFunc(w.Removed, gone)
	switch {
	case !f.Removed:
		*list = append(*list, path)
		w.notePending(path, f.Delta, known)
		w.created[path] = w.created[path] || !known && (f.Created || s.Kind == trail.Command)
	case inside && !w.created[path] && isFile:
		// A file that came and went, or a folder of build output, is no news.
		w.Removed = append(w.Removed, path)
	}
}

func (w *workReader) notePending(path string, delta uint32, known bool) {
	change, pending := w.pending[path]
	if !pending {
		change.first = !known
	}
	change.delta = (change.delta + delta) % shell.DeltaModulus
	change.unknown = change.unknown || delta == 0
	w.pending[path] = change
	if change.delta == 0 && !change.unknown {
		w.restore(path)
	}
}

// discard notes the files whose changes a command threw away. Git leaves new files alone.
func (w *workReader) discard(s trail.Step, scripts Scripts, root string) {
	if len(w.pending) == 0 {
		return
	}
	script := scripts.Of(s)
	for _, discarded := range script.Discards() {
		folder, _ := Relative(s, root, discarded)
		for path, change := range w.pending {
			below := folder == "." || path == folder || strings.HasPrefix(path, folder+"/")
			if below && !w.created[path] && !change.staged {
				w.restore(path)
			}
		}
	}
	if SavesEdits(script) {
		for path, change := range w.pending {
			change.staged = true
			w.pending[path] = change
		}
	}
}

// restore notes that a file is again as it was at the last commit.
func (w *workReader) restore(path string) {
	if w.pending[path].first {
		w.Edited = slices.DeleteFunc(w.Edited, func(p string) bool { return p == path })
	}
	delete(w.pending, path)
}

// isScratch reports whether a path is in a temporary folder or a client's own. The
// worktrees that clients make for subagents are there too, and hold real work.
func (w *workReader) isScratch(path string) bool {
	within := func(folder string) bool { return strings.Contains(path, folder) }
	temporary := within("/tmp/") || within("/var/folders/") || within("/Temp/")
	return (temporary || slices.ContainsFunc(w.clientFolders, within)) && !within("/worktrees/")
}
