//go:build unix

package opencode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/opencode"
)

func TestTheFlagsAreThoseOfTheInstalledVersion(t *testing.T) {
	const first, second = "run --auto -- go; --mini --session s1 --prompt go", "run --auto --standalone go; --session s1 --prompt go"
	for script, want := range map[string]string{"echo 1.19.5": first, "echo opencode v2.2.5": second, "exit 1": first} {
		program := filepath.Join(t.TempDir(), "opencode")
		if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		c := opencode.Client.Installed(t.Context(), program, []string{})
		got := strings.Join(c.HeadlessArgs("go", []string{"--auto"}), " ") + "; " + strings.Join(c.Args("go", "s1", nil), " ")
		if got != want {
			t.Errorf("after %q, got %s", script, got)
		}
	}
}
