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

// readRuns takes a run on each line, a list of them, or one however it is laid out.
func readRuns(s *bridge.Source, state *bridge.State) error {
	var goal bridge.Item // of the latest run, which is the task's
	var latest time.Time
	add := func(r run) error {
		if r.History == nil && r.Error == "" {
			return s.Invalidf("run %d has no history", len(state.Conversations)+1)
		}
		last, err := r.add(s, state)
		if !last.Before(latest) {
			latest, goal.Entry = last, ledger.Entry{Kind: ledger.Goal, Text: r.Issue.Title, ReplyTo: r.name()}
		}
		return err
	}
	text, err := s.Text()
	if err != nil {
		return err
	}
	pieces, list := strings.Lines(text), isList(s)
	if list || jsontext.Value(text).IsValid() {
		pieces = slices.Values([]string{text})
	}
	number := 0
	for piece := range pieces {
		runs := make([]run, 1)
		switch number++; {
		case strings.TrimSpace(piece) == "":
			continue
		case list:
			err = s.Decode(piece, number, &runs)
		default:
			err = s.Decode(piece, number, &runs[0])
		}
		for i := 0; i < len(runs) && err == nil; i++ {
			err = add(runs[i])
		}
		if err != nil {
			return err
		}
	}
	if goal.Entry.Text != "" {
		state.Add(goal)
	}
	return nil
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
	err := t.add(r.History[end:])
	if r.Error != "" {
		t.log.Fail("", r.Error)
	}
	state.Leave(min(len(r.Patch), 1), "patches, but for the names of their files")
	state.Leave(min(len(r.Explanation), 1), "verdicts of the resolver's model")
	return t.log.Last(), err
}

// patched returns an edit of each file in a diff of git's.
func patched(patch string) (m chat.Message) {
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		switch _, path, found := strings.Cut(line, " b/"); {
		case found && strings.HasPrefix(line, "diff --git a/"):
			id := "patch " + path
			m.Calls = append(m.Calls, chat.Call{ID: id, Name: "edit_file", Args: chat.JSON(map[string]string{"path": path})})
			m.Results = append(m.Results, chat.Result{ID: id})
		case len(m.Calls) > 0 && strings.HasPrefix(line, "deleted file mode"):
			m.Calls[len(m.Calls)-1].Name = "delete_file"
		}
	}
	return m
}
