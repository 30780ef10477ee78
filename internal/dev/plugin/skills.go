package plugin

import (
	"fmt"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/frontend/mcp"
)

// skills returns the skill and the commands. In the plugin's folder a command is a skill that only the user
// can call, since Codex has no other kind. Gemini CLI reads both from the top of the repository.
func skills() map[string]string {
	files := map[string]string{
		install.PluginFolder + "/skills/baton/SKILL.md": skill(),
		"skills/baton/SKILL.md":                         skill(),
	}
	for _, c := range []mcp.Command{mcp.Pull, mcp.Pass} {
		asSkill := install.PluginFolder + "/skills/" + c.Name + "/SKILL.md"
		files[asSkill] = fmt.Sprintf(commandSkill, c.Name, c.Description, c.Text)
		files["commands/baton/"+c.Name+".toml"] = fmt.Sprintf("description = %q\nprompt = %q\n", c.Description, c.Text)
	}
	return files
}

const commandSkill = `---
name: %s
description: %s
argument-hint: "[agent]"
disable-model-invocation: true
---

%s
`

func skill() string {
	const when = `Move work between coding agents. Use when the user wants to pick up where another agent or ` +
		`session stopped ("pick up where Codex stopped"), or to hand this session to another agent. Also use it ` +
		`to record what the next agent must know, to keep evidence for a claim, and before an outside action ` +
		`that must not happen twice, such as a mail or a deploy.`
	return `---
name: baton
description: ` + when + `
---

# baton

## Pick up another agent's session

If a brief of that agent's work came with the request, this session is on its task already. Otherwise:

` + mcp.Pull.Text + `

## Hand this session off

` + mcp.Pass.Text + `

## While you work

` + install.Instructions + `
## If baton has no tools, and the shell does not find it

Tell the user: ` + notice + "\n"
}
