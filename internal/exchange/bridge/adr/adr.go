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
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// Format is that of decision records.
var Format = bridge.Format{Name: "adr", Looks: looks, Read: read, Write: write}

var (
	numbered = pattern.Lazy(`(?i)^(?:adr[-_ ]?)?0*(\d+)\b`)
	// A handoff or a day's log may tell of a decision too.
	otherName = pattern.Lazy(`^(?:[A-Z]{3,}|(?i:handoff)|\d{4}-\d\d-\d\d)\.(?i:md)$`)
	// helperName matches the files that are kept beside the records: indexes and templates.
	helperName = pattern.Lazy(`(?i)^(?:readme|index|toc|_\w+|` +
		`(?:\d+[-_])?(?:m?adr[-_])?template(?:[-_](?:bare|minimal|short|long|full))*)\.\w+$`)
)

func isMarkdown(s *bridge.Source) bool {
	ext := strings.ToLower(path.Ext(s.Name()))
	return !s.IsDir() && (ext == ".md" || ext == ".markdown")
}

// folders returns the folders of records that a repository has in the usual places, or else s itself.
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
		return !otherName().MatchString(s.Name()) && isRecord(outline.Parse(s.Head())) && !bundle.Holds(s.Head())
	}
	return slices.ContainsFunc(folders(s), func(dir *bridge.Source) bool { return holdsRecords(dir, dir != s) })
}

// holdsRecords reports whether one of the first files of a folder is a record. Unless the folder is
// in a usual place, its name or the file's number must say so too.
func holdsRecords(dir *bridge.Source, usualPlace bool) bool {
	const enough = 20
	name := strings.ToLower(dir.Name())
	meant := usualPlace || strings.Contains(name, "adr") || name == "decisions"
	all := files(dir, "", usualPlace)
	return slices.ContainsFunc(all[:min(len(all), enough)], func(f file) bool {
		return (meant || numbered().MatchString(f.Name())) && isRecord(outline.Parse(f.Head()))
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

// candidates returns the files of a source that may be records.
func candidates(s *bridge.Source) (all []file) {
	if !s.IsDir() {
		return []file{{s, s.Name()}}
	}
	dirs := folders(s)
	for _, dir := range dirs {
		prefix := ""
		if len(dirs) > 1 { // two of them may have a record of the same name
			prefix = filepath.ToSlash(strings.TrimPrefix(dir.Path, s.Path+string(filepath.Separator))) + "/"
		}
		all = append(all, files(dir, prefix, true)...)
	}
	return all
}

func (f file) isHelper() bool {
	return helperName().MatchString(f.Name()) || strings.HasSuffix(strings.ToLower(path.Dir(f.name)), "templates")
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	var records []*record
	for _, f := range candidates(s) {
		text, err := f.Prose()
		if err != nil {
			return err
		}
		doc := outline.Parse(text)
		if f.isHelper() || isTemplate(doc) {
			state.Omit(1, "templates and indexes")
			continue
		}
		hasNumberAndTitle := numbered().MatchString(f.Name()) && doc.Title() != ""
		if !hasNumberAndTitle && !isRecord(doc) {
			state.Omit(1, "files that are not decision records")
			continue
		}
		r, err := parse(f, doc, state)
		if err != nil {
			return err
		}
		records = append(records, r)
	}
	if len(records) == 0 {
		return s.Invalidf("it holds no decision record, which has a title, a section named Decision, " +
			"and a status or a context; a template or an index is none")
	}
	link(records, state)
	slices.SortStableFunc(records, func(a, b *record) int { return a.Time.Compare(b.Time) })
	for _, r := range records {
		state.Add(r.Item)
	}
	markdown.Relink(state.Items)
	return nil
}
