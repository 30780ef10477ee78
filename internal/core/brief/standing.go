package brief

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// standing says how the commands last ended, where git is, and what is claimed.
func (w writer) standing() []*item {
	var items []*item
	for i, run := range w.Trail.Failing {
		first := essential
		noun := "failure"
		switch {
		case run.Faded:
			first, noun = lavish, "old, doubtful failure"
		case i >= 4 || run.Doubtful():
			first = useful
		}
		if run.Doubtful() {
			items = append(items, newItem(noun, form{first, w.failure(run, 100)}, form{extra, w.failure(run, 300)}))
			continue
		}
		forms := []form{
			{first + 0.3, w.failure(run, 120)}, {useful + 0.3, w.failure(run, 220)},
			{whole, w.failure(run, 500)}, {lavish, w.failure(run, all)},
		}
		if i == 0 && first == essential { // no budget is so small that it may hide that something fails
			forms = slices.Insert(forms, 0, form{always, "- FAILING " + command(run)})
		}
		items = append(items, newItem(noun, forms...))
	}
	for i, s := range w.Trail.InFlight {
		first := essential
		if s.Kind == trail.Command && i == len(w.Trail.InFlight)-1 {
			first = always // it may be an outside action that baton does not know for one
		}
		items = append(items, newItem("unfinished call", form{first, "- NO RESULT for " + call(s) + ": it may or may not have happened."}))
	}
	if line := w.tested(); line != "" {
		// With little room, a pass must not be all that is said while something fails.
		first := essential
		if w.terse() && len(items) > 0 {
			first = useful
		}
		items = append(items, newItem("", form{first, line}))
	}
	items = append(items, w.passes()...)
	for _, run := range slices.DeleteFunc(slices.Clone(w.Trail.Unclear), w.isLastTest) {
		how := "the transcript does not show how it ended"
		if run.Outcome == trail.Blocked {
			how = "it could not run there: " + quoted(text.Head(run.Output, 120))
		}
		items = append(items, newItem("unclear result", form{whole, "- UNCLEAR " + command(run) + ": " + how}))
	}
	return slices.Concat(items, w.git(), w.sent(), w.entries(ledger.Finding))
}

// passes lists the checks that passed, apart from the last test run: on one line those
// that nothing was edited after, and on another the rest.
func (w writer) passes() []*item {
	var fresh, stale []string
	var items []*item
	for _, run := range w.Trail.Passing {
		switch {
		case w.isLastTest(run):
		case run.Skipped || run.Source != "":
			items = append(items, newItem("passed check", form{useful, "- PASSED " + command(run) + " " + observed(run)}))
		case run.EditedSince == 0:
			fresh = append(fresh, command(run))
		default:
			stale = append(stale, command(run))
		}
	}
	return slices.Concat(items, passLine(fresh, "(observed)"), passLine(stale, "(observed; files edited since)"))
}

func passLine(commands []string, note string) []*item {
	if len(commands) == 0 {
		return nil
	}
	worths := make([]worth, len(commands))
	for i := range worths {
		worths[i] = max(useful+0.6-0.2*worth(i), extra)
	}
	it := lazyItem("passed check", worths, func(n int) string {
		line := "- PASSED " + strings.Join(commands[:n], ", ")
		if n < len(commands) {
			line += fmt.Sprintf(" and %d more", len(commands)-n)
		}
		return line + " " + note
	})
	it.count = len(commands)
	return []*item{it}
}

func call(s trail.Step) string {
	if s.Kind == trail.Edit && len(s.Files) > 0 {
		return "an edit of " + code(s.Files[0].Path, 160)
	}
	return code(s.Text, 160)
}

func command(run activity.Run) string {
	s := code(run.Line, 160)
	if run.Where != "" {
		s += " in " + code(run.Where, 80)
	}
	return s
}

func (w writer) failure(run activity.Run, n int) string {
	line := "- FAILING " + command(run)
	if run.Doubtful() {
		line = "- Failed earlier, and may be fixed: " + command(run)
	}
	if run.Output != "" {
		line += ": " + quoted(text.Head(strings.Join(strings.FieldsFunc(run.Output, func(r rune) bool { return r == '\n' }), " | "), n))
	}
	line += " " + observed(run)
	switch last := w.Trail.LastTest; {
	case run.Eased != "" && last != nil && last.Line == run.Eased && last.Outcome == trail.OK:
		line += ", but only the last test run, below, has passed since"
	case run.Eased != "":
		line += ", but " + code(run.Eased, 100) + " passed after it"
	case run.Retried:
		line += ", but a later run showed no failure"
	}
	return line + w.ifLastTest(run)
}

func observed(run activity.Run) string {
	notes := []string{"observed"}
	if run.Source != "" {
		notes = append(notes, run.Source)
	}
	if run.Exit != 0 && run.Outcome == trail.Failed {
		notes = append(notes, fmt.Sprint("exit ", run.Exit))
	}
	if run.Alike > 0 {
		notes = append(notes, "as did "+text.Count(run.Alike, "similar run"))
	}
	if run.Skipped {
		notes = append(notes, "some tests skipped")
	}
	if run.EditedSince > 0 {
		notes = append(notes, text.Count(run.EditedSince, "file")+" edited since")
	}
	return "(" + strings.Join(notes, "; ") + ")"
}

// tested names the last test command, unless it is among the failures.
func (w writer) tested() string {
	switch run := w.Trail.LastTest; {
	case run == nil && slices.ContainsFunc(w.Trail.Edited, isCode):
		return "- No test run was seen."
	case run == nil, slices.ContainsFunc(w.Trail.Failing, w.isLastTest):
		return ""
	case run.Outcome == trail.OK:
		line := "- PASSED " + command(*run) + " " + observed(*run) + w.ifLastTest(*run)
		if w.Trail.LastSuite() == nil && !w.terse() {
			line += " No run of all tests was seen."
		}
		return line
	default:
		return "- UNCLEAR " + command(*run) + ": the transcript shows no failure, and no pass" + w.ifLastTest(*run)
	}
}

// isCode reports whether a file is one that tests may be about.
func isCode(file string) bool {
	return !slices.Contains([]string{".md", ".txt", ".rst"}, path.Ext(file))
}

func (w writer) isLastTest(run activity.Run) bool {
	return w.Trail.LastTest != nil && w.Trail.LastTest.Ref == run.Ref && w.Trail.LastTest.Text == run.Text
}

// ifLastTest says of the last test run whether it came after the last edit.
func (w writer) ifLastTest(run activity.Run) string {
	switch {
	case !w.isLastTest(run):
		return ""
	case run.EditedSince > 0:
		return ". No test ran after the last edit."
	case len(w.Trail.Edited) > 0:
		return ". This is the last test run, after the last edit."
	}
	return ". This is the last test run."
}
