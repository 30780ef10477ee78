package distill

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("```json\n" + `[{"kind":"dead-end","text":"A pool","quote":"it moved 2 ms"},{"kind":7,"te`)
	f.Fuzz(func(t *testing.T, reply string) {
		if items, _ := Parse(reply); len(items) > len(reply) {
			t.Errorf("%d items came of %d bytes", len(items), len(reply))
		}
	})
}
