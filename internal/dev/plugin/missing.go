package plugin

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/client/spec"
)

// This file writes the scripts that run if baton is not on the PATH.

const (
	standInPath = install.PluginFolder + "/" + install.StandInFolder + "/baton"
	tellScript  = install.StandInFolder + "/tell.sh" // in the plugin's folder

	// getBaton must be a command that docs/install.md gives.
	getBaton = "go install github.com/baton/baton/cmd/baton@latest"
	notice   = "baton's plugin does nothing until the baton program is on your PATH. Get it with `" + getBaton +
		"`, and restart the agent. Other ways: " + install.Repository + "/blob/HEAD/docs/install.md"

	scriptHead = "#!/bin/sh\n# Made by make manual.\n"
)

// standIn lists one resource, since Gemini CLI takes a server with nothing for a failed one.
//
//go:embed standin.sh
var standIn string

func scripts() map[string]string {
	const why = "# Serves MCP with no tools, so that a client reports no failed server while baton is not installed.\n"
	return map[string]string{
		standInPath:                             scriptHead + why + standIn,
		install.PluginFolder + "/" + tellScript: scriptHead + tell(),
	}
}

func tellCommand(c agent.Client) string {
	return fmt.Sprintf(`sh "%s/%s" %s`, c.Setup.Marketplace.Root, tellScript, c.Name)
}

func tell() string {
	var b strings.Builder
	b.WriteString(`# Says how to get baton, once in each client. Only one call can make the folder.
state=${XDG_STATE_HOME:-$HOME/.local/state}/baton
umask 077
{ mkdir -p "$state" && mkdir "$state/told-$1"; } 2>/dev/null || exit 0
case $1 in
`)
	for _, c := range clients() {
		fmt.Fprintf(&b, "%s) cat <<'END'\n%s\nEND\n;;\n", c.Name, noticeFor(c))
	}
	b.WriteString("esac\n")
	return b.String()
}

// noticeFor returns the answer of a hook that shows the notice. If the client shows a person nothing of a hook's,
// its agent is asked to.
func noticeFor(c agent.Client) []byte {
	event := c.Setup.Marketplace.Hooks.Events[0]
	answer := c.Hooks.Reply(event, spec.HookReply{Line: notice}).WithoutEmpty()
	if len(answer) == 0 {
		answer = c.Hooks.Reply(event, spec.HookReply{Context: "Tell the user this, once: " + notice}).WithoutEmpty()
	}
	data, _ := json.Marshal(answer, json.Deterministic(true)) // it holds only text
	return data
}
