package cli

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

// mostChoices is how many of the newest entries or tasks a shell is offered.
const mostChoices = 200

// A chooser lists values for a shell to complete, each perhaps with a tab and a description.
type chooser func(context.Context, *txn.Ledger) ([]string, error)

// addCompletion adds the commands help and completion, and what they complete from the ledger.
func addCompletion(root *cobra.Command) {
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
	// Looking through every command's flags is left to the calls that come from a shell.
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Name() == cobra.ShellCompRequestCmd {
			offerChoices(root)
		}
	}
}

func offerChoices(cmd *cobra.Command) {
	if choose := map[string]chooser{
		"show": entryIDs, "close": entryIDs, "redact": entryIDs, "verify": entryIDs, "approve": pendingIDs, "reject": pendingIDs,
		"task": taskNames, "done": effectKeys, "fail": effectKeys, "resolve": effectKeys, "init": among(upkeep.ConnectableAgents()...),
	}[cmd.Name()]; choose != nil {
		cmd.ValidArgsFunction = choose.complete
	}
	formats := transfer.ExportFormats()
	if cmd.Name() == "import" {
		formats = transfer.ImportFormats()
	}
	for name, choose := range map[string]chooser{
		"supersedes": entryIDs, "because": entryIDs, "evidence": entryIDs, "claim": entryIDs, "task": taskNames, "session": sessionIDs,
		"kind": among(view.ListedKinds()...), "format": among(formats...),
		"from": among(source.ReadableAgents()...), "with": among(source.StartableAgents()...), "agents": among(source.StartableAgents()...),
		"policy": among("rulings", "all", "none"), "role": among("reader", "agent", "reviewer", "admin"),
	} {
		_ = cmd.RegisterFlagCompletionFunc(name, choose.complete) // most commands have no such flag
	}
	for _, sub := range cmd.Commands() {
		offerChoices(sub)
	}
}

func (choose chooser) complete(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	l, err := ops.Open(cmd.Context(), txn.Options{})
	if err == nil {
		choices, err = choose(cmd.Context(), l)
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.DeleteFunc(choices, func(c string) bool { return !strings.HasPrefix(c, typed) }), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// choices words a list. Descriptions are stored text, so they are made safe for a terminal.
func choices[T any](list []T, word func(T) (value, about string)) (out []string) {
	for _, item := range list {
		value, about := word(item)
		out = append(out, text.Line(value)+"\t"+text.Head(text.Line(about), 60))
	}
	return out
}

func entryChoice(e view.Entry) (value, about string) { return e.Ref, e.Kind + ": " + e.Text }

func entryIDs(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := query.Log(ctx, l, view.Filter{Limit: mostChoices})
	return choices(list, entryChoice), err
}

func pendingIDs(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := query.Pending(ctx, l, view.Filter{Limit: mostChoices})
	return choices(list, entryChoice), err
}

func taskNames(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := entries.Tasks(ctx, l, mostChoices)
	return choices(list, func(t view.Task) (string, string) { return plainOr(t.Name, t.Ref), t.Goal }), err
}

func effectKeys(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := effects.List(ctx, l)
	list = slices.DeleteFunc(list, func(e view.Effect) bool { return plainOr(e.Key, "") == "" })
	return choices(list[:min(len(list), mostChoices)], func(e view.Effect) (string, string) { return e.Key, e.State }), err
}

func sessionIDs(ctx context.Context, l *txn.Ledger) ([]string, error) {
	list, err := source.List(ctx, l)
	list = slices.DeleteFunc(list, func(s source.Session) bool { return plainOr(s.ID, "") == "" })
	return choices(list, func(s source.Session) (string, string) { return s.ID, s.Agent + ": " + s.Request }), err
}

func among(names ...string) chooser {
	return func(context.Context, *txn.Ledger) ([]string, error) { return slices.Clone(names), nil }
}

// plainOr returns a name if no shell could make more of it than one word. Anybody on the
// team may have chosen it, and some shells expand what they are offered.
func plainOr(name, otherwise string) string {
	if strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}) {
		return otherwise
	}
	return name
}
