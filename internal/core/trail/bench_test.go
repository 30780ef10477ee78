package trail_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/trail"
)

// BenchmarkScan times the search for passes and failures, which reads every line that a command printed.
func BenchmarkScan(b *testing.B) {
	for name, format := range map[string]string{
		"plain lines": "  Compiling widget-%d v1.4.2 (/home/dev/shop/crates/widget)\n",
		"source code": "\tif err := store.Save(ctx, order%d); err != nil {\n\t\treturn nil, err\n\t}\n",
		"test output": "=== RUN   TestOrder%[1]d\n--- PASS: TestOrder%[1]d (0.00s)\n",
	} {
		var lines strings.Builder
		for i := range 500 {
			fmt.Fprintf(&lines, format, i)
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(lines.Len()))
			for b.Loop() {
				trail.ShowsPass(lines.String())
			}
		})
	}
}
