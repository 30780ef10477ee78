package formats

import (
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/adr"
	"github.com/baton/baton/internal/exchange/bridge/beads"
	"github.com/baton/baton/internal/exchange/bridge/harness"
	"github.com/baton/baton/internal/exchange/bridge/lifeline"
	"github.com/baton/baton/internal/exchange/bridge/workspace"
)

// documents returns the formats that keep explicit state.
func documents() []bridge.Format {
	return []bridge.Format{
		beads.Format,
		lifeline.Format,
		harness.Format,
		adr.Format,
		workspace.Format,
	}
}
