package fulltext

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/memory"
	"github.com/baton/baton/internal/core/words"
)

// The full-text tables. Live entries have their own, so that a search need not pass over history.
// Rejected ones are with them, since whoever looks a subject up should learn what was turned down.
const (
	LiveTable      = "entry_words"
	WithdrawnTable = "withdrawn_words"
)

// TableFor returns the table that has the words of the entries with a status, or "" if none does.
func TableFor(s ledger.Status) string {
	switch {
	case s.Live(), s == ledger.Rejected:
		return LiveTable
	case s == ledger.Redacted:
		return ""
	}
	return WithdrawnTable
}

// Kinds returns the kinds of entry that have words in an index.
func Kinds() []ledger.Kind {
	return append(slices.Clip(ledger.Authored()), ledger.Effect, ledger.Value)
}

// Words returns the terms by which a search finds an entry.
func Words(e ledger.Entry) string {
	if e.Kind == ledger.Value && !e.Deleted && memory.Holds(e.Text) { // other values are not for reading
		return words.Index(e.Text + "\n" + e.Value)
	}
	if !e.Kind.IsAuthored() && e.Kind != ledger.Effect {
		return ""
	}
	return words.Index(strings.Join(append(e.Texts(), e.On...), "\n"))
}
