//go:build unix

package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestWhatIsRecognizedIsWhatGitSays(t *testing.T) {
	for _, c := range []struct {
		script, dir string
		recognized  bool
	}{
		{"", ".", true},
		{"mkdir -p a/b; git switch -qc fix/orders", "a/b", true},
		{"rm -r .git/baton", ".", false},
		{"git pack-refs --all", ".", false},
		{"git switch -q --detach", ".", false},
		{"git switch -q --orphan new", ".", false},
		{"git worktree add -q other", "other", false},
		{"git init -q inner", "inner", false},
		{"git init -q --bare bare", "bare/refs", false},
		{"", ".git/refs", false},
		{"mkdir files; git config core.worktree ../files", "files", false},
		{"git config core.bare true", ".", false},
	} {
		root, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		cmd := exec.Command("sh", "-ec", "git init -qb main; git -c user.name=test -c user.email=test@example.com commit -qm Start --allow-empty; mkdir .git/baton\n"+c.script)
		cmd.Dir, cmd.Env = root, env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.script, err, out)
		}
		got := Worktree{Root: filepath.Join(root, c.dir), env: env}
		if recognized := got.recognize(); recognized != c.recognized {
			t.Errorf("after %q, in %s: recognized is %v", c.script, c.dir, recognized)
		} else if recognized {
			want, err := Locate(t.Context(), filepath.Join(root, c.dir), append(env, "GIT_CEILING_DIRECTORIES=/"))
			if err != nil || got.Root != want.Root || got.gitDir != want.gitDir || got.Store != want.Store || got.Branch != want.Branch || got.Commit != want.Commit {
				t.Errorf("after %q: %+v, but git says %+v, error %v", c.script, got, want, err)
			}
		}
	}
}
