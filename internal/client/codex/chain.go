package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/client/where"
)

// A rollout is a file, with what its name and its first record say.
type rollout struct {
	name
	path  string
	begun time.Time
	meta  *payload
}

func readRollout(path string) rollout {
	first, _ := decode(where.FirstLine(path))
	begun, _ := time.Parse(time.RFC3339, first.Timestamp)
	return rollout{name: nameOf(path), path: path, begun: begun, meta: &first.Payload}
}

// rewound reports whether a rewind began the file.
func (f rollout) rewound() bool { return f.rollout != f.thread }

// start returns the ordinal at which the file begins.
func (f rollout) start() int { return cmp.Or(f.meta.Base, &position{}).Ordinal }

// inOrder reads the first records of one thread's files, and returns each rollout once, the oldest
// first. Of two copies, the one that is first in paths counts.
func inOrder(paths []string) []rollout {
	var files []rollout
	seen := map[string]bool{}
	for _, path := range paths {
		f := readRollout(path)
		if f.meta.ID != "" && !seen[f.rollout] { // a new file may have no first record yet
			seen[f.rollout] = true
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b rollout) int {
		switch {
		case !a.rewound():
			return -1
		case !b.rewound():
			return 1
		}
		return cmp.Or(a.begun.Compare(b.begun), cmp.Compare(a.start(), b.start()), cmp.Compare(a.rollout, b.rollout))
	})
	return files
}

// Thread returns the id in a file's name.
func (format) Thread(path string) string { return nameOf(path).thread }

// Latest looks only at the days since the file's own, and in the archive only if it must.
func (format) Latest(path string) string {
	own := nameOf(path)
	if own.thread == "" {
		return path
	}
	_, err := os.Stat(path)
	top, inHome := homeOf(path)
	var near []string
	if err == nil && inHome && filepath.Base(filepath.Dir(path)) != archived {
		near = rollouts(filepath.Join(top, live), dayBefore(path))
	} else {
		near = rolloutsNear(path, dayBefore(path))
	}
	near = slices.DeleteFunc(near, func(other string) bool { return nameOf(other).thread != own.thread })
	if len(near) == 1 && near[0] == path {
		return path
	}
	files := inOrder(append(near, path))
	if len(files) == 0 {
		return path
	}
	return files[len(files)-1].path
}

// Chain returns each of the thread's files whole, since what was done before a rewind did happen.
// Before them come those of the threads that it was forked from, up to the fork.
func (format) Chain(path string) spec.Chain {
	last := readRollout(path)
	h := history{threads: map[string][]string{}, byID: map[string]string{}, entered: map[string]bool{}}
	if last.rewound() || last.meta.Base != nil {
		for _, other := range rolloutsNear(path, "") {
			h.index(other)
		}
	}
	files := h.upTo(last)
	copied := h.add(files, false)

	first := files[0]
	parent := first.meta.ForkedFrom
	if base := first.meta.Base; base != nil && (copied || !first.rewound()) {
		parent = cmp.Or(parent, nameOf(h.byID[base.Rollout]).thread, base.Rollout)
	}
	switch {
	case first.meta.delegated(), parent == first.meta.ID:
	case copied || first.meta.Base == nil:
		h.ForkOf = parent
	default:
		h.Follows = parent
	}
	return h.Chain
}

// A history is a chain that is being put together.
type history struct {
	spec.Chain
	threads map[string][]string // the paths of each thread's files
	byID    map[string]string   // the path of each rollout
	entered map[string]bool     // the threads that are in the chain
}

func (h *history) index(path string) {
	n := nameOf(path)
	if n.thread != "" {
		h.threads[n.thread] = append(h.threads[n.thread], path)
		h.byID[n.rollout] = cmp.Or(h.byID[n.rollout], path)
	}
}

// upTo returns the files of a thread that come before last, and last.
func (h *history) upTo(last rollout) []rollout {
	if last.thread == "" { // it is a copy, with another name
		return append(h.upToBase(last), last)
	}
	files := inOrder(h.threads[last.thread])
	before := slices.IndexFunc(files, func(f rollout) bool { return f.rollout == last.rollout })
	return append(files[:max(0, before)], last)
}

// upToBase returns the files of f's own thread up to the one that it goes on from, if that is one.
func (h *history) upToBase(f rollout) []rollout {
	if f.meta.Base == nil {
		return nil
	}
	base := h.byID[f.meta.Base.Rollout]
	if base == "" || nameOf(base).thread != f.meta.ID {
		return nil
	}
	return h.upTo(readRollout(base))
}

// add appends one thread's files, after what it inherited. It reports whether there is any of that.
func (h *history) add(files []rollout, inherited bool) (copied bool) {
	h.entered[files[0].thread] = true
	copied = h.addParent(files[0])
	for _, f := range files {
		if base := f.meta.Base; base != nil && !f.meta.delegated() && !h.has(base.Rollout) {
			h.leaveOut(f)
		}
		h.Parts = append(h.Parts, spec.Part{Path: f.path, Sequel: f.rewound(), Inherited: inherited})
	}
	return copied
}

// addParent appends the history that a thread's first file points to, and reports whether it could.
// What a subagent was forked with is not its work.
func (h *history) addParent(first rollout) bool {
	base := first.meta.Base
	if base == nil || base.Offset <= 0 || first.meta.delegated() {
		return false
	}
	path := h.byID[base.Rollout]
	if path == "" || h.entered[nameOf(path).thread] {
		return false
	}
	h.add(h.upTo(readRollout(path)), true)
	h.Parts[len(h.Parts)-1].End = base.Offset
	return true
}

func (h *history) has(id string) bool {
	return slices.ContainsFunc(h.Parts, func(p spec.Part) bool { return nameOf(p.Path).rollout == id })
}

func (h *history) leaveOut(f rollout) {
	why := "is gone"
	if h.byID[f.meta.Base.Rollout] != "" {
		why = "does not come before it"
	}
	h.Gaps = append(h.Gaps, fmt.Sprintf("%s: the rollout that holds its earlier history %s", f.path, why))
}
