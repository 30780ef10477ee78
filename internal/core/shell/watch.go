package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A rank says how likely a command is to be the one that tests.
type rank int

const (
	rankPlumbing rank = iota // it prints, filters, tidies up, or is the shell's own
	rankSearch               // its status 1 means "no"
	rankProgram
	rankScript
	rankCheck
)

const plumbing = "tee yes rm rmdir mkdir touch cp mv ln chmod mktemp kill pkill killall less more wait set unset " +
	"export trap read shift source . break continue return exit umask ulimit clear"

func (c call) rank() rank {
	name := c.name()
	switch {
	case c.isCheck():
		return rankCheck
	case c.runsScriptFile(), isScript(name, c.args[0]) && !IsAbs(c.args[0]):
		return rankScript
	case c.searches(), name == "jq" && c.hasLetter('e'):
		return rankSearch
	case name != "xargs" && oneOf(name, readOnlyPrograms), oneOf(name, plumbing):
		return rankPlumbing
	}
	return rankProgram
}

func (c call) runsScriptFile() bool {
	interpreter := oneOf(c.name(), "sh bash dash zsh python python3 node ruby perl")
	return interpreter && len(c.args) > 1 || isScript(c.name(), "")
}

// drainedBytes is how much more a check may print once its reader has had enough.
const drainedBytes = 64 << 20

// Watch returns argv so changed that each command whose failure the rest of a shell's script would
// hide writes a line to the file log if it fails. [HiddenExit] reads those. The script prints
// and exits as it would have. Watch reports false if argv is no such script.
//
// A failure that the script expects is left alone: after "!", as the condition of a loop, or
// with another try after "||". So is that of a command which only prepares or tidies up.
func Watch(argv []string, log string) ([]string, bool) {
	return (&watcher{log: Line(Slash(log))}).argv(argv, 0)
}

// HiddenExit returns the status of the first failure in a log of [Watch], or 0. readerLeft says
// that the output speaks of a broken pipe.
func HiddenExit(log string, readerLeft bool) int {
	const brokenPipe = 141
	type entry struct{ id, status int }
	var failures []entry
	for line := range strings.Lines(log) {
		var e entry
		var mayLoseReader bool
		_, _ = fmt.Sscan(line, &e.id, &mayLoseReader, &e.status)
		switch {
		case e.status == 0: // a later try has passed
			failures = slices.DeleteFunc(failures, func(old entry) bool { return old.id == e.id })
		case e.status == brokenPipe, mayLoseReader && readerLeft:
		default:
			failures = append(failures, e)
		}
	}
	if len(failures) == 0 {
		return 0
	}
	return failures[0].status
}

// A watcher rewrites one script, by insertions that leave every line where it is.
type watcher struct {
	log     string // quoted
	ids     int
	source  string
	depth   int
	file    *syntax.File
	top     rank // of all the script's commands
	changes []change
}

// A change puts text in the place of a part of the source.
type change struct {
	from, to uint
	text     string
}

// A setting is what surrounds a command.
type setting struct {
	hidden   bool // its failure need not show in the script's status
	piped    bool // it prints into a pipe
	cutOff   bool // whose reader may leave early
	asserted bool // whose reader is the test
	filter   bool // it reads from a pipe, or gives a value
	retried  bool // it is tried until it passes
	excused  bool // "||" follows it
	fallback rank // of what runs if it fails
	guards   rank // of what runs only if it passes
}

func (w *watcher) argv(argv []string, depth int) ([]string, bool) {
	at, found := scriptIn(argv)
	if !found || depth > 4 {
		return argv, false
	}
	inner := &watcher{log: w.log, ids: w.ids, source: argv[at], depth: depth}
	script, changed := inner.script()
	w.ids = inner.ids
	argv = slices.Clone(argv)
	argv[at] = script
	return argv, changed
}

// scriptIn returns the index of the script that argv hands to a POSIX shell.
func scriptIn(argv []string) (int, bool) {
	args := unwrap(argv)
	if len(args) == 0 || !oneOf(strings.TrimSuffix(path.Base(Slash(args[0])), ".exe"), "sh bash dash zsh ksh ash") {
		return 0, false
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
			return len(argv) - len(args) + i, given
		}
	}
	return 0, false
}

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

func (w *watcher) script() (string, bool) {
	if strings.Count(w.source, "(")+strings.Count(w.source, "{") > 1000 {
		return w.source, false
	}
	file, parsed := treeOf(w.source)
	if !parsed {
		return w.source, false
	}
	w.file, w.top = file, rankOf(file, 0)
	w.list(file.Stmts, setting{})

	slices.SortStableFunc(w.changes, func(a, b change) int { return cmp.Compare(a.from, b.from) })
	var b strings.Builder
	done := uint(0)
	for _, c := range w.changes {
		b.WriteString(w.source[done:c.from] + c.text)
		done = c.to
	}
	watched := b.String() + w.source[done:]
	_, parsed = treeOf(watched)
	if !parsed {
		return w.source, false
	}
	return watched, len(w.changes) > 0
}

