//go:build unix

package console

import "os"

// takesEscapes reports whether a terminal acts on escape sequences.
func takesEscapes(*os.File) bool {
	kind := os.Getenv("TERM")
	return kind != "" && kind != "dumb"
}
