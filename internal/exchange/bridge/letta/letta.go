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
	head := strings.ToLower(strings.TrimSpace(s.Head()))
	return !s.IsDir() && strings.HasSuffix(strings.ToLower(s.Name()), ".af") ||
		s.Has("agents", "blocks") || s.Has("core_memory") ||
		(s.Has("agents") || strings.HasPrefix(head, `"{`)) && (strings.Contains(head, `"block_ids`) || strings.Contains(head, `"core_memory`))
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
	text, err := s.Text()
	if err == nil && strings.HasPrefix(strings.TrimSpace(text), `"`) { // it was encoded twice
		err = s.Decode(text, 1, &text)
	}
	var f file
	if err == nil {
		err = s.Decode(text, 1, &f)
	}
	if err == nil && f.Agents == nil {
		f.Agents = make([]agent, 1)
		if err = s.Decode(text, 1, &f.Agents[0]); err == nil && f.Agents[0].Core == nil {
			err = s.Invalidf("it has no agents and no core_memory, so it is not an Agent File")
		}
	}
	if err != nil {
		return err
	}
	for _, a := range f.Agents {
		f.Blocks = slices.Concat(f.Blocks, a.Inline, a.Core)
		if strings.Contains(strings.ToLower(a.Type), "sleeptime") { // nobody talks to it
			state.Leave(len(a.Messages), "messages of agents that only tend memory")
			continue
		}
		log := chat.New(state, a.Name)
		spoken := map[string]bool{}
		for _, m := range a.Messages {
			for _, neutral := range m.neutral(a, spoken, state) {
				log.Add(neutral)
			}
		}
	}
	for _, b := range f.Blocks {
		b.add(state)
	}
	state.Leave(len(f.Tools), "tools")
	state.Leave(len(f.Files), "attached files")
	state.Leave(len(f.Servers), "MCP servers")
	state.Leave(len(f.Skills), "skills")
	return nil
}
