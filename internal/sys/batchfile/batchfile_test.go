package batchfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The lines by which npm's shims are known, around the call of an interpreter or of a program.
func scriptShim(interpreter, flags string) string {
	return "@ECHO off\r\nCALL :find_dp0\r\n  SET \"_prog=" + interpreter + "\"\r\n" +
		`endLocal & "%_prog%" ` + flags + ` "%dp0%\node_modules\tool\cli.js" %*` + "\r\n"
}

func programShim(program string) string {
	return "@ECHO off\r\nCALL :find_dp0\r\n" + `"%dp0%\` + program + `"   %*` + "\r\n"
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAShimThatAddsNothingIsSkipped(t *testing.T) {
	dir := t.TempDir()
	shim := filepath.Join(dir, "tool.cmd")
	for text, want := range map[string]string{
		scriptShim("node", ""):                      filepath.Join(dir, "node_modules", "tool", "cli.js"),
		programShim(`..\tool\tool.exe`):             filepath.Join(dir, "..", "tool", "tool.exe"),
		programShim(`tool\tool.cmd`):                "",
		scriptShim("node", "--no-warnings"):         "",
		scriptShim("sh", ""):                        "",
		"@SET DEBUG=1\r\n" + scriptShim("node", ""): "",
		scriptShim("node", "") + "echo done\r\n":    "",
		`@"%~dp0\tool.exe" %*`:                      "",
	} {
		write(t, shim, text)
		got, isScript := shimTarget(shim)
		if got != want || isScript != strings.HasSuffix(want, ".js") {
			t.Errorf("%q runs %q (a script: %t), want %q", text, got, isScript, want)
		}
	}
}

func TestNoArgumentIsSyntax(t *testing.T) {
	for arg, want := range map[string]string{
		`--out`:      `--out`,
		``:           `""`,
		`a&b|c>d^`:   `"a&b|c>d^"`,
		`a=b`:        `"a=b"`,
		`" & calc "`: `""" & calc """`,
		`C:\a b\`:    `"C:\a b\\"`,
		`a\"b`:       `"a\\""b"`,
	} {
		got, err := commandLine(`C:\my tools\t.cmd`, []string{arg})
		if err != nil || !strings.HasSuffix(got, ` /c ""C:\my tools\t.cmd" `+want+`"`) {
			t.Errorf("%s gives %s (error: %v)", arg, got, err)
		}
	}
	for _, arg := range []string{"one\ntwo", "one\rtwo", "%PATH%"} {
		if _, err := commandLine("t.cmd", []string{arg}); err == nil {
			t.Errorf("%q was let through", arg)
		}
	}
}
