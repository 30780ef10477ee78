package cli

import "testing"

func TestACommandIsBuiltUnderItsOwnName(t *testing.T) {
	for _, group := range new(app).groups() {
		for _, b := range group.commands {
			if built := new(app).root([]string{b.name}).Commands(); len(built) != 1 || built[0].Name() != b.name {
				t.Errorf("%s builds %v", b.name, built)
			}
		}
	}
}
