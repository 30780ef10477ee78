//go:build unix && !linux

package procgroup

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// adopts is false, since here an orphan goes to init. So a keeper has to see a process before its parent ends.
const adopts = false

func adoptOrphans() {}

func executable() string {
	path, _ := os.Executable() // starting "" gives the error
	return path
}

func processes() (table []process) {
	out, _ := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=").Output()
	for line := range strings.Lines(string(out)) {
		var p process
		var state string
		_, err := fmt.Sscan(line, &p.pid, &p.parent, &p.group, &state)
		if err == nil && !strings.HasPrefix(state, "Z") {
			table = append(table, p)
		}
	}
	return table
}

func marked(string) []int { return nil }
