package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/overview"
	"github.com/baton/baton/internal/ops/source"
)

// Overview returns what baton shows when it is given no command. It fits 24 lines.
func Overview(s screen.Screen, o overview.Overview, now time.Time) string {
	p := page{Screen: s}
	heading := s.Paint(screen.Strong, screen.Cut(s.Line(o.Project), p.columns()/2))
	if o.Branch != "" {
		heading += " on " + s.Paint(screen.Name, screen.Cut(s.Line(o.Branch), p.columns()/2-4))
	}
	p.WriteString(heading + "\n\n")
	switch {
	case o.IsEmpty() && o.Other != nil:
		p.paragraph("No work is under way on this branch.")
		p.field("Unfinished", screen.Strong, cmp.Or(o.Other.Title, o.Other.Name), 2)
	case o.IsEmpty():
		p.paragraph("No work is under way here. Once an agent has begun some, this shows it, and how to go on.")
	case o.Finished:
		p.field("Finished", screen.Strong, o.Title, 2)
	default:
		p.addWork(o, now)
	}
	p.addFailures(o.Failing)
	if len(o.Changed) > 0 && !o.IsEmpty() {
		files := text.Count(len(o.Changed), "file")
		p.field("Changed", screen.Plain, files+", not committed: "+strings.Join(o.Changed, ", "), 1)
	}
	label := "Needs you"
	for _, need := range needs(o) {
		p.field(label, screen.Warning, need, 2)
		label = ""
	}
	p.addEnd(o.Command, o.IsEmpty() && o.Other == nil || o.Finished)
	return p.String()
}

// Overviews is [Overview] for several projects, of which more are left out. home is the user's home folder.
func Overviews(s screen.Screen, list []overview.Overview, more int, home string, now time.Time) string {
	p := page{Screen: s}
	if len(list) == 0 {
		p.paragraph("No agent has worked in any folder of yours yet. Once one has, this lists your projects.")
		p.addEnd("", true)
		return p.String()
	}
	var rows [][]screen.Cell
	for _, o := range list {
		session := cmp.Or(o.Session, &source.Session{})
		row := []screen.Cell{{Text: o.Project, Style: screen.Name, Elastic: true}, {}, {Text: o.Title, Elastic: true}}
		if !o.Last.IsZero() {
			row[1] = screen.Cell{Text: text.Ago(o.Last, now), Style: screen.Faint}
		}
		rows = append(rows, row)
		if note := troubles(o, *session); note.Text != "" {
			rows = append(rows, []screen.Cell{{}, {}, note})
		}
	}
	p.WriteString(s.Paint(screen.Strong, "Your projects") + "\n\n" + s.Table(rows))
	if more > 0 {
		p.paragraph(fmt.Sprintf("and %d more; baton sessions lists the work of all", more))
	}
	next := list[max(slices.IndexFunc(list, func(o overview.Overview) bool { return !o.Finished }), 0)]
	p.addEnd("cd "+folder(next.Root, home)+" && "+cmp.Or(next.Command, "baton"), next.Finished)
	return p.String()
}

// troubles says in a few words what is amiss in a project.
func troubles(o overview.Overview, session source.Session) screen.Cell {
	cell := screen.Cell{Style: screen.Warning, Elastic: true}
	var parts []string
	add := func(when bool, part string) {
		if when {
			parts = append(parts, part)
		}
	}
	add(o.Finished, "finished")
	add(session.Stopped != "" && !o.Finished, SessionState(session))
	add(o.Question != "", "waits for your answer")
	add(o.InDoubt > 0, text.Count(o.InDoubt, "action")+" in doubt")
	add(o.ToReview > 0, fmt.Sprint(o.ToReview, " to review"))
	if len(o.Failing) > 0 {
		parts, cell.Style = append(parts, "failing: "+o.Failing[0].What), screen.Bad
	}
	cell.Text = strings.Join(parts, "; ")
	return cell
}

// folder returns a path as it is typed into a shell.
func folder(path, home string) string {
	if rel, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rel) && filepath.Separator == '/' {
		return "~/" + shell.Line(text.Line(rel))
	}
	return shell.Line(text.Line(path))
}

func needs(o overview.Overview) (list []string) {
	if o.Question != "" {
		list = append(list, "It asked: "+o.Question)
	}
	if o.InDoubt > 0 {
		list = append(list, text.Count(o.InDoubt, "action")+" may or may not have happened: baton effect list")
	}
	if o.ToReview > 0 {
		list = append(list, fmt.Sprintf("Rules and proposals to keep or drop (%d): baton review", o.ToReview))
	}
	return list
}

// A page is labelled fields, which wrap.
type page struct {
	screen.Screen
	strings.Builder
}

func (p *page) columns() int { return min(cmp.Or(p.Columns, 80), 120) }

func (p *page) paragraph(said string) {
	p.WriteString(strings.Join(screen.Wrap(said, p.columns(), 4), "\n") + "\n")
}

// field writes nothing for an empty value, and cuts one that takes more than so many lines.
func (p *page) field(label string, style screen.Style, value string, lines int) {
	const indent = 12
	if value == "" {
		return
	}
	for _, line := range screen.Wrap(p.Line(value), p.columns()-indent, lines) {
		margin := strings.Repeat(" ", indent-len(label))
		p.WriteString(p.Paint(screen.Faint, label) + margin + p.Paint(style, line) + "\n")
		label = ""
	}
}

func (p *page) addWork(o overview.Overview, now time.Time) {
	title, request := strings.TrimSuffix(o.Title, "…"), text.Line(o.Request)
	if strings.HasPrefix(request, title) {
		p.field("Working on", screen.Strong, request, 2)
	} else {
		p.field("Working on", screen.Strong, o.Title, 1)
		p.field("You said", screen.Plain, request, 2)
	}
	if o.Question == "" {
		p.field("It said", screen.Plain, o.Said, 2)
	}
	p.field("Next", screen.Plain, o.Next, 1)
	if o.By != "" {
		style := screen.Plain
		if o.Session != nil && o.Session.Stopped != "" {
			style = screen.Warning
		}
		p.field("From", style, o.By+", "+text.Ago(o.Last, now)+". "+o.Ended, 2)
	}
}

func (p *page) addFailures(list []overview.Failure) {
	const most = 2
	label := "Failing"
	for i, f := range list[:min(len(list), most)] {
		what := f.What
		if f.EditedSince > 0 {
			what += " (" + text.Count(f.EditedSince, "file") + " edited since)"
		}
		p.field(label, screen.Bad, what, 1)
		if i == 0 {
			p.field("", screen.Plain, f.Output, 1)
		}
		label = ""
	}
	if len(list) > most {
		p.field("", screen.Bad, fmt.Sprintf("and %d more", len(list)-most), 1)
	}
}

// addEnd writes the command whole, since it is to be copied.
func (p *page) addEnd(command string, begins bool) {
	label := "Go on       "
	if begins {
		label = "Begin       "
	}
	p.WriteString("\n")
	if command != "" {
		p.WriteString(p.Paint(screen.Faint, label) + p.Paint(screen.Good, command) + "\n")
	}
	if strings.HasSuffix(command, "--resume") {
		p.field("", screen.Faint, "That reopens the session. For another agent: baton pass AGENT", 2)
	}
	p.field("More", screen.Plain, "baton --help", 1)
}
