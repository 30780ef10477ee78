package openhands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/bridge"
	"github.com/baton/baton/internal/bridge/chat"
	"github.com/baton/baton/internal/ledger"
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

func readRuns(s *bridge.Source, state *bridge.State) error {
	text, err := s.Text()
	if err != nil {
		return err
	}
	var last run
	one := func(line string, number int) error {
		last = run{}
		if err := s.Decode(line, number, &last); err != nil {
			return err
		}
		if last.History == nil && last.Error == "" {
			return s.Invalidf("line %d has no history", number)
		}
		return last.add(s, state)
	}
	if jsontext.Value(text).IsValid() { // one run, however it is laid out
		err = one(text, 1)
	} else {
		number := 0
		for line := range strings.Lines(text) {
			if number++; err == nil && strings.TrimSpace(line) != "" {
				err = one(line, number)
			}
		}
	}
	if last.Issue.Title != "" { // only the last run is the task's
		state.Add(bridge.Item{Entry: ledger.Entry{Kind: ledger.Goal, Text: last.Issue.Title, ReplyTo: last.name()}})
	}
	return err
}

func (r run) name() string {
	return cmp.Or(r.Instance, fmt.Sprintf("%s/%s#%d", r.Issue.Owner, r.Issue.Repo, r.Issue.Number))
}

func (r run) add(s *bridge.Source, state *bridge.State) error {
	t := newTrajectory(s, state, r.name(), r.History)
	t.scripted = true
	// The patch shows the edits that code made. They go before the answer, which ends the work.
	end := slices.IndexFunc(r.History, func(e event) bool { return strings.EqualFold(e.Action, "finish") })
	if end < 0 {
		end = len(r.History)
	}
	if err := t.add(r.History[:end]); err != nil {
		return err
	}
	t.log.Add(patched(r.Patch))
	err := t.add(r.History[end:])
	if r.Error != "" {
		t.log.Fail("", r.Error)
	}
	state.Leave(min(len(r.Patch), 1), "patches, but for the names of their files")
	state.Leave(min(len(r.Explanation), 1), "verdicts of the resolver's model")
	return err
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
