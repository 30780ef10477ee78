package bench

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

// Tokenizer is the encoding by which budgets are counted.
const Tokenizer = "o200k_base"

var encoding = sync.OnceValue(codec.NewO200kBase)

// tokens returns s in pieces, one for each token. It works on stretches, since
// the encoder's time is quadratic in a run of one character, and stops once it
// has more than limit.
func tokens(s string, limit int) []string {
	const stretch = 4096
	var all []string
	for s = strings.ToValidUTF8(s, "\uFFFD"); s != "" && len(all) <= limit; {
		n := min(len(s), stretch)
		if space := strings.LastIndexByte(s[:n], ' '); n < len(s) && space > 0 {
			n = space
		}
		for n < len(s) && !utf8.RuneStart(s[n]) {
			n++
		}
		_, pieces, _ := encoding().Encode(s[:n]) // it fails only on a time limit, and has none
		all = append(all, pieces...)
		s = s[n:]
	}
	return all
}

// cut returns what of s is within budget, the tokens of that, and whether s had more.
func cut(s string, budget int) (kept string, size int, over bool) {
	pieces := tokens(s, budget)
	size = min(len(pieces), budget)
	return strings.ToValidUTF8(strings.Join(pieces[:size], ""), ""), size, len(pieces) > budget
}
