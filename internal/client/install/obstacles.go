package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A View is one client's settings, in the project and for the user.
type View struct {
	Project, User *Site
	Folder        string // of the user's settings
	Plugin        bool   // the client has baton's plugin
}

// HooksOff returns a problem if the setting at keys ends up with a value that off accepts,
// which switches the hooks off. files lists the user's by absolute path, and then the
// project's. The last one that has the setting decides.
func (v View) HooksOff(files []string, off func(value any) bool, keys ...string) []Problem {
	return v.switchedOff("hooks are", files, off, keys)
}

// ServerOff is [View.HooksOff] for a setting that switches the MCP server off.
func (v View) ServerOff(files []string, off func(value any) bool, keys ...string) []Problem {
	return v.switchedOff("the MCP server is", files, off, keys)
}

func (v View) switchedOff(what string, files []string, off func(any) bool, keys []string) []Problem {
	value, file := v.lastSetting(files, keys...)
	if value == nil || !off(value) {
		return nil
	}
	name := strings.Join(keys, ".")
	return []Problem{{
		Text: fmt.Sprintf("%s switched off by %s in %s", what, name, file),
		Fix:  fmt.Sprintf("change or delete %s in %s", name, file),
	}}
}

// lastSetting returns a setting from the last of files that has it, and that file as a person would type it.
func (v View) lastSetting(files []string, keys ...string) (value any, file string) {
	for _, path := range slices.Backward(files) {
		s := v.Project
		if filepath.IsAbs(path) {
			s = v.User
		}
		value = s.Setting(path, keys...)
		if value != nil {
			return value, s.Show(s.Abs(path))
		}
	}
	return nil, ""
}

// IsTrue reports whether a setting is true.
func IsTrue(value any) bool { return value == true }

// IsFalse reports whether a setting is false, and not just missing.
func IsFalse(value any) bool { return value == false }

// ListsBaton reports whether a setting is "baton", or a list with that in it.
func ListsBaton(value any) bool { return slices.Contains(Strings(value), "baton") }

// Strings returns the strings of a setting that may be one or a list.
func Strings(value any) (all []string) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, v := range list {
		if s, ok := v.(string); ok {
			all = append(all, s)
		}
	}
	return all
}
