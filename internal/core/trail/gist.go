package trail

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/text"
)

// alarms match the levels at which programs log trouble, the gravest first.
var alarms = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`\b(ERROR|ERRO|FATAL|CRITICAL|PANIC)\b|(?i:level\W{1,3}(error|fatal))|` +
			`\b([Ee]rror|[Ff]atal):`),
		regexp.MustCompile(`\b(WARN|WARNING)\b|(?i:level\W{1,3}warn)`),
	}
})

// Errors returns the first few lines of some output or a log that say what went wrong.
func Errors(output string) []string {
	const most = 5
	output = text.Ends(output, 64<<10)
	lines := scan(output).telling(output)
	if len(lines) > 1 { // the exception says more than the start of its traceback
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Traceback (") })
	}
	for _, alarm := range alarms() {
		if len(lines) > 0 {
			break
		}
		for line := range strings.Lines(output) {
			line = text.Head(strings.TrimSpace(line), 400)
			if len(lines) < most && !slices.Contains(lines, line) && alarm.MatchString(line) {
				lines = append(lines, line)
			}
		}
	}
	return lines[:min(len(lines), most)]
}

// Gist returns the line of some output or a paste that best says what it is about.
func Gist(output string) string {
	if lines := Errors(output); len(lines) > 0 {
		return lines[0]
	}
	passes := scan(text.Tail(output, 4<<10))[signPass]
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || strings.HasPrefix(line, "```"):
		case len(passes) > 0 && passes[0] != line:
			return text.Head(line, 60) + " … " + passes[0]
		default:
			return line
		}
	}
	return ""
}
