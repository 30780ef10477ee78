package install

import (
	_ "embed" // for the plugin
	"errors"
	"strings"
)

//go:embed opencode/baton.ts
var pluginSource string

// pluginMark starts every version of the plugin.
const pluginMark = "// Written by baton init"

// A plugin is the file through which opencode, which has no command hooks, calls
// baton. The whole file is baton's.
type plugin struct{}

func (plugin) in(text string) (bool, error) { return strings.HasPrefix(text, pluginMark), nil }

func (plugin) add(text string, _ memo) (string, error) {
	if !blank(text) && !strings.HasPrefix(text, pluginMark) {
		return "", errors.New("it is a plugin that baton did not write, and needs another name")
	}
	// git may have converted the line endings, here or where baton was built.
	return strings.ReplaceAll(strings.ReplaceAll(pluginSource, "\r\n", "\n"), "\n", lineEnding(text)), nil
}

func (plugin) remove(text string, _ memo) (string, error) {
	if strings.HasPrefix(text, pluginMark) {
		return "", nil
	}
	return text, nil
}
