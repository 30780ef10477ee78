package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/baton/baton/internal/core/pattern"
)

// Line returns argv as a command line for a POSIX shell.
func Line(argv ...string) string {
	words := slices.Clone(argv)
	for i, w := range words {
		if w == "" || strings.ContainsFunc(w, isSpecial) || i == 0 && strings.Contains(w, "=") {
			words[i] = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// isSpecial reports whether a shell gives r a meaning of its own.
func isSpecial(r rune) bool { return r <= ' ' || strings.ContainsRune("'\"`$&|;<>()[]{}*?#~!\\", r) }

// Words returns the argv of a line that needs no shell: one command, with no
// variable, pattern or redirection.
func Words(line string) ([]string, bool) {
	if strings.Count(line, "(")+strings.Count(line, "{") > 1000 {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, false
	}
	s := file.Stmts[0]
	c, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || s.Negated || s.Background || len(s.Redirs)+len(c.Assigns) > 0 {
		return nil, false
	}
	var argv []string
	for _, w := range c.Args {
		if !literalOnly(w.Parts, `\*?[{~`) {
			return nil, false
		}
		argv = append(argv, literal(w.Parts, true))
	}
	return argv, !oneOf(argv[0], "cd . : source exit exec eval set export command type")
}

func literalOnly(parts []syntax.WordPart, special string) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch w := part.(type) {
		case *syntax.Lit:
			return strings.ContainsAny(w.Value, special)
		case *syntax.SglQuoted:
			return w.Dollar
		case *syntax.DblQuoted:
			return w.Dollar || !literalOnly(w.Parts, `\`)
		}
		return true
	})
}

// Same reports whether running argv is running line: as its words, or as the
// whole script of a shell.
func Same(argv []string, line string) bool {
	if words, ok := Words(line); ok && slices.Equal(words, argv) {
		return true
	}
	script, ok := Inner(argv)
	if !ok || len(argv) != 3 {
		return false
	}
	// A shell at any other path could be a program that only has a shell's name.
	program := argv[0]
	onPath := !strings.ContainsAny(program, `/\`)
	system := onPath || strings.HasPrefix(program, "/bin/") || strings.HasPrefix(program, "/usr/bin/")
	return system && strings.TrimSpace(script) == line
}

// outputHandling matches the end of a line that only merges, shortens or filters what it prints.
var outputHandling = pattern.Lazy(`( +2>&1)?( *\| *(head|tail|grep|rg)( +([^ |;&'"]+|"[^"]*"|'[^']*'))*)* *$`)

// WithoutOutput returns a command line without the likes of "2>&1 | tail -20" at its end.
func WithoutOutput(line string) string {
	start := strings.IndexAny(line, "|>")
	if start < 0 {
		return line
	}
	start = max(0, start-len(" 2"))
	return line[:start+outputHandling().FindStringIndex(line[start:])[0]]
}
