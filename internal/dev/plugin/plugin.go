// Package plugin writes baton's plugin, and the manifests by which the repository is a marketplace.
//
// The hooks and the MCP server come from each client's [install.Marketplace], and the commands from
// the MCP server's prompts.
package plugin

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
)

const description = "Carry a task from one coding agent to the next."

// Roots lists what the repository has for the plugin. Nothing else may be in those folders.
var Roots = []string{".claude-plugin", install.PluginFolder, "gemini-extension.json", "commands", "hooks", "skills"}

type object = map[string]any

// Files returns the text of each file, by its path from the top of the repository.
func Files() (map[string]string, error) {
	files := map[string]string{
		// Codex and Copilot CLI read this one too.
		".claude-plugin/marketplace.json": encode(object{
			"name":     "baton",
			"owner":    object{"name": "baton"},
			"metadata": object{"description": description},
			"plugins":  []object{{"name": "baton", "description": description, "source": "./" + install.PluginFolder}},
		}),
	}
	for _, c := range clients() {
		m := c.Setup.Marketplace
		hooks, err := m.Hooks.PluginText(tellCommand(c))
		if err != nil {
			return nil, fmt.Errorf("cannot write the hooks of %s: %w", c.Title, err)
		}
		files[m.HooksFile] = hooks
		files[m.Manifest] = manifest(m)
	}
	maps.Copy(files, skills())
	maps.Copy(files, scripts())
	return files, nil
}

// clients returns those that can install the plugin.
func clients() (list []agent.Client) {
	for _, c := range agent.Clients() {
		if c.Connectable() && c.Setup.Marketplace != nil {
			list = append(list, c)
		}
	}
	return list
}

// manifest gives no version, so that a client takes each commit for a new one.
func manifest(m *install.Marketplace) string {
	members := object{
		"name":        "baton",
		"description": description,
		"author":      object{"name": "baton"},
		"homepage":    install.Repository,
	}
	maps.Copy(members, m.Members(standIn))
	return encode(members)
}

func encode(value object) string {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  ")) // it holds only text
	return string(data) + "\n"
}

// Write writes the files below top.
func Write(top string) error {
	files, err := Files()
	if err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(top, name)
		mode := os.FileMode(0o644)
		if name == standInPath {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			return err
		}
	}
	return nil
}
