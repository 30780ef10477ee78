package worktree_test

import (
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/worktree"
)

func TestMerged(t *testing.T) {
	const (
		work      = "git switch -qc topic; echo 1 >a; git add a; git commit -qm one; echo 2 >>a; git commit -qam two; "
		elsewhere = "git switch -q main; echo x >b; git add b; git commit -qm other; "
		squash    = "git merge -q --squash topic; git commit -qm squashed; "
	)
	for name, tt := range map[string]struct {
		script string
		want   bool
	}{
		"just made":              {"git switch -qc topic", false},
		"only kept up to date":   {"git branch topic; " + elsewhere + "git switch -q topic; git merge -q main", false},
		"ahead":                  {work, false},
		"diverged":               {work + elsewhere, false},
		"its commits undone":     {work + "git reset -q main", false},
		"abandoned":              {work + elsewhere + "git branch -qD topic", false},
		"made and deleted":       {"git switch -qc topic; " + elsewhere + "git branch -qd topic", false},
		"gone on after a merge":  {work + elsewhere + "git merge -q topic -m m; git switch -q topic; echo 3 >>a; git commit -qam x", false},
		"partly picked":          {work + elsewhere + "git cherry-pick topic~", false},
		"fast-forwarded":         {work + "git switch -q main; git merge -q topic", true},
		"merged":                 {work + elsewhere + "git merge -q topic -m m", true},
		"merged and deleted":     {work + "git switch -q main; git merge -q topic; git branch -qd topic", true},
		"merged on origin":       {work + "git update-ref refs/remotes/origin/main topic", true},
		"rebased":                {work + elsewhere + "git cherry-pick topic~ topic", true},
		"squashed":               {work + elsewhere + squash, true},
		"squashed, then changed": {work + elsewhere + squash + "echo 9 >a; git commit -qam later; git branch -qD topic", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := opstest.NewProject(t)
			p.Sh(tt.script)
			w, err := worktree.Locate(t.Context(), p.Dir, p.Env())
			p.Must(err)
			if got := w.Merged(t.Context(), "topic", "") != ""; got != tt.want {
				t.Errorf("merged: %v", got)
			}
		})
	}
}
