// Package formats lists the formats of other systems that baton reads or writes.
package formats

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/exchange/bridge"
)

// All returns the formats. A file is of the first that it looks like.
func All() []bridge.Format { return slices.Concat(conversations(), documents()) }

// Named returns the format with a name, or a zero one.
func Named(name string) bridge.Format {
	for _, f := range All() {
		if f.Name == name {
			return f
		}
	}
	return bridge.Format{}
}

// Import returns the name of the format that a user asks to import, which may be one of
// baton's own, or "" for whichever the content shows.
func Import(asked string) (name string, known bool) {
	if name = strings.ToLower(asked); name == "yaml" || name == "json" {
		name = "bundle"
	}
	return name, name == "" || slices.Contains(Readable(), name)
}

// Readable returns the names of those that can be imported, baton's own first.
func Readable() []string {
	list := []string{"envelope", "bundle", "entries"}
	for _, f := range All() {
		if f.Read != nil {
			list = append(list, f.Name)
		}
	}
	return list
}

// Writable returns the names of those that can be exported.
func Writable() (list []string) {
	for _, f := range All() {
		if f.Write != nil {
			list = append(list, f.Name)
		}
	}
	slices.Sort(list)
	return list
}
