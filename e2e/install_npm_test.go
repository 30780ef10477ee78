//go:build install && unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// An npmUser has Node.js and npm, no baton, and no registry.
type npmUser struct {
	checkout
	npm, tarball, prefix string
}

func newNpmUser(t *testing.T) npmUser {
	tarballs, _ := filepath.Glob(filepath.Join(os.Getenv("BATON_DIST"), "baton-cli-*.tgz"))
	if len(tarballs) != 1 {
		t.Fatalf("the packages are %q; make test-install builds one, and sets BATON_DIST", tarballs)
	}
	u := npmUser{checkout: newCheckout(t), tarball: tarballs[0], prefix: t.TempDir()}
	npm, err := exec.LookPath("npm")
	u.must(err)
	u.npm = npm
	tools := filepath.Join(filepath.Dir(u.dir), ".bin")
	u.must(os.Remove(filepath.Join(tools, "baton")))
	u.must(os.Symlink(host(t, "", nil, "node", "-p", "process.execPath"), filepath.Join(tools, "node")))
	u.checkout = u.as("PATH="+filepath.Join(u.prefix, "bin")+":"+tools, "npm_config_prefix="+u.prefix,
		"npm_config_ignore_scripts=true", "npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false")
	return u
}

// says returns all that a command prints, which must have each of the phrases. One that starts with ! must be missing.
func (u npmUser) says(argv []string, phrases ...string) {
	u.Helper()
	out, err := u.command(argv[0], argv[1:]...).CombinedOutput()
	for _, phrase := range phrases {
		phrase, unwanted := strings.CutPrefix(phrase, "!")
		if err != nil || strings.Contains(string(out), phrase) == unwanted {
			u.Errorf("%q, as to %q (error: %v):\n%s", argv, phrase, err, out)
		}
	}
}

func TestInstallWithNpm(t *testing.T) {
	t.Parallel()
	u := newNpmUser(t)
	link := filepath.Join(u.prefix, "bin", "baton")
	folder := filepath.Join(u.prefix, "lib", "node_modules", "baton-cli")
	u.run(u.npm, "install", "--global", u.tarball)
	host(t, folder, nil, "ls", "LICENSE", "native/linux-x64/baton", "native/darwin-x64/baton", "native/win32-x64/baton.exe")

	// Until the launcher has run, hooks would go through it.
	native := filepath.Join(folder, "native", runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	u.says([]string{filepath.Join(native, "baton"), "init", "claude", "--dry-run"}, "first on the PATH: ", native)
	u.says([]string{link, "init", "claude"}, ".claude/settings.json", "!PATH")
	mainJob(t, link) // which has no Node.js

	u.run(u.npm, "install", "--global", u.tarball) // as an upgrade does
	u.says([]string{"sh", "-c", "baton --version"}, "baton version v")
	if out := newCheckout(t).run(link, "--version"); !strings.HasPrefix(out, "baton version v") {
		t.Errorf("after an upgrade it needs Node.js: %s", out)
	}

	testLauncher(u.checkout, filepath.Join(folder, "launcher.js"))

	u.run(u.npm, "uninstall", "--global", "baton-cli")
	if left, _ := os.ReadDir(filepath.Dir(link)); len(left) > 0 {
		t.Errorf("an uninstall leaves %v", left)
	}
}

func TestInstallIsAdvisedUnderNpx(t *testing.T) {
	t.Parallel()
	u := newNpmUser(t)
	npx := filepath.Join(filepath.Dir(u.npm), "npx")
	u.says([]string{npx, "--yes", "file:" + u.tarball, "init", "claude"}, "only for this command", "npm install --global")
}

// testLauncher checks what passes through the launcher, where it cannot step aside.
func testLauncher(c checkout, launcher string) {
	cmd := c.command(launcher, "run", "--", "sh", "-c", "cat; exit 7")
	cmd.Stdin = strings.NewReader("some input")
	if out, _ := cmd.Output(); !strings.Contains(string(out), "some input") || cmd.ProcessState.ExitCode() != 7 {
		c.Errorf("it ended with %v after %q", cmd.ProcessState, out)
	}

	const waiter = `trap 'echo stopped; exit 9' INT TERM; test -t 0 && echo terminal; echo ready; while :; do sleep 0.05; done`
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		cmd := c.command(launcher, "run", "--", "sh", "-c", waiter)
		out, err := cmd.StdoutPipe()
		c.must(err)
		c.must(cmd.Start())
		said := interrupt(out, func() { c.must(cmd.Process.Signal(signal)) })
		if _ = cmd.Wait(); !strings.Contains(said, "stopped") || cmd.ProcessState.Success() {
			c.Errorf("%v ended it with %v after %q", signal, cmd.ProcessState, said)
		}
	}

	cmd = c.command(launcher, "run", "--", "sh", "-c", waiter)
	terminal, err := pty.Start(cmd)
	c.must(err)
	defer func() { _ = terminal.Close() }()
	said := interrupt(terminal, func() { fmt.Fprint(terminal, "\x03") })
	if _ = cmd.Wait(); !strings.Contains(said, "terminal") || !strings.Contains(said, "stopped") || cmd.ProcessState.Success() {
		c.Errorf("Ctrl-C ended it with %v after %q", cmd.ProcessState, said)
	}
}

// interrupt returns a program's output, and calls stop when that says "ready".
func interrupt(output io.Reader, stop func()) (said string) {
	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		said += line + "\n"
		if line == "ready" {
			stop()
		}
	}
	return said
}
