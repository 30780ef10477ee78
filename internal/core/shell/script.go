// Package shell reads the commands that agents ran, to tell what they were for
// and which files they changed. It never runs one.
package shell

import (
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A Script is a parsed command line.
type Script struct {
	dir   string // where it started
	calls []call
	root  *node
}

// A call is one simple command, without the wrappers that only start it.
type call struct {
	args     []string // never empty; a word that needs expanding is [dynamic]
	written  string   // as it was typed, with its variables, wrappers and quotes
	dir      string   // where it ran
	writes   []string // the targets of its redirections
	appends  bool     // it adds to the end of one, with >>
	input    string   // its here-document
	diverted bool     // its standard output went to a file, or may have come too late to be seen
	muted    bool     // its standard error went to a file
	pipeEnd  int      // if it prints into a pipe, the index after the last call that reads from that
	masked   bool     // its failure need not show in the script's exit status
}

// dynamic stands for a word whose value only the shell knew.
const dynamic = "\x00"

// Parse reads a command line that was run in dir. What the parser does not
// accept, such as another shell's syntax, is taken as a list of words.
func Parse(command, dir string) Script {
	p := &parser{dir: dir}
	var root *node
	if isOnlyWords(command) {
		root = p.add(call{args: strings.Fields(command), written: strings.TrimSpace(command)}, nil)
	} else {
		root = p.parse(command, false)
	}
	return Script{dir: dir, calls: p.calls, root: root}
}

// isOnlyWords reports whether nothing in a command is syntax. Many are so, and a brief
// reads every command of a session, at several times the cost if it takes a parser.
func isOnlyWords(command string) bool {
	for _, c := range []byte(command) {
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !letter && strings.IndexByte(" ./-_:", c) < 0 {
			return false
		}
	}
	first, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	return !syntax.IsKeyword(first) && !oneOf(first, "elif declare export let local nameref readonly typeset")
}

// readers holds the library's parsers, which are costly to make for each of a session's commands.
var readers = sync.Pool{New: func() any { return syntax.NewParser() }}

type parser struct {
	dir       string
	calls     []call
	depth     int
	source    string // the script whose statements are being read
	functions []string
}

func (p *parser) parse(command string, masked bool) *node {
	p.depth++
	defer func() { p.depth-- }()

	file, ok := p.syntaxOf(command)
	if !ok {
		return p.addWords(command, masked)
	}
	outer := p.source
	p.source = command
	defer func() { p.source = outer }()
	return p.list(file.Stmts, masked)
}

// syntaxOf returns the syntax tree of a command, if it has one.
func (p *parser) syntaxOf(command string) (*syntax.File, bool) {
	// The library recurses on nesting, and no real command line nests this deep.
	if p.depth >= 8 || strings.Count(command, "(")+strings.Count(command, "{") >= 20000 {
		return nil, false
	}
	reader := readers.Get().(*syntax.Parser)
	defer readers.Put(reader)
	file, err := reader.Parse(strings.NewReader(command), "")
	return file, err == nil
}

// addWords records the first line of a command that could not be parsed, as a list of words.
func (p *parser) addWords(command string, masked bool) *node {
	from := len(p.calls)
	first, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	args := unwrap(strings.Fields(first))
	if len(args) == 0 {
		return p.node(opAny, from)
	}
	several := strings.ContainsAny(command, "|;\n")
	p.calls = append(p.calls, call{args: args, written: first, dir: dynamic, masked: masked || several})
	if several {
		return p.node(opLoose, from)
	}
	return p.node(opCall, from)
}

// node returns a node for the calls that have been recorded since the one at from.
func (p *parser) node(op op, from int, parts ...*node) *node {
	return &node{op: op, parts: parts, from: from, to: len(p.calls)}
}

func (p *parser) list(stmts []*syntax.Stmt, masked bool) *node {
	from := len(p.calls)
	parts := make([]*node, len(stmts))
	for i, s := range stmts {
		parts[i] = p.stmt(s, masked || i < len(stmts)-1)
	}
	return p.node(opList, from, parts...)
}

func (p *parser) stmt(s *syntax.Stmt, masked bool) *node {
	from := len(p.calls)
	if s == nil {
		return p.node(opTrue, from)
	}
	n := p.command(s, masked || s.Background)
	if s.Background || slices.ContainsFunc(s.Redirs, divertsOutput) {
		for i := from; i < len(p.calls); i++ {
			p.calls[i].diverted = true
		}
	}
	if s.Negated {
		n = p.node(opNot, from, n)
	}
	if s.Background {
		n = p.node(opBackground, from)
	}
	return n
}

// divertsOutput reports whether r sends the standard output to a file.
func divertsOutput(r *syntax.Redirect) bool {
	toFile := r.Op == syntax.RdrOut || r.Op == syntax.AppOut
	return r.Op == syntax.RdrAll || r.Op == syntax.AppAll || toFile && (r.N == nil || r.N.Value == "1")
}

func (p *parser) command(s *syntax.Stmt, masked bool) *node {
	from := len(p.calls)
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return p.call(s, c, masked)
	case *syntax.BinaryCmd:
		return p.binary(c, masked)
	case *syntax.Subshell:
		dir := p.dir
		defer func() { p.dir = dir }()
		return p.node(opSubshell, from, p.list(c.Stmts, masked))
	case *syntax.Block:
		return p.list(c.Stmts, masked)
	case *syntax.TimeClause:
		return p.stmt(c.Stmt, masked)
	case *syntax.IfClause:
		return p.branches(c)
	case *syntax.ForClause:
		p.list(c.Do, true)
	case *syntax.WhileClause:
		p.ifActing(c.Cond)
		p.list(c.Do, true)
	case *syntax.CaseClause:
		for _, item := range c.Items {
			p.ifActing(item.Stmts)
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			p.functions = append(p.functions, c.Name.Value)
		}
		p.ifActing([]*syntax.Stmt{c.Body})
	case *syntax.DeclClause, *syntax.TestClause:
		if len(p.substitutions(c)) == 0 {
			return p.node(opAny, from)
		}
	default:
		return p.node(opAny, from)
	}
	return p.node(opLoose, from)
}