func (w *watcher) insert(at uint, text string) { w.changes = append(w.changes, change{at, at, text}) }

func (w *watcher) list(stmts []*syntax.Stmt, in setting) {
	for i, s := range stmts {
		own := in
		if i < len(stmts)-1 {
			own.hidden = true
			if w.testsStatus(stmts[i+1]) {
				continue
			}
		}
		w.stmt(s, own)
	}
}

// testsStatus reports whether s begins a test of the status of the command before it.
func (w *watcher) testsStatus(s *syntax.Stmt) bool {
	own := w.source[s.Pos().Offset():min(int(s.End().Offset()), len(w.source))]
	if !strings.Contains(own, "$?") && !strings.Contains(own, "PIPESTATUS") || has(s, call.prints) {
		return false
	}
	rest := w.source[s.Pos().Offset():]
	return strings.Contains(rest, "test ") || strings.Contains(rest, "[ ") || strings.Contains(rest, "case ")
}

func (c call) prints() bool { return oneOf(c.name(), "echo printf") }

// givesUp reports whether c makes a script fail.
func (c call) givesUp() bool { return c.canEnd() == errored }

func (w *watcher) stmt(s *syntax.Stmt, in setting) {
	stopsItself := strings.Contains(w.source, "$!") || strings.Contains(w.source, "kill")
	if s == nil || s.Negated || s.Background && stopsItself {
		return
	}
	in.hidden = in.hidden || s.Background
	w.command(s, in)
}

func (w *watcher) command(s *syntax.Stmt, in setting) {
	hidden := in
	hidden.hidden = true
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(s, c, in)
	case *syntax.BinaryCmd:
		w.binary(c, in)
	case *syntax.Subshell:
		w.list(c.Stmts, in)
	case *syntax.Block:
		w.list(c.Stmts, in)
	case *syntax.TimeClause:
		w.stmt(c.Stmt, in)
	case *syntax.IfClause:
		w.branches(c, in)
	case *syntax.ForClause:
		w.list(c.Do, hidden)
	case *syntax.WhileClause:
		w.list(c.Do, hidden)
	case *syntax.CaseClause:
		for _, item := range c.Items {
			w.list(item.Stmts, in)
		}
	case *syntax.FuncDecl:
		w.stmt(c.Body, setting{hidden: true})
	case *syntax.DeclClause:
		w.substitutions(c, in)
	}
}

func (w *watcher) binary(c *syntax.BinaryCmd, in setting) {
	x, y := in, in
	switch c.Op {
	case syntax.AndStmt:
		if has(c.Y, call.givesUp) && rankOf(c.Y, 0) <= rankProgram { // it is meant to fail
			return
		}
		x.guards = max(x.guards, rankOf(c.Y, 0))
		x.retried = has(c.Y, func(c call) bool { return oneOf(c.args[0], "break exit") })
	case syntax.OrStmt:
		x.hidden, x.excused = true, true
		if !has(c.Y, call.givesUp) {
			x.fallback = max(x.fallback, rankOf(c.Y, 0))
		}
	default:
		x.hidden, x.piped = true, true
		x.cutOff = x.cutOff || has(c.Y, call.leavesEarly)
		x.asserted = x.asserted || has(c.Y, func(c call) bool { return c.name() == "grep" && c.hasLetter('q') })
		y.filter = true
	}
	w.stmt(c.X, x)
	if c.Op != syntax.AndStmt && c.Op != syntax.OrStmt && w.drain(c, y) {
		return
	}
	w.stmt(c.Y, y)
}

// leavesEarly reports whether c may exit before it has read all its input.
func (c call) leavesEarly() bool {
	return oneOf(c.name(), "head sed awk") || oneOf(c.name(), "grep rg") && (c.hasLetter('q') || c.hasLetter('m'))
}

// drain lets a check run to its end after a reader such as head has left, since
// its status would otherwise say only that the pipe broke. It reports whether it has dealt with the reader.
func (w *watcher) drain(pipe *syntax.BinaryCmd, in setting) bool {
	reader, isCall := pipe.Y.Cmd.(*syntax.CallExpr)
	if !isCall || rankOf(pipe.X, 0) < rankCheck || !has(reader, call.leavesEarly) {
		return false
	}
	from, to := span(pipe.Y, reader)
	w.insert(from, "( ")
	w.stmt(pipe.Y, in)
	w.insert(to, fmt.Sprintf("; baton_status=$?; head -c %d >/dev/null; exit $baton_status)", drainedBytes))
	return true
}

