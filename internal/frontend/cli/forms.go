package cli

import (
	"github.com/baton/baton/internal/frontend/cli/hold"
	"github.com/baton/baton/internal/frontend/cli/moving"
	"github.com/baton/baton/internal/frontend/cli/reviewing"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/distilling"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/relaying"
	"github.com/baton/baton/internal/ops/sharing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/values"
	"github.com/baton/baton/internal/ops/view"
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
		{Command: "add", Prints: view.Entry{}},
		{Command: "approve", Prints: []view.Entry{}},
		{Command: "backup", Prints: upkeep.Backup{}},
		{Command: "brief", Prints: briefing.Brief{}},
		{Command: "close", Prints: view.Entry{}},
		{Command: "curate", Prints: upkeep.Curation{}},
		{Command: "distill", Prints: distilling.Distillation{}},
		{Command: "doctor", Prints: upkeep.Diagnosis{}},
		{Command: "effect", Prints: []view.Effect{}},
		{Command: "effect begin", Prints: view.Effect{}},
		{Command: "effect done", Prints: view.Effect{}},
		{Command: "effect fail", Prints: view.Effect{}},
		{Command: "effect hold", Prints: hold.Line{}, Reads: hold.Answer{}},
		{Command: "effect list", Prints: []view.Effect{}},
		{Command: "effect resolve", Prints: view.Effect{}},
		{Command: "export", Prints: moving.Exported{}},
		{Command: "fsck", Prints: upkeep.Report{}},
		{Command: "import", Prints: transfer.Imported{}, Reads: entries.Draft{}},
		{Command: "init", Prints: upkeep.Setup{}},
		{Command: "key", Prints: entries.Key{}},
		{Command: "log", Prints: []view.Entry{}},
		{Command: "memory", Prints: values.MemoryReply{}, Reads: values.MemoryCommand{}},
		{Command: "once", Prints: effects.Attempt{}},
		{Command: "pass", Prints: handoff.Handoff{}},
		{Command: "redact", Prints: view.Entry{}},
		{Command: "redact", With: "STRING", Prints: erasing.Erasure{}},
		{Command: "reject", Prints: []view.Entry{}},
		{Command: "relay", Prints: relaying.Relayed{}},
		{Command: "restore", Prints: upkeep.Backup{}},
		{Command: "review", Prints: []view.Entry{}},
		{Command: "review", With: "--add-reviewer", Prints: []entries.Key{}},
		{Command: "review", With: "--policy", Prints: reviewing.Policy{}},
		{Command: "review", With: "--remove-reviewer", Prints: []entries.Key{}},
		{Command: "review", With: "--reviewers", Prints: []entries.Key{}},
		{Command: "run", Prints: evidence.Ran{}},
		{Command: "search", Prints: []view.Entry{}},
		{Command: "search", With: "--everywhere", Prints: []projects.ProjectEntry{}},
		{Command: "serve project create", Prints: hub.Project{}},
		{Command: "serve project list", Prints: []hub.Project{}},
		{Command: "serve token create", Prints: hub.Token{}},
		{Command: "serve token list", Prints: []hub.Token{}},
		{Command: "serve token revoke", Prints: hub.Token{}},
		{Command: "sessions", Prints: []source.Session{}},
		{Command: "sessions", With: "--everywhere", Prints: []projects.ProjectSession{}},
		{Command: "share", Prints: sharing.Share{}},
		{Command: "show", Prints: query.Detail{}},
		{Command: "status", Prints: query.Status{}},
		{Command: "sync", Prints: syncer.Synced{}},
		{Command: "sync", With: "--dry-run", Prints: syncer.Disclosure{}},
		{Command: "task", Prints: []view.Task{}},
		{Command: "task", With: "--done", Prints: view.Task{}},
		{Command: "task", With: "--done --idle", Prints: []view.Task{}},
		{Command: "task", With: "--done NAME NAME", Prints: []view.Task{}},
		{Command: "task", With: "--rename", Prints: view.Task{}},
		{Command: "task", With: "NAME", Prints: view.Task{}},
		{Command: "ui", Prints: site{}},
		{Command: "values", Prints: []values.ValueResult{}, Reads: valueBatch{}},
		{Command: "verify", Prints: []evidence.Verification{}},
		{Command: "why", Prints: []view.Entry{}},
	}
}
