package hooks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/source"
)

func TestALimitThatOnlyAHookTellsOfIsNotedUntilTheSessionGoesOn(t *testing.T) {
	p := opstest.NewProject(t)
	bin := t.TempDir()
	for _, name := range []string{"claude", "gemini"} {
		p.Must(os.WriteFile(filepath.Join(bin, name), nil, 0o700))
	}
	h := p.HookedClaude()
	h.Env = []string{"PATH=" + bin + string(os.PathListSeparator) + filepath.Dir(opstest.Must(exec.LookPath("git")))}
	h.On(hooks.OnStart)
	h.User("Make /orders fast").Edit("orders.go")
	stopped := func() string { return opstest.Must(source.List(t.Context(), p.Person()))[0].Stopped }

	p.Expect(h.At(hooks.Event{Kind: hooks.OnRequest, Limit: "429"}).Line, "To go on with ", "run: baton pass ", "!pass claude")
	if got := stopped(); got != "limit" {
		t.Errorf("the session has stopped at %q", got)
	}
	// Claude Code has shown nothing so far.
	p.Expect(h.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: "go on"}).Line, "met a usage limit")
	p.Expect(h.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: "go on"}).Line, "!limit")
	if got := stopped(); got != "" {
		t.Errorf("after a prompt, the session has stopped at %q", got)
	}
}
