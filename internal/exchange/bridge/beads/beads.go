// Package beads reads the issues.jsonl of the beads issue tracker, as the project's todos.
package beads

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Format is beads's.
var Format = bridge.Format{Name: "beads", Looks: looks, Read: read}

// file returns the list of issues that s is, or has.
func file(s *bridge.Source) *bridge.Source {
	if !s.IsDir() {
		return s
	}
	dir := cmp.Or(s.Child(".beads"), s)
	return cmp.Or(dir.Child("issues.jsonl"), dir.Child("beads.jsonl"))
}

func looks(_ context.Context, s *bridge.Source) bool {
	s = file(s)
	if s == nil {
		return false
	}
	if strings.EqualFold(s.Name(), "issues.jsonl") {
		return true
	}
	return s.Has("id", "title", "issue_type") || s.Has("id", "title", "status", "priority")
}

type issue struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Status      string `json:"status"`
	Priority    int    `json:"priority"` // 0 is the most urgent
	Description string `json:"description"`
	Design      string `json:"design"`
	Acceptance  string `json:"acceptance_criteria"`
	Notes       string `json:"notes"`
	CloseReason string `json:"close_reason"`
	Created     string `json:"created_at"`
	Updated     string `json:"updated_at"`
	Due         string `json:"due_at"`
	Assignee    string `json:"assignee"`
	Labels      []any  `json:"labels"`
	Comments    []any  `json:"comments"`
	Needs       []struct {
		On   string `json:"depends_on_id"`
		Type string `json:"type"`
	} `json:"dependencies"`

	created, updated time.Time
}

func (i issue) closed() bool { return i.Status == "closed" || i.Status == "tombstone" }

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	f := file(s)
	if f == nil {
		return s.Invalidf("it has no issues.jsonl")
	}
	issues, err := readIssues(f, state)
	if err != nil {
		return err
	}
	for _, i := range slices.SortedFunc(maps.Values(issues), byUrgency) {
		it := i.item(issues, state)
		it.From = f
		state.Add(it)
	}
	return nil
}

// byUrgency puts the most urgent issues last, since a brief takes the newest todos first.
// One that is in progress is more urgent than any that is not.
func byUrgency(a, b issue) int {
	underWay := func(i issue) int {
		if i.Status == "in_progress" {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(underWay(a), underWay(b)),
		cmp.Compare(b.Priority, a.Priority),
		a.created.Compare(b.created),
		cmp.Compare(a.ID, b.ID),
	)
}

// readIssues returns the issues by id. A merge can leave one on two lines, and the later version wins.
func readIssues(f *bridge.Source, state *bridge.State) (map[string]issue, error) {
	if f.StartsWith("[") {
		return nil, f.Invalidf("it is a JSON array; give one issue a line, as bd export does")
	}
	text, err := f.Text()
	if err != nil {
		return nil, err
	}
	issues := map[string]issue{}
	err = bridge.EachLine(text, func(line string, number int) error {
		if strings.HasPrefix(line, "<<<<<<<") {
			return f.Invalidf("line %d starts a merge conflict; resolve that first", number)
		}
		var i issue
		if err := f.Decode(line, number, &i); err != nil {
			return err
		}
		i.ID = strings.TrimSpace(i.ID)
		if i.ID == "" || strings.TrimSpace(i.Title) == "" {
			state.Omit(1, "lines that have no id or no title")
			return nil
		}
		i.Status = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(i.Status)))
		i.created = state.Time(i.Created)
		i.updated = state.Time(i.Updated)
		had, twice := issues[i.ID]
		state.OmitIf(twice, "older versions of an issue")
		if !i.updated.Before(had.updated) {
			issues[i.ID] = i
		}
		return nil
	})
	return issues, err
}

func (i issue) item(all map[string]issue, state *bridge.State) bridge.Item {
	why := i.details()
	var blockers []string
	for _, need := range i.Needs {
		switch strings.ToLower(need.Type) {
		case "blocks":
			if !all[need.On].closed() && !i.closed() {
				blockers = append(blockers, need.On)
			}
		case "parent-child":
			why = append(why, fmt.Sprintf("Part of %s.", need.On))
		default:
			state.Omit(1, "links that neither block nor nest")
		}
	}
	slices.Sort(blockers)
	todo := ledger.Entry{
		Kind:      ledger.Todo,
		Text:      i.ID + ": " + strings.TrimSpace(i.Title),
		Why:       strings.Join(why, "\n\n"),
		WaitingOn: strings.Join(blockers, ", "),
		Due:       i.Due,
	}
	if len(blockers) == 0 && (i.Status == "blocked" || i.Status == "deferred") {
		todo.WaitingOn = "it is " + i.Status + " in beads"
	}
	state.Omit(len(i.Labels), "labels")
	state.Omit(len(i.Comments), "comments")
	state.OmitIf(i.Assignee != "", "assignees")
	return bridge.Item{Entry: todo, Project: true, Key: i.ID, Closed: i.whyClosed(), Time: i.created}
}

// details returns a paragraph for each of the issue's longer texts.
func (i issue) details() (paragraphs []string) {
	add := func(label, text string) {
		if trimmed := strings.TrimSpace(text); trimmed != "" {
			paragraphs = append(paragraphs, label+trimmed)
		}
	}
	add("", i.Description)
	add("Design: ", i.Design)
	add("Done when: ", i.Acceptance)
	add("Notes: ", i.Notes)
	return paragraphs
}

// whyClosed returns "" for an issue that is open.
func (i issue) whyClosed() string {
	reason := strings.TrimSpace(i.CloseReason)
	switch i.Status {
	case "closed":
		return cmp.Or(reason, "closed in beads")
	case "tombstone":
		return cmp.Or(reason, "deleted in beads")
	}
	return ""
}
