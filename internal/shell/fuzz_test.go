package shell_test

import (
	"testing"

	"github.com/baton/baton/internal/shell"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"cd a && go test ./... 2>&1 | tail -5", "sed -i s/a/b/ x; git push origin main &", `sh -c 'cat >f <<E\nx\nE' || rm -rf "$D"/{a,b}`, "env -u X timeout 5 curl -d @f -X POST h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		s := shell.Parse(line, "/shop")
		_, _, _, _, _ = s.Acts(), s.Checks(), s.Commands(), s.EndsInSearch(), s.Actions()
		s.HidesFailure()
		shell.StartsIn(line)
		if s.OnlyLooks() && len(s.Acts()) > 0 {
			t.Errorf("it only looks, and yet does %v", s.Acts())
		}
		s.Changes()
		if words, ok := shell.Words(line); ok && len(words) > 0 && !shell.Same(words, shell.Line(words...)) {
			t.Errorf("%q does not come back from %s", words, shell.Line(words...))
		}
	})
}
