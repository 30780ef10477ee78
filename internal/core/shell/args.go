package shell

import (
	"path"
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

// isShortFlags reports whether arg is one of the signs and then letters, as -eu is.
func isShortFlags(arg, signs string) bool {
	return len(arg) > 1 && strings.Contains(signs, arg[:1]) && !strings.ContainsAny(arg[1:], "-+= ")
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

func (c call) name() string { return path.Base(c.args[0]) }

// operands returns the arguments that are not flags, nor the values of the
// flags in valued.
func (c call) operands(valued string) []string {
	out := make([]string, 0, len(c.args)+1) // callers pad it with two empty ones
	for i := 1; i < len(c.args); i++ {
		switch {
		case !strings.HasPrefix(c.args[i], "-"):
			out = append(out, c.args[i])
		case oneOf(c.args[i], valued):
			i++
		}
	}
	return out
}

// resolve returns the absolute form of a path argument, or [dynamic].
func (c call) resolve(arg string) string {
	expands := strings.ContainsAny(arg, dynamic+"*?{") || strings.HasPrefix(arg, "~")
	if arg == "" || expands || c.dir == dynamic && !IsAbs(arg) {
		return dynamic
	}
	return Join(c.dir, arg)
}

// oneOf reports whether word is among the space-separated words of list.
func oneOf(word, list string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for from := 0; ; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = start + 1
	}
}
