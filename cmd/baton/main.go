// Baton hands the state of a task from one AI agent to the next.
// Run "baton help" for its commands.
package main

import (
	"os"

	"github.com/baton/baton/internal/frontend/cli"
)

func main() {
	collectLessOften()
	os.Exit(cli.Main(os.Args[1:]))
}
