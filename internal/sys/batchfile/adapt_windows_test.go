package batchfile

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// With echoVar set, the test binary prints its arguments.
const echoVar = "BATON_TEST_ECHO"

func TestMain(m *testing.M) {
	if os.Getenv(echoVar) == "" {
		os.Exit(m.Run())
	}
	_ = json.NewEncoder(os.Stdout).Encode(os.Args[1:])
}

// newTools returns a folder with an awkward name, in which node.exe is the test binary.
func newTools(t *testing.T) string {
	self, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "my tools (x86)")
	write(t, filepath.Join(dir, "node.exe"), string(self))
	return dir
}

func echo(dir, program string, args ...string) (got []string, err error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), echoVar+"=1")
	Adapt(cmd)
	out, err := cmd.CombinedOutput()
	if err == nil {
		err = json.Unmarshal(out, &got)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return got, nil
}

func TestAShimsProgramGetsAnyArgument(t *testing.T) {
	dir := newTools(t)
	args := []string{"two words", `" & echo injected & "`, "%PATH%", "one\ntwo", "", `end\`, "żółć"}
	for text, first := range map[string][]string{
		scriptShim("node", ""):  {filepath.Join(dir, "node_modules", "tool", "cli.js")},
		programShim("node.exe"): nil,
	} {
		write(t, filepath.Join(dir, "tool.cmd"), text)
		got, err := echo("", filepath.Join(dir, "tool.cmd"), args...)
		if err != nil || !slices.Equal(got, slices.Concat(first, args)) {
			t.Errorf("it got %q (error: %v)", got, err)
		}
	}
}

func TestABatchFileGetsItsArgumentsAsText(t *testing.T) {
	dir := newTools(t)
	write(t, filepath.Join(dir, "tool.bat"), `@"%~dp0node.exe" %*`+"\r\n")
	for _, arg := range []string{"two words", "a&echo injected", "a|b>c<d^e", "(x)", "!PATH!", "", `a b\`, `"&echo`} {
		// The name is relative to Dir and has no extension, as a user would type it.
		got, err := echo(dir, `.\tool`, "first", arg)
		if err != nil || len(got) != 2 || strings.TrimSpace(got[1]) != arg {
			t.Errorf("%s arrived as %q (error: %v)", arg, got, err)
		}
	}
	if _, err := echo(dir, `.\tool`, "one\ntwo"); !strings.Contains(fmt.Sprint(err), "line break") {
		t.Errorf("with a line break: %v", err)
	}
}
