package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// standing says how the commands last ended, where git is, and what is claimed.
func (w writer) standing() []*item {
	var items []*item
	for i, run := range w.Trail.Failing {
		first := essential
		if i >= 4 || run.Eased != "" {
			first = useful
		}
		items = append(items, newItem("failure", form{first, failure(run, 220)}, form{whole, failure(run, 500)}, form{lavish, failure(run, all)}))
	}
	for _, s := range w.Trail.InFlight {
		what := code(s.Text, 160)
		if s.Kind == trail.Edit && len(s.Files) > 0 {
			what = "an edit of " + code(s.Files[0].Path, 160)
		}
		items = append(items, newItem("unfinished call", form{essential, "- NO RESULT for " + what + ": it may or may not have happened."}))
	}
	if line := w.tested(); line != "" {
		items = append(items, newItem("", form{essential, line}))
	}
	for i, run := range w.Trail.Passing {
		if last := w.Trail.LastTest; last == nil || last.Ref != run.Ref {
			items = append(items, newItem("passed check", form{min(useful+tier(i/3*3), lavish), "- PASSED " + command(run) + " " + observed(run)}))
		}
	}
	for _, run := range w.Trail.Unclear {
		how := "the transcript does not show how it ended"
		if run.Outcome == trail.Blocked {
			how = "it could not run there: " + quoted(text.Head(run.Output, 120))
		}
		items = append(items, newItem("unclear result", form{whole, "- UNCLEAR " + command(run) + ": " + how}))
	}
	return slices.Concat(items, w.git(), w.entries(ledger.Check), w.entries(ledger.Finding))
}

func command(run trail.Run) string {
	s := code(run.Line, 160)
	if run.Where != "" {
		s += " in " + code(run.Where, 80)
	}
	return s
}

func failure(run trail.Run, n int) string {
	line := "- FAILING " + command(run)
	if run.Eased != "" {
		line = "- Failed earlier, and was not repeated: " + command(run)
	}
	if run.Output != "" {
		line += ": " + quoted(text.Head(strings.Join(strings.FieldsFunc(run.Output, func(r rune) bool { return r == '\n' }), " | "), n))
	}
	if line += " " + observed(run); run.Eased != "" {
		line += " " + code(run.Eased, 100) + " passed after it."
	}
	return line
}

func observed(run trail.Run) string {
	notes := []string{"observed"}
	if run.Source != "" {
		notes = append(notes, run.Source)
	}
	if run.Exit != 0 && run.Outcome == trail.Failed {
		notes = append(notes, fmt.Sprint("exit ", run.Exit))
	}
	if run.Skipped {
		notes = append(notes, "some tests skipped")
	}
	if run.EditedSince > 0 {
		notes = append(notes, text.Count(run.EditedSince, "file")+" edited since")
	}
	return "(" + strings.Join(notes, "; ") + ")"
}

// tested names the last test command, and says whether it ran after the last edit.
func (w writer) tested() string {
	run, edited := w.Trail.LastTest, len(w.Trail.Edited) > 0
	if run == nil {
		if edited {
			return "- No test run was seen."
		}
		return ""
	}
	line := "- Last test run: " + command(*run)
	if run.Outcome == trail.OK {
		line = "- PASSED " + command(*run) + " " + observed(*run) + ", the last test run"
	}
	switch {
	case run.EditedSince > 0:
		return line + ". No test ran after the last edit: run it first."
	case edited:
		return line + ", after the last edit."
	}
	return line + "."
}
