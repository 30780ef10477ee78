package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

// reviewerFlags are those of baton review that show or change the reviewers.
type reviewerFlags struct {
	show        bool
	add, remove string
}

func (f *reviewerFlags) define(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.show, "reviewers", false, "list the reviewers' keys")
	cmd.Flags().StringVar(&f.add, "add-reviewer", "", "list a public SSH `KEY`, or those in a file, as a reviewer's")
	cmd.Flags().StringVar(&f.remove, "remove-reviewer", "", "take a `KEY`, or its fingerprint, off that list")
	cmd.MarkFlagsMutuallyExclusive("policy", "reviewers", "add-reviewer", "remove-reviewer")
}

func (f *reviewerFlags) given() bool { return *f != reviewerFlags{} }

func (a *app) reviewers(ctx context.Context, l *txn.Ledger, f reviewerFlags) (err error) {
	if f.add != "" {
		err = entries.AddReviewer(ctx, l, f.add)
	} else if f.remove != "" {
		err = entries.RemoveReviewer(ctx, l, f.remove)
	}
	if err != nil {
		return err
	}
	keys, err := entries.Reviewers(ctx, l)
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		a.say("no reviewers are listed, so any person's approval counts")
	}
	var lines strings.Builder
	for _, k := range keys {
		fmt.Fprintln(&lines, k.Public, k.Fingerprint)
	}
	return a.print(keys, lines.String())
}
