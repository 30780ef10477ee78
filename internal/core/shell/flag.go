package shell

import (
	"slices"
	"strings"
)

// has reports whether c is given one of the space-separated flags, alone or as
// flag=value.
func (c call) has(flags string) bool {
	return slices.ContainsFunc(c.args[1:], func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return oneOf(flag, flags)
	})
}

// hasLetter reports whether c is given a short flag, perhaps among others as in -fd.
func (c call) hasLetter(letter rune) bool {
	return slices.ContainsFunc(c.args[1:], func(arg string) bool {
		letters, isFlag := strings.CutPrefix(arg, "-")
		return isFlag && !strings.ContainsAny(letters, "-=") && strings.ContainsRune(letters, letter)
	})
}

// value returns what the first of the space-separated flags that c has is set to.
func (c call) value(flags string) string {
	for i, arg := range c.args {
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case !oneOf(flag, flags):
		case joined:
			return value
		case i+1 < len(c.args):
			return c.args[i+1]
		}
	}
	return ""
}

// known returns word, or "" if only the shell knew some of it.
func known(word string) string {
	if strings.Contains(word, dynamic) {
		return ""
	}
	return word
}
