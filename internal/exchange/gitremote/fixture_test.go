package gitremote_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/gitremote"
)

// A repo is a git repository in a scratch folder, with a scratch home.
type repo struct {
	*testing.T
	dir string
	env []string
}

func newRepo(t *testing.T, initArgs ...string) repo {
	t.Helper()
	r := repo{T: t, dir: t.TempDir(), env: []string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	r.git(append([]string{"init", "-q", "-b", "main"}, initArgs...)...)
	return r
}

func newBare(t *testing.T) repo { return newRepo(t, "--bare") }

// newClone returns a repository with one commit of its own, whose origin is a bare one.
func newClone(origin repo) repo {
	r := newRepo(origin.T)
	r.write("README", "shop")
	r.git("add", ".")
	r.git("commit", "-qm", "Start")
	r.git("remote", "add", "origin", origin.dir)
	return r
}

func (r repo) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r repo) git(args ...string) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "git", args...)
	cmd.Dir = r.dir
	cmd.Env = r.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// write makes a file that can be run, so that it serves for hooks too.
func (r repo) write(name, content string) {
	r.Helper()
	path := filepath.Join(r.dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(content), 0o700))
}

// open returns the default remote, with a new scratch folder.
func (r repo) open() *gitremote.Remote {
	r.Helper()
	return r.openIn(filepath.Join(r.TempDir(), "objects"))
}

func (r repo) openIn(scratch string) *gitremote.Remote {
	r.Helper()
	remote, err := gitremote.Find(r.Context(), r.dir, r.env, "")
	r.must(err)
	r.must(remote.Open(r.Context(), scratch))
	return remote
}

type files = map[string][]byte

func oneFile(content string) files { return files{"events": []byte(content)} }

func (r repo) snapshot(remote *gitremote.Remote, f files) gitremote.Snapshot {
	r.Helper()
	s, err := remote.Write(r.Context(), f)
	r.must(err)
	return s
}

// push replaces old, which may be zero, with a snapshot of files.
func (r repo) push(name string, old gitremote.Snapshot, f files) gitremote.Snapshot {
	r.Helper()
	remote := r.open()
	s := r.snapshot(remote, f)
	r.must(remote.Push(r.Context(), map[string]gitremote.Update{name: {Old: old, New: s}}))
	return s
}

// pull lists, fetches and reads one ref.
func (r repo) pull(remote *gitremote.Remote, name string) (gitremote.Snapshot, files, error) {
	r.Helper()
	refs, err := remote.List(r.Context())
	r.must(err)
	r.must(remote.Fetch(r.Context(), []string{name}))
	return remote.Read(r.Context(), refs[name])
}

// wantLogs checks the commits of the repository's own refs under the prefix, by name.
func (r repo) wantLogs(want map[string]string) {
	r.Helper()
	got := map[string]string{}
	for line := range strings.Lines(r.git("for-each-ref", "--format=%(refname) %(objectname)", gitremote.Prefix)) {
		fields := strings.Fields(line)
		got[strings.TrimPrefix(fields[0], gitremote.Prefix)] = fields[1]
	}
	if !maps.Equal(got, want) {
		r.Errorf("the repository has the logs %v, want %v", got, want)
	}
}

// contents returns every file of the repository, git's own too, by its path.
func (r repo) contents() map[string]string {
	r.Helper()
	all := map[string]string{}
	r.must(filepath.WalkDir(r.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all[path] = string(data)
		return err
	}))
	return all
}

// wantUnchanged compares the repository with its earlier [repo.contents].
func (r repo) wantUnchanged(before map[string]string) {
	r.Helper()
	after := r.contents()
	for path, data := range after {
		if old, ok := before[path]; !ok || old != data {
			r.Errorf("%s was written", path)
		}
	}
	if len(after) < len(before) {
		r.Errorf("%d files became %d", len(before), len(after))
	}
}

func sameFiles(a, b files) bool { return maps.EqualFunc(a, b, slices.Equal) }

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
