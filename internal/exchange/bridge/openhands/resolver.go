package openhands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// A run is a line of the output of the resolver, or of an evaluation.
type run struct {
	Instance string `json:"instance_id"`
	Issue    struct {
		Owner  string `json:"owner"`
		Repo   string `json:"repo"`
		Number int    `json:"number"`
		Title  string `json:"title"`
	} `json:"issue"`
	History     []event `json:"history"`
	Patch       string  `json:"git_patch"`
	Explanation string  `json:"result_explanation"`
	Error       string  `json:"error"`
}

// readRuns adds a conversation for each run. The latest is the task's, and its issue is the goal.
func readRuns(s *bridge.Source, state *bridge.State) error {
	var goal ledger.Entry
	var latest time.Time
	err := eachRun(s, func(r run) error {
		if r.History == nil && r.Error == "" {
			return s.Invalidf("run %d has no history", len(state.Conversations)+1)
		}
		last, err := r.add(s, state)
		if err != nil {
			return err
		}
		if !last.Before(latest) {
			latest = last
			goal = ledger.Entry{Kind: ledger.Goal, Text: r.Issue.Title, ReplyTo: r.name()}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if goal.Text != "" {
		state.Add(bridge.Item{Entry: goal})
	}
	return nil
}

// eachRun calls fn with the runs of a file, which has a list of them, or one in any layout, or one
// on each line.
func eachRun(s *bridge.Source, fn func(run) error) error {
	if isList(s) {
		var runs []run
		if err := s.JSON(&runs); err != nil {
			return err
		}
		for _, r := range runs {
			if err := fn(r); err != nil {
				return err
			}
		}
		return nil
	}
	one := func(text string, line int) error {
		var r run
		if err := s.Decode(text, line, &r); err != nil {
			return err
		}
		return fn(r)
	}
	text, err := s.Text()
	if err != nil {
		return err
	}
	if jsontext.Value(text).IsValid() {
		return one(text, 1)
	}
	return bridge.EachLine(text, one)
}

func (r run) name() string {
	return cmp.Or(r.Instance, fmt.Sprintf("%s/%s#%d", r.Issue.Owner, r.Issue.Repo, r.Issue.Number))
}

// add returns the time of the run's last step, if it has one.
func (r run) add(s *bridge.Source, state *bridge.State) (time.Time, error) {
	t := newTrajectory(s, state, r.name(), r.History)
	t.scripted = true
	// The patch shows the edits that code made. They go before the answer, which ends the work.
	end := slices.IndexFunc(r.History, func(e event) bool { return strings.EqualFold(e.Action, "finish") })
	if end < 0 {
		end = len(r.History)
	}
	if err := t.add(r.History[:end]); err != nil {
		return time.Time{}, err
	}
	t.log.Add(patched(r.Patch))
	if err := t.add(r.History[end:]); err != nil {
		return time.Time{}, err
	}
	if r.Error != "" {
		t.log.Fail("", r.Error)
	}
	state.OmitIf(r.Patch != "", "patches, but for the names of their files")
	state.OmitIf(r.Explanation != "", "verdicts of the resolver's model")
	return t.log.Last(), nil
}

// patched returns an edit of each file in a diff of git's.
func patched(patch string) (m chat.Message) {
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		switch _, path, found := strings.Cut(line, " b/"); {
		case found && strings.HasPrefix(line, "diff --git a/"):
			id := "patch " + path
			args := chat.JSON(map[string]string{"path": path})
			m.Calls = append(m.Calls, chat.Call{ID: id, Name: "edit_file", Args: args})
			m.Results = append(m.Results, chat.Result{ID: id})
		case len(m.Calls) > 0 && strings.HasPrefix(line, "deleted file mode"):
			m.Calls[len(m.Calls)-1].Name = "delete_file"
		}
	}
	return m
}
