package reviewing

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
	cmd.Flags().StringVar(&f.add, "add-reviewer", "", "add a reviewer's public SSH `KEY`, or a file of such keys")
	cmd.Flags().StringVar(&f.remove, "remove-reviewer", "", "remove the reviewer with this `KEY` or fingerprint")
	cmd.MarkFlagsMutuallyExclusive("policy", "reviewers", "add-reviewer", "remove-reviewer")
}

func (f *reviewerFlags) given() bool { return *f != reviewerFlags{} }

// apply adds or removes a reviewer, if a flag asks for it.
func (f *reviewerFlags) apply(ctx context.Context, l *txn.Ledger) error {
	switch {
	case f.add != "":
		return entries.AddReviewer(ctx, l, f.add)
	case f.remove != "":
		return entries.RemoveReviewer(ctx, l, f.remove)
	}
	return nil
}

// reviewers makes the change that the flags ask for, and lists the reviewers.
func (a Commands) reviewers(ctx context.Context, l *txn.Ledger, f reviewerFlags) error {
	if err := f.apply(ctx, l); err != nil {
		return err
	}
	keys, err := entries.Reviewers(ctx, l)
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		a.Out.Say("no reviewers are listed, so any person's approval counts")
	}
	var lines strings.Builder
	for _, k := range keys {
		fmt.Fprintln(&lines, k.Public, k.Fingerprint)
	}
	return a.Out.Print(keys, lines.String())
}
