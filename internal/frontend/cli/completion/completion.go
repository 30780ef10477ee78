// Package completion offers a shell the values that baton's arguments and flags can take,
// such as the ids of entries and the names of tasks.
package completion

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

// maxChoices is how many of the newest entries or tasks a shell is offered.
const maxChoices = 200

// A chooser lists values for a shell to complete, each perhaps with a tab and a description.
type chooser func(context.Context, *txn.Ledger) ([]string, error)

// Install adds the commands "help" and "completion" to root, and sets up completion for its tree.
func Install(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  baton help pass"
		case "completion":
			cmd.Example = "  source <(baton completion bash)"
			for _, shell := range cmd.Commands() {
				shell.Example = "  baton completion " + shell.Name() + " >baton." + shell.Name()
			}
		}
	}
	// Only a shell's request for completions pays for the walk over every command's flags.
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Name() == cobra.ShellCompRequestCmd {
			offerChoices(root)
		}
	}
}

// offerChoices sets up completion of the arguments and flags of cmd and of all its subcommands.
func offerChoices(cmd *cobra.Command) {
	if choose := argumentChooser(cmd.Name()); choose != nil {
		cmd.ValidArgsFunction = choose.complete
	}
	for flag, choose := range flagChoosers(cmd.Name()) {
		_ = cmd.RegisterFlagCompletionFunc(flag, choose.complete) // most commands have no such flag
	}
	for _, sub := range cmd.Commands() {
		offerChoices(sub)
	}
}

// argumentChooser returns the chooser for a command's arguments, or nil if it has none.
func argumentChooser(command string) chooser {
	switch command {
	case "show", "close", "redact", "verify":
		return entryIDs
	case "approve", "reject":
		return pendingIDs
	case "task":
		return taskNames
	case "done", "fail", "resolve":
		return effectKeys
	case "init":
		return fixedChoices(upkeep.ConnectableAgents()...)
	}
	return nil
}

// flagChoosers returns a chooser for each flag that a command may have.
func flagChoosers(command string) map[string]chooser {
	formats := transfer.ExportFormats()
	if command == "import" {
		formats = transfer.ImportFormats()
	}
	return map[string]chooser{
		"supersedes": entryIDs,
		"because":    entryIDs,
		"evidence":   entryIDs,
		"claim":      entryIDs,
		"task":       taskNames,
		"session":    sessionIDs,
		"kind":       fixedChoices(view.ListedKinds()...),
		"format":     fixedChoices(formats...),
		"from":       fixedChoices(source.ReadableAgents()...),
		"with":       fixedChoices(source.StartableAgents()...),
		"agents":     fixedChoices(source.StartableAgents()...),
		"policy":     fixedChoices("rulings", "all", "none"),
		"role":       fixedChoices("reader", "agent", "reviewer", "admin"),
	}
}

func (choose chooser) complete(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	l, err := ops.Open(cmd.Context(), txn.Options{})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	all, err := choose(cmd.Context(), l)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	matching := slices.DeleteFunc(all, func(c string) bool { return !strings.HasPrefix(c, typed) })
	return matching, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// choices formats a list for a shell. Descriptions are stored text, so they are made safe for a terminal.
func choices[T any](list []T, describe func(T) (value, about string)) (out []string) {
	for _, item := range list {
		value, about := describe(item)
		out = append(out, text.Line(value)+"\t"+text.Head(text.Line(about), 60))
	}
	return out
}

func entryChoice(e view.Entry) (value, about string) { return e.Ref, e.Kind + ": " + e.Text }

func entryIDs(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := query.Log(ctx, l, view.Filter{Limit: maxChoices})
	return choices(list, entryChoice), err
}

func pendingIDs(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := query.Pending(ctx, l, view.Filter{Limit: maxChoices})
	return choices(list, entryChoice), err
}

func taskNames(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := entries.Tasks(ctx, l, maxChoices)
	return choices(list, func(t view.Task) (string, string) { return plainOr(t.Name, t.Ref), t.Title }), err
}

func effectKeys(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := effects.List(ctx, l)
	list = slices.DeleteFunc(list, func(e view.Effect) bool { return plainOr(e.Key, "") == "" })
	list = list[:min(len(list), maxChoices)]
	return choices(list, func(e view.Effect) (string, string) { return e.Key, e.State }), err
}

func sessionIDs(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := source.List(ctx, l)
	list = slices.DeleteFunc(list, func(s source.Session) bool { return plainOr(s.ID, "") == "" })
	return choices(list, func(s source.Session) (string, string) { return s.ID, s.Agent + ": " + s.Request }), err
}

func fixedChoices(names ...string) chooser {
	return func(context.Context, *txn.Ledger) ([]string, error) { return slices.Clone(names), nil }
}

// plainOr returns name if every shell takes it for one plain word, and otherwise the fallback.
// Anybody on the team may have chosen the name, and some shells expand what they are offered.
func plainOr(name, fallback string) string {
	if strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}) {
		return fallback
	}
	return name
}
