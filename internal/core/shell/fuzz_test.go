package shell_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/watch"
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
		if acts, _ := s.Fates(shell.Ending{Exit: 1, Output: line, CheckFailed: true}); len(acts) != len(s.Acts()) {
			t.Errorf("%d fates for %v", len(acts), s.Acts())
		}
		watch.Test([]string{"sh", "-c", line}, "log")
		watch.Action([]string{"sh", "-c", line}, "log")
		s.Refused(line)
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

// A line break at its end makes a command go through the parser.
func FuzzWordsReadAsParsed(f *testing.F) {
	for _, command := range []string{"go test ./a -run X", "time make", "export A", "cd web", " sh -c make", "if", ""} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if strings.Trim(command, "abcdefghijklmnopqrstuvwxyzAX0123456789 ./-_:") != "" {
			return
		}
		quick, parsed := shell.Parse(command, "/p"), shell.Parse(command+"\n", "/p")
		if !reflect.DeepEqual(quick.Commands(), parsed.Commands()) || !reflect.DeepEqual(quick.Checks(), parsed.Checks()) {
			t.Errorf("%q is read as %v, and parsed as %v", command, quick, parsed)
		}
	})
}