func (p *parser) binary(c *syntax.BinaryCmd, masked bool) *node {
	from := len(p.calls)
	x := p.stmt(c.X, masked || c.Op != syntax.AndStmt)
	y := p.stmt(c.Y, masked)
	switch c.Op {
	case syntax.AndStmt:
		return p.node(opAnd, from, x, y)
	case syntax.OrStmt:
		return p.node(opOr, from, x, y)
	}
	for i := x.from; i < x.to; i++ {
		p.calls[i].pipeEnd = y.to
	}
	return p.node(opPipe, from, x, y)
}

func (p *parser) branches(c *syntax.IfClause) *node {
	from := len(p.calls)
	switch {
	case c == nil:
		return p.node(opTrue, from)
	case len(c.Cond) == 0: // else
		return p.list(c.Then, true)
	}
	condition := p.list(c.Cond, true)
	then := p.list(c.Then, true)
	otherwise := p.branches(c.Else)
	return p.node(opIf, from, condition, then, otherwise)
}

// ifActing records the calls of stmts only if one of them acts on the outside, and else returns nil.
// Other commands that give a value, or that may never be called, say nothing of what a script is for.
func (p *parser) ifActing(stmts []*syntax.Stmt) *node {
	from, dir := len(p.calls), p.dir
	n := p.list(stmts, true)
	p.dir = dir
	if !slices.ContainsFunc(p.calls[from:], call.acts) {
		p.calls = p.calls[:from]
		return nil
	}
	return n
}

// substitutions records the command substitutions within n that act on the outside.
func (p *parser) substitutions(n syntax.Node) (acting []*node) {
	if !strings.Contains(p.source, "$(") && !strings.Contains(p.source, "`") {
		return nil
	}
	syntax.Walk(n, func(n syntax.Node) bool {
		substitution, is := n.(*syntax.CmdSubst)
		if !is {
			return true
		}
		inner := p.ifActing(substitution.Stmts)
		if inner != nil {
			acting = append(acting, inner)
		}
		return false
	})
	return acting
}

func (p *parser) call(s *syntax.Stmt, c *syntax.CallExpr, masked bool) *node {
	from := len(p.calls)
	acting := p.substitutions(c)
	onlyAssigns := len(c.Args) == 0 && len(c.Assigns) == 1 && c.Assigns[0].Value != nil
	if onlyAssigns && len(acting) == 1 && len(acting[0].parts) == 1 && isOneSubstitution(c.Assigns[0].Value.Parts) {
		return p.node(opSubshell, from, acting[0]) // the assignment has its status
	}
	before := p.node(opLoose, from)
	args := make([]string, 0, len(c.Args))
	for _, w := range c.Args {
		args = append(args, literal(w.Parts, false))
	}
	n := p.add(call{args: args, written: p.textOf(c), masked: masked}, s.Redirs)
	isFunction := len(args) > 0 && slices.Contains(p.functions, args[0])
	switch {
	case isFunction:
		return p.node(opLoose, from)
	case len(acting) > 0:
		return p.node(opList, from, before, n)
	}
	return n
}

func isOneSubstitution(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	if quoted, is := parts[0].(*syntax.DblQuoted); is {
		return isOneSubstitution(quoted.Parts)
	}
	_, is := parts[0].(*syntax.CmdSubst)
	return is
}

// textOf returns a part of the script as it was typed.
func (p *parser) textOf(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(p.source))
	start := min(int(n.Pos().Offset()), end)
	return p.source[start:end]
}

// add records one simple command.
func (p *parser) add(next call, redirections []*syntax.Redirect) *node {
	from := len(p.calls)
	args := unwrap(next.args)
	if len(args) == 0 {
		return p.node(opAny, from)
	}
	if script, ok := Inner(args); ok {
		_, set := call{args: args[:len(args)-1]}.optionsSet()
		n := p.node(opShell, from, p.parse(script, next.masked))
		n.options = set
		return n
	}
	next.args, next.dir = args, p.dir
	for _, r := range redirections {
		switch {
		case r.Op == syntax.RdrOut || r.Op == syntax.AppOut:
			next.writes = append(next.writes, literal(r.Word.Parts, false))
			next.appends = next.appends || r.Op == syntax.AppOut && r.N == nil
			next.muted = next.muted || r.N != nil && r.N.Value == "2"
		case r.Hdoc != nil:
			next.input = literal(r.Hdoc.Parts, true)
		}
	}
	if args[0] == "cd" || args[0] == "pushd" {
		p.dir = dynamic
		if len(args) > 1 {
			p.dir = next.resolve(args[1])
		}
	}
	p.calls = append(p.calls, next)
	return p.node(opCall, from)
}
