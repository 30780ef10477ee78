// Package harness reads and writes the two files of Anthropic's harness for long-running
// agents: feature_list.json as checks, and claude-progress.txt as notes.
package harness

import (
	"cmp"
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

const (
	listFile     = "feature_list.json"
	progressFile = "claude-progress.txt"
)

// Format is the harness's.
var Format = bridge.Format{Name: "harness", Looks: looks, Read: read, Write: write}

var startsJSON = pattern.Lazy(`\A\s*(?:\{|\[\s*[{\]])`)

// isNamed reports whether a file has a name, whatever its letter case and its separators.
func isNamed(s *bridge.Source, name string) bool {
	return markdown.Words(s.Name()) == markdown.Words(name)
}

func looks(_ context.Context, s *bridge.Source) bool {
	if s.IsDir() {
		return cmp.Or(s.Child(listFile), s.Child(progressFile)) != nil
	}
	return isNamed(s, listFile) || isNamed(s, progressFile) || s.Has("description", "passes") ||
		s.Has("features") && (strings.Contains(s.Head(), `"passes"`) || strings.Contains(s.Head(), `"acceptance"`))
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	switch {
	case s.IsDir():
		return readFolder(s, state)
	case isNamed(s, listFile):
		return readList(s, state)
	case isNamed(s, progressFile):
		return readProgress(s, state)
	case startsJSON().MatchString(s.Head()):
		return readList(s, state)
	}
	return readProgress(s, state)
}

func readFolder(dir *bridge.Source, state *bridge.State) error {
	list, progress := dir.Child(listFile), dir.Child(progressFile)
	if list == nil && progress == nil {
		return dir.Invalidf("it has neither %s nor %s", listFile, progressFile)
	}
	for _, name := range []string{"app_spec.txt", "init.sh"} {
		state.OmitIf(dir.Child(name) != nil, "files besides the list and the notes (app_spec.txt, init.sh)")
	}
	if progress != nil {
		if err := readProgress(progress, state); err != nil {
			return err
		}
	}
	if list == nil {
		return nil
	}
	return readList(list, state)
}

// readProgress takes each session's plans as notes too: most were carried out long ago.
func readProgress(f *bridge.Source, state *bridge.State) error {
	text, err := f.Prose()
	if err != nil {
		return err
	}
	doc := outline.Parse(text)
	dates := markdown.Dates{State: state}
	markdown.LeaveComments(state, doc)
	state.OmitIf(doc.Front != "", "blocks of front matter")
	for i, s := range doc.Sections {
		items, blocks := markdown.Exported(state, s.Blocks)
		headings := markdown.Context(markdown.Nearest(s.Path)...)
		var notes []string
		switch {
		case !doc.IsEmpty(i):
			notes = markdown.Notes(headings, blocks)
		case markdown.IsStatement(s.Heading()):
			notes = []string{headings}
		default:
			state.Omit(1, "headings with nothing under them")
		}
		for _, note := range notes {
			entry := ledger.Entry{Kind: ledger.Note, Text: note}
			items = append(items, bridge.Item{Entry: entry, InTask: true, Time: dates.Of(s)})
		}
		for _, it := range items {
			it.From = f
			state.Add(it)
		}
	}
	markdown.Relink(state.Items)
	return nil
}
