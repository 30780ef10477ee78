// Package version says which baton this is.
package version

import "runtime/debug"

// String returns the module's version, which Go takes from the tag or the commit that was built.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
