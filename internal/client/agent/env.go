package agent

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/ancestors"
	"github.com/baton/baton/internal/sys/userdirs"
)

// An Env is a process's environment, as "NAME=value" strings.
type Env []string

// Get returns the value of a variable, or "".
func (e Env) Get(name string) string { return userdirs.EnvOf(e)(name) }

// genericVariables are the variables by which any agent may say that it is one.
var genericVariables = []string{"AI_AGENT", "AGENT"}

// Caller returns the client whose variables are in e, and its session if they
// give one. An agent that baton does not know is called "agent".
func (e Env) Caller() (client, session string) {
	set := func(name string) bool { return name != "" && e.Get(name) != "" }
	for _, c := range byPrecedence() {
		if set(c.SessionVar) || slices.ContainsFunc(c.Variables, set) {
			return c.Name, e.Get(c.SessionVar)
		}
	}
	if slices.ContainsFunc(genericVariables, set) {
		return "agent", ""
	}
	return "", ""
}

// CallerByProcess returns the client that sets no variables and runs this process as a command, or "".
func CallerByProcess() string {
	const shells = 3 // two of the client's own, and one that the command may start
	for _, name := range ancestors.Names(shells + 1) {
		for _, c := range clients {
			if slices.Contains(c.Processes, name) {
				return c.Name
			}
		}
	}
	return ""
}

// WithoutCaller returns e without any agent's variables, so that an agent
// started from another's shell is not taken for it.
func (e Env) WithoutCaller() Env {
	names := slices.Clone(genericVariables)
	for _, c := range clients {
		names = append(names, c.Variables...)
		names = append(names, c.SessionVar)
	}
	return e.Without(names...)
}

// Without returns e without the variables of the given names.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name != "" && slices.ContainsFunc(names, func(n string) bool { return userdirs.SameVariable(n, name) })
	})
}
