package speed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A turn of the transcript reads a file of 20 KB, edits one and runs the tests.
func BenchmarkPass(b *testing.B) {
	s := newSite(b, "pass", func(s site) {
		p, session := newProse(), agenttest.Claude(s, s.home, s.dir)
		source := strings.Repeat("\tif err := store.Save(ctx, order); err != nil {\n", 400)
		for info, _ := os.Stat(s.dir); info.Size() < 200e6; info, _ = os.Stat(session.Path) {
			session.User(p.sentence(20)).Run("cat a.go", 0, source).Edit("a.go").Run("go test ./...", 0, "ok").Say(p.sentence(60))
		}
		s.must(os.Rename(session.Path, filepath.Join(s.home, "session.jsonl")))
	})
	transcript := filepath.Join(s.home, "session.jsonl")
	pass := func(int) *exec.Cmd { return s.command("", "baton", "pass", "--transcript", transcript) }
	decode := s.decoding(transcript)
	b.Run("first", func(b *testing.B) {
		site{b, s.home, s.dir}.against(func(round int) *exec.Cmd {
			s.must(os.RemoveAll(filepath.Join(s.dir, ".git", "baton")))
			return pass(round)
		}, "decode", decode)
	})
	b.Run("again", func(b *testing.B) { site{b, s.home, s.dir}.against(pass, "decode", decode) })
}
