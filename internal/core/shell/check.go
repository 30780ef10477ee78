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
	Line    string // the command as it was typed, without the rest of its script
	dir     string
	targets []string // the packages or files; none for all
	filter  string   // what picks out single tests
	mode    string   // the other flags that may change the result, such as -race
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
	// filterFlags pick out tests or packages. They take a value, as otherFlags do.
	filterFlags = "-run -k -t -g -m -p --grep --testNamePattern --filter -F --test --tests -bench --workspace --package"
	otherFlags  = "-C -c -o -f -j -n -count -timeout -tags --config --project --reporter --dir --prefix --cwd " +
		"--timeout --features --tb"
	// quietFlags change how a check reports, and not what it finds.
	quietFlags = "-- -v -vv -q -qq -s -x -o -j -n -rA -count -timeout -json -cover -failfast --verbose --quiet " +
		"--silent --tb --color --no-color --reporter --timeout --maxfail --nocapture --no-header --run --watch " +
		"--watchAll --ci --pretty --noEmit --bail --runInBand"
	// idleFlags make a check run nothing.
	idleFlags = "--no-run --collect-only --co --dry-run --list -list --listTests"

	// runners are the programs whose first operand names a task.
	runners = "go cargo npm pnpm yarn bun deno make just mise task mvn mvnw gradle gradlew dotnet swift mix rake " +
		"rails bazel xcodebuild nx turbo composer flutter dart zig cabal stack sbt playwright cypress next vite ng " +
		"hatch php"
)

func (c call) check() (Check, bool) {
	if c.looks() || slices.ContainsFunc(c.args, isIdleFlag) {
		return Check{}, false
	}
	line := strings.ReplaceAll(c.written, "\\\n", " ")
	c.args = c.inContainer()
	name, operands := c.name(), c.operands(filterFlags+" "+otherFlags)
	interpreter := oneOf(name, "sh bash zsh python python3 node ruby")
	if interpreter && len(operands) > 0 && !slices.Contains(c.args, "--test") {
		name, operands = path.Base(operands[0]), operands[1:]
	}
	check := Check{Family: toolFamily(name), Name: name, Line: line, dir: c.dir}
	check.filter, check.mode = c.flags()
	switch {
	case check.Family != "":
	case name == "node" && slices.Contains(c.args, "--test"):
		check.Family = Test
	case name == "make" && len(operands) == 0:
		check.Family = Build
	case oneOf(name, runners):
		beforeTask := len(operands) > 1 && oneOf(operands[0], "run run-script clean artisan")
		if beforeTask && !oneOf(name, "go cargo dotnet") {
			operands = operands[1:]
		}
		if len(operands) > 0 {
			check.setTask(operands[0])
			operands = operands[1:]
		}
	case isScript(name, c.args[0]):
		check.Family = taskFamily(name)
		if check.Family == "" && len(operands) > 0 && oneOf(operands[0], "test lint build check") {
			check.setTask(operands[0])
			operands = operands[1:]
		}
	}
	for _, target := range operands {
		target = path.Clean(strings.TrimSuffix(target, "..."))
		if !oneOf(target, ". run check") {
			check.targets = append(check.targets, target)
		}
	}
	return check, check.Family != ""
}

// setTask notes which task the check's program was told to run.
func (c *Check) setTask(task string) {
	c.Family = taskFamily(task)
	c.Name += " " + task
}

// isScript reports whether a program is a script, by its name and by how the command spells it.
func isScript(name, spelled string) bool {
	extension := path.Ext(name)
	return oneOf(extension, ".sh .py .js .mjs .ts .rb .ps1") || extension == "" && strings.Contains(spelled, "/")
}

func isIdleFlag(arg string) bool { return strings.HasPrefix(arg, "-") && oneOf(arg, idleFlags) }

// inContainer returns the command that c runs in a container, or else c's own.
func (c call) inContainer() []string {
	start := slices.IndexFunc(c.args, func(arg string) bool { return arg == "exec" || arg == "run" })
	if start > 0 && oneOf(c.name(), "docker docker-compose podman kubectl") {
		for i := start + 1; i < len(c.args); i++ {
			if toolFamily(c.args[i]) != "" || oneOf(c.args[i], runners) {
				return c.args[i:]
			}
		}
	}
	return c.args
}

func (c call) flags() (filter, mode string) {
	var filters, modes []string
	for i, arg := range c.args {
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(c.args) && oneOf(flag, filterFlags+" "+otherFlags) {
			value = c.args[i+1]
		}
		switch {
		case oneOf(flag, filterFlags):
			filters = append(filters, flag+"="+value)
		case !oneOf(flag, quietFlags):
			modes = append(modes, flag+"="+value)
		}
	}
	slices.Sort(modes)
	return strings.Join(filters, " "), strings.Join(modes, " ")
}

func toolFamily(name string) Family {
	switch {
	case oneOf(name, "pytest unittest jest vitest mocha ava rspec phpunit pest tox nox ctest bats gotestsum"):
		return Test
	case oneOf(name, "eslint oxlint biome golangci-lint staticcheck ruff flake8 pylint rubocop shellcheck swiftlint "+
		"phpstan pre-commit"):
		return Lint
	case oneOf(name, "tsc vue-tsc svelte-check mypy pyright ninja"):
		return Build
	}
	return ""
}

// taskFamily guesses from the words in the name of a task or a script.
func taskFamily(task string) Family {
	var family Family
	isSeparator := func(r rune) bool { return strings.ContainsRune(":-_./", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(task), isSeparator) {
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
