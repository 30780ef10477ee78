package transfer

import (
	"github.com/baton/baton/internal/exchange/bridge/formats"
)

// ExportFormats returns what [ExportOptions.Format] takes.
func ExportFormats() []string {
	return append([]string{"envelope", "md", "yaml", "prompt", "decisions"}, formats.Writable()...)
}

// ImportFormats returns what [ImportOptions.Format] takes.
func ImportFormats() []string { return formats.Readable() }
