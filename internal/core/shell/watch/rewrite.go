package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/core/shell"
)

// A watcher rewrites one script, by insertions that leave every line where it is.
type watcher struct {
	*job
	source    string
	depth     int
	strict    bool // errexit may be set
	file      *syntax.File
	waived    []*syntax.BinaryCmd
	top       shell.Rank // of all the script's other commands
	isAction  func(shell.Command) bool
	functions []string
	changes   []change
}

// A change puts text in the place of a part of the source.
type change struct {
	from, to uint
	text     string
}

// A setting is what surrounds a command.
type setting struct {
	hidden   bool            // its failure need not show in the script's status
	piped    bool            // it prints into a pipe
	cutOff   bool            // whose reader may leave early
	asserted bool            // whose reader is the test
	filter   bool            // it reads from a pipe, or gives a value
	retried  bool            // it is tried until it passes
	excused  bool            // "||" follows it
	vouches  bool            // it is the assertion at the end of a script's pipe, and counts in that script's place
	fallback []shell.Command // what runs if it fails
	guards   shell.Rank      // of what runs only if it passes
}

// script returns the source as it is to be run, and whether that differs.
func (w *watcher) script(in setting) (string, bool) {
	w.actions++ // a script that cannot be read may hide anything
	if w.depth > 4 || strings.Count(w.source, "(")+strings.Count(w.source, "{") > 1000 {
		return w.source, false
	}
	file, parsed := treeOf(w.source)
	if !parsed {
		return w.source, false
	}
	w.file = file
	w.strict = w.strict || strings.Contains(w.source, "set -")
	w.waived, w.top = waivers(file)
	w.isAction = shell.IsAction(commandsIn(file))
	eachCommand(file, func(c shell.Command, _ uint) {
		if w.isAction(c) {
			w.actions++
		}
	})
	w.list(file.Stmts, in)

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
	w.actions--
	return watched, len(w.changes) > 0
}

func (w *watcher) insert(at uint, text string) { w.changes = append(w.changes, change{at, at, text}) }

func (w *watcher) list(stmts []*syntax.Stmt, in setting) {
	for i, s := range stmts {
		own := in
		if i < len(stmts)-1 {
			own.hidden = true
			if w.testsStatus(stmts[i+1]) {
				w.expectFailure(s)
				continue
			}
		}
		w.stmt(s, own)
	}
}

// testsStatus reports whether s begins a test of the status of the command before it.
func (w *watcher) testsStatus(s *syntax.Stmt) bool {
	own := w.source[s.Pos().Offset():min(int(s.End().Offset()), len(w.source))]
	if !strings.Contains(own, "$?") && !strings.Contains(own, "PIPESTATUS") || has(s, named("echo printf")) {
		return false
	}
	rest := w.source[s.Pos().Offset():]
	return strings.Contains(rest, "test ") || strings.Contains(rest, "[ ") || strings.Contains(rest, "case ")
}

// expectFailure notes that the script lets n fail.
func (w *watcher) expectFailure(n syntax.Node) {
	w.ExpectsFailure = w.ExpectsFailure || rankOf(n) >= shell.RankScript
}

func (w *watcher) stmt(s *syntax.Stmt, in setting) {
	if s == nil || s.Background && !w.awaitsJobs() {
		return
	}
	if s.Negated {
		w.expectFailure(s)
		return
	}
	in.hidden = in.hidden || s.Background
	w.command(s, in)
}

// awaitsJobs reports whether the script lets what it starts in the background run to its end. Nothing else
// there may be watched: the shell that waits for a server would hold open a pipe that the server has let go of.
func (w *watcher) awaitsJobs() bool {
	stopsThem := strings.Contains(w.source, "$!") || strings.Contains(w.source, "kill")
	return !stopsThem && has(w.file, named("wait"))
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
		w.expectFailure(&syntax.Block{Stmts: c.Cond})
		w.list(c.Do, hidden)
	case *syntax.CaseClause:
		for _, item := range c.Items {
			w.list(item.Stmts, in)
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			w.functions = append(w.functions, c.Name.Value)
		}
		w.stmt(c.Body, setting{hidden: true})
	case *syntax.DeclClause:
		w.substitutions(c, in)
	}
}

func (w *watcher) binary(c *syntax.BinaryCmd, in setting) {
	x, y := in, in
	switch c.Op {
	case syntax.AndStmt:
		if has(c.Y, shell.Command.GivesUp) && rankOf(c.Y) <= shell.RankProgram { // it is meant to fail
			w.expectFailure(c.X)
			return
		}
		x.guards = max(x.guards, rankOf(c.Y))
		x.retried = has(c.Y, named("break exit"))
		if has(c.Y, named("break")) {
			w.expectFailure(c.X)
		}
	case syntax.OrStmt:
		x.hidden, x.excused = true, true
		if !has(c.Y, shell.Command.GivesUp) {
			x.fallback = slices.Concat(x.fallback, commandsIn(c.Y))
			x.guards = shell.RankPlumbing
		}
	default:
		x.hidden, x.piped = true, true
		x.cutOff = x.cutOff || has(c.Y, shell.Command.LeavesEarly)
		asserts := has(c.Y, shell.Command.Asserts) || !in.hidden && has(c.Y, shell.Command.Seeks)
		x.asserted = x.asserted || asserts
		y.filter = true
		y.vouches = asserts && rankOf(c.X) == shell.RankScript
	}
	w.stmt(c.X, x)
	w.stmt(c.Y, y)
}

