//go:build unix

package userdirs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/sys/userdirs"
)

type vars map[string]string

func (v vars) get(name string) string { return v[name] }

func TestFolders(t *testing.T) {
	moved := userdirs.Folder{Variable: "TOOL_HOME", Usual: ".tool"}
	for _, c := range []struct {
		name string
		find func(userdirs.Env) string
		env  vars
		want string
	}{
		{"home", userdirs.Home, vars{"HOME": "/h", "USERPROFILE": "/u"}, "/h"},
		{"home on Windows", userdirs.Home, vars{"USERPROFILE": "/u"}, "/u"},
		{"the usual place", moved.Path, vars{"HOME": "/h"}, "/h/.tool"},
		{"moved", moved.StrictPath, vars{"HOME": "/h", "TOOL_HOME": "/t/"}, "/t"},
		{"relative, to read", moved.Path, vars{"HOME": "/h", "TOOL_HOME": "t"}, "t"},
		{"relative, to write", moved.StrictPath, vars{"HOME": "/h", "TOOL_HOME": "t"}, "/h/.tool"},
		{"config", userdirs.Config, vars{"HOME": "/h"}, "/h/.config/baton"},
		{"config by XDG", userdirs.Config, vars{"XDG_CONFIG_HOME": "/x", "APPDATA": "/a"}, "/x/baton"},
		{"config, not relative", userdirs.Config, vars{"XDG_CONFIG_HOME": "x", "APPDATA": "/a"}, "/a/baton"},
		{"config with no home", userdirs.Config, nil, ""},
		{"state", userdirs.State, vars{"HOME": "/h"}, "/h/.local/state/baton"},
		{"state on Windows", userdirs.State, vars{"HOME": "/h", "LOCALAPPDATA": "/l"}, "/l/baton"},
		{"state with a relative home", userdirs.State, vars{"HOME": "h"}, ""},
		{"data", userdirs.DataHome, vars{"HOME": "/h"}, "/h/.local/share"},
		{"data by XDG", userdirs.DataHome, vars{"XDG_DATA_HOME": "/x", "LOCALAPPDATA": "/l"}, "/x"},
		{"cache", userdirs.CacheHome, vars{"HOME": "/h"}, "/h/.cache"},
		{"cache on Windows", userdirs.CacheHome, vars{"HOME": "/h", "LOCALAPPDATA": "/l"}, "/l"},
	} {
		if got := c.find(c.env.get); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAProgramIsNotTakenFromARelativeFolder(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "tool")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(dir))
	relative := filepath.Base(dir)
	if path, found := userdirs.LookPath(vars{"PATH": relative}.get, "tool"); found {
		t.Errorf("found %s", path)
	}
	if path, _ := userdirs.LookPath(vars{"PATH": relative + ":" + dir}.get, "tool"); path != program {
		t.Errorf("found %q", path)
	}
}
