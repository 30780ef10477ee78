//go:build agents

package agents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

// patience bounds every wait. It is long because it only has to end a test
// that has already failed.
const patience = 90 * time.Second

// binVar passes binDir to the isolated copy of the test binary.
const binVar = "BATON_E2E_BIN_DIR"

// binDir is the whole PATH of every process that a test starts.
var binDir = os.Getenv(binVar)

func TestMain(m *testing.M) {
	code, err := runSuite(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e/agents:", err)
		code = 1
	}
	os.Exit(code)
}

// runSuite prepares binDir while the network is still there for the build,
// then runs the tests in an isolated copy of this process.
func runSuite(m *testing.M) (int, error) {
	if binDir != "" {
		if err := finishIsolation(); err != nil {
			return 0, err
		}
		return m.Run(), nil
	}

	dir, err := os.MkdirTemp("", "baton-e2e-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover temporary folder fails no test
	binDir = dir
	if err := fillBinDir(dir); err != nil {
		return 0, err
	}

	// Some systems grant namespaces and then refuse to configure them, so
	// only a trial run with no tests tells.
	if out, err := isolated("-test.run=^$").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "e2e/agents: running without a private network: %v\n%s", err, out)
		return m.Run(), nil
	}
	cmd := isolated(os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// eventually polls until done reports true, and returns false if patience
// runs out first.
func eventually(done func() bool) bool {
	deadline := time.Now().Add(patience)
	for !done() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(25 * time.Millisecond)
	}
	return true
}
