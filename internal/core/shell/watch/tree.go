package watch

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/core/shell"
)

// treeOf parses a script in whichever dialect fits. To a POSIX shell "time" is a program,
// and what follows it cannot be put in braces, so that dialect comes first for such a script.
func treeOf(script string) (*syntax.File, bool) {
	dialects := []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX}
	if strings.Contains(script, "time ") && !strings.Contains(script, "[[") {
		slices.Reverse(dialects)
	}
	for _, dialect := range dialects {
		file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(strings.NewReader(script), "")
		if err == nil {
			return file, true
		}
	}
	return nil, false
}

// span returns where a simple command begins and ends, with its redirections but no here-document.
func span(s *syntax.Stmt, expr *syntax.CallExpr) (from, to uint) {
	from, to = expr.Pos().Offset(), expr.End().Offset()
	for _, r := range s.Redirs {
		from, to = min(from, r.Pos().Offset()), max(to, r.Word.End().Offset())
	}
	return from, to
}

// eachCommand calls f for each simple command within n, with the offset at which it starts.
func eachCommand(n syntax.Node, f func(c shell.Command, at uint)) {
	syntax.Walk(n, func(n syntax.Node) bool {
		expr, isExpr := n.(*syntax.CallExpr)
		if !isExpr {
			return true
		}
		c, isCommand := shell.CommandOf(expr)
		if isCommand {
			f(c, expr.Pos().Offset())
		}
		return true
	})
}

func commandsIn(n syntax.Node) (all []shell.Command) {
	eachCommand(n, func(c shell.Command, _ uint) { all = append(all, c) })
	return all
}

// topOf returns the highest rank among commands.
func topOf(commands []shell.Command) (top shell.Rank) {
	for _, c := range commands {
		top = max(top, c.Rank())
	}
	return top
}

func rankOf(n syntax.Node) shell.Rank { return topOf(commandsIn(n)) }

// has reports whether holds does for a command within n.
func has(n syntax.Node, holds func(shell.Command) bool) bool {
	return slices.ContainsFunc(commandsIn(n), holds)
}

// named returns a test for the commands whose program is one of the space-separated names.
func named(names string) func(shell.Command) bool {
	return func(c shell.Command) bool { return c.Is(names) }
}

// covers reports whether an offset is within one of nodes.
func covers(nodes []*syntax.BinaryCmd, at uint) bool {
	return slices.ContainsFunc(nodes, func(n *syntax.BinaryCmd) bool {
		return at >= n.Pos().Offset() && at < n.End().Offset()
	})
}
