package shell

import (
	"slices"
	"strings"
)

// Covers reports whether a run of c repeats all that a run of earlier did, so
// that its result replaces the earlier one. In doubt it does not.
func (c Check) Covers(earlier Check) bool {
	if c.Family != earlier.Family || c.mode != earlier.mode || c.filter != "" && c.filter != earlier.filter {
		return false
	}
	_, below := Within(c.dir, earlier.dir)
	switch {
	case c.dir != earlier.dir && (!below || c.Name != "go test"):
		return false
	case len(c.targets) == 0:
		return c.Name == earlier.Name || earlier.Narrow() && c.filter == "" && c.wraps(earlier)
	case c.Name != earlier.Name || len(earlier.targets) == 0:
		return false
	}
	return !slices.ContainsFunc(earlier.targets, func(target string) bool {
		return !slices.ContainsFunc(c.targets, func(t string) bool { return holds(t, target) })
	})
}

// BearsOn reports whether a pass of c is a sign, short of proof, that earlier
// would pass now.
func (c Check) BearsOn(earlier Check) bool {
	if c.Family == Test && earlier.Family == Build {
		const compileFirst = "go cargo dotnet swift mvn mvnw gradle gradlew"
		return c.tool() == earlier.tool() && oneOf(c.tool(), compileFirst)
	}
	if c.Family != earlier.Family || c.Apart(earlier) {
		return false
	}
	return c.tool() == earlier.tool() || c.wraps(earlier) || earlier.wraps(c)
}

// Apart reports whether two runs of a check each name what they run, and have
// none of it in common.
func (c Check) Apart(other Check) bool {
	if c.Name != other.Name || c.dir != other.dir {
		return false
	}
	mine, theirs := c.scope(), other.scope()
	if len(mine) == 0 || len(theirs) == 0 {
		return false
	}
	return !slices.ContainsFunc(mine, func(a string) bool {
		return slices.ContainsFunc(theirs, func(b string) bool { return holds(a, b) || holds(b, a) })
	})
}

// scope returns the packages that flags name, or else the targets.
func (c Check) scope() []string {
	var packages []string
	for filter := range strings.FieldsSeq(c.filter) {
		flag, value, _ := strings.Cut(filter, "=")
		if oneOf(c.tool()+flag, "cargo-p cargo--package npm--workspace pnpm--filter pnpm-F") {
			packages = append(packages, value)
		}
	}
	if packages == nil && c.tool() != "cargo" { // whose operands are parts of tests' names
		return c.targets
	}
	return packages
}

// holds reports whether a run of the target outer includes inner.
func holds(outer, inner string) bool {
	return outer == inner || strings.HasPrefix(inner, outer+"/") || strings.HasPrefix(inner, outer+"::")
}

// Narrow reports whether c is a one-off: of some files or tests, or with flags
// of its own.
func (c Check) Narrow() bool { return c.filter != "" || c.mode != "" || len(c.targets) > 0 }

func (c Check) tool() string {
	tool, _, _ := strings.Cut(c.Name, " ")
	return tool
}

// wraps reports whether c is a task that may well run the tool of inner.
func (c Check) wraps(inner Check) bool {
	const packageManagers = "npm pnpm yarn bun"
	if oneOf(c.tool(), packageManagers) {
		return oneOf(inner.tool(), packageManagers+" jest vitest mocha ava node eslint biome tsc")
	}
	return oneOf(c.tool(), "make just mise task")
}

// SameScope reports whether c runs the same tests or files as other, whatever else differs.
func (c Check) SameScope(other Check) bool {
	return c.Family == other.Family && c.filter == other.filter && slices.Equal(c.targets, other.targets)
}
