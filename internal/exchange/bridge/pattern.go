package bridge

import (
	"regexp"
	"sync"
)

// Pattern returns an expression that is compiled at its first use. Every hook starts the program
// anew, and must not pay for the patterns of formats that it never reads.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
