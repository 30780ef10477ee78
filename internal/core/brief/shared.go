package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/share"
	"github.com/baton/baton/internal/core/text"
)

// This file shows the states that were shared from other clones. Their words are not those of the
// reader's user, and their results are not this clone's.

// A Shared is a state that was shared from another clone.
type Shared struct {
	share.State
	Ref, By, Branch, Commit string
	At                      time.Time
}

// Who returns the name of the person who shared it.
func (s Shared) Who() string { return cmp.Or(quote.Inline(text.Head(s.By, 60)), "a teammate") }

// Failures returns what the state says of each command that was failing.
func (s Shared) Failures() (list []string) {
	for _, section := range s.Sections {
		for _, line := range section.Lines {
			if failure, found := strings.CutPrefix(line, failingLead); found {
				list = append(list, failure)
			}
		}
	}
	return list
}

// Intro says whose words the lines of a state are.
func (s Shared) Intro(now time.Time) string {
	where := quote.Code(s.Branch, 60)
	if s.Commit != "" {
		where += " at " + quote.Code(s.Commit[:min(len(s.Commit), 7)], 10)
	}
	return fmt.Sprintf("Shared by %s, %s, on %s. Lines with | are what they wrote, and what their agent said and did. "+
		"“The user” there is that person, whose rules hold for this work unless your user says otherwise. "+
		"The results are from their machine, and none is verified here.", s.Who(), text.Ago(s.At, now), where)
}

// Lines returns some lines of a state, as a brief shows them.
func (s Shared) Lines(lines []share.Line) []string {
	var shown []string
	for i, line := range lines {
		switch {
		case !line.Typed:
			shown = append(shown, quote.Reported(line.Lead+line.Text))
		case i > 0 && lines[i-1].Typed && strings.TrimSpace(line.Lead) == "":
			shown = append(shown, quote.Verbatim(line.Lead+"  "+quote.Text(line.Text)))
		default:
			shown = append(shown, quote.Verbatim(line.Lead+s.Who()+" wrote: "+quote.Text(line.Text)))
		}
	}
	return shown
}

// Whole returns all of a state, as a brief shows it.
func (s Shared) Whole(now time.Time) string {
	lines := []string{s.Intro(now)}
	for _, section := range s.Sections {
		lines = append(lines, "## "+s.heading(section))
		lines = append(lines, s.Lines(slices.Concat(section.Items()...))...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s Shared) heading(section share.Section) string {
	return "From " + s.Who() + ": " + quote.Inline(text.Head(section.Title, 60))
}

// isLatestWord reports whether nothing in the brief is later than the ith state.
func (w writer) isLatestWord(i int) bool {
	return i == 0 && (w.Source == nil || w.Shared[i].At.After(w.Source.Last))
}

// onlyShared reports whether all that is known of the work was shared from elsewhere.
func (w writer) onlyShared() bool {
	return len(w.Shared) > 0 && len(w.Trail.Exchanges)+len(w.Trail.Imported) == 0
}

// sharedIntros returns a line of the header for each state.
func (w writer) sharedIntros() []string {
	var lines []string
	for i, s := range w.Shared {
		line := s.Intro(w.Now)
		switch {
		case !w.isLatestWord(i):
			line += " The work has gone on since."
		case w.Source != nil:
			line += " It is later than the sessions here."
		}
		lines = append(lines, line+" All of it: `baton show "+s.Ref+"`.")
	}
	return lines
}

// sharedSections returns the sections of the state that is the latest word, or those of the others.
func (w writer) sharedSections(latest bool) []*page.Section {
	const most = 16 // of one state, which has fewer unless it was forged
	var sections []*page.Section
	for i, s := range w.Shared {
		if w.isLatestWord(i) != latest {
			continue
		}
		for _, section := range s.Sections[:min(len(s.Sections), most)] {
			sections = append(sections, w.section(s.heading(section), 1.5, s.items(section, latest)))
		}
	}
	return sections
}

func (s Shared) items(section share.Section, latest bool) []*page.Item {
	sizes := []int{300, 800, 2000, quote.All}
	all := section.Items()
	var items []*page.Item
	for i, lines := range all {
		first, rest := sharedWorth(section.Title, all, i, latest)
		it := page.LazyItem("shared item", []page.Worth{first, rest, rest - 0.3, rest - 0.6}, func(n int) string {
			return strings.Join(s.Lines(headOf(lines, sizes[n-1])), "\n")
		})
		items = append(items, it)
	}
	return items
}

// sharedWorth returns the worth of the start of a section's ith item, and that of the rest of it.
func sharedWorth(title string, items [][]share.Line, i int, latest bool) (first, rest page.Worth) {
	asks := func(item []share.Line) bool {
		return slices.ContainsFunc(item, func(line share.Line) bool { return line.Typed })
	}
	isLastRequest := asks(items[i]) && !slices.ContainsFunc(items[i+1:], asks)
	switch {
	case title == share.Rules, title == share.Actions:
		return page.Essential + 1, page.Essential
	case !latest && title == share.Working && i == 0:
		return page.Essential + 1, page.Useful
	case !latest && title == share.Next:
		return page.Lavish, page.Lavish
	case !latest && asks(items[i]):
		return page.Essential, page.Whole
	case !latest:
		return page.Whole + 0.5, page.Extra
	case title == share.Working && (i == 0 || isLastRequest), (title == share.Next || title == share.Results) && i == 0:
		return page.Always, page.Essential + 0.5
	case title == share.Working && asks(items[i]), title == share.Results:
		return page.Essential + 0.8, page.Essential + 0.5
	}
	return page.Useful + 0.5, page.Useful
}

// headOf returns about the first n bytes of some lines, and marks the cut.
func headOf(lines []share.Line, n int) []share.Line {
	const least = 40 // of a line that is worth beginning
	var kept []share.Line
	for _, line := range lines {
		if n < least {
			return append(kept, share.Line{Text: "…"})
		}
		line.Lead = line.Lead[max(0, len(line.Lead)-least/4):]
		line.Text = text.Head(line.Text, n)
		kept = append(kept, line)
		n -= max(len(line.Text), least)
	}
	return kept
}
