package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/shell"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"cd a && go test ./... 2>&1 | tail -5", "sed -i s/a/b/ x; git push origin main &", `sh -c 'cat >f <<E\nx\nE' || rm -rf "$D"/{a,b}`, "env -u X timeout 5 curl -d @f -X POST h"} {
		f.Add(seed)
	}
	f.Add("git -C a checkout -b x && git restore -SW -- . && gh api graphql -fquery={a} | xargs -n 1 kill")
	f.Fuzz(func(t *testing.T, line string) {
		s := shell.Parse(line, "/shop")
		_, _, _, _, _ = s.Acts(), s.Checks(), s.Commands(), s.EndsInSearch(), s.Actions()
		s.HidesFailure()
		shell.StartsIn(line)
		if s.OnlyLooks() && len(s.Acts()) > 0 {
			t.Errorf("it only looks, and yet does %v", s.Acts())
		}
		s.Changes()
		s.Discards()
		s.SwitchesTo()
		s.Kills()
		if words, ok := shell.Words(shell.Line("echo", line)); ok && !slices.Equal(words, []string{"echo", line}) && !strings.ContainsAny(line, "\x00\r") {
			t.Errorf("a word that was quoted came back as %q", words)
		}
	})
}
