package shell

import (
	"path"
	"slices"
	"strings"
)

// Commands returns the argv of each simple command that does more than look, with
// the program by its base name.
func (s Script) Commands() (all [][]string) {
	for _, c := range s.calls {
		if !c.looks() && !strings.Contains(c.args[0], dynamic) {
			args := c.args
			if len(args) > 1 && oneOf(c.name(), "sh bash zsh") && !strings.HasPrefix(args[1], "-") {
				args = args[1:] // a script is the same however it is started
			}
			all = append(all, append([]string{path.Base(args[0])}, args[1:]...))
		}
	}
	return all
}

// Start returns the first two words of a command, by which it is looked up.
func Start(argv []string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(argv[:min(len(argv), 2)], " ")), dynamic, "$")
}

// StartsIn returns the [Start] of each command that could be in a sentence.
func StartsIn(sentence string) (starts []string) {
	words := wordsOf(sentence)
	for i := range words[:min(len(words), 60)] {
		argv := []string{path.Base(words[i])}
		if i+1 < len(words) {
			argv = append(argv, words[i+1])
		}
		starts = append(starts, Start(argv))
		if strings.Contains(words[i], ".") {
			starts = append(starts, Start(argv[:1]))
		}
	}
	return starts
}

// Mentions reports whether a sentence has all of a command, word for word, and does
// not go on with more flags. One word alone counts only if it is a script's name.
func Mentions(sentence string, argv []string) bool {
	words, want := wordsOf(sentence), wordsOf(strings.Join(argv, " "))
	if len(want) == 0 || len(want) == 1 && !strings.Contains(want[0], ".") {
		return false
	}
	for i := 0; i+len(want) <= len(words); i++ {
		end := i + len(want)
		same := strings.EqualFold(path.Base(words[i]), want[0]) && slices.Equal(words[i+1:end], want[1:])
		moreFlags := end < len(words) && strings.HasPrefix(words[end], "-")
		if same && !moreFlags {
			return true
		}
	}
	return false
}

// Extends reports whether argv is the command named, perhaps with more after it. A
// program's bare name stands only for itself.
func Extends(argv, named []string) bool {
	if len(argv) < len(named) || !slices.Equal(argv[:len(named)], named) {
		return false
	}
	return len(named) > 1 || len(argv) == 1 || strings.Contains(named[0], ".")
}

func wordsOf(sentence string) []string {
	words := strings.Fields(sentence)
	for i, w := range words {
		w = strings.Trim(w, "`'\"“”(),;:")
		if !strings.HasSuffix(w, "..") && len(w) > 1 {
			w = strings.TrimSuffix(w, ".")
		}
		words[i] = strings.Trim(w, "`'\"“”)")
	}
	return words
}
