// Baton hands the state of a task from one AI agent to the next.
// Run "baton help" for its commands.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/baton/baton/internal/frontend/cli"
)

func main() {
	delayFirstCollection()
	os.Exit(cli.Main(os.Args[1:]))
}

// delayFirstCollection lets the heap grow to 16 MB, and not 4, before garbage is first collected. Most calls
// end before that. Later collections come as usual, so a long call takes no more memory.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
