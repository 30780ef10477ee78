// Package acting has the commands that run or record an action: run, verify, once and effect.
package acting

import "github.com/baton/baton/internal/frontend/cli/command"

// Commands makes them, for one run of the program.
type Commands struct{ *command.App }
