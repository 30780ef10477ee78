//go:build agents

package server

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/baton/baton/internal/hosting/hub"
)

// TestMCPConformance runs the official suite's scenarios for what the server offers. The
// others need features that it lacks, or the suite's own sample tools, prompts and resources.
func TestMCPConformance(t *testing.T) {
	f := newFixture(t, Config{})
	// The suite cannot send a token, so one is added on the way in.
	signedIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+f.tokens[hub.Agent])
		f.ServeHTTP(w, r)
	}))
	defer signedIn.Close()
	suite := must(filepath.Abs("../../../e2e/node/node_modules/@modelcontextprotocol/conformance/dist/index.js"))
	passed := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`)
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"} {
		cmd := exec.CommandContext(t.Context(), "node", suite, "server", "--url", signedIn.URL+shop+"/mcp", "--scenario", scenario)
		cmd.Dir = t.TempDir()
		cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil || !passed.Match(out) {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}
