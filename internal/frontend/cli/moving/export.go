package moving

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

// Exported is an export, and where it went.
type Exported struct {
	transfer.Export
	Path string `json:"path,omitempty"` // the file or folder of -o
	Text string `json:"text,omitempty"` // with no -o: the export itself
}

// Export returns baton export.
func (a Commands) Export() *cobra.Command {
	var (
		opts transfer.ExportOptions
		file string
	)
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the task as a signed file, for a chat window or for another system",
		Long: `Write the current task as an envelope: one signed file with its entries, receipts
and effects, what is known of the project, a digest of the trail, and the commit.
"baton import" reads it on any machine. It contains your own messages, unencrypted.

  --format md      the brief, to paste into a chat window
  --format yaml    a bundle, which a chat model can read and give back
  --format prompt  a prompt that asks a chat model to write such a bundle

With --for it holds only what a subtask needs. A todo is added here, and closes when
you import the envelope that the delegate sends back.

--format decisions covers the whole project: a Markdown log of its decisions, to
keep in the repository. The same ledger gives the same bytes in every clone. It
takes only --private and -o.

The formats for other systems are letta, autogen and atif, which are single files,
and workspace, harness and adr, which are folders. -o overwrites only an earlier export.`,
		Example: `  baton export -o handoff.json --patch
  baton export --for "Add the index on orders" --done-when "go test ./orders passes" -o index.json
  baton export --format prompt
  baton export --format decisions -o DECISIONS.md`,
		Args: command.ArgCount(0, 0),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&file, "output", "o", "", "write to the file or folder `PATH`, instead of standard output")
	f.StringVar(&opts.Format, "format", "envelope", "the `FORMAT`, one of those above")
	f.BoolVar(&opts.Patch, "patch", false, "add the uncommitted changes")
	f.BoolVar(&opts.Private, "private", false, "include private entries")
	f.BoolVar(&opts.NoTrail, "no-trail", false, "omit the trail, including your messages")
	f.IntVar(&opts.Budget, "budget", 0, "the size of --format md in estimated `TOKENS` (default 8000)")
	f.StringVar(&opts.For, "for", "", "delegate a `SUBTASK`, in words or by the id of a todo")
	f.StringVar(&opts.DoneWhen, "done-when", "", "how the delegate can tell that it is done")
	f.StringVar(&opts.ReplyTo, "reply-to", "", "where the delegate should send its envelope")
	a.TaskFlag(cmd, "export the task `NAME`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		x, err := transfer.ExportTask(ctx, l, opts)
		if err != nil {
			return err
		}
		result := Exported{Export: x}
		switch {
		case file != "" && file != "-":
			if err := x.Save(file); err != nil {
				return err
			}
			result.Path = file
		case x.Files != nil:
			return command.Usagef("the format %s is a folder of files; name one with -o", x.Format)
		default:
			result.Text = string(x.Data)
		}
		a.Warn(x.Weaknesses)
		for _, line := range render.Exported(x) {
			a.Out.Say("%s", line)
		}
		if a.Out.JSON && result.Path == "" && x.Format == "envelope" {
			_, err := os.Stdout.Write(x.Data) // it is one JSON value already
			return err
		}
		return a.Out.Print(result, result.Text)
	})
	return cmd
}
