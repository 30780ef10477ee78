package prose_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/infer/prose"
)

func TestPassages(t *testing.T) {
	// Each line starts with what it is: T for typed, P for pasted.
	for _, marked := range []string{
		"Tit broke:\nPTraceback (most recent call last):\nP  File \"a.py\", line 1\nPKeyError: 'x'\nTdon't touch db/schema.sql",
		"Trules:\nT  - keep `a/b.go` as-is\nT  - no v2.x APIs\nP```go\nPplain words in a fence\nP```\nTthanks",
		"Tエラーが出ました。\nP2027-01-31 09:00:00 ERROR boom\nTスキーマは変えないで",
		"Tgit rebase -i HEAD~3 --autosquash",
	} {
		var plain, got strings.Builder
		for line := range strings.Lines(marked) {
			plain.WriteString(line[1:])
		}
		for _, p := range prose.Passages(plain.String()) {
			for line := range strings.Lines(p.Text) {
				got.WriteString(map[bool]string{true: "P", false: "T"}[p.Pasted] + line)
			}
		}
		if got.String() != marked {
			t.Errorf("got\n%s\nwant\n%s", got.String(), marked)
		}
	}
}
