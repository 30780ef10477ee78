package infer_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
)

func FuzzTurn(f *testing.F) {
	f.Add("see this:\n```\npanic: x\n\tat main.go:3\n```\n" + trail.Heading("orders", "0123abcd") + "\n## Goal\n> go\n" + trail.Footer("0123abcd") + "\nno redis")
	f.Fuzz(func(t *testing.T, said string) {
		r := trail.NewRecorder(&trail.Session{}, nil)
		r.Add(trail.Step{Kind: trail.Turn, Text: said})
		r.Add(trail.Step{Kind: trail.Command, Text: "go test ./...", Key: "1"})
		r.Update("1", func(s *trail.Step) { s.Finish(1, said) })
		steps := r.Steps()
		for i, s := range steps {
			if steps[i].Session = r.Session; strings.ContainsRune(s.Text+s.Output, 0x1b) {
				t.Errorf("a terminal escape is kept: %+v", s)
			}
			for _, p := range prose.Passages(s.Text) {
				trail.Gist(p.Text)
			}
		}
		infer.From(steps, "/shop")
	})
}
