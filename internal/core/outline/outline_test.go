package outline

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"A\n===\nx\n\nB\n--\ny\n# C #\nz":          "A[x] A/B[y] C[z]",
		"one\ntwo\n---\nthree":                     "[one\ntwo|three]",
		"# A\n````\n```\n# no\n````\n~~~\n# no":    "A[````\n```\n# no\n````|~~~\n# no]",
		"- a\n\n\n  - b\n  ```\n# no\n  ```\n- c":  "[- a\n\n  - b\n  ```\n# no\n  ```|- c]",
		"\x1b[32m#\u00a0A\x1b[0m\n-\u00a0b":        "A[- b]",
		"#hashtag\n\n    # code":                   "[#hashtag|    # code]",
		"<!--\n# no\n-->\na <!-- b --> `<!--c-->`": "[a  `<!--c-->`]",
		"<!-- never ends\n# A\nx":                  "[<!-- never ends] A[x]",
		"\n---\nk: v\n---\n### A\n## B\nx":         "B[x]",
		"=====\nOne\n=====\nx\n=== Two ===\ny":     "One[x] One/Two[y]",
	} {
		var got []string
		for _, s := range Parse(text).Sections {
			var blocks []string
			for _, b := range s.Blocks {
				blocks = append(blocks, b.Text)
			}
			if blocks != nil {
				got = append(got, fmt.Sprintf("%s[%s]", strings.Join(s.Path, "/"), strings.Join(blocks, "|")))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
