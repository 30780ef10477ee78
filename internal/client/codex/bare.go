package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Codex has no one switch for its tools, so a bare run needs all of these.
var (
	bareSettings = []string{
		`approval_policy="never"`,
		`web_search="disabled"`,
		"notify=[]",
		"project_doc_max_bytes=0",
		"tools.update_plan.enabled=false",
		"agents.enabled=false",
		"skills.include_instructions=false",
		`features.code_mode.excluded_tool_namespaces=["functions"]`,
		"tools.experimental_request_user_input.enabled=false",
	}
	featuresOff = []string{
		"shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "browser_use",
		"computer_use", "multi_agent", "multi_agent_v2", "apps", "plugins", "hooks", "memories", "goals",
		"sleep_tool", "tool_suggest", "unbounded_connection_retries",
	}
)

// bare cannot ignore the user's settings, which say which provider to use. So it turns
// off each MCP server in them by name. Some models are still offered apply_patch, which
// the read-only sandbox refuses.
func bare(env userdirs.Env) (spec.Bare, error) {
	path := filepath.Join(home.Path(env), "config.toml")
	servers, err := serversIn(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return spec.Bare{}, fmt.Errorf("cannot read %s, to turn off its MCP servers: %w", path, err)
	}
	var off []string
	for name := range servers {
		off = append(off, strconv.Quote(name)+"={enabled=false}")
	}
	args := []string{"exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--color=never", "--json"}
	args = append(args, "-c", "mcp_servers={"+strings.Join(off, ",")+"}")
	for _, setting := range bareSettings {
		args = append(args, "-c", setting)
	}
	for _, feature := range featuresOff {
		// --disable would fail on a feature that this version lacks.
		args = append(args, "-c", "features."+feature+"=false")
	}
	return spec.Bare{Args: args, Read: readBare}, nil
}

func serversIn(path string) (map[string]any, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var config struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	err = toml.Unmarshal(data, &config)
	return config.Servers, err
}

// A bareEvent is a line of the output of a bare run.
type bareEvent struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Item    struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
}

// readBare allows for the client's taking a cut for an error, after which it may try again.
func readBare(output string) (r spec.Reply) {
	for _, e := range spec.Events[bareEvent](output) {
		switch {
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			r.Text += e.Item.Text
		case e.Type == "error":
			r.Failure = e.Message
			r.Cut = r.Cut || strings.Contains(e.Message, "reason: max_output_tokens")
		}
	}
	return r
}
