package formats

import "github.com/baton/baton/internal/bridge"

// documents returns the formats that keep explicit state.
func documents() []bridge.Format {
	return []bridge.Format{}
}
