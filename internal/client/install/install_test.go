package install

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/dev/longtest"
)

func TestMain(m *testing.M) {
	longtest.FewChecks()
	m.Run()
}

// livedIn is files in the forms that removal finds hardest.
func livedIn() []string {
	return []string{
		"shop/.claude/settings.json", "\ufeff{\r\n\t\"hooks\": {}\r\n}",
		"shop/.mcp.json", `{"mcpServers":{}}`,
		"shop/.codex/config.toml", "model = 'x' # no line break",
		"shop/.codex/hooks.json", "",
		"shop/.gemini/settings.json", "{ }\n",
		"shop/.github/", "",
		"shop/.cursor/hooks.json", `{"version": 1}`,
		"shop/.cursor/mcp.json", `{"mcpServers":{"baton":` + stdioServer + `}}`,
		"shop/.vscode/mcp.json", "// mine\n{\n    \"servers\": {\n    },\n}\n",
		"shop/opencode.jsonc", " \n",
		"shop/CLAUDE.md", "# Shop\r\n",
		"shop/GEMINI.md", "\ufeff",
		"home/.config/", "",
		"home/.claude.json", "{\n  \"numStartups\": 3\n}",
		"home/.claude/CLAUDE.md", "-> ../../dotfiles/CLAUDE.md",
		"dotfiles/CLAUDE.md", "Be brief.\n",
	}
}

func TestEveryClientComesAndGoes(t *testing.T) {
	for _, files := range [][]string{nil, livedIn()} {
		for _, scope := range []string{"--project", "--user"} {
			for _, names := range append(slices.Collect(slices.Chunk(everyClient(), 1)), everyClient()) {
				t.Run(scope+" "+strings.Join(names, " "), func(t *testing.T) {
					w, args := newWorld(t, files...), append([]string{scope}, names...)
					before := w.snapshot()
					planned := w.run(append(args, "--dry-run")...)
					w.same(before)
					done := w.run(args...)
					if !slices.Equal(planned.Changes, done.Changes) || slices.ContainsFunc(done.Changes, func(c Change) bool { return c.Err != nil }) {
						t.Errorf("planned %v\ndid %v", planned.Changes, done.Changes)
					}
					installed := w.snapshot()
					if again := w.run(args...); len(again.Changes) > 0 {
						t.Errorf("a second run changed %v", again.Changes)
					}
					w.run(scope, "--remove", "--dry-run")
					w.same(installed)
					if removed := w.run(scope, "--remove"); !slices.Equal(removed.Clients, names) {
						t.Errorf("removed %v", removed.Clients)
					}
					w.run(scope, "--remove")
					w.same(before)
				})
			}
		}
	}
}

func TestAnyOrderOfRunsEndsAsItBegan(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var files []string
		for pair := range slices.Chunk(livedIn(), 2) {
			if rapid.Bool().Draw(r, pair[0]) {
				files = append(files, pair...)
			}
		}
		w, scope := newWorld(t, files...), rapid.SampledFrom([]string{"--project", "--user"}).Draw(r, "scope")
		before, installed := w.snapshot(), map[string]bool{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(everyClient()), 1, 6).Draw(r, "toggles") {
			if installed[name] = !installed[name]; installed[name] {
				w.run(scope, name)
			} else {
				w.run(scope, name, "--remove")
			}
			s := newSite(Machine{w.path("home"), w.getenv}, w.path("shop"), false)
			if scope == "--user" {
				s = newSite(s.Machine, s.Home, true)
			}
			for _, c := range clients() {
				if l := s.layout(c); installed[c.name] && (!s.holds(l.hooks) || !s.holds(l.server)) {
					r.Fatalf("after %s, %s lacks a part", name, c.name)
				}
			}
		}
		for _, name := range everyClient() {
			if installed[name] {
				w.run(scope, name, "--remove")
			}
		}
		if w.same(before); t.Failed() {
			r.FailNow()
		}
	})
}

func TestRemovalInATeammatesClone(t *testing.T) {
	w := newWorld(t, "shop/AGENTS.md", "# Shop", "shop/.claude/settings.json", "{\n\t\"model\": \"x\"\n}\n")
	before := w.snapshot()
	w.run(everyClient()...)
	w.forget()
	if r := w.run(); len(r.Changes) > 0 || !slices.Equal(r.Clients, everyClient()) {
		t.Errorf("init in the clone: %+v", r)
	}
	w.forget()
	w.run("--remove", "claude", "vscode")
	w.mentions("shop/.mcp.json", "shop/AGENTS.md", "shop/.github/hooks/baton.json", "!shop/.claude/settings.json", "!shop/.vscode/mcp.json")
	w.run("--remove")
	w.same(before)
}

