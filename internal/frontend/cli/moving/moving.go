// Package moving has the commands that move a ledger's contents: export, import, sync, backup, restore and key.
package moving

import "github.com/baton/baton/internal/frontend/cli/command"

// Commands makes them, for one run of the program.
type Commands struct{ *command.App }
