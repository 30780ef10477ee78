// Package longtest keeps plain go test quick. With BATON_LONG_TESTS set, as make test
// sets it, every test runs at its full length.
package longtest

import (
	"flag"
	"os"
	"testing"
)

// Wanted reports whether tests are to run at their full length.
func Wanted() bool { return os.Getenv("BATON_LONG_TESTS") != "" }

// Only skips a test that has no quick form.
func Only(t *testing.T) {
	t.Helper()
	if !Wanted() {
		t.Skip("it takes long; set BATON_LONG_TESTS to run it")
	}
}

// FewChecks has rapid try fewer cases in a quick run, unless -rapid.checks says how many.
// It is for TestMain, in a package whose every case works on the disk.
func FewChecks() {
	if !Wanted() {
		_ = flag.Set("rapid.checks", "10") // with no such flag there is nothing to shorten
	}
}
