// Package workspace reads and writes the Markdown files in which an always-on agent keeps
// itself (SOUL.md, MEMORY.md, memory/DATE.md and their like), and HANDOFF.md.
package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// Format is a workspace's.
var Format = bridge.Format{Name: "workspace", Looks: looks, Read: read, Write: write}

// A role is what a file is for: its name without .md, in lower case.
type role string

const (
	tools     role = "tools"
	agents    role = "agents"
	memory    role = "memory"
	heartbeat role = "heartbeat"
	user      role = "user"
	soul      role = "soul"
	identity  role = "identity"
	now       role = "now"
	handoff   role = "handoff"
	daily     role = "daily" // a file in memory/
	other     role = ""
)

// namedRoles returns the roles that have a file of their own, in the order in which they are
// read: a brief prefers what came last.
func namedRoles() []role {
	return []role{tools, heartbeat, agents, memory, user, soul, identity, now, handoff}
}

// titled matches a heading that names its file. Words that head many other documents count
// only in capitals, or with .md.
var titled = pattern.Lazy(`^[^\pL\d]*(?:` +
	`(?i:(soul|heartbeat|memory|now|user|tools|agents|identity|handoff)\.md\b)|` +
	`((?i:soul|heartbeat|memory|now|hand-?off)|USER|TOOLS|AGENTS|IDENTITY)[*_]*(?:$|\s*[:(—–|]|\s+-))`)

// stem returns a file's name in lower case and without its extension.
func stem(name string) (_ string, isMarkdown bool) {
	ext := strings.ToLower(filepath.Ext(name))
	return strings.ToLower(name[:len(name)-len(ext)]), ext == ".md" || ext == ".markdown"
}

func inMemory(s *bridge.Source) bool {
	return strings.EqualFold(filepath.Base(filepath.Dir(s.Path)), string(memory))
}

func roleByName(s *bridge.Source) role {
	name, isMarkdown := stem(s.Name())
	if !isMarkdown {
		return other
	}
	if slices.Contains(namedRoles(), role(name)) {
		return role(name)
	}
	// In memory/, a log's name may go on after its date.
	if at := markdown.DateAt(name); at != nil && at[0] == 0 && (at[1] == len(name) || inMemory(s)) {
		return daily
	}
	return other
}

func roleByTitle(title string) role {
	if m := titled().FindStringSubmatch(title); m != nil {
		return role(strings.ReplaceAll(strings.ToLower(m[1]+m[2]), "-", ""))
	}
	switch words := markdown.Words(title); {
	case words == "long term memory":
		return memory
	case words == "session handoff", strings.HasPrefix(words, "session handoff "), words == "handoff notes":
		return handoff
	}
	if at := markdown.DateAt(title); at != nil && at[0] == 0 {
		return daily
	}
	return other
}

// A file is one of a workspace's.
type file struct {
	*bridge.Source
	role role
}

// files returns the workspace's files in a folder, which may be memory/ itself.
func files(dir *bridge.Source) (found []file) {
	logs := dir.Child(string(memory))
	if logs == nil && strings.EqualFold(dir.Name(), string(memory)) {
		logs = dir
	}
	if logs != nil {
		for _, c := range logs.Children() {
			name, isMarkdown := stem(c.Name())
			addedBelow := logs == dir && slices.Contains(namedRoles(), role(name))
			if isMarkdown && !c.IsDir() && !addedBelow {
				found = append(found, file{c, roleByName(c)})
			}
		}
	}
	for _, r := range namedRoles() {
		if c := dir.Child(string(r) + ".md"); c != nil && !c.IsDir() {
			found = append(found, file{c, r})
		}
	}
	return found
}

func looks(_ context.Context, s *bridge.Source) bool {
	if s.IsDir() {
		// Any repository may have an AGENTS.md or a TOOLS.md.
		telling := func(f file) bool { return f.role != agents && f.role != tools && f.role != other }
		return s.Child(".baton-workspace") != nil || slices.ContainsFunc(files(s), telling)
	}
	r := roleByName(s)
	if r != other && r != handoff && r != daily {
		return true
	}
	if r == other && !isKnownByTitle(outline.Parse(s.Head())) {
		return false
	}
	// In YAML a comment looks like a heading, so a file that holds a bundle is taken for that.
	return !bundle.Holds(s.Head())
}

// isKnownByTitle reports whether a document's first heading makes it one of a workspace's. Chat models
// call any summary a handoff, so that title counts only at the very top: by itself, or with a section for the goal.
func isKnownByTitle(doc outline.Document) bool {
	title := doc.Title()
	r := roleByTitle(title)
	if r != handoff || strings.Contains(strings.ToLower(title), "handoff.md") || len(trail.Briefs("# "+title)) > 0 {
		return r != other
	}
	isGoal := func(s outline.Section) bool { return kindOf(handoff, s.Heading()) == ledger.Goal }
	bareTitles := []string{"handoff", "hand off", "session handoff", "handoff notes"}
	isBare := slices.Contains(bareTitles, markdown.Words(title))
	return len(doc.Sections[0].Blocks) == 0 && (isBare || slices.ContainsFunc(doc.Sections, isGoal))
}

func isBrief(s *bridge.Source) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(s.Head()), "\n")
	return len(trail.Briefs(first)) > 0
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	all, err := filesToRead(s, state)
	if err != nil {
		return err
	}
	for _, f := range all {
		if err := readFile(f, state); err != nil {
			return err
		}
	}
	markdown.Relink(state.Items)
	return nil
}

// filesToRead returns the files of a source that are imported, and counts the others.
func filesToRead(s *bridge.Source, state *bridge.State) ([]file, error) {
	if !s.IsDir() {
		if isBrief(s) {
			return nil, s.Invalidf("it is a brief that baton wrote, which only sums up; " +
				"import an envelope from baton export, or the whole folder of a workspace")
		}
		return []file{{s, roleByName(s)}}, nil
	}
	all := files(s)
	if len(all) == 0 {
		return nil, s.Invalidf("it has none of a workspace's files, " +
			"such as SOUL.md, MEMORY.md or memory/2027-01-31.md; name one file to take it as notes")
	}
	leaveOthers(s, all, state)
	var kept []file
	for _, f := range all {
		switch {
		case f.role == handoff && isBrief(f.Source):
			state.Omit(1, "briefs that baton wrote")
		case f.role == handoff && bundle.Holds(f.Head()):
			state.Omit(1, "files with a handoff bundle (import each by its name)")
		default:
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// leaveOthers counts the Markdown files that are not read, and the folders in memory/.
func leaveOthers(dir *bridge.Source, taken []file, state *bridge.State) {
	paths := map[string]bool{}
	for _, f := range taken {
		paths[f.Path] = true
	}
	all := dir.Children()
	if logs := dir.Child(string(memory)); logs != nil {
		all = append(all, logs.Children()...)
	}
	for _, c := range all {
		if paths[c.Path] || strings.HasPrefix(c.Name(), ".") {
			continue
		}
		if _, isMarkdown := stem(c.Name()); isMarkdown || inMemory(c) {
			state.Omit(1, "other files and folders (name a file with --format workspace to take it as notes)")
		}
	}
}
