// Package workspace reads and writes the Markdown files in which an always-on agent keeps
// itself (SOUL.md, MEMORY.md, memory/DATE.md and their like), and HANDOFF.md.
package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/bundle"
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

// named returns the roles that have a file of their own, in the order in which they are
// read: a brief prefers what came last.
func named() []role {
	return []role{tools, heartbeat, agents, memory, user, soul, identity, now, handoff}
}

// titled matches a heading that names its file. Words that head many other documents count
// only in capitals, or with .md.
var titled = markdown.Pattern(`^[^\pL\d]*(?:(?i:(soul|heartbeat|memory|now|user|tools|agents|identity|handoff)\.md\b)|` +
	`((?i:soul|heartbeat|memory|now|hand-?off)|USER|TOOLS|AGENTS|IDENTITY)[*_]*(?:$|\s*[:(—–|]|\s+-))`)

func stem(name string) (string, bool) {
	ext := strings.ToLower(filepath.Ext(name))
	return strings.ToLower(name[:len(name)-len(ext)]), ext == ".md" || ext == ".markdown"
}

func inMemory(s *bridge.Source) bool {
	return strings.EqualFold(filepath.Base(filepath.Dir(s.Path)), string(memory))
}

func roleByName(s *bridge.Source) role {
	name, isMarkdown := stem(s.Name())
	switch at := markdown.DateAt(name); {
	case !isMarkdown:
	case slices.Contains(named(), role(name)):
		return role(name)
	case at != nil && at[0] == 0 && (at[1] == len(name) || inMemory(s)):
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

// files returns those of a folder.
func files(dir *bridge.Source) (found []file) {
	logs := dir.Child(string(memory))
	if logs == nil && strings.EqualFold(dir.Name(), string(memory)) {
		logs = dir
	}
	if logs != nil {
		for _, c := range logs.Children() {
			if name, isMarkdown := stem(c.Name()); isMarkdown && !c.IsDir() && (logs != dir || !slices.Contains(named(), role(name))) {
				found = append(found, file{c, roleByName(c)})
			}
		}
	}
	for _, r := range named() {
		if c := dir.Child(string(r) + ".md"); c != nil && !c.IsDir() {
			found = append(found, file{c, r})
		}
	}
	return found
}

func looks(_ context.Context, s *bridge.Source) bool {
	if s.IsDir() {
		// Any repository may have an AGENTS.md.
		return s.Child(".baton-workspace") != nil || slices.ContainsFunc(files(s), func(f file) bool { return f.role != agents && f.role != tools && f.role != other })
	}
	if r := roleByName(s); r != other && r != handoff && r != daily {
		return true
	}
	// In YAML a comment looks like a heading, so a bundle has the first word.
	return (roleByName(s) != other || roleByTitle(markdown.Parse(s.Head()).Title()) != other) && !bundle.Holds(s.Head())
}

func isBrief(s *bridge.Source) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(s.Head()), "\n")
	return len(trail.Briefs(first)) > 0
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	all := []file{{s, roleByName(s)}}
	if s.IsDir() {
		if all = files(s); len(all) == 0 {
			return s.Invalidf("it has none of a workspace's files, such as SOUL.md, MEMORY.md or memory/2027-01-31.md; name one file to take it as notes")
		}
		leaveOthers(s, all, state)
	} else if isBrief(s) {
		return s.Invalidf("it is a brief that baton wrote, which only sums up; import an envelope from baton export, or the whole folder of a workspace")
	}
	for _, f := range all {
		switch {
		case s.IsDir() && f.role == handoff && isBrief(f.Source):
			state.Leave(1, "briefs that baton wrote")
		case s.IsDir() && f.role == handoff && bundle.Holds(f.Head()):
			state.Leave(1, "files with a handoff bundle (import each by its name)")
		default:
			if err := readFile(f, state); err != nil {
				return err
			}
		}
	}
	markdown.Relink(state.Items)
	return nil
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
		if _, isMarkdown := stem(c.Name()); !paths[c.Path] && (isMarkdown || inMemory(c)) && !strings.HasPrefix(c.Name(), ".") {
			state.Leave(1, "other files and folders (name a file with --format workspace to take it as notes)")
		}
	}
}
