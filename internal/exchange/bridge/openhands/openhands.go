// Package openhands reads OpenHands' trajectories, and the conversation folders of its SDK.
package openhands

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/exchange/bridge"
)

// Format is that of a trajectory, of the resolver's output, and of the SDK's persistence.
var Format = bridge.Format{Name: "openhands", Looks: looks, Read: read}

const baseState = "base_state.json"

// folders returns the conversations' folders that s is, or has.
func folders(s *bridge.Source) []*bridge.Source {
	other := func(dir *bridge.Source) bool { return dir.Child(baseState) == nil }
	if !other(s) {
		return []*bridge.Source{s}
	}
	return slices.DeleteFunc(s.Children(), other)
}

func isList(s *bridge.Source) bool { return strings.HasPrefix(strings.TrimSpace(s.Head()), "[") }

func looks(_ context.Context, s *bridge.Source) bool {
	switch {
	case s.IsDir():
		return len(folders(s)) > 0
	case isList(s) && (s.Has("action", "args") || s.Has("observation", "extras")):
		return true
	}
	return s.Name() == baseState || s.Has("instruction", "history") || s.Has("issue", "git_patch") || s.Has("history", "git_patch") ||
		s.Has("history") && strings.Contains(s.Head(), `"wait_for_response"`)
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	switch {
	case s.IsDir():
		return readFolders(s, state)
	case s.Name() == baseState:
		return s.Invalidf("it is only a part of a conversation; name the folder that it is in")
	case isList(s) && !s.Has("history"):
		var events []event
		err := s.JSON(&events)
		if err == nil {
			err = newTrajectory(s, state, "", events).add(events)
		}
		return err
	}
	return readRuns(s, state)
}
