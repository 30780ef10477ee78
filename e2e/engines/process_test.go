package engines

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("gave up waiting until ", what)
		}
	}
}

// program returns the path that a variable gives.
func program(t *testing.T, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Fatalf("%s is not set; run make test-engines", variable)
	}
	return path
}

// A place is a scratch folder, with a scratch home for what runs there.
type place struct {
	dir string
	env []string
}

func newPlace(t *testing.T, env ...string) place {
	dir := t.TempDir()
	return place{dir, append(env, "HOME="+t.TempDir(), "TMPDIR="+dir, "PATH="+os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir), "DO_NOT_TRACK=1")}
}

func (p place) command(t *testing.T, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = p.dir, slices.Clone(p.env)
	return cmd
}

func (p place) run(t *testing.T, argv ...string) string {
	t.Helper()
	cmd := p.command(t, argv...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	check(t, err)
	return strings.TrimSpace(string(out))
}

// start runs a command until the test ends, and shows its output if that fails.
func start(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	var out strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &out, time.Second
	check(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%s:\n%s", cmd, &out)
		}
	})
	return cmd
}

func listen(t *testing.T) *net.TCPListener {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// freeAddress is for a server that cannot inherit a socket.
func freeAddress(t *testing.T) string {
	l := listen(t)
	check(t, l.Close())
	return l.Addr().String()
}

// call returns the body of a successful answer. headers are names and values.
func call(ctx context.Context, method, url, body string, headers ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	for pair := range slices.Chunk(append(headers, "Content-Type", "application/json"), 2) {
		req.Header.Set(pair[0], pair[1])
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = res.Body.Close() }()
	data, err := io.ReadAll(res.Body)
	if res.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, url, res.Status, data)
	}
	return string(data), err
}

// insist repeats a request until a server that is starting takes it.
func insist(t *testing.T, method, url, body string, headers ...string) {
	t.Helper()
	eventually(t, url+" answers", func() bool {
		_, err := call(t.Context(), method, url, body, headers...)
		return err == nil
	})
}
