//go:build agents

package agents

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A world is one user's machine for one test: a home folder in which every
// client is set up to use the scripted model, and a git repository.
type world struct {
	t     *testing.T
	home  string
	repo  string
	env   []string // all of it: nothing is inherited
	model *model
}

// newWorld commits files, given as path and content, to a new repository.
func newWorld(t *testing.T, files map[string]string) *world {
	t.Helper()
	root := scratchDir(t)
	w := &world{t: t, home: filepath.Join(root, "home"), repo: filepath.Join(root, "shop"), model: newModel(t)}
	tmp := filepath.Join(root, "tmp")
	for _, dir := range []string{w.home, w.repo, tmp} {
		w.must(os.Mkdir(dir, 0o700))
	}
	w.setenv("HOME="+w.home, "TMPDIR="+tmp, "PATH="+binDir, "SHELL="+filepath.Join(binDir, "bash"),
		"LANG=C.UTF-8", "TERM=xterm-256color", "GIT_CONFIG_NOSYSTEM=1", "DO_NOT_TRACK=1")
	// Clients run commands in login shells, where /etc/profile replaces PATH.
	w.write(filepath.Join(w.home, ".profile"), "export PATH='"+binDir+"'\n")
	w.write(filepath.Join(w.home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n")
	setUpClients(w)

	for path, content := range files {
		w.write(filepath.Join(w.repo, path), content)
	}
	w.run("git", "init", "--quiet", "--initial-branch=main")
	w.run("git", "add", ".")
	w.run("git", "commit", "--quiet", "--allow-empty", "--message=Start")
	return w
}

// scratchDir stands in for t.TempDir. Its path is short enough for the clients'
// Unix sockets and has no symbolic link, since clients key trust by real path.
func scratchDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "baton-") //nolint:usetesting // see above
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// A process that was just killed may still finish a write.
		if !eventually(func() bool { return os.RemoveAll(dir) == nil }) {
			t.Errorf("cannot remove %s", dir)
		}
	})
	return dir
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// setenv takes NAME=value pairs.
func (w *world) setenv(pairs ...string) { w.env = append(w.env, pairs...) }

func (w *world) write(path, content string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
}

// command prepares a program from binDir to run in the repository, as the
// leader of a process group that is killed when ctx ends.
func (w *world) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(binDir, name), args...)
	cmd.Dir = w.repo
	cmd.Env = append([]string{"PWD=" + w.repo}, w.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// try runs a program without a terminal and returns all that it printed.
func (w *world) try(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	out, err := w.command(ctx, name, args...).CombinedOutput()
	return string(out), err
}

// run is try for a program that has to succeed.
func (w *world) run(name string, args ...string) {
	w.t.Helper()
	if out, err := w.try(name, args...); err != nil {
		w.t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
}
