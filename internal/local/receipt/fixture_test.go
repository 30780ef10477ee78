//go:build unix

package receipt_test

import (
	"bufio"
	"io"
	"os"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
)

// script returns a command that runs a shell script in a new folder, with only a PATH in its environment.
func script(t *testing.T, source string) receipt.Command {
	t.Helper()
	return receipt.Command{
		Argv: []string{"sh", "-c", source},
		Env:  []string{"PATH=" + os.Getenv("PATH")},
		Dir:  t.TempDir(),
	}
}

func run(t *testing.T, c receipt.Command) *receipt.Result {
	t.Helper()
	r, err := receipt.Exec(t.Context(), c)
	check(t, err)
	return r
}

// recorded returns what a receipt keeps of a command that is expected to succeed.
func recorded(r *receipt.Result) *ledger.Run { return r.Receipt(".", receipt.Expectation{}).Run }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pipe returns a pipe that is closed when the test ends.
func pipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() {
		_ = r.Close()
		_ = w.Close()
	})
	return r, w
}

// onFirstLine returns a writer that calls fn once a whole line has been written to it. A test
// waits in this way for a script to be ready.
func onFirstLine(t *testing.T, fn func()) io.Writer {
	t.Helper()
	r, w := pipe(t)
	go func() {
		if bufio.NewScanner(r).Scan() {
			fn()
		}
	}()
	return w
}
