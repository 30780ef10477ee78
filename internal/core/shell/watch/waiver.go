package watch

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/core/shell"
)

// A placed is a command with the offset at which it starts.
type placed struct {
	shell.Command
	rank shell.Rank
	at   uint
}

// waivers returns each "a || b" of a script in which a is not what tests, since a command
// whose failure is not excused does that. It also returns the highest rank of all other commands.
func waivers(file *syntax.File) (waived []*syntax.BinaryCmd, top shell.Rank) {
	var excuses []*syntax.BinaryCmd
	var all, firm []placed
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryCmd:
			if n.Op == syntax.OrStmt && !has(n.Y, shell.Command.GivesUp) {
				excuses = append(excuses, n)
			}
		case *syntax.TestClause:
			all = append(all, placed{bracket(), shell.RankSearch, n.Pos().Offset()})
		}
		return true
	})
	eachCommand(file, func(c shell.Command, at uint) { all = append(all, placed{c, c.Rank(), at}) })
	for _, c := range all {
		if !covers(excuses, c.at) {
			firm = append(firm, c)
		}
	}
	for _, excuse := range excuses {
		if isWaived(excuse, firm) {
			waived = append(waived, excuse)
		}
	}
	for _, c := range all {
		if !covers(waived, c.at) {
			top = max(top, c.rank)
		}
	}
	return waived, top
}

// bracket returns the command that "[[" stands for.
func bracket() shell.Command {
	word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "["}}}
	c, _ := shell.CommandOf(&syntax.CallExpr{Args: []*syntax.Word{word}})
	return c
}

// isWaived reports whether one of the firm commands is more likely to be the test than what is excused.
// Of two that are alike it is the later one, since what comes first prepares.
func isWaived(excuse *syntax.BinaryCmd, firm []placed) bool {
	own := rankOf(excuse)
	if own == shell.RankCheck || has(excuse, named("eval")) {
		return false
	}
	for _, c := range firm {
		later := c.at > excuse.Pos().Offset()
		switch {
		case c.rank > max(own, shell.RankProgram),
			later && (c.Asserts() || c.Seeks() || c.rank >= max(own, shell.RankProgram)),
			own < shell.RankScript && (c.Is("cmp diff") || later && c.rank == shell.RankSearch):
			return true
		}
	}
	return false
}
