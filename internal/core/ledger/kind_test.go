package ledger

import (
	"slices"
	"testing"
)

// The table names fields by strings, so the compiler cannot catch a misspelt or forgotten one.
func TestKindsAndFieldsAgree(t *testing.T) {
	var names []string
	for _, f := range new(Entry).fields() {
		names = append(names, f.name)
		if len(kindsWhere(func(k Kind) bool { return k.hasField(f.name) })) == 0 {
			t.Errorf("no kind has the field %s", f.name)
		}
	}
	seen := map[Kind]bool{}
	for _, info := range kinds {
		if seen[info.kind] {
			t.Errorf("%s has two rows", info.kind)
		}
		seen[info.kind] = true
		for _, name := range info.fields {
			if !slices.Contains(names, name) {
				t.Errorf("%s has the field %s, which Entry.fields lacks", info.kind, name)
			}
		}
	}
}
