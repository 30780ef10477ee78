//go:build install

package e2e

import (
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// host runs one of this machine's tools, with more in its environment.
func host(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return strings.TrimSpace(string(out))
}

// mainJob has an installed baton hand over a session, in a project that it has never seen.
func mainJob(t *testing.T, program string) {
	c := newCheckout(t)
	agenttest.Claude(t, c.home, c.dir).User("Make /orders fast, and leave payments/ alone").Run("go test ./orders", 1, "--- FAIL: TestHistory").Limit()
	c.run(program, "add", "dead-end", "Raise the pool limit", "--why", "it was never saturated")
	brief := c.run(program, "pass")
	for _, want := range []string{"leave payments/ alone", "FAILING `go test ./orders`", "usage limit", "Raise the pool limit"} {
		if !strings.Contains(brief, want) {
			t.Errorf("%q is missing from:\n%s", want, brief)
		}
	}
	if version := c.run(program, "--version"); !strings.HasPrefix(version, "baton version v") {
		t.Errorf("it says %q", version)
	}
}

func TestInstallFromAnArchive(t *testing.T) {
	dist := os.Getenv("BATON_DIST")
	sums, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
	if err != nil {
		t.Fatalf("%v; make test-install builds a release, and sets BATON_DIST", err)
	}
	files := map[string]string{} // by system, processor and type
	for line := range strings.Lines(string(sums)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if data, err := os.ReadFile(filepath.Join(dist, name)); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != sum {
			t.Errorf("%s does not have its checksum (error: %v)", name, err)
		}
		if parts := strings.SplitN(name, "_", 3); len(parts) == 3 {
			files[parts[2]] = filepath.Join(dist, name)
		}
	}
	for _, want := range []string{"linux_amd64.tar.gz", "linux_amd64.deb", "linux_amd64.rpm", "darwin_amd64.tar.gz", "windows_amd64.zip"} {
		if files[want] == "" {
			t.Fatalf("there is no %s in:\n%s", want, sums)
		}
	}
	dir := t.TempDir()
	host(t, dir, nil, "tar", "-xzf", cmp.Or(files[runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"], "an archive for this machine"))
	host(t, dir, nil, "ls", "LICENSE", "man/baton-pass.1", "completions/_baton")
	if binary, err := elf.Open(filepath.Join(dir, "baton")); err == nil {
		defer func() { _ = binary.Close() }()
		if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the binary is not static")
		}
	}
	mainJob(t, filepath.Join(dir, "baton"))
}

func TestInstallCaskNamesWhatWasBuilt(t *testing.T) {
	dist := os.Getenv("BATON_DIST")
	cask := host(t, dist, nil, "cat", "homebrew/Casks/baton.rb")
	sums := host(t, dist, nil, "cat", "checksums.txt") + "\n"
	version := regexp.MustCompile(`version "(.+)"`).FindStringSubmatch(cask)
	downloads := regexp.MustCompile(`url ".*/(.+)"\s+sha256 "(.+)"`).FindAllStringSubmatch(cask, -1)
	if version == nil || downloads == nil || !strings.Contains(cask, "darwin_amd64") || !strings.Contains(cask, `binary "baton"`) {
		t.Fatalf("the cask is:\n%s", cask)
	}
	for _, m := range downloads {
		archive := strings.ReplaceAll(m[1], "#{version}", version[1])
		if !strings.Contains(sums, m[2]+"  "+archive+"\n") {
			t.Errorf("%s has another sum than %s", archive, m[2])
		}
	}
}

// The repository is a new one with the checkout's files, so that what is not yet committed is
// tested too. Its dependencies come from those that Go has downloaded already.
func TestInstallFromAGitURL(t *testing.T) {
	const module = "github.com/baton/baton"
	dir := t.TempDir()
	origin := filepath.Join(dir, "origin")
	env := []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(dir, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOPROXY=file://" + host(t, "", nil, "go", "env", "GOMODCACHE") + "/cache/download", "GONOPROXY=" + module, "GOSUMDB=off",
		"GOMODCACHE=" + filepath.Join(dir, "modules"), "GOBIN=" + dir, "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0", "GOTOOLCHAIN=local",
	}
	for _, args := range [][]string{
		{"config", "--global", "url.file://" + origin + ".insteadOf", "https://" + module},
		{"init", "-q", "--bare", "-b", "main", origin},
		{"--git-dir", origin, "--work-tree", ".", "add", "."},
		{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release"},
		{"--git-dir", origin, "tag", "v1.0.0"},
	} {
		host(t, "..", env, append([]string{"git"}, args...)...)
	}
	host(t, dir, env, "go", "install", module+"/cmd/baton@v1.0.0")
	mainJob(t, filepath.Join(dir, "baton"))
}
