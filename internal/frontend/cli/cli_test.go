package cli

import (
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
