// Package ancestors names the processes that started this one. It knows none on Windows.
package ancestors

import "os"

// Names returns the names of up to n ancestors, the parent first. The system may cut a name at 15 bytes.
func Names(n int) (names []string) {
	for pid := os.Getppid(); pid > 1 && len(names) < n; {
		name, parent, err := describe(pid)
		if err != nil {
			break
		}
		names, pid = append(names, name), parent
	}
	return names
}
