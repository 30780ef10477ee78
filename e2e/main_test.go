package e2e

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/baton/baton/internal/frontend/cli"
)

// programs are what the test binary can be run as.
var programs = map[string]func(){"baton": func() { os.Exit(cli.Main(os.Args[1:])) }, "request": request, "acp-agent": serveACP}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// request METHOD URL is a program that asks a test's server about its effect. It
// takes its time, so that a kill can come before or after the request.
func request() {
	time.Sleep(5 * time.Millisecond)
	req, _ := http.NewRequest(os.Args[1], os.Args[2]+"/"+os.Getenv("BATON_IDEMPOTENCY_KEY"), nil)
	resp, err := http.DefaultClient.Do(req)
	if time.Sleep(10 * time.Millisecond); err != nil {
		os.Exit(2)
	}
	os.Exit(map[int]int{http.StatusNotFound: 1}[resp.StatusCode])
}

// environment returns one with baton and the basic tools on its PATH, and no
// agent or clipboard program that this machine may have.
func environment(root string) ([]string, error) {
	bin := filepath.Join(root, ".bin")
	err := os.MkdirAll(bin, 0o700)
	for _, name := range slices.AppendSeq([]string{"git", "sh", "cat", "grep", "sleep"}, maps.Keys(programs)) {
		path, lookErr := exec.LookPath(name)
		err = errors.Join(err, lookErr, os.Symlink(path, filepath.Join(bin, name)))
	}
	return []string{
		"PATH=" + bin, "HOME=" + filepath.Join(root, "home"), "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(root),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}, err
}

func TestScripts(t *testing.T) {
	example, err := filepath.Abs("../examples/slow-orders.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(e *testscript.Env) error {
			env, err := environment(e.WorkDir)
			e.Vars = append(append(e.Vars, env...), "EXAMPLE="+example)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "person": person, "keep": keep, "expand": expand},
	})
}

// exits STATUS COMMAND… runs a command, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// person ARGS… runs baton with a terminal on standard input.
func person(ts *testscript.TestScript, neg bool, args []string) {
	control, terminal, err := pty.Open()
	ts.Check(err)
	defer func() { ts.Check(errors.Join(terminal.Close(), control.Close())) }()
	cmd := exec.Command("baton", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), terminal, ts.Stdout(), ts.Stderr()
	for _, name := range []string{"PATH", "HOME", "CLAUDECODE", "BATON_DIR", "BATON_PASSPHRASE", "GIT_CEILING_DIRECTORIES"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	if err := cmd.Run(); (err != nil) != neg {
		ts.Fatalf("error: %v", err)
	}
}

// keep NAME puts the last command's output in a variable.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// expand FROM TO copies a file, with its variables filled in.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[1])), 0o700))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
