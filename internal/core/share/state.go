// Package share is the state of a task as a person shares it with a branch: its stored form, what must be taken
// out of it, and its form as the body of a pull request. Package brief chooses what it says.
package share

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// The titles of the sections that a reader tells apart. They are stored, so they must not change.
const (
	Working = "Working on"
	Next    = "Next"
	Rules   = "Rules; later words win"
	Actions = "Outside actions: do not repeat these"
	Results = "Results"
)

// A State is worded as the sections of a brief are. One that was read may have been written by anybody.
type State struct {
	Title    string
	Sections []Section
}

// A Section is a heading and the lines under it.
type Section struct {
	Title string
	Lines []string
}

// Parse reads the stored form. It takes any text.
func Parse(stored string) State {
	var s State
	for line := range strings.Lines(text.Plain(stored)) {
		line = strings.TrimRight(line, " \n")
		last := len(s.Sections) - 1
		switch {
		case line == "":
		case strings.HasPrefix(line, "## "):
			s.Sections = append(s.Sections, Section{Title: line[len("## "):]})
		case last >= 0:
			s.Sections[last].Lines = append(s.Sections[last].Lines, line)
		case s.Title == "":
			s.Title = strings.TrimPrefix(line, "# ")
		}
	}
	return s
}

// String returns the stored form.
func (s State) String() string {
	var b strings.Builder
	if s.Title != "" {
		b.WriteString("# " + s.Title + "\n")
	}
	for _, section := range s.Sections {
		b.WriteString("\n## " + section.Title + "\n")
		for _, line := range section.Lines {
			b.WriteString(line + "\n")
		}
	}
	return b.String()
}

// Masked returns s with mask applied to its title and to each line.
func (s State) Masked(mask func(string) string) State {
	masked := State{Title: mask(s.Title)}
	for _, section := range s.Sections {
		var lines []string
		for _, line := range section.Lines {
			lines = append(lines, mask(line))
		}
		masked.Sections = append(masked.Sections, Section{Title: section.Title, Lines: lines})
	}
	return masked
}

// A Line is one line of a section, taken apart.
type Line struct {
	Lead  string // its indent, with its number or bullet
	Typed bool   // the person who shared it typed Text
	Text  string
}

var lineForm = pattern.Lazy(`^( *(?:\d+\. |- )?)(> )?(.*)$`)

// ParseLine takes a line of a section apart.
func ParseLine(line string) Line {
	m := lineForm().FindStringSubmatch(line)
	return Line{Lead: m[1], Typed: m[2] != "", Text: m[3]}
}

// Items groups the lines of a section into those that make sense only together.
func (s Section) Items() [][]Line {
	var items [][]Line
	var before Line
	for i, raw := range s.Lines {
		line := ParseLine(raw)
		if i == 0 || !line.continues(before) {
			items = append(items, nil)
		}
		items[len(items)-1] = append(items[len(items)-1], line)
		before = line
	}
	return items
}

func (l Line) continues(before Line) bool {
	switch {
	case !before.Typed && strings.HasSuffix(before.Text, ":"):
		return true
	case strings.TrimSpace(l.Lead) != "":
		return false
	case l.Typed:
		return before.Typed
	}
	return strings.HasPrefix(l.Text, "(") || strings.HasPrefix(l.Text, "|")
}
