package hooks_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
)

// Each hook is timed on a small ledger and session, and on large ones.
func BenchmarkHooks(b *testing.B) {
	for _, size := range [][2]int{{100, 10}, {10_000, 1000}, {50_000, 5000}} {
		p := opstest.NewProject(b)
		p.Crowd(size[0])
		s := p.HookedClaude()
		for i := range size[1] {
			s.User(fmt.Sprint("now part ", i)).Run("cat a.go", 0, "package a").Edit("a.go").Run("go test ./...", 0, "ok").Say("Done.")
		}
		p.Pass(handoff.PassOptions{})
		s.On(hooks.OnStart)
		for _, event := range []string{hooks.OnBeforeTool, hooks.OnAfterTool, hooks.OnPrompt, hooks.OnStop, hooks.OnCompacted, hooks.OnStart} {
			b.Run(fmt.Sprintf("%d entries, %d turns/%s", size[0], size[1], event), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					s := s
					s.Run("go test ./...", 0, "ok")
					switch event {
					case hooks.OnCompacted:
						s.On(hooks.OnCompacting)
					case hooks.OnStart:
						s.On(hooks.OnStop)
						s = p.HookedClaude()
					}
					b.StartTimer()
					s.At(hooks.Event{Kind: event, Command: "go test ./... > out.txt"})
				}
			})
		}
	}
}
