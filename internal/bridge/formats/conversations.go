package formats

import (
	"github.com/baton/baton/internal/bridge"
	"github.com/baton/baton/internal/bridge/atif"
	"github.com/baton/baton/internal/bridge/autogen"
	"github.com/baton/baton/internal/bridge/langgraph"
	"github.com/baton/baton/internal/bridge/letta"
	"github.com/baton/baton/internal/bridge/openai"
	"github.com/baton/baton/internal/bridge/openhands"
)

// conversations returns the formats that keep what agents said and did.
func conversations() []bridge.Format {
	return []bridge.Format{
		langgraph.Format,
		openai.Format,
		atif.Format,
		letta.Format,
		autogen.Format,
		openhands.Format,
	}
}
