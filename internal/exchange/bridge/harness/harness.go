// Package harness reads and writes the two files of Anthropic's harness for long-running
// agents: feature_list.json as checks, and claude-progress.txt as notes.
package harness

import (
	"cmp"
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

const listFile, progressFile = "feature_list.json", "claude-progress.txt"

// Format is the harness's.
var Format = bridge.Format{Name: "harness", Looks: looks, Read: read, Write: write}

var startsJSON = markdown.Pattern(`\A\s*(?:\{|\[\s*[{\]])`)

func is(s *bridge.Source, name string) bool { return markdown.Words(s.Name()) == markdown.Words(name) }

func looks(_ context.Context, s *bridge.Source) bool {
	if s.IsDir() {
		return cmp.Or(s.Child(listFile), s.Child(progressFile)) != nil
	}
	return is(s, listFile) || is(s, progressFile) || s.Has("description", "passes") ||
		s.Has("features") && (strings.Contains(s.Head(), `"passes"`) || strings.Contains(s.Head(), `"acceptance"`))
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) (err error) {
	var list, progress *bridge.Source
	switch {
	case s.IsDir():
		if list, progress = s.Child(listFile), s.Child(progressFile); list == nil && progress == nil {
			return s.Invalidf("it has neither %s nor %s", listFile, progressFile)
		}
		for _, name := range []string{"app_spec.txt", "init.sh"} {
			if s.Child(name) != nil {
				state.Leave(1, "files besides the list and the notes (app_spec.txt, init.sh)")
			}
		}
	case is(s, listFile) || !is(s, progressFile) && startsJSON().MatchString(s.Head()):
		list = s
	default:
		progress = s
	}
	if progress != nil {
		err = readProgress(progress, state)
	}
	if list != nil && err == nil {
		err = readList(list, state)
	}
	return err
}

// readProgress takes each session's plans as notes too: most were carried out long ago.
func readProgress(f *bridge.Source, state *bridge.State) error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	doc, dates := markdown.Parse(text), markdown.Dates{State: state}
	doc.LeaveComments(state)
	state.Leave(min(len(doc.Front), 1), "blocks of front matter")
	for i, s := range doc.Sections {
		items, blocks := markdown.Exported(state, s.Blocks)
		notes := markdown.Notes(markdown.Context(markdown.Nearest(s.Path)...), blocks)
		if doc.Bare(i) && markdown.Says(s.Heading()) {
			notes = []string{markdown.Context(markdown.Nearest(s.Path)...)}
		} else if doc.Bare(i) {
			state.Leave(1, "headings with nothing under them")
		}
		for _, note := range notes {
			items = append(items, bridge.Item{Entry: ledger.Entry{Kind: ledger.Note, Text: note}, InTask: true, Time: dates.Of(s)})
		}
		for _, it := range items {
			it.From = f
			state.Add(it)
		}
	}
	markdown.Relink(state.Items)
	return nil
}
