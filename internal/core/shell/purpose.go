package shell

import (
	"slices"
	"strings"
)

// OnlyLooks reports whether the script does nothing but read and print. The
// output and the exit status of such a script say nothing about the work.
func (s Script) OnlyLooks() bool {
	return len(s.Changes()) == 0 && !slices.ContainsFunc(s.calls, func(c call) bool { return !c.looks() })
}

// readOnlyPrograms mostly read and print. [Script.Changes] finds the uses that write, such as sed -i.
const readOnlyPrograms = "ls cat bat head tail sed awk find fd wc nl sort uniq cut tr echo printf pwd cd pushd popd " +
	"type command stat file tree jq yq true : sleep date du df ps basename dirname realpath readlink xargs column " +
	"xxd od strings printenv whoami uname seq Get-Content Get-ChildItem Select-Object"

func (c call) looks() bool {
	operands := append(c.operands("-C -c -R --repo"), "", "")
	switch name := c.name(); {
	case slices.Contains(c.args, "--help"), slices.Contains(c.args, "--version"):
		return true
	case name == "git":
		subcommand, ok := c.git()
		return ok && subcommand.gitLooks()
	case name == "go":
		return oneOf(operands[0], "doc list env version")
	case oneOf(name, "gh glab"):
		return c.forgeLooks(operands[0], operands[1])
	case oneOf(name, "docker podman"):
		return oneOf(operands[0], "ps images inspect logs") ||
			oneOf(operands[0], "compose container image") && oneOf(operands[1], "ps ls inspect logs")
	case name == "kubectl":
		return oneOf(operands[0], "get describe logs")
	case name == "base64":
		return !c.has("-o --output")
	case name == "baton":
		return true // what it records is in the ledger, and what it prints would nest
	default:
		return c.searches() || oneOf(name, readOnlyPrograms)
	}
}

// forgeLooks reports whether a call of gh or glab only looks. One whose exit status is that of CI
// does more than look if the script passes the status on, since a red CI is news.
func (c call) forgeLooks(noun, verb string) bool {
	if r, ok := c.request(); ok {
		return r.reads()
	}
	if noun == "pr" && verb == "checks" || noun == "run" && c.has("--exit-status") {
		return c.masked
	}
	return noun == "search" || oneOf(verb, "view list diff status") || noun == "run" && verb == "watch"
}

// searches reports whether c uses exit status 1 to say "no" rather than "failed".
func (c call) searches() bool {
	return oneOf(c.name(), "grep egrep fgrep rg ag diff cmp test [ which pgrep pkill lsof Select-String")
}

// EndsInSearch reports whether an exit status of 1 may only mean that the
// script's last search found nothing.
func (s Script) EndsInSearch() bool {
	for _, c := range slices.Backward(s.calls) {
		if c.searches() || !oneOf(c.name(), "echo printf") {
			return c.searches()
		}
	}
	return false
}

// Runs reports whether the script runs the program with these first operands,
// and in which folder, or "" if only the shell knew.
func (s Script) Runs(program string, operands ...string) (dir string, ok bool) {
	for _, c := range s.calls {
		have := c.operands("-C -c")
		if c.name() != program || len(have) < len(operands) || !slices.Equal(have[:len(operands)], operands) {
			continue
		}
		dir = c.dir
		if len(c.args) > 2 && c.args[1] == "-C" {
			dir = c.resolve(c.args[2])
		}
		return strings.TrimPrefix(dir, dynamic), true
	}
	return "", false
}

// Actions names what the script does besides looking, as "git push" or "curl".
func (s Script) Actions() []string {
	var names []string
	for _, c := range s.calls {
		if c.looks() {
			continue
		}
		name := c.name()
		operands := c.operands("-C -c")
		if len(operands) > 0 && !strings.ContainsAny(operands[0], "/.: \n"+dynamic) {
			name += " " + operands[0]
		}
		names = append(names, name)
	}
	return names
}
