package ops

import (
	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge/formats"
)

// This file lists the names that operations take, for front ends to offer.

// Kinds returns the kinds of entry that can be added.
func Kinds() []string { return kindNames(ledger.Authored()) }

// ListedKinds returns the kinds that a [Filter] takes.
func ListedKinds() []string { return append(Kinds(), kindNames(ledger.Made())...) }

func kindNames(kinds []ledger.Kind) (names []string) {
	for _, k := range kinds {
		names = append(names, string(k))
	}
	return names
}

// ReadableAgents returns those whose sessions can be handed over.
func ReadableAgents() []string { return agent.List(readable) }

// StartableAgents returns those that can take over.
func StartableAgents() []string { return agent.List(startable) }

// ConnectableAgents returns those that [Ledger.Init] knows.
func ConnectableAgents() []string { return install.Names() }

func readable(c agent.Client) bool  { return c.Format != nil }
func startable(c agent.Client) bool { return c.PromptFlag != "" }

// ExportFormats returns what [ExportOptions.Format] takes.
func ExportFormats() []string {
	return append([]string{"envelope", "md", "yaml", "prompt", "decisions"}, formats.Writable()...)
}

// ImportFormats returns what [ImportOptions.Format] takes.
func ImportFormats() []string { return formats.Readable() }
