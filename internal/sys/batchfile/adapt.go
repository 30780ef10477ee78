package batchfile

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/userdirs"
)

// Adapt changes cmd if its program is a batch file. A shim of npm's is replaced by the program that
// it would run, and any other file gets a command line in cmd.exe's own quoting. If that cannot be
// done, cmd fails to start and says why. Call Adapt last, when the arguments, Dir and Env are set.
// On other systems it does nothing.
func Adapt(cmd *exec.Cmd) {
	if runtime.GOOS != "windows" || cmd.Err != nil {
		return
	}
	path := programOf(cmd)
	if !isBatch(path) {
		return
	}
	args := cmd.Args[1:]
	direct := withoutShim(path, cmd.Environ())
	if direct == nil {
		cmd.Err = useShell(cmd, path, args)
		return
	}
	cmd.Path = direct[0]
	cmd.Args = slices.Concat(direct, args)
}

// Direct returns argv without npm's shim, if its program is one. It is for a command that
// another program is to start, since Node.js refuses to start a batch file.
func Direct(argv, env []string) []string {
	if !isBatch(argv[0]) {
		return argv
	}
	direct := withoutShim(argv[0], env)
	if direct == nil {
		return argv
	}
	return slices.Concat(direct, argv[1:])
}

// programOf returns the whole path of the file that cmd would start, with its extension, or "".
func programOf(cmd *exec.Cmd) string {
	path := cmd.Path
	if filepath.VolumeName(path) == "" && strings.IndexAny(path, `\/`) != 0 {
		path = filepath.Join(cmd.Dir, path)
	}
	path, _ = filepath.Abs(path)
	path, _ = exec.LookPath(path) // Start reports a program that is missing
	return path
}

// withoutShim returns the command that one of npm's shims stands for, or nil. Like the shim, it
// prefers a Node.js that lies beside it.
func withoutShim(shim string, env []string) []string {
	target, isScript := shimTarget(shim)
	if target == "" {
		return nil
	}
	if !isScript {
		return []string{target}
	}
	node, err := exec.LookPath(filepath.Join(filepath.Dir(shim), "node.exe"))
	if err == nil {
		return []string{node, target}
	}
	node, found := userdirs.LookPath(userdirs.EnvOf(env), "node.exe")
	if !found {
		return nil
	}
	return []string{node, target}
}
