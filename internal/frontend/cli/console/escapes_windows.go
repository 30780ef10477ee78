package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesEscapes has a console act on escape sequences, and reports whether it can.
func takesEscapes(f *os.File) bool {
	var mode uint32
	handle := windows.Handle(f.Fd())
	if err := windows.GetConsoleMode(handle, &mode); err != nil {
		return false
	}
	return windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