// branches watches a condition only if it is a test whose failure the script would pass over.
func (w *watcher) branches(c *syntax.IfClause, in setting) {
	for ; c != nil; c = c.Else {
		w.list(c.Then, in)
		condition := in
		condition.hidden = true
		if c.Else != nil {
			condition.fallback = commandsIn(c.Else)
		}
		then := &syntax.Block{Stmts: c.Then}
		for _, s := range c.Cond {
			if s.Negated {
				condition.fallback = commandsIn(then)
			}
			if rankOf(s) >= max(shell.RankProgram, min(w.top, shell.RankScript)) && !has(then, shell.Command.GivesUp) {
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
	c, isCommand := shell.CommandOf(expr)
	if !isCommand {
		w.substitutions(expr, in)
		return
	}
	if c.Is("eval") && w.eval(c, expr, in) {
		return
	}
	from, to := span(s, expr)
	w.ids++
	e := entry{id: w.ids, mayLoseReader: in.cutOff, isCheck: c.Rank() == shell.RankCheck}
	if in.hidden && c.Is("exit") && c.GivesUp() {
		status, _ := strconv.Atoi(c.Args()[1])
		w.insert(from, fmt.Sprintf("{ %s || :; ", w.write(e, strconv.Itoa(status))))
		w.insert(to, "; }")
		return
	}
	// Before "||" errexit would no longer stop a function at its first failure.
	mayWatch := in.hidden && (!w.strict || !c.Is("eval") && !slices.Contains(w.functions, c.Args()[0]))
	e.isAction = mayWatch && w.ofAction && w.isAction(c) && !in.asserted && topOf(in.fallback) == shell.RankPlumbing
	watched := e.isAction || mayWatch && w.matters(c, expr.Pos().Offset(), in)
	if watched {
		w.insert(from, "{ ")
	}
	w.substitutions(expr, in)
	if w.nestedShell(expr) && w.isAction(c) {
		w.actions-- // the commands of its script count instead
		e.isAction = false
	}
	if e.isAction {
		w.watched++
	}
	if watched && (in.retried || e.isAction) {
		w.insert(to, fmt.Sprintf(" && { %s || :; }", w.write(e, "0")))
	}
	if watched {
		w.insert(to, fmt.Sprintf(" || (baton_status=$?; %s || :; exit $baton_status); }", w.write(e, "$baton_status")))
	}
}

// write returns a command that adds e to the log.
func (w *watcher) write(e entry, status string) string {
	return fmt.Sprintf("echo %s %s 2>/dev/null >>%s", e.start(), status, w.log)
}

// nestedShell watches the script that a command hands to another shell, and reports whether that is written out.
func (w *watcher) nestedShell(expr *syntax.CallExpr) bool {
	argv := shell.WordsOf(expr)
	at, strict, found := shell.ScriptIn(argv)
	if !found || !shell.WrittenOut(expr.Args[at]) {
		return false
	}
	w.nested(expr.Args[at:at+1], argv[at], strict, setting{})
	return true
}

// eval watches the script that a call of eval runs, and reports whether that is written out.
func (w *watcher) eval(c shell.Command, expr *syntax.CallExpr, in setting) bool {
	words := expr.Args[len(expr.Args)-len(c.Args())+1:]
	if len(words) == 0 || slices.ContainsFunc(words, func(word *syntax.Word) bool { return !shell.WrittenOut(word) }) {
		return false
	}
	if w.isAction(c) {
		w.actions--
	}
	w.nested(words, strings.Join(c.Args()[1:], " "), w.strict, in)
	return true
}

// nested puts the watched form of a script in the place of the words that spell it.
func (w *watcher) nested(words []*syntax.Word, source string, strict bool, in setting) {
	inner := &watcher{job: w.job, source: source, depth: w.depth + 1, strict: strict}
	script, changed := inner.script(in)
	if changed {
		from, to := words[0].Pos().Offset(), words[len(words)-1].End().Offset()
		w.changes = append(w.changes, change{from, to, shell.Line(script)})
	}
}

// matters reports whether a failure of c, which starts at an offset, means that the script has not passed.
func (w *watcher) matters(c shell.Command, at uint, in setting) bool {
	own, fallback := c.Rank(), topOf(in.fallback)
	retries := func(other shell.Command) bool { return other.Retries(c) }
	switch {
	case own >= shell.RankScript && slices.ContainsFunc(in.fallback, retries):
		w.ExpectsFailure = true
		return false
	case own < shell.RankScript && fallback >= max(own, shell.RankSearch), covers(w.waived, at):
		return false
	case own == shell.RankCheck:
		return true
	case in.asserted:
		return false
	case in.guards > shell.RankPlumbing && in.guards >= min(w.top, shell.RankScript): // the test does not run
		return fallback < in.guards || own == shell.RankScript
	case own == shell.RankPlumbing:
		return false
	case own == shell.RankSearch && in.vouches:
		return w.top < shell.RankCheck
	case own == shell.RankSearch:
		return w.top == shell.RankSearch && (!in.filter && !in.piped || c.Is("diff cmp jq"))
	case in.excused && own == shell.RankProgram && w.rankAfter(at) >= own:
		return false
	}
	return own == shell.RankScript || in.piped && !in.filter || w.top < shell.RankCheck
}

// rankAfter returns the highest rank of the commands that start after an offset.
func (w *watcher) rankAfter(offset uint) (top shell.Rank) {
	eachCommand(w.file, func(c shell.Command, at uint) {
		if at > offset {
			top = max(top, c.Rank())
		}
	})
	return top
}
