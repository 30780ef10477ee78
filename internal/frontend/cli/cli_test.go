package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/frontend/cli/command"
)

func TestACommandIsBuiltUnderItsOwnName(t *testing.T) {
	for _, group := range (app{&command.App{}}).groups() {
		for _, b := range group.commands {
			if built := (app{&command.App{}}).root([]string{b.name}).Commands(); len(built) != 1 || built[0].Name() != b.name {
				t.Errorf("%s builds %v", b.name, built)
			}
		}
	}
}

func help(t *testing.T, args ...string) string {
	var out strings.Builder
	root := Commands()
	root.SetOut(&out)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheHelpIsShortAndTheRestIsOneStepAway(t *testing.T) {
	first, all := help(t, "--help"), help(t, "help", "all")
	if strings.Count(first, "\n") > 30 || help(t, "help") != first {
		t.Errorf("the first page is:\n%s", first)
	}
	for _, cmd := range Commands().Commands() {
		if !strings.Contains(all, "\n  "+cmd.Name()+" ") {
			t.Errorf("help all lacks %s", cmd.Name())
		}
	}
	for _, named := range regexp.MustCompile(`(?m)^  baton ([a-z]+)`).FindAllStringSubmatch(first, -1) {
		if !strings.Contains(all, "\n  "+named[1]+" ") {
			t.Errorf("there is no command %s", named[1])
		}
	}
}
