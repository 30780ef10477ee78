package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/baton/baton/internal/client/agent"
)

// A Machine is the user's home folder and environment.
type Machine struct {
	Home   string
	Getenv func(string) string
}

// folder returns the one that a variable names, or else the usual one in the home.
func (m Machine) folder(variable, usual string) string {
	if dir := m.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(m.Home, usual)
}

func (m Machine) configFolder() string { return m.folder("XDG_CONFIG_HOME", ".config") }

// appFolder returns where desktop programs keep their settings.
func (m Machine) appFolder() string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		return m.folder("APPDATA", `AppData\Roaming`)
	}
	return m.configFolder()
}

func (m Machine) onPath(program string) bool {
	_, err := agent.Client{Name: program}.Program(agent.Env{"PATH=" + cmp.Or(m.Getenv("PATH"), m.Getenv("Path"))})
	return err == nil
}

// has reports whether a client is installed, without running it.
func (m Machine) has(c client) bool {
	if folder := c.folder(m); filepath.IsAbs(folder) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			return true
		}
	}
	return slices.ContainsFunc(c.programs, m.onPath)
}
