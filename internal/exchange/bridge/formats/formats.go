// Package formats lists the formats of other systems that baton reads or writes.
package formats

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/adr"
	"github.com/baton/baton/internal/exchange/bridge/atif"
	"github.com/baton/baton/internal/exchange/bridge/autogen"
	"github.com/baton/baton/internal/exchange/bridge/beads"
	"github.com/baton/baton/internal/exchange/bridge/dataexport"
	"github.com/baton/baton/internal/exchange/bridge/harness"
	"github.com/baton/baton/internal/exchange/bridge/langgraph"
	"github.com/baton/baton/internal/exchange/bridge/letta"
	"github.com/baton/baton/internal/exchange/bridge/lifeline"
	"github.com/baton/baton/internal/exchange/bridge/openai"
	"github.com/baton/baton/internal/exchange/bridge/openhands"
	"github.com/baton/baton/internal/exchange/bridge/summary"
	"github.com/baton/baton/internal/exchange/bridge/workspace"
)

// All returns the formats. A file is of the first that it looks like.
func All() []bridge.Format {
	return []bridge.Format{
		// These keep what agents said and did.
		langgraph.Format,
		openai.Format,
		atif.Format,
		letta.Format,
		autogen.Format,
		openhands.Format,
		dataexport.ChatGPT,
		dataexport.Claude,

		// These keep explicit state.
		beads.Format,
		lifeline.Format,
		harness.Format,
		adr.Format,
		workspace.Format,

		summary.Format,
	}
}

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
	name = strings.ToLower(asked)
	if name == "yaml" || name == "json" {
		name = "bundle"
	}
	if name == "md" || name == "markdown" {
		name = summary.Format.Name
	}
	return name, name == "" || slices.Contains(Readable(), name)
}

// Readable returns the names of the formats that can be imported, baton's own first.
func Readable() []string {
	list := []string{"envelope", "bundle", "entries"}
	for _, f := range All() {
		if f.Read != nil {
			list = append(list, f.Name)
		}
	}
	return list
}

// Writable returns the names of the formats that can be exported.
func Writable() (list []string) {
	for _, f := range All() {
		if f.Write != nil {
			list = append(list, f.Name)
		}
	}
	slices.Sort(list)
	return list
}
