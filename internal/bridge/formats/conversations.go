package formats

import "github.com/baton/baton/internal/bridge"

// conversations returns the formats that keep what agents said and did.
func conversations() []bridge.Format {
	return []bridge.Format{}
}
