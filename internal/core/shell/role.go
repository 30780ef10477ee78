package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/core/pattern"
)

// This file tells what part a command plays in its script.

// A Rank says how likely a command is to be the one that tests.
type Rank int

// The ranks, from the least likely.
const (
	RankPlumbing Rank = iota // it prints, filters, tidies up, or is the shell's own
	RankSearch               // its status 1 means "no"
	RankProgram
	RankScript
	RankCheck
)

const plumbing = "tee yes rm rmdir mkdir touch cp mv ln chmod mktemp kill pkill killall less more wait set unset " +
	"export trap read shift source . break continue return exit umask ulimit clear"

func (c call) rank() Rank {
	name := c.name()
	switch {
	case c.isCheck():
		return RankCheck
	case c.runsScriptFile(), isScript(name, c.args[0]) && !IsAbs(c.args[0]):
		return RankScript
	case oneOf(name, plumbing):
		return RankPlumbing
	case c.searches(), name == "jq" && c.hasLetter('e'):
		return RankSearch
	case name != "xargs" && oneOf(name, readOnlyPrograms):
		return RankPlumbing
	}
	return RankProgram
}

func (c call) runsScriptFile() bool {
	interpreter := oneOf(c.name(), "sh bash dash zsh python python3 node ruby perl")
	return interpreter && len(c.args) > 1 || isScript(c.name(), "")
}

// A Command is one simple command of a syntax tree, without the wrappers that only start it.
type Command struct{ call }

// CommandOf returns the command of expr, or false if that only assigns.
func CommandOf(expr *syntax.CallExpr) (Command, bool) {
	args := unwrap(WordsOf(expr))
	return Command{call{args: args}}, len(args) > 0
}

// WordsOf returns the words of expr. Only those that are [WrittenOut] are exact.
func WordsOf(expr *syntax.CallExpr) (words []string) {
	for _, w := range expr.Args {
		words = append(words, literal(w.Parts, false))
	}
	return words
}

// WrittenOut reports whether the shell has nothing to expand in w.
func WrittenOut(w *syntax.Word) bool { return literalOnly(w.Parts, `\*?[{~`) }

// ScriptIn returns the index of the script that argv hands to a POSIX shell, and whether that has errexit set.
func ScriptIn(argv []string) (at int, strict, found bool) {
	args := unwrap(argv)
	if len(args) == 0 || !oneOf(strings.TrimSuffix(path.Base(Slash(args[0])), ".exe"), "sh bash dash zsh ksh ash") {
		return 0, false, false
	}
	given := false
	for i := 1; i < len(args); i++ {
		arg := args[i]
		switch {
		case isShortFlags(arg, "-+"):
			given = given || strings.Contains(arg, "c")
			if strings.ContainsAny(arg, "oO") {
				i++
			}
		case !strings.HasPrefix(arg, "--"):
			_, set := call{args: args[:i]}.optionsSet()
			return len(argv) - len(args) + i, set&errexit != 0, given
		}
	}
	return 0, false, false
}

// Args returns the command's words.
func (c Command) Args() []string { return c.args }

// Is reports whether its program is one of the space-separated names.
func (c Command) Is(names string) bool { return oneOf(c.name(), names) }

// Rank returns its rank.
func (c Command) Rank() Rank { return c.rank() }

// GivesUp reports whether it makes a script fail.
func (c Command) GivesUp() bool { return c.canEnd() == errored }

// LeavesEarly reports whether it may exit before it has read all its input.
func (c Command) LeavesEarly() bool {
	return c.Is("head sed awk") || c.Is(greps) && (c.isQuiet() || c.stopsAtMatch())
}

const greps = "grep egrep fgrep rg"

func (c call) isQuiet() bool { return c.hasLetter('q') || c.has("--quiet --silent") }

func (c call) stopsAtMatch() bool { return c.hasLetter('m') || c.has("--max-count") }

// Asserts reports whether it is there for its status, which says whether its input is as it should be.
func (c Command) Asserts() bool {
	return c.Is("cmp diff test [") || c.Is("jq") && c.hasLetter('e') || c.Is(greps) && c.isQuiet()
}

var resultWord = pattern.Lazy(`(?i)pass|fail|error|warn|test|result|\bok\b|^\W*$`)

// Seeks reports whether it is a grep for some text, and not one that trims a report of results.
func (c Command) Seeks() bool {
	return c.Is(greps) && !c.hasLetter('v') && !resultWord().MatchString(strings.Join(c.operands(""), " "))
}

// Retries reports whether it is another try at what earlier did: by the same runner, and not of other tests.
func (c Command) Retries(earlier Command) bool {
	mine, isCheck := c.check()
	theirs, alsoCheck := earlier.check()
	if isCheck || alsoCheck {
		return mine.Name == theirs.Name && !mine.Apart(theirs)
	}
	return c.script() == earlier.script()
}

// script returns the name of the file that c runs.
func (c call) script() string {
	operands := c.operands("")
	if c.runsScriptFile() && !isScript(c.name(), "") && len(operands) > 0 {
		return path.Base(operands[0])
	}
	return c.name()
}

// RunsOnlyRunners reports whether the script has checks, and starts each itself and nothing else that
// could run one. The status of such a runner is its own, which that of a task or a script's file need not be.
func (s Script) RunsOnlyRunners() bool {
	wraps := func(c call) bool {
		check, _ := c.check()
		return c.rank() >= RankProgram && toolFamily(check.Name) == "" && !oneOf(check.tool(), "go cargo")
	}
	return slices.ContainsFunc(s.calls, call.isCheck) && !slices.ContainsFunc(s.calls, wraps)
}
