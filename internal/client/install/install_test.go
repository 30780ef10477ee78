package install_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/dev/longtest"
)

func TestMain(m *testing.M) {
	longtest.FewChecks()
	m.Run()
}

func lacksAPart(s *install.Site, l install.Layout) bool {
	lacks := func(at install.Spot) bool { return at.Part != nil && !s.Holds(at) }
	return lacks(l.Hooks) || lacks(l.Server)
}

func TestAnyOrderOfRunsEndsAsItBegan(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var files []string
		for pair := range slices.Chunk(clienttest.LivedIn(), 2) {
			if rapid.Bool().Draw(r, pair[0]) {
				files = append(files, pair...)
			}
		}
		w, scope := clienttest.NewWorld(t, files...), rapid.SampledFrom([]string{"--project", "--user"}).Draw(r, "scope")
		before, installed := w.Snapshot(), map[string]bool{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(agent.Connectable().Names()), 1, 6).Draw(r, "toggles") {
			if installed[name] = !installed[name]; installed[name] {
				w.Init(scope, name)
			} else {
				w.Init(scope, name, "--remove")
			}
			s := install.ProjectSite(w.Getenv, w.Path("shop"))
			if scope == "--user" {
				s = install.UserSite(w.Getenv)
			}
			for _, c := range agent.Connectable() {
				if installed[c.Name] && lacksAPart(s, c.Layout(s, c.Folder(w.Getenv))) {
					r.Fatalf("after %s, %s lacks a part", name, c.Name)
				}
			}
		}
		for _, name := range agent.Connectable().Names() {
			if installed[name] {
				w.Init(scope, name, "--remove")
			}
		}
		if w.Same(before); t.Failed() {
			r.FailNow()
		}
	})
}

func TestRemovalInATeammatesClone(t *testing.T) {
	w := clienttest.NewWorld(t, "shop/AGENTS.md", "# Shop", "shop/.claude/settings.json", "{\n\t\"model\": \"x\"\n}\n")
	before := w.Snapshot()
	w.Init(agent.Connectable().Names()...)
	w.Forget()
	if r := w.Init(); len(r.Changes) > 0 || !slices.Equal(r.Clients, agent.Connectable().Names()) {
		t.Errorf("init in the clone: %+v", r)
	}
	w.Forget()
	w.Init("--remove", "claude", "vscode")
	w.Mentions("shop/.mcp.json", "shop/AGENTS.md", "shop/.github/hooks/baton.json", "!shop/.claude/settings.json", "!shop/.vscode/mcp.json")
	w.Init("--remove")
	w.Same(before)
}

func TestTheUsersOwnServerIsLeft(t *testing.T) {
	w := clienttest.NewWorld(t, "shop/.mcp.json", `{"mcpServers":{"baton":`+install.CommonServer.Entry+`}}`, "shop/.codex/config.toml", "[mcp_servers.baton]\ncommand = 'mine'\n")
	before := w.Snapshot()
	w.Init("--remove")
	if notes := strings.Join(w.Init("claude", "codex").Notes, "\n"); strings.Count(notes, "left as it is") != 2 {
		t.Error(notes)
	}
	w.Init("--remove")
	w.Same(before)
}

func TestTheInstructionFileIsOneThatTheClientReads(t *testing.T) {
	for _, c := range []struct {
		clients     string
		files, want []string
	}{
		{"claude", nil, []string{"shop/AGENTS.md", "!shop/CLAUDE.md"}},
		{"claude", []string{"shop/AGENTS.md", "a"}, []string{"shop/AGENTS.md", "!shop/CLAUDE.md"}},
		{"claude", []string{"shop/AGENTS.md", "a", "shop/.claude/CLAUDE.md", "c"}, []string{"!shop/AGENTS.md", "shop/.claude/CLAUDE.md"}},
		{"claude codex", []string{"shop/AGENTS.md", "a", "shop/CLAUDE.md", "@AGENTS.md\n"}, []string{"shop/AGENTS.md", "!shop/CLAUDE.md"}},
		{"claude codex", []string{"shop/AGENTS.md", "a", "shop/CLAUDE.md", "-> AGENTS.md"}, []string{"shop/AGENTS.md", "shop/CLAUDE.md"}},
		{"gemini", []string{"shop/GEMINI.md", "-> docs/rules.md"}, []string{"shop/docs/rules.md"}},
		{"claude cursor copilot", []string{"shop/AGENTS.md", "a", "shop/CLAUDE.md", "c"}, []string{"!shop/AGENTS.md", "shop/CLAUDE.md"}},
		{"opencode", []string{"shop/CLAUDE.md", "c"}, []string{"!shop/AGENTS.md", "shop/CLAUDE.md"}},
		{"gemini", []string{"shop/.gemini/settings.json", `{"context":{"fileName":["AGENTS.md"]}}`}, []string{"shop/AGENTS.md", "!shop/GEMINI.md"}},
	} {
		w := clienttest.NewWorld(t, c.files...)
		before := w.Snapshot()
		w.Init(strings.Fields(c.clients)...)
		if w.Mentions(c.want...); strings.Count(w.Read("shop/AGENTS.md"), "<!-- baton:start -->") > 1 {
			t.Errorf("%v: two blocks", c.files)
		}
		w.Init("--remove")
		w.Same(before)
	}
}

