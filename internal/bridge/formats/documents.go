package formats

import (
	"github.com/baton/baton/internal/bridge"
	"github.com/baton/baton/internal/bridge/adr"
	"github.com/baton/baton/internal/bridge/beads"
	"github.com/baton/baton/internal/bridge/harness"
	"github.com/baton/baton/internal/bridge/lifeline"
	"github.com/baton/baton/internal/bridge/workspace"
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
