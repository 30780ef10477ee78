package formats

import (
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/atif"
	"github.com/baton/baton/internal/exchange/bridge/autogen"
	"github.com/baton/baton/internal/exchange/bridge/langgraph"
	"github.com/baton/baton/internal/exchange/bridge/letta"
	"github.com/baton/baton/internal/exchange/bridge/openai"
	"github.com/baton/baton/internal/exchange/bridge/openhands"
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
