package ancestors

import (
	"fmt"
	"os"
	"strings"
)

func describe(pid int) (name string, parent int, err error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", 0, err
	}
	_, rest, _ := strings.Cut(string(data), "(")
	end := max(strings.LastIndexByte(rest, ')'), 0) // a name may have brackets of its own
	var state string
	_, err = fmt.Sscanf(rest[end:], ") %s %d", &state, &parent)
	return rest[:end], parent, err
}
