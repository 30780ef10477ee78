package cli

import (
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
)

// A Form is a way to call a command, and the types of the JSON that it then prints and reads.
type Form struct {
	Command string
	With    string // the argument or flag that selects this form, if the command has several
	Prints  any
	Reads   any // on standard input
}

// Forms returns them all, for the JSON reference and the list of what is released.
// The tests of package manual run each, and compare.
func Forms() []Form {
	return []Form{
		{Command: "add", Prints: ops.Entry{}},
		{Command: "approve", Prints: []ops.Entry{}},
		{Command: "backup", Prints: ops.Backup{}},
		{Command: "brief", Prints: ops.Brief{}},
		{Command: "close", Prints: ops.Entry{}},
		{Command: "curate", Prints: ops.Curation{}},
		{Command: "distill", Prints: ops.Distillation{}},
		{Command: "doctor", Prints: ops.Diagnosis{}},
		{Command: "effect", Prints: []ops.Effect{}},
		{Command: "effect begin", Prints: ops.Effect{}},
		{Command: "effect done", Prints: ops.Effect{}},
		{Command: "effect fail", Prints: ops.Effect{}},
		{Command: "effect hold", Prints: holdLine{}, Reads: holdAnswer{}},
		{Command: "effect list", Prints: []ops.Effect{}},
		{Command: "effect resolve", Prints: ops.Effect{}},
		{Command: "export", Prints: exported{}},
		{Command: "fsck", Prints: ops.Report{}},
		{Command: "import", Prints: ops.Imported{}, Reads: ops.Draft{}},
		{Command: "init", Prints: ops.Setup{}},
		{Command: "key", Prints: ops.Key{}},
		{Command: "log", Prints: []ops.Entry{}},
		{Command: "memory", Prints: ops.MemoryReply{}, Reads: ops.MemoryCommand{}},
		{Command: "once", Prints: ops.Attempt{}},
		{Command: "pass", Prints: ops.Handoff{}},
		{Command: "redact", Prints: ops.Entry{}},
		{Command: "reject", Prints: []ops.Entry{}},
		{Command: "relay", Prints: ops.Relayed{}},
		{Command: "restore", Prints: ops.Backup{}},
		{Command: "review", Prints: []ops.Entry{}},
		{Command: "review", With: "--add-reviewer", Prints: []ops.Key{}},
		{Command: "review", With: "--policy", Prints: reviewPolicy{}},
		{Command: "review", With: "--remove-reviewer", Prints: []ops.Key{}},
		{Command: "review", With: "--reviewers", Prints: []ops.Key{}},
		{Command: "run", Prints: ops.Ran{}},
		{Command: "search", Prints: []ops.Entry{}},
		{Command: "serve project create", Prints: hub.Project{}},
		{Command: "serve project list", Prints: []hub.Project{}},
		{Command: "serve token create", Prints: hub.Token{}},
		{Command: "serve token list", Prints: []hub.Token{}},
		{Command: "serve token revoke", Prints: hub.Token{}},
		{Command: "sessions", Prints: []ops.Session{}},
		{Command: "show", Prints: ops.Detail{}},
		{Command: "status", Prints: ops.Status{}},
		{Command: "sync", Prints: ops.Synced{}},
		{Command: "sync", With: "--dry-run", Prints: ops.Disclosure{}},
		{Command: "task", Prints: []ops.Task{}},
		{Command: "task", With: "--done", Prints: ops.Task{}},
		{Command: "task", With: "NAME", Prints: ops.Task{}},
		{Command: "ui", Prints: site{}},
		{Command: "values", Prints: []ops.ValueResult{}, Reads: valueBatch{}},
		{Command: "verify", Prints: []ops.Verification{}},
		{Command: "why", Prints: []ops.Entry{}},
	}
}
