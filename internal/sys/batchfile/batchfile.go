// Package batchfile starts Windows' batch files with their arguments intact.
//
// Windows gives a .cmd or .bat file to cmd.exe, which reads the command line by other rules than
// those that os/exec quotes for. A path with a space may then not start, and a "&" in an argument
// begins another command. Every program that npm installs is such a file.
package batchfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// isBatch reports whether Windows gives a program to cmd.exe. It ignores dots and spaces at the end of a name.
func isBatch(path string) bool {
	ext := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". ")))
	return ext == ".cmd" || ext == ".bat"
}

// shimTarget returns the program that one of npm's shims runs, and whether it is a script for Node.js.
// It returns "" for any other batch file, and for a shim that sets a variable or gives Node.js a flag.
func shimTarget(shim string) (target string, isScript bool) {
	data, _ := os.ReadFile(shim) // cmd.exe will say why it cannot be read
	text := strings.TrimSpace(string(data))
	if !strings.Contains(text, "\nCALL :find_dp0") || strings.Contains(text, "@SET ") {
		return "", false
	}
	call := regexp.MustCompile(`(\n|& "%_prog%" +)"%dp0%\\([^"%]+)" +%\*$`).FindStringSubmatch(text)
	if call == nil {
		return "", false
	}
	target = filepath.Join(filepath.Dir(shim), filepath.FromSlash(strings.ReplaceAll(call[2], `\`, "/")))
	isScript = call[1] != "\n"
	if isScript && strings.Contains(text, `SET "_prog=node"`) || !isScript && filepath.Ext(target) == ".exe" {
		return target, isScript
	}
	return "", false
}

// commandLine returns the line on which cmd.exe runs a batch file and takes no argument for syntax.
// No quoting protects a line break, which ends the command, or a %, which a batch file may expand
// any number of times. Those are an error.
func commandLine(path string, args []string) (string, error) {
	var words []string
	for _, arg := range append([]string{path}, args...) {
		if strings.ContainsAny(arg, "%\r\n") {
			return "", fmt.Errorf("%s is a batch file, which cannot safely be given a %% or a line break; "+
				"run the program that it calls, or put the text in a file", path)
		}
		words = append(words, quote(arg))
	}
	// The switches: no AutoRun commands, no !NAME!, and strip only the outer quotes.
	return `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

// quote leaves a plain word bare, since batch files compare those with "%1".
func quote(arg string) string {
	if regexp.MustCompile(`^[\w./\\:@+-]+$`).MatchString(arg) {
		return arg
	}
	// The program that gets the argument in the end halves the backslashes before a quote.
	arg = regexp.MustCompile(`(\\+)("|$)`).ReplaceAllString(arg, "$1$1$2")
	// cmd.exe knows no \", but a pair of quotes keeps it within the string.
	arg = strings.ReplaceAll(arg, `"`, `""`)
	return `"` + arg + `"`
}
