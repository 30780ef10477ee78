// Package letta reads and writes Letta's Agent File. Its secrets and its tools' code have no
// place in the types here, so they are never decoded.
package letta

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// Format is that of .af files, with a list of agents or, as at first, one agent.
var Format = bridge.Format{Name: "letta", Looks: looks, Read: read, Write: write, Wrote: wrote}

func looks(_ context.Context, s *bridge.Source) bool {
	switch {
	case s.IsDir():
		return false
	case strings.HasSuffix(strings.ToLower(s.Name()), ".af"), s.Has("agents", "blocks"), s.Has("core_memory"):
		return true
	case s.Has("agents"), s.StartsWith(`"{`): // its blocks are past the head, or it was encoded twice
		head := strings.ToLower(s.Head())
		return strings.Contains(head, `"block_ids`) || strings.Contains(head, `"core_memory`)
	}
	return false
}

type file struct {
	Agents  []agent    `json:"agents"`
	Blocks  []block    `json:"blocks"`
	Tools   []struct{} `json:"tools"`
	Files   []struct{} `json:"files"`
	Servers []struct{} `json:"mcp_servers"`
	Skills  []struct{} `json:"skills"`
}

type agent struct {
	Name     string    `json:"name"`
	Type     string    `json:"agent_type"`
	Messages []message `json:"messages"`
	Inline   []block   `json:"memory_blocks"`
	Core     []block   `json:"core_memory"`
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	f, err := decode(s)
	if err != nil {
		return err
	}
	for _, a := range f.Agents {
		f.Blocks = slices.Concat(f.Blocks, a.Inline, a.Core)
		a.addMessages(state)
	}
	for _, b := range f.Blocks {
		b.add(state)
	}
	state.Omit(len(f.Tools), "tools")
	state.Omit(len(f.Files), "attached files")
	state.Omit(len(f.Servers), "MCP servers")
	state.Omit(len(f.Skills), "skills")
	return nil
}

func decode(s *bridge.Source) (file, error) {
	text, err := s.Text()
	if err != nil {
		return file{}, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), `"`) { // it was encoded twice
		if err := s.Decode(text, 1, &text); err != nil {
			return file{}, err
		}
	}
	var f file
	if err := s.Decode(text, 1, &f); err != nil {
		return file{}, err
	}
	if f.Agents != nil {
		return f, nil
	}
	var only agent // in the first form, the file is one agent
	if err := s.Decode(text, 1, &only); err != nil {
		return file{}, err
	}
	if only.Core == nil {
		return file{}, s.Invalidf("it has no agents and no core_memory, so it is not an Agent File")
	}
	f.Agents = []agent{only}
	return f, nil
}

func (a agent) addMessages(state *bridge.State) {
	if strings.Contains(strings.ToLower(a.Type), "sleeptime") { // nobody talks to it
		state.Omit(len(a.Messages), "messages of agents that only tend memory")
		return
	}
	log := chat.New(state, a.Name)
	spoken := map[string]bool{}
	for _, m := range a.Messages {
		for _, neutral := range m.neutral(a, spoken, state) {
			log.Add(neutral)
		}
	}
}
