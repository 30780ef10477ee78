// Package isolate runs tests of other makers' programs where only loopback exists.
package isolate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// insideVar marks the isolated copy of the test binary.
const insideVar = "BATON_E2E_ISOLATED"

// Run runs the tests in an isolated copy of this process, which calls Run too, and
// returns their exit status. Where the system does not allow that, it says so and runs them here.
func Run(m *testing.M) (int, error) {
	if os.Getenv(insideVar) != "" {
		if err := finishIsolation(); err != nil {
			return 0, err
		}
		return m.Run(), nil
	}
	// Some systems grant namespaces and then refuse to configure them, so
	// only a trial run with no tests tells.
	if out, err := isolated("-test.run=^$").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "running without a private network: %v\n%s", err, out)
		return m.Run(), nil
	}
	cmd := isolated(os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}
