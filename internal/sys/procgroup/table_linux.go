package procgroup

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// adopts says that a keeper becomes the parent of its orphaned descendants, so that none can escape it.
const adopts = true

func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// executable returns a path of this process's executable, which holds even if an upgrade has replaced it.
func executable() string {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err == nil {
		return self
	}
	path, _ := exec.LookPath(os.Args[0]) // a sandbox may have no /proc
	path, _ = filepath.Abs(path)
	return path
}

// eachProcess calls fn with one file of each process, if that can be read.
func eachProcess(file string, fn func(pid int, content []byte)) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		content, err := os.ReadFile(filepath.Join("/proc", entry.Name(), file))
		if err == nil {
			fn(pid, content)
		}
	}
}

func processes() (table []process) {
	eachProcess("stat", func(pid int, stat []byte) {
		p := process{pid: pid}
		var state string
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		if _, err := fmt.Sscan(string(afterName), &state, &p.parent, &p.group); err == nil {
			table = append(table, p)
		}
	})
	return table
}

// marked returns the ids of the processes that were started with a variable.
func marked(variable string) (pids []int) {
	if variable == "" {
		return nil
	}
	eachProcess("environ", func(pid int, env []byte) {
		if bytes.Contains(env, []byte(variable+"\x00")) {
			pids = append(pids, pid)
		}
	})
	return pids
}
