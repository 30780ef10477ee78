package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A Bare run of a client answers the prompt on its standard input, on standard
// output. It keeps the user's login and choice of model, and no tool can act. Every
// client takes --model after Args.
type Bare struct {
	Args  []string
	Env   []string
	Files map[string]string // to put in its working directory, which is otherwise empty
}

// Claude Code's own --bare would refuse a subscription's login.
func bareClaude(Env) (Bare, error) {
	return Bare{Args: []string{"--print", "--safe-mode", "--tools=", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"}}, nil
}

// Codex has no one switch. Its settings say which provider to use, so they cannot
// be ignored, and each MCP server in them is turned off by name. Some models are
// still offered apply_patch, which the read-only sandbox refuses.
func bareCodex(env Env) (Bare, error) {
	path := filepath.Join(cmp.Or(env.Get("CODEX_HOME"), filepath.Join(env.home(), ".codex")), "config.toml")
	var config struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = toml.Unmarshal(data, &config)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Bare{}, fmt.Errorf("cannot read %s, to turn off its MCP servers: %w", path, err)
	}
	var off []string
	for name := range config.Servers {
		off = append(off, strconv.Quote(name)+"={enabled=false}")
	}
	args := []string{"exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--color=never"}
	for _, setting := range []string{
		"mcp_servers={" + strings.Join(off, ",") + "}", `approval_policy="never"`, `web_search="disabled"`, "notify=[]",
		"project_doc_max_bytes=0", "tools.update_plan.enabled=false", "agents.enabled=false", "skills.include_instructions=false",
		`features.code_mode.excluded_tool_namespaces=["functions"]`, "tools.experimental_request_user_input.enabled=false",
	} {
		args = append(args, "-c", setting)
	}
	// --disable would fail on a feature that this version lacks.
	for feature := range strings.FieldsSeq(`shell_tool unified_exec shell_snapshot view_image image_generation browser_use computer_use
		multi_agent multi_agent_v2 apps plugins hooks memories goals sleep_tool tool_suggest unbounded_connection_retries`) {
		args = append(args, "-c", "features."+feature+"=false")
	}
	return Bare{Args: args}, nil
}

func bareGemini(Env) (Bare, error) {
	return Bare{
		Args: []string{"--prompt=", "--extensions=none", "--allowed-mcp-server-names=baton-none", "--policy=deny.toml", "--output-format=text"},
		Env:  []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, // or the settings below would not count
		Files: map[string]string{
			".gemini/settings.json": `{"tools":{"core":[]},"hooksConfig":{"enabled":false},"skills":{"enabled":false}}`,
			"deny.toml":             "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n",
		},
	}, nil
}

func bareCopilot(Env) (Bare, error) {
	return Bare{Args: []string{"--silent", "--available-tools=baton-none", "--disable-builtin-mcps", "--no-custom-instructions", "--no-ask-user", "--no-remote-export"}}, nil
}

func bareOpencode(Env) (Bare, error) {
	return Bare{
		Args:  []string{"run", "--pure", "--agent=baton-bare", "--title=baton"},
		Files: map[string]string{"opencode.json": `{"share":"disabled","agent":{"baton-bare":{"mode":"primary","permission":{"*":"deny"}}}}`},
	}, nil
}
