// Package version says which baton this is.
package version

import "runtime/debug"

// release is set by the linker, for a release's binaries.
var release string

// String returns the release, or else the version that Go took from the tag or the commit that was built.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
