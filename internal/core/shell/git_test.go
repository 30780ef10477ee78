package shell_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/shell"
)

func TestDiscards(t *testing.T) {
	for command, want := range map[string]string{
		"git checkout -- a.go db":                                 "/p/a.go /p/db",
		"cd web && git checkout .":                                "/p/web",
		"git checkout HEAD -- Makefile; git checkout HEAD~1 b":    "/p/Makefile /p/b",
		"git checkout a_test.go lib":                              "/p/a_test.go /p/lib",
		"git -C db restore s.sql":                                 "/p/db/s.sql",
		"git restore --staged --worktree a; git restore -SW b":    "/p/a /p/b",
		"git restore --source HEAD -- a.go":                       "/p/a.go",
		"git fetch && git reset --hard origin/main":               "/p",
		"git checkout -f main":                                    "/p",
		"git restore --staged a.go; git restore -S b.go":          "",
		"git checkout --ours a.go; git checkout --theirs -- b.go": "",
		"git stash; git checkout stash@{0} -- a.go":               "",
		"git checkout main; git checkout v1.2; git checkout 2.x":  "",
		"git checkout -b next.js origin/next.js":                  "",
		"git reset a.go; git reset --soft HEAD~1; git clean -fd":  "",
		"git restore $f '*.go' :/; cd $d && git reset --hard":     "",
	} {
		if got := strings.Join(shell.Parse(command, "/p").Discards(), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestSwitchesTo(t *testing.T) {
	const stays = "(stays)"
	for command, want := range map[string]string{
		"git checkout main && git pull && git checkout -q -b fix/a origin/main": "fix/a",
		"git switch -c a; git switch next.js":                                   "next.js",
		"git -c a=b switch --create=a":                                          "a",
		"git checkout release/1.2":                                              "release/1.2",
		"git checkout --track origin/fix/a":                                     "fix/a",
		"cd web && git checkout main":                                           "main",
		"gh pr checkout 12 -b review":                                           "review",
		"gh pr checkout 12":                                                     "",
		"git checkout $b":                                                       "",
		"git switch -":                                                          "",
		"git checkout 92066eeb":                                                 "",
		"git checkout origin/main":                                              "",
		"git checkout main && go test ./... ; git checkout -":                   stays,
		"git checkout -- a; git checkout main b; git checkout c.go":             stays,
		"git branch a; git worktree add ../a -b a; gh pr view 12":               stays,
		"git -C /tmp/x checkout a; cd $d && git checkout -b a":                  stays,
	} {
		got, ok := shell.Parse(command, "/p").SwitchesTo()
		if !ok {
			got = stays
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestPushes(t *testing.T) {
	for command, want := range map[string]shell.Push{
		"git push":                                     {},
		"git push -u origin HEAD":                      {Remote: "origin"},
		"git -C a push -o ci.skip origin main":         {Remote: "origin", Ref: "main"},
		"git push origin HEAD:refs/heads/a v1":         {Remote: "origin", Ref: "a v1"},
		"git push -uf origin a":                        {Remote: "origin", Ref: "a", Force: true},
		"git push --force-with-lease=a:1234 origin $b": {Remote: "origin", Force: true},
		"git push fork +a":                             {Remote: "fork", Ref: "a", Force: true},
		"git push origin --delete a":                   {Remote: "origin", Ref: "a", Delete: true},
		"git push origin :a":                           {Remote: "origin", Ref: "a", Delete: true},
	} {
		acts := shell.Parse(command, "/p").Acts()
		if len(acts) != 1 || acts[0].Push == nil {
			t.Fatalf("%s: got %+v", command, acts)
		}
		if got := *acts[0].Push; got != want {
			t.Errorf("%s: got %+v, want %+v", command, got, want)
		}
	}
}
