package brief

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

const failingLead = "- FAILING "

// statusSection says how the commands last ended, where git is, and what is claimed.
func (w writer) statusSection() []*page.Item {
	return slices.Concat(w.runItems(), w.gitItems(), w.pushItems(), w.entryItems(ledger.Finding))
}

// runItems says how the commands last ended.
func (w writer) runItems() []*page.Item {
	items := slices.Concat(w.failures(), w.unfinishedCalls())
	if line := w.lastTestLine(); line != "" {
		// With little room, a pass must not be all that is said while something fails.
		first := page.Essential
		if w.terse() && len(items) > 0 {
			first = page.Useful
		}
		items = append(items, page.NewItem("", page.At(first, line)))
	}
	return slices.Concat(items, w.passedChecks(), w.unclearResults())
}

// failures lists the commands that last failed, the latest first.
func (w writer) failures() []*page.Item {
	var items []*page.Item
	for i, run := range w.Trail.Failing {
		first := page.Essential
		noun := "failure"
		switch {
		case run.Faded:
			first, noun = page.Lavish, "old, doubtful failure"
		case i >= 4 || run.Doubtful():
			first = page.Useful
		}
		if run.Doubtful() {
			short, long := w.failure(run, 100), w.failure(run, 300)
			items = append(items, page.NewItem(noun, page.At(first, short), page.At(page.Extra, long)))
			continue
		}
		forms := []page.Form{
			page.At(first+0.3, w.failure(run, 120)),
			page.At(page.Useful+0.3, w.failure(run, 220)),
			page.At(page.Whole, w.failure(run, 500)),
			page.At(page.Lavish, w.failure(run, quote.All)),
		}
		if i == 0 && first == page.Essential { // no budget is so small that it may hide that something fails
			forms = slices.Insert(forms, 0, page.At(page.Always, failingLead+command(run)))
		}
		items = append(items, page.NewItem(noun, forms...))
	}
	return items
}

// unfinishedCalls lists the calls that have no result.
func (w writer) unfinishedCalls() []*page.Item {
	var items []*page.Item
	for i, s := range w.Trail.InFlight {
		first := page.Essential
		if s.Kind == trail.Command && i == len(w.Trail.InFlight)-1 {
			first = page.Always // it may be an outside action that baton does not recognise
		}
		line := "- NO RESULT for " + call(s) + ": it may or may not have happened."
		items = append(items, page.NewItem("unfinished call", page.At(first, line)))
	}
	return items
}

// unclearResults lists the commands that could not run, or whose result the transcript does not show.
func (w writer) unclearResults() []*page.Item {
	var items []*page.Item
	for _, run := range slices.DeleteFunc(slices.Clone(w.Trail.Unclear), w.isLastTest) {
		how := "the transcript does not show how it ended"
		if run.Outcome == trail.Blocked {
			how = "it could not run there: " + quote.Text(text.Head(run.Output, 120))
		}
		line := "- UNCLEAR " + command(run) + ": " + how
		items = append(items, page.NewItem("unclear result", page.At(page.Whole, line)))
	}
	return items
}

// passedChecks lists the checks that passed, apart from the last test run: on one line those
// that nothing was edited after, and on another the rest.
func (w writer) passedChecks() []*page.Item {
	var fresh, stale []string
	var items []*page.Item
	for _, run := range w.Trail.Passing {
		switch {
		case w.isLastTest(run):
		case run.Skipped || run.Source != "":
			line := "- PASSED " + command(run) + " " + observed(run)
			items = append(items, page.NewItem("passed check", page.At(page.Useful, line)))
		case run.EditedSince == 0:
			fresh = append(fresh, command(run))
		default:
			stale = append(stale, command(run))
		}
	}
	return slices.Concat(items, passLine(fresh, "(observed)"), passLine(stale, "(observed; files edited since)"))
}

func passLine(commands []string, note string) []*page.Item {
	if len(commands) == 0 {
		return nil
	}
	worths := make([]page.Worth, len(commands))
	for i := range worths {
		worths[i] = max(page.Useful+0.6-0.2*page.Worth(i), page.Extra)
	}
	it := page.LazyItem("passed check", worths, func(n int) string {
		line := "- PASSED " + strings.Join(commands[:n], ", ")
		if n < len(commands) {
			line += fmt.Sprintf(" and %d more", len(commands)-n)
		}
		return line + " " + note
	})
	it.Count = len(commands)
	return []*page.Item{it}
}

func call(s trail.Step) string {
	if s.Kind == trail.Edit && len(s.Files) > 0 {
		return "an edit of " + quote.Code(s.Files[0].Path, 160)
	}
	return quote.Code(s.Text, 160)
}

func command(run activity.Run) string {
	s := quote.Code(run.Line, 160)
	if run.Where != "" {
		s += " in " + quote.Code(run.Where, 80)
	}
	return s
}

func (w writer) failure(run activity.Run, n int) string {
	line := failingLead + command(run)
	if run.Doubtful() {
		line = "- Failed earlier, and may be fixed: " + command(run)
	}
	if run.Output != "" {
		lines := strings.FieldsFunc(run.Output, func(r rune) bool { return r == '\n' })
		line += ": " + quote.Text(text.Head(strings.Join(lines, " | "), n))
	}
	line += " " + observed(run)
	switch last := w.Trail.LastTest; {
	case run.Eased != "" && last != nil && last.Line == run.Eased && last.Outcome == trail.OK:
		line += ", but only the last test run, below, has passed since"
	case run.Eased != "":
		line += ", but " + quote.Code(run.Eased, 100) + " passed after it"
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

// lastTestLine names the last test command, unless it is among the failures.
func (w writer) lastTestLine() string {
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
