package ops_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
)

// These time the operations, with their calls to git, but not a process's start.

// A quarter of the entries are decisions.
func BenchmarkDecisionLog(b *testing.B) {
	p := newProject(b)
	p.crowd(100_000)
	for b.Loop() {
		p.decisionLog(false)
	}
}

// Each hook is timed on a small ledger and session, and on large ones.
func BenchmarkHooks(b *testing.B) {
	for _, size := range [][2]int{{100, 10}, {10_000, 1000}, {50_000, 5000}} {
		p := newProject(b)
		p.crowd(size[0])
		s := p.hookedClaude()
		for i := range size[1] {
			s.User(fmt.Sprint("now part ", i)).Run("cat a.go", 0, "package a").Edit("a.go").Run("go test ./...", 0, "ok").Say("Done.")
		}
		p.pass(handoff.PassOptions{})
		s.on(hooks.OnStart)
		for _, event := range []string{hooks.OnBeforeTool, hooks.OnAfterTool, hooks.OnPrompt, hooks.OnStop, hooks.OnCompacted, hooks.OnStart} {
			b.Run(fmt.Sprintf("%d entries, %d turns/%s", size[0], size[1], event), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					s := s
					s.Run("go test ./...", 0, "ok")
					switch event {
					case hooks.OnCompacted:
						s.on(hooks.OnCompacting)
					case hooks.OnStart:
						s.on(hooks.OnStop)
						s = p.hookedClaude()
					}
					b.StartTimer()
					s.at(hooks.Event{Kind: event, Command: "go test ./... > out.txt"})
				}
			})
		}
	}
}