func TestTheUsersOwnServerIsLeft(t *testing.T) {
	w := newWorld(t, "shop/.mcp.json", `{"mcpServers":{"baton":`+plainServer+`}}`, "shop/.codex/config.toml", "[mcp_servers.baton]\ncommand = 'mine'\n")
	before := w.snapshot()
	w.run("--remove")
	if notes := strings.Join(w.run("claude", "codex").Notes, "\n"); strings.Count(notes, "left as it is") != 2 {
		t.Error(notes)
	}
	w.run("--remove")
	w.same(before)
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
		w := newWorld(t, c.files...)
		before := w.snapshot()
		w.run(strings.Fields(c.clients)...)
		if w.mentions(c.want...); strings.Count(w.read("shop/AGENTS.md"), blockStart) > 1 {
			t.Errorf("%v: two blocks", c.files)
		}
		w.run("--remove")
		w.same(before)
	}
}

func TestFilesThatAreLeftAlone(t *testing.T) {
	w := newWorld(t,
		"elsewhere/", "", "shop/.claude", "-> ../elsewhere", "shop/AGENTS.md", "-> ../elsewhere/new.md", "shop/GEMINI.md", "-> .git/HEAD",
		"shop/.gemini/settings.json", `{"mcpServers": []}`, "shop/.mcp.json", "{}",
		"shop/.codex/config.toml", "\xff\xfea\x00", "shop/.codex/hooks.json", "-> hooks.json",
	)
	w.must(os.Chmod(w.path("shop/.mcp.json"), 0o444))
	before := w.snapshot()
	changes := w.run("claude", "codex", "gemini").Changes
	if len(changes) != 7 || slices.ContainsFunc(changes, func(c Change) bool { return c.Err == nil }) {
		t.Errorf("%+v", changes)
	}
	if changes := w.run("--remove").Changes; len(changes) > 0 {
		t.Errorf("%+v", changes)
	}
	w.same(before)
}

func TestRemovalResumesOnceAFileIsRepaired(t *testing.T) {
	w := newWorld(t, livedIn()...)
	before := w.snapshot()
	w.run("claude")
	for _, name := range []string{"shop/.claude/settings.json", "shop/.mcp.json"} {
		w.run("claude")
		whole := w.read(name)
		w.write(name, whole+"<<<<<<<")
		if changes := w.run("--remove").Changes; !slices.ContainsFunc(changes, func(c Change) bool { return c.Err != nil }) {
			t.Errorf("%s was not reported: %+v", name, changes)
		}
		w.write(name, whole)
		w.run("--remove")
		w.same(before)
	}
}

func TestAgentsAreFoundByProgramOrFolder(t *testing.T) {
	w := newWorld(t, "bin/cursor-agent", "#!/bin/sh\n: > \"$0.ran\"\n", "home/.gemini/", "", "other/", "")
	w.env["CODEX_HOME"] = w.path("other")
	if got := w.run("--user").Clients; !slices.Equal(got, []string{"codex", "gemini", "cursor"}) {
		t.Errorf("found %v", got)
	}
	w.mentions("other/hooks.json", "other/config.toml", "home/.gemini/settings.json", "home/.cursor/hooks.json")
	if _, err := os.Stat(w.path("bin/cursor-agent.ran")); err == nil {
		t.Error("an agent was run")
	}
}

func TestHookCommands(t *testing.T) {
	w := newWorld(t, "bin/baton", "#!/bin/sh\nread -r input; echo \"$* $input\"; exit 2\n")
	w.run(everyClient()...)
	s := newSite(Machine{w.path("home"), w.getenv}, w.path("shop"), false)
	for _, c := range clients() {
		at := s.layout(c).hooks
		h, ok := at.part.(hooks)
		if !ok {
			continue
		}
		d, err := parseJSON(s.open(at.path).text, nil)
		if w.must(err); len(h.find(d)) != len(h.events) {
			t.Errorf("%s has %v", c.name, h.find(d))
		}
		for _, k := range h.find(d) {
			command := texts([]any{lookup(d.get(k.path...), "command"), lookup(d.get(k.path...), "bash")})[0]
			for path, want := range map[string]string{w.path("home"): "", w.path("bin"): "hook " + h.client + " " + k.event + " {}\n"} {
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
