package codex

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// In code mode the model calls its tools from JavaScript, and some versions
// keep nothing but that source and what it printed. The source is never run:
// only the calls whose arguments are written out as literals are read.

type scriptCall struct {
	name string
	args arguments
}

var scriptToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		doubleQuoted = `"(?:[^"\\]|\\.)*"`
		singleQuoted = `'(?:[^'\\\n]|\\.)*'`
		template     = "`(?:[^`\\\\]|\\\\.)*`"
		comment      = `//[^\n]*`
		wordOrColon  = `[\w.$]+|:`
	)
	tokens := []string{doubleQuoted, singleQuoted, template, comment, wordOrColon}
	return regexp.MustCompile(`(?s)` + strings.Join(tokens, "|"))
})

func scriptCalls(source string) []scriptCall {
	var (
		calls []scriptCall
		patch string // the last literal that is a patch; it is often bound to a name first
	)
	tokens := scriptToken().FindAllString(source, -1)
	for i, token := range tokens {
		value, isString := unquote(token)
		name, isCall := strings.CutPrefix(token, "tools.")
		switch last := len(calls) - 1; {
		case isCall:
			calls = append(calls, scriptCall{name, arguments{Input: patch}})
			patch = ""
		case isString && strings.HasPrefix(strings.TrimSpace(value), "*** Begin Patch"):
			patch = value
			if last >= 0 && calls[last].name == "apply_patch" && calls[last].args.Input == "" {
				calls[last].args.Input = patch
				patch = ""
			}
		case last >= 0 && i >= 2 && tokens[i-1] == ":":
			calls[last].args.set(strings.Trim(tokens[i-2], `"'`), value, isString)
		}
	}
	return calls
}

func (a *arguments) set(field, value string, isString bool) {
	switch {
	case field == "session_id":
		a.Session = []byte(value)
	case !isString:
	case field == "cmd" || field == "command":
		a.Cmd = value
	case field == "workdir":
		a.Workdir = value
	case field == "message":
		a.Message = value
	case field == "objective":
		a.Objective = value
	case field == "step":
		a.Plan = append(a.Plan, planStep{Step: value})
	case field == "status" && len(a.Plan) > 0:
		a.Plan[len(a.Plan)-1].Status = value
	}
}

// unquote returns the value of a string literal, or else the token as it is.
func unquote(token string) (value string, isString bool) {
	if len(token) < 2 || !strings.ContainsRune("\"'`", rune(token[0])) {
		return token, false
	}
	if token[0] == '"' && jsonl.Decode([]byte(token), &value) {
		return value, true
	}
	var b strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			rest = rest[1:] // an escape that stands for the character itself
			continue
		}
		b.WriteRune(r)
		rest = tail
	}
	return b.String(), true
}

func scriptKey(call string, i int) string { return call + "#" + strconv.Itoa(i) }

// scriptResult ends the calls of a script, and reports whether the output is a
// script's. "Script completed" says nothing of how a command ended: only a
// printed result does, and only if it is clear whose it is.
func (r reader) scriptResult(printed []string) bool {
	const mostCalls = 64
	if _, direct := r.Find(r.CallID); direct {
		return false
	}
	var keys []string
	for i := range mostCalls {
		key := r.keyOf(scriptKey(r.CallID, i))
		if s, ok := r.Find(key); ok && (s.Kind == trail.Command || s.Kind == trail.Edit) {
			keys = append(keys, key)
		}
	}
	if len(printed) == 0 || len(keys) == 0 {
		return len(keys) > 0
	}
	completed := strings.HasPrefix(printed[0], "Script completed")
	for i, key := range keys {
		e := ending{exit: trail.ExitUnknown}
		switch s, _ := r.Find(key); {
		case s.Kind == trail.Edit && completed: // a failed patch throws
			e.exit = 0
		case len(printed)-1 == len(keys):
			e = parseEnding(printed[i+1])
		case len(keys) == 1:
			e.output = strings.Join(printed[1:], "\n")
		}
		r.end(key, e)
	}
	return true
}
