// Package handing has the commands that hand work over: brief, pass, start, relay and distill.
package handing

import "github.com/baton/baton/internal/frontend/cli/command"

// Commands makes them, for one run of the program.
type Commands struct{ *command.App }
