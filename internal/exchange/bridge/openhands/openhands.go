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
	if s.Child(baseState) != nil {
		return []*bridge.Source{s}
	}
	return slices.DeleteFunc(s.Children(), func(dir *bridge.Source) bool { return dir.Child(baseState) == nil })
}

func isList(s *bridge.Source) bool { return s.StartsWith("[") }

func looks(_ context.Context, s *bridge.Source) bool {
	switch {
	case s.IsDir():
		return len(folders(s)) > 0
	case s.Name() == baseState:
		return true
	case isList(s) && (s.Has("action", "args") || s.Has("observation", "extras")):
		return true
	case s.Has("history"):
		return s.Has("instruction") || s.Has("git_patch") || strings.Contains(s.Head(), `"wait_for_response"`)
	}
	return s.Has("issue", "git_patch")
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	switch {
	case s.IsDir():
		return readFolders(s, state)
	case s.Name() == baseState:
		return s.Invalidf("it is only a part of a conversation; name the folder that it is in")
	case isList(s) && !s.Has("history"):
		var events []event
		if err := s.JSON(&events); err != nil {
			return err
		}
		return newTrajectory(s, state, "", events).add(events)
	}
	return readRuns(s, state)
}
