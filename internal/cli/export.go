package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/bridge/decisions"
	"github.com/baton/baton/internal/render"
)

func (a *app) exportCommand() *cobra.Command {
	var (
		opts baton.ExportOptions
		file string
	)
	cmd := a.command("export", "Write the task as a signed file or for a chat window, or the decision log", 0, 0, func(ctx context.Context, l *baton.Ledger, _ []string) error {
		x, err := l.Export(ctx, opts)
		if err != nil {
			return err
		}
		result := struct {
			baton.Export
			File string `json:"file,omitempty"`
			Text string `json:"text,omitempty"`
		}{Export: x}
		if file == "" || file == "-" {
			result.Text = string(x.Data)
		} else if result.File, err = file, writeExport(l, file, x); err != nil {
			return err
		}
		a.warn(x.Weaknesses)
		for _, line := range render.Exported(x) {
			a.say("%s", line)
		}
		if a.json && result.File == "" && x.Format == "envelope" {
			_, err := os.Stdout.Write(x.Data) // it is one JSON value already
			return err
		}
		return a.print(result, result.Text)
	})
	cmd.Long = `Write the current task as an envelope: one signed file with its entries, receipts
and effects, what is known of the project, a digest of the trail, and the commit.
"baton import" reads it on any machine. It holds your own words.

  --format md      the brief, to paste into a chat window
  --format yaml    a bundle, which a chat model can read and give back
  --format prompt  the request that gets such a bundle out of a chat model

With --for it holds only what a subtask needs. A todo then waits here, and closes
when you import the delegate's envelope.

--format decisions is of the whole project: a Markdown log of its decisions, to
keep in the repository. The same ledger gives the same bytes in every clone. It
takes only --private and -o, which replaces no file but such a log.`
	cmd.Example = `  baton export -o handoff.json --patch
  baton export --for "Add the index on orders" --done-when "go test ./orders passes" -o index.json
  baton export --format prompt
  baton export --format decisions -o DECISIONS.md`

	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&file, "output", "o", "", "write to `FILE`, and not to standard output")
	f.StringVar(&opts.Format, "format", "envelope", "envelope, md, yaml, prompt or decisions")
	f.BoolVar(&opts.Patch, "patch", false, "add the uncommitted changes")
	f.BoolVar(&opts.Private, "private", false, "let private entries leave too")
	f.BoolVar(&opts.NoTrail, "no-trail", false, "leave out the trail, and with it your turns")
	f.IntVar(&opts.Budget, "budget", 0, "the size of the md form in estimated `TOKENS` (default 8000)")
	f.StringVar(&opts.For, "for", "", "delegate a `SUBTASK`, in words or by the id of a todo")
	f.StringVar(&opts.DoneWhen, "done-when", "", "how the delegate can tell that it is done")
	f.StringVar(&opts.ReplyTo, "reply-to", "", "where the delegate should send its envelope")
	a.taskFlag(cmd, "export the task `NAME`")
	return cmd
}

// writeExport keeps a decision log, which goes among a person's own files, from replacing any of them.
func writeExport(l *baton.Ledger, name string, x baton.Export) error {
	_, absent := os.Lstat(name) // a link to nothing is somebody's too
	if info, err := os.Stat(name); x.Format == "decisions" && absent == nil && (err != nil || info.Mode().IsRegular()) && !isDecisionLog(name) {
		return exit{exitRefused, fmt.Errorf("%s is not a decision log that baton wrote, and is left as it is; name another file, or move that one away", name)}
	}
	return writeFile(l, name, func(w io.Writer) error {
		_, err := w.Write(x.Data)
		return err
	})
}

func isDecisionLog(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	head, err := io.ReadAll(io.LimitReader(f, 1024))
	return err == nil && decisions.IsLog(head)
}

func (a *app) warn(weaknesses []string) {
	for _, w := range weaknesses {
		a.say("warning: %s", w)
	}
}

func (a *app) importCommand() *cobra.Command {
	var opts baton.ImportOptions
	cmd := a.command("import FILE", "Take in an envelope, a bundle from a chat, or a list of entries", 1, 1, func(ctx context.Context, l *baton.Ledger, args []string) error {
		if !slices.Contains([]string{"", "envelope", "bundle", "yaml", "json", "entries"}, strings.ToLower(opts.Format)) {
			return usagef("unknown format %q; use envelope, bundle or entries", opts.Format)
		}
		var n baton.Imported
		if err := readFile(args[0], "imported", func(r io.Reader) (err error) {
			n, err = l.Import(ctx, r, opts)
			return err
		}); err != nil {
			return err
		}
		return a.print(n, render.Imported(n))
	})
	cmd.Long = `Take in a file, or standard input if FILE is "-": all of it, or on any error none.
Importing a file again adds nothing. The content tells the format:

  envelope  from "baton export". Its signature and hashes are checked.
  bundle    YAML or JSON that starts with "handoff:", in a chat reply or not.
            "baton export --format prompt" shows its shape.
  entries   JSON Lines, each with "kind", "text" and any flags of baton add.

An envelope or a bundle approves nothing and verifies nothing. Its rules wait for
your review, and none of its commands runs without your leave.`
	cmd.Example = `  baton import handoff.json --signer sender.pub --apply
  pbpaste | baton import -
  echo '{"kind":"todo","text":"Add the index"}' | baton import -`
	cmd.Flags().StringVar(&opts.Format, "format", "", "envelope, bundle or entries")
	cmd.Flags().StringVar(&opts.Signer, "signer", "", "refuse it unless this `KEY` signed it: a fingerprint, a public key, or a file of keys")
	cmd.Flags().BoolVar(&opts.Apply, "apply", false, "apply the envelope's patch to the worktree")
	a.taskFlag(cmd, "the task `NAME` for entries that have none")
	return cmd
}
