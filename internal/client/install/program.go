package install

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/userdirs"
)

// npmPackage is the name of the package in packaging/npm.
const npmPackage = "baton-cli"

// lastingProgram returns the baton that hooks will find. It leaves out the folders that npx
// and its like put on the PATH for one command.
func lastingProgram(env userdirs.Env) (path string, found bool) {
	dirs := slices.DeleteFunc(filepath.SplitList(userdirs.Path(env)), func(dir string) bool {
		return strings.HasSuffix(filepath.ToSlash(filepath.Clean(dir)), "/node_modules/.bin")
	})
	lasting := "PATH=" + strings.Join(dirs, string(filepath.ListSeparator))
	return userdirs.LookPath(userdirs.EnvOf([]string{lasting}), "baton")
}

// missingProgram returns the problem that hooks will not find baton, if that is so.
func missingProgram(env userdirs.Env) (_ Problem, found bool) {
	if _, lasts := lastingProgram(env); lasts {
		return Problem{}, false
	}
	const effect = ", so the hooks do nothing and the MCP server cannot start"
	if onPath(env, "baton") {
		return Problem{
			Text: "baton is on the PATH only for this command, as under npx" + effect,
			Fix:  "install the package " + npmPackage + " with npm install --global",
		}, true
	}
	return Problem{Text: "baton is not on the PATH" + effect, Fix: "put baton in a folder on the PATH"}, true
}

// slowProgram returns a note if this baton is from the npm package, and hooks will reach it through
// the launcher. The launcher steps aside where it can, but not on Windows or in a read-only folder.
func slowProgram(env userdirs.Env) string {
	self, _ := os.Executable()
	self, _ = filepath.EvalSymlinks(self)
	if !strings.Contains(filepath.ToSlash(self), "/"+npmPackage+"/native/") {
		return ""
	}
	path, found := lastingProgram(env)
	first, _ := userdirs.LookPath(env, "baton")
	if !found || first != path { // under npx, this baton's own folder will not last
		return ""
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !isScript(path) {
		return ""
	}
	note := "The baton on the PATH starts through Node.js, which slows every hook. "
	if runtime.GOOS == "windows" {
		note += "Some clients cannot start it at all. "
	}
	return note + "Put this folder first on the PATH: " + filepath.Dir(self)
}

func isScript(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	start := make([]byte, 2)
	_, _ = f.Read(start)
	return string(start) == "#!" || strings.EqualFold(filepath.Ext(path), ".cmd")
}
