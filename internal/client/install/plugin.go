package install

import (
	"errors"
	"strings"
)

// pluginMark starts every version of the plugin.
const pluginMark = "// Written by baton init"

// A Plugin is a file of code through which a client with no command hooks calls baton.
// The whole file is baton's.
type Plugin struct {
	Source string // it must start with "// Written by baton init"
}

func (Plugin) in(text string) (bool, error) { return strings.HasPrefix(text, pluginMark), nil }

func (p Plugin) add(text string, _ memo) (string, error) {
	if !blank(text) && !strings.HasPrefix(text, pluginMark) {
		return "", errors.New("it is a plugin that baton did not write, and needs another name")
	}
	// git may have converted the line endings, here or where baton was built.
	return strings.ReplaceAll(strings.ReplaceAll(p.Source, "\r\n", "\n"), "\n", lineEnding(text)), nil
}

func (Plugin) remove(text string, _ memo) (string, error) {
	if strings.HasPrefix(text, pluginMark) {
		return "", nil
	}
	return text, nil
}
