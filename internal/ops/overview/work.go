package overview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/trail"
)

// Work is what the trail says of the task.
type Work struct {
	infer.Digest
	Heading string
	Source  *brief.Source
	Git     *brief.Git
	Ended   string // why the last turn ended early, if it did
	// Live is the last few exchanges of the live piece of work, after its first. Skipped counts those between.
	Live    []*infer.Exchange
	Skipped int
	Results []Result
	Files   []ChangedFile // the latest first
}

// A Result is how a command last ended. Class is failed, stale, done or "".
type Result struct {
	activity.Run
	Verdict, Class string
}

// A ChangedFile has the id of its last edit, if an agent made one.
type ChangedFile struct {
	Path, Ref   string
	Uncommitted bool
}

// WorkOf returns the work of a brief's state, at more length than an [Overview] has room for.
func WorkOf(state brief.Input) Work {
	const latest = 3
	d := state.Trail
	w := Work{Digest: d, Heading: TitleOf(state), Source: state.Source, Git: state.Git}
	w.Ended = brief.HowItEnded(d, state.Now)
	w.Live = slices.Clone(d.Live().Exchanges)
	w.Skipped = max(len(w.Live)-1-latest, 0)
	if w.Skipped > 0 {
		w.Live = slices.Delete(w.Live, 1, 1+w.Skipped)
	}
	w.addResults()
	w.addFiles()
	return w
}

func (w *Work) addResults() {
	for _, run := range w.Failing {
		switch {
		case run.Faded:
		case run.Doubtful():
			w.Results = append(w.Results, Result{run, "may be fixed", "stale"})
		default:
			w.Results = append(w.Results, Result{run, "failing", "failed"})
		}
	}
	for _, s := range w.InFlight {
		if s.Kind == trail.Command {
			w.Results = append(w.Results, Result{activity.Run{Step: s, Line: s.Text}, "no result", "stale"})
		}
	}
	for _, run := range w.Passing {
		w.Results = append(w.Results, Result{run, "passed", "done"})
	}
	for _, run := range w.Unclear {
		w.Results = append(w.Results, Result{run, "unclear", ""})
	}
}

// addFiles lists what the agents changed, each with its last edit, and then what else is not committed.
func (w *Work) addFiles() {
	dirty := cmp.Or(w.Git, &brief.Git{}).Dirty
	lastEdit := map[string]string{}
	for _, e := range w.Exchanges {
		edited := e.Edited()
		for _, s := range e.Work {
			for _, f := range s.Files {
				i := slices.IndexFunc(edited, func(path string) bool { return strings.HasSuffix(f.Path, "/"+path) })
				if i >= 0 {
					lastEdit[edited[i]] = s.Ref
				}
			}
		}
	}
	for _, path := range slices.Backward(w.Edited) {
		w.Files = append(w.Files, ChangedFile{path, lastEdit[path], slices.Contains(dirty, path)})
	}
	for _, path := range dirty {
		if !slices.Contains(w.Edited, path) {
			w.Files = append(w.Files, ChangedFile{Path: path, Uncommitted: true})
		}
	}
}

// LastSaid returns the statement that shows where an exchange stands, or nil.
func LastSaid(e *infer.Exchange) *infer.Statement {
	if said := e.Said(); e.Progress != infer.Answered && len(said) > 0 {
		return said[len(said)-1]
	}
	return e.Conclusion
}
