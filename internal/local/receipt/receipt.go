// Package receipt runs a command as if baton were not there, and judges the
// result: how it ended, and whether the files that it covers are still the same.
package receipt

import (
	"cmp"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
)

// How much a receipt keeps. Together they fit an entry however they are escaped.
const (
	maxLine    = 4 << 10
	maxTail    = 4 << 10
	maxStdout  = 16 << 10
	maxChanged = 8
	maxPath    = 200
	maxPattern = 500
)

// multiline is the flag that makes ^ and $ match at line ends.
const multiline = "(?m)"

// An Expectation is how a command should end.
type Expectation struct {
	Exit   int
	Output string // a regular expression, in which ^ and $ match at line ends
}

// Pattern returns the compiled form of e.Output, or nil if there is none.
func (e Expectation) Pattern() (*regexp.Regexp, error) {
	if e.Output == "" {
		return nil, nil
	}
	if _, err := regexp.Compile(e.Output); err != nil || len(e.Output) > maxPattern {
		return nil, ledger.Invalidf(
			"the expected output %q is not a regular expression in Go's syntax, of at most %d bytes",
			e.Output, maxPattern)
	}
	return regexp.Compile(multiline + e.Output)
}

// metBy reports whether a command ended as expected. It must have been given e's pattern to look for.
func (e Expectation) metBy(r *Result) bool {
	if r.TimedOut || cmp.Or(r.Exit, r.hiddenExit) != e.Exit {
		return false
	}
	if e.Output == "" {
		return !r.saidFail
	}
	return r.output.matched[multiline+e.Output]
}

// Argv returns the way to run a command line: by itself if it needs no shell.
func Argv(line string) []string {
	if words, ok := shell.Words(line); ok {
		return words
	}
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/c", line}
	}
	return []string{"sh", "-c", line}
}

// Line returns argv as it is recorded, and whether nothing was redacted or cut from it.
// Two commands that differ in more than their secrets get different lines.
func Line(argv, env []string) (line string, exact bool) { return Command{Argv: argv, Env: env}.Line() }

// Line is the function [Line] for c, with all its secrets.
func (c Command) Line() (line string, exact bool) {
	argv, known := c.Argv, c.secrets()
	whole := shell.Line(argv...)
	// Quoting can hide a secret from the rules, so each word is looked at too.
	words := slices.Clone(argv)
	for i, w := range words {
		words[i] = redact(w, known)
	}
	line = secret.Redact(strings.ToValidUTF8(shell.Line(words...), "?"))
	if len(line) > maxLine || text.Plain(line) != line {
		line = text.Ends(text.Plain(line), maxLine) + " # " + ledger.Sum([]byte(line)).Short()
	}
	return line, line == whole
}

// redact is [secret.Redact], but also removes the known secrets, whatever their form.
func redact(s string, known *secret.Known) string { return secret.Redact(known.Mask(s)) }

// secrets returns the values that must not be recorded of c.
func (c Command) secrets() *secret.Known {
	if c.Secrets != nil {
		return c.Secrets.Known()
	}
	return secret.NewKnown(c.Env)
}

// Receipt returns the record of a command that ran in dir, a folder of the
// worktree. The caller adds the scope, the nonce, the commit and the files.
func (r *Result) Receipt(dir string, expect Expectation) ledger.Entry {
	r.command.Secrets.Refresh() // the command may have written a .env file
	line, exact := r.command.Line()
	output, _ := r.keep(r.output.both, maxTail)
	run := &ledger.Run{
		Dir:          dir,
		OS:           runtime.GOOS,
		Arch:         runtime.GOARCH,
		Exit:         r.Exit,
		HiddenExit:   r.hiddenExit,
		SaidFail:     r.saidFail,
		TimedOut:     r.TimedOut,
		Millis:       r.Duration.Milliseconds(),
		Output:       strings.TrimSpace(output),
		OutputDigest: r.digest,
		ExpectExit:   expect.Exit,
		ExpectOutput: expect.Output,
		Met:          expect.metBy(r),
	}
	if plain := text.Plain(string(r.output.both.held)); r.command.secrets().Holds(plain) {
		run.OutputDigest = ledger.Sum([]byte(output)) // the real one would confirm a guess
	}
	if exact {
		run.Argv = r.command.Argv
	}
	return ledger.Entry{Kind: ledger.Receipt, Text: line, Run: run}
}

// Stdout returns the command's standard output as it may be stored, and whether
// its start was cut off.
func (r *Result) Stdout() (kept string, cut bool) { return r.keep(r.output.stdout, maxStdout) }

// keep returns about the last n bytes of a stream, as redacted plain text.
func (r *Result) keep(t tail, n int) (kept string, cut bool) {
	s := redact(text.Plain(string(t.held)), r.command.secrets())
	return text.Tail(s, n), t.cut || len(s) > n
}

// Returned is [Result.Stdout] for what a function returned. A value with U+FFFD in it does not
// count as whole, since an earlier decoder may have put that in place of invalid text.
func Returned(value string, env []string) ledger.Result {
	plain := text.Plain(strings.ToValidUTF8(value, "\uFFFD"))
	kept := text.Tail(redact(plain, secret.NewKnown(env)), maxStdout)
	return ledger.Result{Value: kept, Whole: kept == value && !strings.Contains(kept, "\uFFFD")}
}

// ErrorText returns the message of a function's error as it may be stored.
func ErrorText(message string, env []string) string {
	plain := text.Plain(strings.ToValidUTF8(message, "?"))
	return text.Head(strings.TrimSpace(redact(plain, secret.NewKnown(env))), maxTail)
}

// Cover notes in a receipt the files that its command started with, and the first few
// paths that changed while it ran. Either manifest is nil if it could not be made.
func Cover(run *ledger.Run, before, after *Manifest) {
	if before == nil || after == nil {
		return
	}
	run.Files = before.Digest
	changed, _, _ := after.Changed(before.Index(), before.Piece)
	for _, path := range changed[:min(len(changed), maxChanged)] {
		run.Changed = append(run.Changed, text.Ends(text.Line(path), maxPath))
	}
}
