package memory

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// Root is the folder that holds every file.
const Root = "/memories"

// Holds reports whether a clean path is [Root] or below it.
func Holds(p string) bool { return p == Root || strings.HasPrefix(p, Root+"/") }

// encoded matches a dot or a separator in percent-encoding, however often that was applied.
var encoded = regexp.MustCompile(`(?i)%(25)*(2e|2f|5c)`)

// confine returns the clean form of the path in a parameter. No path reaches a file system,
// but whoever copies the files to one must not find a way out in their names.
func confine(parameter, given string) (string, error) {
	if given == "" {
		return "", missing(parameter)
	}
	if err := ledger.CheckKey(given); err != nil {
		return "", failf("Error: Invalid `%s` parameter: %v", parameter, err)
	}
	clean := path.Clean(given)
	goesUp := slices.Contains(strings.Split(given, "/"), "..")
	if !Holds(clean) || goesUp || strings.Contains(given, `\`) || encoded.MatchString(given) {
		return "", failf("Error: The path %s is not allowed. "+
			"Use a path in %s, with no `..`, backslash or percent-encoding.", given, Root)
	}
	return clean, nil
}
