// Package shell reads the commands that agents ran, to tell what they were for
// and which files they changed. It never runs one.
package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A Script is a parsed command line.
type Script struct {
	dir   string // where it started
	calls []call
}

// A call is one simple command, without the wrappers that only start it.
type call struct {
	args       []string // never empty; a word that needs expanding is [dynamic]
	written    string   // as it was typed, with its variables, wrappers and quotes
	dir        string   // where it ran
	writes     []string // the targets of its redirections
	input      string   // its here-document
	redirected bool     // its standard output went to a file
	masked     bool     // its failure need not show in the script's exit status
}

// dynamic stands for a word whose value only the shell knew.
const dynamic = "\x00"

// Parse reads a command line that was run in dir. What the parser does not
// accept, such as another shell's syntax, is taken as a list of words.
func Parse(command, dir string) Script {
	p := &parser{dir: dir}
	if isOnlyWords(command) {
		p.add(call{args: strings.Fields(command), written: strings.TrimSpace(command)}, nil)
	} else {
		p.parse(command, false)
	}
	return Script{dir: dir, calls: p.calls}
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
	dir    string
	calls  []call
	depth  int
	source string // the script whose statements are being read
}

func (p *parser) parse(command string, masked bool) {
	p.depth++
	defer func() { p.depth-- }()

	file, ok := p.syntaxOf(command)
	if !ok {
		p.addWords(command, masked)
		return
	}
	outer := p.source
	p.source = command
	p.list(file.Stmts, masked)
	p.source = outer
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
func (p *parser) addWords(command string, masked bool) {
	first, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	args := unwrap(strings.Fields(first))
	if len(args) == 0 {
		return
	}
	masked = masked || strings.ContainsAny(command, "|;\n")
	p.calls = append(p.calls, call{args: args, written: first, dir: dynamic, masked: masked})
}

func (p *parser) list(stmts []*syntax.Stmt, masked bool) {
	for i, s := range stmts {
		p.stmt(s, masked || i < len(stmts)-1)
	}
}

func (p *parser) stmt(s *syntax.Stmt, masked bool) {
	if s == nil {
		return
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		p.call(s, c, masked || s.Background)
	case *syntax.BinaryCmd:
		p.stmt(c.X, masked || c.Op != syntax.AndStmt)
		p.stmt(c.Y, masked)
	case *syntax.Subshell:
		dir := p.dir
		p.list(c.Stmts, masked)
		p.dir = dir
	case *syntax.Block:
		p.list(c.Stmts, masked)
	case *syntax.TimeClause:
		p.stmt(c.Stmt, masked)
	case *syntax.ForClause:
		p.list(c.Do, true)
	case *syntax.WhileClause:
		p.list(c.Do, true)
	case *syntax.IfClause:
		p.list(slices.Concat(c.Cond, c.Then), true)
	}
}

func (p *parser) call(s *syntax.Stmt, c *syntax.CallExpr, masked bool) {
	args := make([]string, 0, len(c.Args))
	for _, w := range c.Args {
		args = append(args, literal(w.Parts, false))
	}
	p.add(call{args: args, written: p.textOf(c), masked: masked}, s.Redirs)
}

// textOf returns a part of the script as it was typed.
func (p *parser) textOf(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(p.source))
	start := min(int(n.Pos().Offset()), end)
	return p.source[start:end]
}

// add records one simple command.
func (p *parser) add(next call, redirections []*syntax.Redirect) {
	args := unwrap(next.args)
	if len(args) == 0 {
		return
	}
	if script, ok := Inner(args); ok {
		p.parse(script, next.masked)
		return
	}
	next.args, next.dir = args, p.dir
	for _, r := range redirections {
		switch {
		case r.Op == syntax.RdrOut || r.Op == syntax.AppOut:
			next.writes = append(next.writes, literal(r.Word.Parts, false))
			next.redirected = next.redirected || r.N == nil || r.N.Value == "1"
		case r.Op == syntax.RdrAll:
			next.redirected = true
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
}

func literal(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch w := part.(type) {
		case *syntax.Lit:
			if quoted {
				b.WriteString(w.Value)
			} else {
				b.WriteString(strings.ReplaceAll(w.Value, `\`, ""))
			}
		case *syntax.SglQuoted:
			b.WriteString(w.Value)
		case *syntax.DblQuoted:
			b.WriteString(literal(w.Parts, true))
		default:
			b.WriteString(dynamic)
		}
	}
	return b.String()
}

// Inner returns the script that argv hands to a shell, as in bash -lc SCRIPT.
func Inner(argv []string) (string, bool) {
	if len(argv) < 3 {
		return "", false
	}
	program := strings.TrimSuffix(path.Base(Slash(argv[0])), ".exe")
	if !oneOf(program, "sh bash zsh dash fish pwsh powershell cmd") {
		return "", false
	}
	return argv[len(argv)-1], oneOf(strings.ToLower(argv[len(argv)-2]), "-c -lc -ic -ec -lic -command /c")
}

// unwrap drops the words that only say how to start the command that follows.
func unwrap(args []string) []string {
	const valuedFlags = "--env-file --with --project --directory --python --package --extra --group"
	for wrapped := false; len(args) > 0; wrapped = true {
		name := path.Base(args[0])
		switch {
		case wrapped && len(args) > 2 && oneOf(args[0], valuedFlags):
			args = args[2:]
		case strings.Contains(args[0], "=") && !strings.HasPrefix(args[0], "-"),
			wrapped && (strings.HasPrefix(args[0], "-") || strings.Trim(args[0], "0123456789.sm") == ""),
			oneOf(name, "env time timeout gtimeout nice nohup sudo exec npx bunx uvx corepack xvfb-run"):
			args = args[1:]
		case len(args) > 2 && oneOf(name+":"+args[1], "uv:run poetry:run pipenv:run pdm:run hatch:run bundle:exec "+
			"pnpm:exec pnpm:dlx npm:exec yarn:exec mise:exec mise:x python:-m python3:-m go:tool"):
			args = args[2:]
		case name == "baton" && len(args) > 2 && args[1] == "run" && args[2] == "--":
			// A run with no claim leaves no receipt, so only the trail tells of it.
			args = args[3:]
		default:
			return args
		}
	}
	return nil
}
