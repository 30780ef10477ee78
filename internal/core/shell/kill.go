package shell

import (
	"path"
	"slices"
	"strings"
)

// Kills reports whether the script stops processes or containers.
func (s Script) Kills() bool { return slices.ContainsFunc(s.calls, call.kills) }

func (c call) kills() bool {
	if c.has("--help") {
		return false
	}
	name := c.name()
	switch {
	case name == "xargs":
		return c.killsThroughXargs()
	case oneOf(name, "kill pkill killall"):
		return !c.has("-0 -l") && c.value("-s") != "0" // these only ask
	case name == "fuser":
		return c.hasLetter('k')
	case oneOf(name, "docker podman docker-compose podman-compose"):
		return c.stopsContainers()
	case oneOf(name, "systemctl service pm2 supervisorctl launchctl brew tmux"):
		return slices.ContainsFunc(c.operands(""), func(verb string) bool {
			return oneOf(verb, "stop kill kill-server kill-session")
		})
	}
	return oneOf(strings.TrimSuffix(name, ".exe"), "kill-port taskkill Stop-Process")
}

func (c call) killsThroughXargs() bool {
	for i := 1; i < len(c.args); i++ {
		switch {
		case oneOf(c.args[i], "-I -n -L -P -d"):
			i++
		case !strings.HasPrefix(c.args[i], "-"):
			args := unwrap(c.args[i:])
			return len(args) > 0 && path.Base(args[0]) != "xargs" && call{args: args}.kills()
		}
	}
	return false
}

func (c call) stopsContainers() bool {
	for _, verb := range c.operands("-f --file -p --project-name --profile --env-file --context -H") {
		if !oneOf(verb, "compose container") {
			return oneOf(verb, "stop kill down") || verb == "rm" && (c.has("--force") || c.hasLetter('f'))
		}
	}
	return false
}
