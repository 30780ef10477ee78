//go:build agents

package agents

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/baton/baton/e2e/internal/isolate"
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
		return isolate.Run(m)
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

	if err := os.Setenv(binVar, dir); err != nil {
		return 0, err
	}
	return isolate.Run(m)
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
