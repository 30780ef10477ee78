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
	return s != nil && (strings.EqualFold(s.Name(), "issues.jsonl") || s.Has("id", "title") && (s.Has("issue_type") || s.Has("status", "priority")))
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
	// A brief takes the newest todos first, so the most urgent go last.
	underWay := func(i issue) int { return map[bool]int{true: 1}[i.Status == "in_progress"] }
	for _, i := range slices.SortedFunc(maps.Values(issues), func(a, b issue) int {
		return cmp.Or(underWay(a)-underWay(b), cmp.Compare(b.Priority, a.Priority), a.created.Compare(b.created), cmp.Compare(a.ID, b.ID))
	}) {
		it := i.item(issues, state)
		it.From = f
		state.Add(it)
	}
	return nil
}

// readIssues returns them by id. A merge can leave one on two lines, and the later version wins.
func readIssues(f *bridge.Source, state *bridge.State) (map[string]issue, error) {
	if strings.HasPrefix(strings.TrimSpace(f.Head()), "[") {
		return nil, f.Invalidf("it is a JSON array; give one issue a line, as bd export does")
	}
	issues := map[string]issue{}
	return issues, f.Lines(func(line string, number int) error {
		if strings.HasPrefix(line, "<<<<<<<") {
			return f.Invalidf("line %d starts a merge conflict; resolve that first", number)
		}
		var i issue
		if err := f.Decode(line, number, &i); err != nil {
			return err
		}
		if i.ID = strings.TrimSpace(i.ID); i.ID == "" || strings.TrimSpace(i.Title) == "" {
			state.Leave(1, "lines that have no id or no title")
			return nil
		}
		i.Status = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(i.Status)))
		i.created, i.updated = state.Time(i.Created), state.Time(i.Updated)
		had, twice := issues[i.ID]
		if twice {
			state.Leave(1, "older versions of an issue")
		}
		if !i.updated.Before(had.updated) {
			issues[i.ID] = i
		}
		return nil
	})
}

func (i issue) item(all map[string]issue, state *bridge.State) bridge.Item {
	it := bridge.Item{Key: i.ID, Project: true, Time: i.created, Entry: ledger.Entry{Kind: ledger.Todo, Text: i.ID + ": " + strings.TrimSpace(i.Title)}}
	var why, blockers []string
	for _, part := range [][2]string{{"", i.Description}, {"Design: ", i.Design}, {"Done when: ", i.Acceptance}, {"Notes: ", i.Notes}} {
		if text := strings.TrimSpace(part[1]); text != "" {
			why = append(why, part[0]+text)
		}
	}
	for _, need := range i.Needs {
		switch strings.ToLower(need.Type) {
		case "blocks":
			if !all[need.On].closed() && !i.closed() {
				blockers = append(blockers, need.On)
			}
		case "parent-child":
			why = append(why, fmt.Sprintf("Part of %s.", need.On))
		default:
			state.Leave(1, "links that neither block nor nest")
		}
	}
	slices.Sort(blockers)
	it.Entry.Why, it.Entry.WaitingOn = strings.Join(why, "\n\n"), strings.Join(blockers, ", ")
	if it.Entry.Due = i.Due; len(blockers) == 0 && (i.Status == "blocked" || i.Status == "deferred") {
		it.Entry.WaitingOn = "it is " + i.Status + " in beads"
	}
	if i.closed() {
		it.Closed = cmp.Or(strings.TrimSpace(i.CloseReason), map[string]string{"closed": "closed in beads", "tombstone": "deleted in beads"}[i.Status])
	}
	state.Leave(len(i.Labels), "labels")
	state.Leave(len(i.Comments), "comments")
	state.Leave(min(len(i.Assignee), 1), "assignees")
	return it
}
