package transfer

import (
	"bytes"
	"context"
	"strings"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/exchange/bridge/summary"
	"github.com/baton/baton/internal/exchange/envelope"
)

// ExportFormats returns what [ExportOptions.Format] takes.
func ExportFormats() []string {
	return append([]string{"envelope", "md", "yaml", "prompt", "decisions"}, formats.Writable()...)
}

// ImportFormats returns what [ImportOptions.Format] takes.
func ImportFormats() []string { return formats.Readable() }

// formatOf returns the format that was asked for, or else the one that the content shows.
func formatOf(ctx context.Context, s *bridge.Source, asked string) (string, error) {
	asked, known := formats.Import(asked)
	switch {
	case !known:
		return "", ledger.Invalidf("unknown format %q; see baton import --help", asked)
	case backup.Looks([]byte(s.Head())):
		return "", ledger.Invalidf("it is a backup or an encrypted file; baton restore reads a backup")
	case asked == "":
		return detectFormat(ctx, s)
	case s.IsDir() && formats.Named(asked).Read == nil:
		return "", ledger.Invalidf("it is a folder; name the file in it")
	}
	return asked, nil
}

func detectFormat(ctx context.Context, s *bridge.Source) (string, error) {
	head := []byte(s.Head())
	switch {
	case !s.IsDir() && len(bytes.TrimSpace(head)) == 0:
		return "", ledger.Invalidf("it is empty; the export that wrote it may have failed")
	case envelope.Looks(head):
		return "envelope", nil
	case s.Has("kind", "text"):
		return "entries", nil
	}
	var found []string
	for _, f := range formats.All() {
		if f.Read != nil && f.Looks(ctx, s) {
			found = append(found, f.Name)
		}
	}
	if len(found) == 0 || found[0] == summary.Format.Name { // which takes any text
		if err := formats.Refuse(s); err != nil {
			return "", err
		}
	}
	switch {
	case len(found) > 1 && s.IsDir():
		return "", ledger.Invalidf("the folder holds several formats; choose with --format, from: %s",
			strings.Join(found, ", "))
	case len(found) > 0:
		return found[0], nil
	case s.IsDatabase() && s.Path == "":
		return "", s.Database(nil) // which says that a database cannot be read from a stream
	case s.IsDir() || s.IsDatabase():
		return "", errUnknownContent
	case s.Has("kind") || s.Has("text"):
		return "entries", nil // whose reader says what is missing
	case len(s.Names()) > 0 && !s.Has("handoff") && !s.Has("task") && !bundle.Holds(s.Head()):
		return "", errUnknownContent // other JSON, such as a transcript, may have a "task" deep within
	}
	return "bundle", nil
}

var errUnknownContent = ledger.Invalidf("it is not an envelope, a bundle that starts with \"handoff:\", "+
	"JSON Lines of entries, a summary, or the state of a system that baton knows; if it is meant to be, "+
	"--format NAME says what is wrong with it. baton pass --transcript reads a client's session. For a chat, %s",
	formats.BySummary)
