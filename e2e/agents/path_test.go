//go:build agents

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// systemTools are linked one by one because a system folder on PATH could also
// hold somebody's own install of an agent.
var systemTools = strings.Fields(`
	awk basename bash cat chmod cp cut date dirname env find git grep head id
	ls mkdir mv rm sed sh sleep sort tail touch tr uname wc`)

// fillBinDir puts baton, the pinned clients, node and systemTools in dir.
func fillBinDir(dir string) error {
	programs, err := pinnedClients()
	if err != nil {
		return err
	}
	for _, name := range systemTools {
		if programs[name], err = exec.LookPath(name); err != nil {
			return err
		}
	}
	// A version manager's shim would not find its way in a scratch home.
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	if err != nil {
		return fmt.Errorf("locate node: %w", err)
	}
	programs["node"] = strings.TrimSpace(string(node))

	for name, path := range programs {
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return installBaton(filepath.Join(dir, "baton"))
}

// pinnedClients returns the path of each client in e2e/node, by command name.
func pinnedClients() (map[string]string, error) {
	modules, err := filepath.Abs("../node/node_modules")
	if err != nil {
		return nil, err
	}
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	paths := map[string]string{
		"claude":   "@anthropic-ai/claude-code-" + platform + "/claude",
		"codex":    "@openai/codex/bin/codex.js",
		"copilot":  "@github/copilot-" + platform + "/copilot",
		"gemini":   "@google/gemini-cli/bundle/gemini.js",
		"opencode": "opencode-" + platform + "/bin/opencode",
		opencode2:  "@opencode/cli-" + platform + "/bin/opencode",
	}
	for name, path := range paths {
		paths[name] = filepath.Join(modules, path)
		if _, err := os.Stat(paths[name]); err != nil {
			return nil, fmt.Errorf("%s is not installed; run `npm ci` in e2e/node: %w", name, err)
		}
	}
	return paths, nil
}

func installBaton(dest string) error {
	if given := os.Getenv("BATON_BIN"); given != "" {
		if _, err := os.Stat(given); err != nil || !filepath.IsAbs(given) {
			return fmt.Errorf("BATON_BIN must be the absolute path of a baton binary, not %q", given)
		}
		return os.Symlink(given, dest)
	}
	if out, err := exec.Command("go", "build", "-o", dest, "../../cmd/baton").CombinedOutput(); err != nil {
		return fmt.Errorf("build baton: %w\n%s", err, out)
	}
	return nil
}
