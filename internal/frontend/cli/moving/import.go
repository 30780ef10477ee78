package moving

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

// Import returns baton import.
func (a Commands) Import() *cobra.Command {
	var opts transfer.ImportOptions
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Import an envelope, a bundle from a chat, or another system's state",
		Long: `Import a file or a folder, or standard input if PATH is "-". On any error, nothing is
imported. Importing it again adds nothing. baton detects the format from the content:

  envelope   from "baton export". Its signature and hashes are checked.
  bundle     YAML or JSON that starts with "handoff:", in a chat reply or not.
             "baton export --format prompt" shows its shape.
  entries    JSON Lines, each with "kind", "text" and any flags of baton add.

  workspace  SOUL, USER, AGENTS, NOW, HEARTBEAT, MEMORY and HANDOFF.md, memory/
  harness    feature_list.json and claude-progress.txt
  adr        decision records of adr-tools or MADR
  beads      issues.jsonl
  lifeline   LIFELINE.md or ledger.db
  langgraph  SQLite checkpoints, of JavaScript or Python
  openai     an SQLiteSession of the Agents SDK
  letta      an .af file
  autogen    saved state
  openhands  a trajectory, or a conversation's folder
  atif       a trajectory

Conversations are added to the trail, so "baton pass" can hand them over. Except in
the entries format, nothing that is imported counts as approved or verified. Its rules
wait for your review, and none of its commands runs without your permission.`,
		Example: `  baton import handoff.json --signer sender.pub --apply
  baton import docs/adr --dry-run
  pbpaste | baton import -
  echo '{"kind":"todo","text":"Add the index"}' | baton import -`,
		Args: command.ArgCount(1, 1),
	}
	cmd.Flags().StringVar(&opts.Format, "format", "", "the `FORMAT`, one of those above, if it is not detected")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what it would add, and change nothing")
	cmd.Flags().StringVar(&opts.Signer, "signer", "",
		"refuse it unless this `KEY` signed it: a fingerprint, a public key, or a file of keys")
	cmd.Flags().BoolVar(&opts.Apply, "apply", false, "apply the envelope's patch to the worktree")
	a.TaskFlag(cmd, "the task `NAME` for entries that have none")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if _, ok := formats.Import(opts.Format); !ok {
			return command.Usagef("unknown format %q; see baton import --help", opts.Format)
		}
		imported, err := importAt(ctx, l, args[0], opts)
		if err != nil {
			return fileError(err, args[0], "imported")
		}
		return a.Out.Print(imported, render.Imported(imported))
	})
	return cmd
}

// importAt reads the file or folder at path, or standard input for "-".
func importAt(ctx context.Context, l *txn.Ledger, path string, opts transfer.ImportOptions) (transfer.Imported, error) {
	if path == "-" {
		return transfer.Import(ctx, l, os.Stdin, opts)
	}
	return transfer.ImportPath(ctx, l, path, opts)
}
