// Package adr reads architecture decision records as adr-tools and MADR have them, and writes
// decisions as such records.
package adr

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// Format is that of decision records.
var Format = bridge.Format{Name: "adr", Looks: looks, Read: read, Write: write}

var (
	numbered = markdown.Pattern(`(?i)^(?:adr[-_ ]?)?0*(\d+)\b`)
	// A handoff or a day's log may tell of a decision too.
	otherName = markdown.Pattern(`^(?:[A-Z]{3,}|(?i:handoff)|\d{4}-\d\d-\d\d)\.(?i:md)$`)
	helper    = markdown.Pattern(`(?i)^(?:readme|index|toc|_\w+|(?:\d+[-_])?(?:m?adr[-_])?template(?:[-_](?:bare|minimal|short|long|full))*)\.\w+$`)
)

func isMarkdown(s *bridge.Source) bool {
	ext := strings.ToLower(path.Ext(s.Name()))
	return !s.IsDir() && (ext == ".md" || ext == ".markdown")
}

// folders returns those of a repository's usual places that it has, or else s itself.
func folders(s *bridge.Source) (found []*bridge.Source) {
	places := []string{".", "doc", "docs", "architecture", "doc/architecture", "docs/architecture"}
	if own := s.Child(".adr-dir"); own != nil { // adr-tools keeps the path there
		if dir := child(s, strings.TrimSpace(own.Head())); dir != nil {
			return []*bridge.Source{dir}
		}
	}
	for _, place := range places {
		for _, name := range []string{"adr", "adrs", "decisions"} {
			if dir := child(s, path.Join(place, name)); dir != nil {
				found = append(found, dir)
			}
		}
	}
	if found == nil {
		return []*bridge.Source{s}
	}
	return found
}

func child(s *bridge.Source, rel string) *bridge.Source {
	if dir := s.Child(strings.Split(path.Clean(rel), "/")...); dir != nil && dir.IsDir() {
		return dir
	}
	return nil
}

func looks(_ context.Context, s *bridge.Source) bool {
	if !s.IsDir() {
		return !otherName().MatchString(s.Name()) && isRecord(markdown.Parse(s.Head())) && !bundle.Holds(s.Head())
	}
	const enough = 20
	return slices.ContainsFunc(folders(s), func(dir *bridge.Source) bool {
		all := files(dir, "", dir != s)
		return slices.ContainsFunc(all[:min(len(all), enough)], func(f file) bool {
			return (dir != s || numbered().MatchString(f.Name()) || strings.Contains(strings.ToLower(s.Name()), "adr") || strings.EqualFold(s.Name(), "decisions")) &&
				isRecord(markdown.Parse(f.Head()))
		})
	})
}

// A file may be a record. Its name is its path from the folder of records.
type file struct {
	*bridge.Source
	name string
}

// files returns the Markdown in a folder and, if deep, in its categories.
func files(dir *bridge.Source, prefix string, deep bool) (found []file) {
	for _, c := range dir.Children() {
		if isMarkdown(c) {
			found = append(found, file{c, prefix + c.Name()})
		} else if c.IsDir() && deep && !strings.HasPrefix(c.Name(), ".") {
			found = append(found, files(c, prefix+c.Name()+"/", false)...)
		}
	}
	return found
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	all := []file{{s, s.Name()}}
	if s.IsDir() {
		all = nil
		dirs := folders(s)
		for _, dir := range dirs {
			prefix := ""
			if len(dirs) > 1 { // each may have a record of one name
				prefix = filepath.ToSlash(strings.TrimPrefix(dir.Path, s.Path+string(filepath.Separator))) + "/"
			}
			all = append(all, files(dir, prefix, true)...)
		}
	}
	var records []*record
	for _, f := range all {
		text, err := f.Text()
		if err != nil {
			return err
		}
		switch doc := markdown.Parse(text); {
		case helper().MatchString(f.Name()) || strings.HasSuffix(strings.ToLower(path.Dir(f.name)), "templates") || isTemplate(doc):
			state.Leave(1, "templates and indexes")
		case !isRecord(doc) && (!numbered().MatchString(f.Name()) || doc.Title() == ""):
			state.Leave(1, "files that are not decision records")
		default:
			r, err := parse(f, doc, state)
			if err != nil {
				return err
			}
			records = append(records, r)
		}
	}
	if len(records) == 0 {
		return s.Invalidf("it holds no decision record, which has a title, a section named Decision, and a status or a context; a template or an index is none")
	}
	link(records, state)
	slices.SortStableFunc(records, func(a, b *record) int { return a.Time.Compare(b.Time) })
	for _, r := range records {
		state.Add(r.Item)
	}
	markdown.Relink(state.Items)
	return nil
}
