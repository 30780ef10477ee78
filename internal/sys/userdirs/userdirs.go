// Package userdirs says where a user's folders are. It is the one home of the rules
// for HOME, the XDG variables, APPDATA and PATH.
package userdirs

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Home returns the user's home folder, or "" if no variable names one. On Windows the clients
// go by USERPROFILE, while HOME may be Git Bash's own or a network drive.
func Home(env Env) string {
	if runtime.GOOS == "windows" {
		return cmp.Or(env("USERPROFILE"), env("HOME"))
	}
	return cmp.Or(env("HOME"), env("USERPROFILE"))
}

// A Folder has a usual place in the user's home, from which a variable may move it.
type Folder struct {
	Variable string // "" if nothing moves it
	Usual    string // from the home folder, with slashes
}

// The folders in which other programs keep their files.
var (
	XDGConfig   = Folder{Variable: "XDG_CONFIG_HOME", Usual: ".config"}
	XDGData     = Folder{Variable: "XDG_DATA_HOME", Usual: ".local/share"}
	WindowsApps = Folder{Variable: "APPDATA", Usual: "AppData/Roaming"}
	WindowsData = Folder{Variable: "LOCALAPPDATA", Usual: "AppData/Local"}
	MacApps     = Folder{Usual: "Library/Application Support"}
)

// Apps returns the folder in which this system's desktop programs keep their settings.
func Apps() Folder {
	switch runtime.GOOS {
	case "darwin":
		return MacApps
	case "windows":
		return WindowsApps
	}
	return XDGConfig
}

// Path returns where f is. The variable counts as it is given, even if it is relative.
func (f Folder) Path(env Env) string {
	if f.Variable != "" && env(f.Variable) != "" {
		return env(f.Variable)
	}
	return filepath.Join(Home(env), f.Usual)
}

// StrictPath is [Folder.Path] for writing. It ignores a variable that is relative,
// which would name another folder in each working directory.
func (f Folder) StrictPath(env Env) string {
	if dir := f.Path(env); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(Home(env), f.Usual)
}

// Config returns the folder of baton's settings, or "" if the user has none.
func Config(env Env) string {
	usual := filepath.Join(Home(env), XDGConfig.Usual)
	return inFirstAbsolute(env(XDGConfig.Variable), env(WindowsApps.Variable), usual)
}

// State returns the folder of baton's logs, or "" if the user has none.
func State(env Env) string {
	return inFirstAbsolute(env("XDG_STATE_HOME"), env("LOCALAPPDATA"), filepath.Join(Home(env), ".local", "state"))
}

// Data returns the folder of what baton keeps for the user, or "" if the user has none.
func Data(env Env) string {
	return inFirstAbsolute(env(XDGData.Variable), env("LOCALAPPDATA"), filepath.Join(Home(env), XDGData.Usual))
}

// Cache returns the folder of baton's files that may be deleted at any time, or "" if the user has none.
func Cache(env Env) string {
	return inFirstAbsolute(env("XDG_CACHE_HOME"), env("LOCALAPPDATA"), filepath.Join(Home(env), ".cache"))
}

func inFirstAbsolute(dirs ...string) string {
	for _, dir := range dirs {
		if filepath.IsAbs(dir) {
			return filepath.Join(dir, "baton")
		}
	}
	return ""
}

// DataHome returns the folder under which baton keeps a server's data. It is relative
// if a variable is, or if there is no home.
func DataHome(env Env) string {
	return cmp.Or(env(XDGData.Variable), env("LOCALAPPDATA"), XDGData.Path(env))
}

// CacheHome is [DataHome] for files that may be deleted at any time.
func CacheHome(env Env) string {
	return cmp.Or(env("XDG_CACHE_HOME"), env("LOCALAPPDATA"), filepath.Join(Home(env), ".cache"))
}

// Path returns the PATH of env.
func Path(env Env) string { return env("PATH") }

// LookPath finds a program on the PATH of env. It skips relative folders, so that a
// repository cannot supply the program.
func LookPath(env Env, program string) (path string, found bool) {
	for _, dir := range filepath.SplitList(Path(env)) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, true
		}
	}
	return "", false
}
