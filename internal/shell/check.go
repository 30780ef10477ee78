package shell

import (
	"path"
	"slices"
	"strings"
)

// A Family is the sort of thing that a check checks.
type Family string

// The families.
const (
	Test  Family = "test"
	Lint  Family = "lint"
	Build Family = "build" // type checks too
)

// A Check is a command that passes or fails on the state of the code.
type Check struct {
	Family  Family
	Name    string // the program and its task, as "go test" or "npm lint"
	Line    string // the command, without what was around it
	dir     string
	targets []string // the packages or files; none for all
	filter  string   // what picks out single tests
}

// Dir returns the folder in which c ran, or "" if only the shell knew.
func (c Check) Dir() string { return strings.TrimPrefix(c.dir, dynamic) }

// Checks returns the checks that the script runs.
func (s Script) Checks() []Check {
	var checks []Check
	for _, c := range s.calls {
		if check, ok := c.check(); ok {
			checks = append(checks, check)
		}
	}
	return checks
}

const (
	filterFlags = "-run -k -t -g -m --grep --testNamePattern --filter -F --test --tests -tags -bench --workspace --package"
	otherFlags  = "-C -c -o -p -f -j -n -count -timeout --config --project --reporter --dir --prefix --cwd --timeout"

	runners = "go cargo npm pnpm yarn bun deno make just mise task mvn mvnw gradle gradlew dotnet swift mix rake rails " +
		"bazel xcodebuild nx turbo composer flutter dart zig cabal stack sbt playwright cypress next vite ng hatch php"
)

func (c call) check() (Check, bool) {
	if c.looks() {
		return Check{}, false
	}
	name, operands := c.name(), c.operands(filterFlags+" "+otherFlags)
	if oneOf(name, "sh bash zsh python python3 node ruby") && len(operands) > 0 && !slices.Contains(c.args, "--test") {
		name, operands = path.Base(operands[0]), operands[1:]
	}
	check := Check{Family: toolFamily(name), Name: name, Line: strings.ReplaceAll(strings.Join(c.args, " "), dynamic, "…"), dir: c.dir, filter: c.filter()}
	switch {
	case check.Family != "":
	case name == "node" && slices.Contains(c.args, "--test"):
		check.Family = Test
	case name == "make" && len(operands) == 0:
		check.Family = Build
	case oneOf(name, runners):
		if len(operands) > 1 && oneOf(operands[0], "run run-script clean artisan") && !oneOf(name, "go cargo dotnet") {
			operands = operands[1:]
		}
		if len(operands) > 0 {
			check.Family, check.Name, operands = taskFamily(operands[0]), name+" "+operands[0], operands[1:]
		}
	case oneOf(path.Ext(name), ".sh .py .js .mjs .ts .rb .ps1"), strings.Contains(c.args[0], "/") && path.Ext(name) == "":
		if check.Family = taskFamily(name); check.Family == "" && len(operands) > 0 && oneOf(operands[0], "test lint build check") {
			check.Family, check.Name, operands = taskFamily(operands[0]), name+" "+operands[0], operands[1:]
		}
	}
	for _, target := range operands {
		if target = path.Clean(strings.TrimSuffix(target, "...")); !oneOf(target, ". run check") {
			check.targets = append(check.targets, target)
		}
	}
	return check, check.Family != ""
}

func (c call) filter() string {
	var picks []string
	for i, arg := range c.args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(c.args) {
			value = c.args[i+1]
		}
		if oneOf(flag, filterFlags) {
			picks = append(picks, flag+"="+value)
		}
	}
	return strings.Join(picks, " ")
}

func toolFamily(name string) Family {
	switch {
	case oneOf(name, "pytest unittest jest vitest mocha ava rspec phpunit pest tox nox ctest bats gotestsum"):
		return Test
	case oneOf(name, "eslint oxlint biome golangci-lint staticcheck ruff flake8 pylint rubocop shellcheck swiftlint phpstan pre-commit"):
		return Lint
	case oneOf(name, "tsc vue-tsc svelte-check mypy pyright ninja"):
		return Build
	}
	return ""
}

// taskFamily guesses from the words in the name of a task or a script.
func taskFamily(task string) Family {
	var family Family
	for word := range strings.FieldsFuncSeq(strings.ToLower(task), func(r rune) bool { return strings.ContainsRune(":-_./", r) }) {
		switch {
		case oneOf(word, "test tests spec e2e nextest verify"), toolFamily(word) == Test:
			return Test
		case oneOf(word, "build compile typecheck types tsc assemble package"):
			family = Build
		case family == "" && (oneOf(word, "lint vet clippy check analyze") || toolFamily(word) == Lint):
			family = Lint
		}
	}
	return family
}

// Covers reports whether a run of c repeats all that a run of earlier did, so
// that its result replaces the earlier one.
func (c Check) Covers(earlier Check) bool {
	if c.Family != earlier.Family || c.filter != "" && c.filter != earlier.filter {
		return false
	}
	_, below := Within(c.dir, earlier.dir)
	switch narrowed := earlier.filter != "" || len(earlier.targets) > 0; {
	case c.dir != earlier.dir && (!below || c.Name != "go test"):
		return false
	case len(c.targets) == 0:
		return c.Name == earlier.Name || narrowed && c.filter == ""
	case c.Name != earlier.Name || len(earlier.targets) == 0:
		return false
	}
	for _, target := range earlier.targets {
		if !slices.ContainsFunc(c.targets, func(t string) bool {
			return t == target || strings.HasPrefix(target, t+"/") || strings.HasPrefix(target, t+"::")
		}) {
			return false
		}
	}
	return true
}
