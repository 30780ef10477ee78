package userdirs

import (
	"runtime"
	"slices"
	"strings"
)

// An Env returns the value of an environment variable, or "". [os.Getenv] is one.
type Env func(name string) string

// EnvOf returns the Env of "NAME=value" strings. The last one of a name counts.
func EnvOf(pairs []string) Env {
	return func(name string) string {
		for _, pair := range slices.Backward(pairs) {
			key, value, _ := strings.Cut(pair, "=")
			if name != "" && SameVariable(key, name) {
				return value
			}
		}
		return ""
	}
}

// SameVariable reports whether two names are of one variable. Windows ignores their case.
func SameVariable(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}
