package place

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

func TestASketchHasTheRouteOfAllItsSteps(t *testing.T) {
	top := t.TempDir()
	in := func(name string) string { return filepath.Join(top, name) }
	for _, name := range []string{"main", "linked", "other"} {
		if err := os.MkdirAll(in(name+"/.git"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	follow := func(start string, steps []trail.Step) route {
		m := &Map{spots: map[string]spot{}, live: []worktree.Checkout{{Root: in("main"), Main: true}, {Root: in("linked")}}}
		return m.follow(m.spotOf(start), steps)
	}
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[r.IntN(len(list))] }
	folder := func() string { return in(pick("main", "main", "main/api", "linked", "other", "removed", ".")) }
	session := &trail.Session{}
	all, kept := 0, 0
	for range 1000 {
		steps := make([]trail.Step, r.IntN(30))
		reads := r.IntN(3) == 0 // a session that changes nothing is placed by its commands
		for i := range steps {
			s := trail.Step{Session: session, Seq: i + 1, Dir: folder(), Sub: r.IntN(8) == 0}
			s.Kind = trail.Kind(pick("edit", "edit", "command", "command", "reply", "turn"))
			s.Outcome = trail.Outcome(pick("ok", "ok", "ok", "failed"))
			s.Text = pick("ls", "make", "go test ./...", "cd ../linked && go test", "git worktree add ../removed")
			for n := r.IntN(3); n > 0 && !reads; n-- {
				s.Files = append(s.Files, shell.Change{Path: filepath.Join(folder(), "a.go")})
			}
			steps[i] = s
		}
		start, sketch := folder(), sketchOf(agent.Preview{Steps: steps})
		if got, want := follow(start, sketch.Steps), follow(start, steps); !reflect.DeepEqual(got, want) {
			t.Fatalf("from %s the route is %+v, want %+v, of\n%+v", start, got, want, steps)
		}
		all, kept = all+len(steps), kept+len(sketch.Steps)
	}
	if kept >= all {
		t.Errorf("the sketches have %d of %d steps", kept, all)
	}
}