func TestFilesThatAreLeftAlone(t *testing.T) {
	w := clienttest.NewWorld(t,
		"elsewhere/", "", "shop/.claude", "-> ../elsewhere", "shop/AGENTS.md", "-> ../elsewhere/new.md", "shop/GEMINI.md", "-> .git/HEAD",
		"shop/.gemini/settings.json", `{"mcpServers": []}`, "shop/.mcp.json", "{}",
		"shop/.codex/config.toml", "\xff\xfea\x00", "shop/.codex/hooks.json", "-> hooks.json",
	)
	w.Must(os.Chmod(w.Path("shop/.mcp.json"), 0o444))
	before := w.Snapshot()
	changes := w.Init("claude", "codex", "gemini").Changes
	if len(changes) != 7 || slices.ContainsFunc(changes, func(c install.Change) bool { return c.Err == nil }) {
		t.Errorf("%+v", changes)
	}
	if changes := w.Init("--remove").Changes; len(changes) > 0 {
		t.Errorf("%+v", changes)
	}
	w.Same(before)
}

func TestRemovalResumesOnceAFileIsRepaired(t *testing.T) {
	w := clienttest.NewWorld(t, clienttest.LivedIn()...)
	before := w.Snapshot()
	w.Init("claude")
	for _, name := range []string{"shop/.claude/settings.json", "shop/.mcp.json"} {
		w.Init("claude")
		whole := w.Read(name)
		w.Write(name, whole+"<<<<<<<")
		if changes := w.Init("--remove").Changes; !slices.ContainsFunc(changes, func(c install.Change) bool { return c.Err != nil }) {
			t.Errorf("%s was not reported: %+v", name, changes)
		}
		w.Write(name, whole)
		w.Init("--remove")
		w.Same(before)
	}
}

func TestAgentsAreFoundByProgramOrFolder(t *testing.T) {
	w := clienttest.NewWorld(t, "bin/cursor-agent", "#!/bin/sh\n: > \"$0.ran\"\n", "home/.gemini/", "", "other/", "")
	w.Vars["CODEX_HOME"] = w.Path("other")
	if got := w.Init("--user").Clients; !slices.Equal(got, []string{"codex", "gemini", "cursor"}) {
		t.Errorf("found %v", got)
	}
	w.Mentions("other/hooks.json", "other/config.toml", "home/.gemini/settings.json", "home/.cursor/hooks.json")
	if _, err := os.Stat(w.Path("bin/cursor-agent.ran")); err == nil {
		t.Error("an agent was run")
	}
}

func TestHookCommands(t *testing.T) {
	w := clienttest.NewWorld(t, "bin/baton", "#!/bin/sh\nread -r input; echo \"$* $input\"; exit 2\n")
	w.Init(agent.Connectable().Names()...)
	s := install.ProjectSite(w.Getenv, w.Path("shop"))
	for _, c := range agent.Connectable() {
		at := c.Layout(s, c.Folder(w.Getenv)).Hooks
		h, ok := at.Part.(install.Hooks)
		if !ok {
			continue
		}
		commands, err := h.Commands(s.Text(at.Path))
		if w.Must(err); len(commands) != len(h.Events) {
			t.Errorf("%s has %v", c.Name, commands)
		}
		for _, hook := range commands {
			event, command := hook[0], hook[1]
			for path, want := range map[string]string{w.Path("home"): "", w.Path("bin"): "hook " + h.Client + " " + event + " {}\n"} {
				for _, shell := range []string{"sh", "bash"} {
					cmd := exec.CommandContext(t.Context(), shell, "-c", command)
					cmd.Env, cmd.Stdin = []string{"PATH=" + path}, strings.NewReader("{}\n")
					if out, err := cmd.CombinedOutput(); string(out) != want || err != nil {
						t.Errorf("%s -c %q with PATH=%s: %q, %v", shell, command, path, out, err)
					}
				}
			}
		}
	}
}
