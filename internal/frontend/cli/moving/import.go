package moving

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

// Import returns baton import.
func (a Commands) Import() *cobra.Command {
	var (
		opts      transfer.ImportOptions
		clipboard bool
	)
	cmd := &cobra.Command{
		Use:   "import [PATH]",
		Short: "Import a chat, an envelope, or another system's state",
		Long: `Import a file or a folder, or standard input if PATH is "-". On any error, nothing is
imported. Importing it again adds nothing. baton detects the format from the content:

  summary    Markdown or plain text, as a chat model writes it
  chatgpt, claudeai
             a data export: its zip, its folder or conversations.json. This lists its
             conversations and exits 2, until --conversation names one.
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
		Example: `  baton import --clipboard
  baton import ~/Downloads/export.zip --conversation "slow orders"
  baton import handoff.json --signer sender.pub --apply
  baton import docs/adr --dry-run
  echo '{"kind":"todo","text":"Add the index"}' | baton import -`,
		Args: command.ArgCount(0, 1),
	}
	cmd.Flags().BoolVar(&clipboard, "clipboard", false, "import the text on the clipboard, in the place of PATH")
	cmd.Flags().StringVar(&opts.Conversation, "conversation", "",
		"the one to take from a data export, by its `TITLE`, a part of that, or its id")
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
		if clipboard == (len(args) == 1) {
			return command.Usagef(`name one thing to import: a PATH, "-" for standard input, or --clipboard`)
		}
		imported, err := importFrom(ctx, l, args, opts)
		if err != nil {
			return err
		}
		if err := a.Out.Print(imported, render.Imported(imported)); err != nil {
			return err
		}
		if len(imported.Conversations) > 0 {
			return command.Usagef("nothing was imported yet; give --conversation one of these titles or ids")
		}
		return nil
	})
	return cmd
}

// importFrom reads the file or folder that args name, standard input for "-", or the clipboard for none.
func importFrom(
	ctx context.Context, l *txn.Ledger, args []string, opts transfer.ImportOptions,
) (imported transfer.Imported, err error) {
	name := "the clipboard"
	switch {
	case len(args) == 0:
		imported, err = importClipboard(ctx, l, opts)
	case args[0] == "-":
		name = args[0]
		imported, err = transfer.Import(ctx, l, os.Stdin, opts)
	default:
		name = args[0]
		imported, err = transfer.ImportPath(ctx, l, name, opts)
	}
	if err != nil {
		return imported, fileError(err, name, "imported")
	}
	return imported, nil
}

func importClipboard(ctx context.Context, l *txn.Ledger, opts transfer.ImportOptions) (transfer.Imported, error) {
	copied, err := console.Paste(ctx)
	if err != nil {
		return transfer.Imported{}, err
	}
	return transfer.Import(ctx, l, strings.NewReader(copied), opts)
}
