// Package reviewing has the commands with which a person gives verdicts: review, approve and reject.
package reviewing

import "github.com/baton/baton/internal/frontend/cli/command"

// Commands makes them, for one run of the program.
type Commands struct{ *command.App }