// branches watches a condition only if it is a test whose failure the script would pass over.
func (w *watcher) branches(c *syntax.IfClause, in setting) {
	for ; c != nil; c = c.Else {
		w.list(c.Then, in)
		condition := in
		condition.hidden = true
		if c.Else != nil {
			condition.fallback = rankOf(c.Else, 0)
		}
		then := &syntax.Block{Stmts: c.Then}
		for _, s := range c.Cond {
			if s.Negated {
				condition.fallback = rankOf(then, 0)
			}
			if rankOf(s, 0) >= max(rankProgram, min(w.top, rankScript)) && !has(then, call.givesUp) {
				w.command(s, condition)
			}
		}
	}
}

func (w *watcher) substitutions(n syntax.Node, in setting) {
	syntax.Walk(n, func(n syntax.Node) bool {
		substitution, is := n.(*syntax.CmdSubst)
		if is && !substitution.Backquotes {
			w.list(substitution.Stmts, setting{hidden: true, filter: true, excused: in.excused, fallback: in.fallback})
		}
		return !is
	})
}

func (w *watcher) call(s *syntax.Stmt, expr *syntax.CallExpr, in setting) {
	from, to := span(s, expr)
	c, isCommand := callOf(expr)
	exits := isCommand && c.args[0] == "exit" && c.givesUp()
	watched := isCommand && in.hidden && (exits || w.matters(c, to, in))
	w.ids++
	write := fmt.Sprintf("echo %d %t", w.ids, in.cutOff && isCommand && c.rank() < rankCheck)
	if watched && exits {
		status, _ := strconv.Atoi(c.args[1])
		w.insert(from, fmt.Sprintf("{ %s %d >>%s; ", write, status, w.log))
		w.insert(to, "; }")
		return
	}
	if watched {
		w.insert(from, "{ ")
	}
	w.substitutions(expr, in)
	w.nestedShell(expr)
	if watched && in.retried {
		w.insert(to, fmt.Sprintf(" && %s 0 >>%s", write, w.log))
	}
	if watched {
		w.insert(to, fmt.Sprintf(" || (baton_status=$?; %s $baton_status >>%s; exit $baton_status); }", write, w.log))
	}
}

// nestedShell watches the script that a command hands to another shell, if it is written out.
func (w *watcher) nestedShell(expr *syntax.CallExpr) {
	argv := wordsOfCall(expr)
	at, found := scriptIn(argv)
	if !found || !literalOnly(expr.Args[at].Parts, `\*?[{~`) {
		return
	}
	argv, changed := w.argv(argv, w.depth+1)
	if changed {
		word := expr.Args[at]
		w.changes = append(w.changes, change{word.Pos().Offset(), word.End().Offset(), Line(argv[at])})
	}
}

// matters reports whether a failure of c, which ends at an offset, means that the script has not passed.
func (w *watcher) matters(c call, end uint, in setting) bool {
	own := c.rank()
	switch {
	case in.fallback >= max(own, rankSearch):
		return false
	case in.guards > rankPlumbing && in.guards >= min(w.top, rankScript): // the test does not run
		return in.fallback < in.guards
	case own == rankPlumbing:
		return false
	case own == rankSearch:
		return w.top == rankSearch && (!in.filter && !in.piped || oneOf(c.name(), "diff cmp jq"))
	case own == rankCheck:
		return true
	case in.asserted && !c.runsScriptFile():
		return false
	case in.excused && own == rankProgram && rankOf(w.file, end) >= own, in.excused && rankOf(w.file, end) > own:
		return false
	}
	return own == rankScript || in.piped && !in.filter || w.top < rankCheck
}

// span returns where a simple command begins and ends, with its redirections but no here-document.
func span(s *syntax.Stmt, expr *syntax.CallExpr) (from, to uint) {
	from, to = expr.Pos().Offset(), expr.End().Offset()
	for _, r := range s.Redirs {
		from, to = min(from, r.Pos().Offset()), max(to, r.Word.End().Offset())
	}
	return from, to
}

func wordsOfCall(expr *syntax.CallExpr) (words []string) {
	for _, w := range expr.Args {
		words = append(words, literal(w.Parts, false))
	}
	return words
}

func callOf(expr *syntax.CallExpr) (call, bool) {
	args := unwrap(wordsOfCall(expr))
	return call{args: args}, len(args) > 0
}

// eachCall calls f for the simple commands within n that start at an offset or after it.
func eachCall(n syntax.Node, from uint, f func(call)) {
	syntax.Walk(n, func(n syntax.Node) bool {
		expr, isExpr := n.(*syntax.CallExpr)
		if !isExpr || expr.Pos().Offset() < from {
			return true
		}
		if c, isCommand := callOf(expr); isCommand {
			f(c)
		}
		return true
	})
}

// rankOf returns the highest rank of the commands within n, from an offset on.
func rankOf(n syntax.Node, from uint) (top rank) {
	eachCall(n, from, func(c call) { top = max(top, c.rank()) })
	return top
}

// has reports whether holds does for a command within n.
func has(n syntax.Node, holds func(call) bool) (found bool) {
	eachCall(n, 0, func(c call) { found = found || holds(c) })
	return found
}
