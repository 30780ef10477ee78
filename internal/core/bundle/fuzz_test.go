package bundle_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
)

func FuzzParse(f *testing.F) {
	f.Add("Here it is:\n```yaml\nhandoff:\n  task: Fast orders\n  constraints: [No Redis]\n  ruled_out:\n    - {attempt: A pool, observed: 2 ms}\n  x: &a [*a]\n```")
	f.Add(`{"handoff": {"next_step": {"action": "Add the index"}, "decisions": ["One", {"decision": "Two", "because": 3}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		b, _, err := bundle.Parse(text)
		if err != nil && !errors.Is(err, ledger.ErrInvalid) && !errors.Is(err, bundle.ErrNone) {
			t.Errorf("an error that is not the file's: %v", err)
		}
		if bundle.Holds(text); err == nil && slices.ContainsFunc(b.Entries(), func(e ledger.Entry) bool { return !e.Kind.IsAuthored() }) {
			t.Errorf("it gives an entry that only baton may make: %+v", b.Entries())
		}
	})
}
