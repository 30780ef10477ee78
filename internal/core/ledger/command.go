package ledger

import (
	"strings"

	"github.com/baton/baton/internal/core/shell"
)

// Commands returns the simple commands that e plainly names: an effect's, a
// receipt's, or those that a dead end has between backticks.
func (e Entry) Commands() (all [][]string) {
	if e.Kind != Effect && e.Kind != Receipt && e.Kind != DeadEnd {
		return nil
	}
	lines := []string{e.Command}
	switch e.Kind {
	case Receipt:
		lines = []string{e.Text}
	case DeadEnd:
		for i, part := range strings.Split(e.Text, "`") {
			if i%2 == 1 {
				lines = append(lines, part)
			}
		}
	}
	for _, line := range lines {
		all = append(all, shell.Parse(line, ".").Commands()...)
	}
	return all
}
