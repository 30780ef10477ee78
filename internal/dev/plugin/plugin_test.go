//go:build unix

package plugin

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/install"
)

const top = "../../.."

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(top, name))
	if err != nil {
		t.Fatalf("%v; run make manual", err)
	}
	return string(data)
}

func TestTheFilesAreCurrent(t *testing.T) {
	files, err := Files()
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if read(t, name) != text {
			t.Errorf("%s is not what the code says; run make manual", name)
		}
	}
	for _, root := range Roots {
		err := fs.WalkDir(os.DirFS(top), root, func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && files[name] == "" {
				t.Errorf("make manual does not write %s, yet a client may load it", name)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestTheManualGivesTheSameCommands(t *testing.T) {
	if !strings.Contains(read(t, "docs/install.md"), getBaton) {
		t.Errorf("docs/install.md does not give %q", getBaton)
	}
	for _, c := range clients() {
		for _, line := range append([]string{c.Setup.Marketplace.Uninstall}, c.Setup.Marketplace.Install...) {
			if !strings.Contains(read(t, "docs/plugin.md"), line) {
				t.Errorf("docs/plugin.md does not give %q", line)
			}
		}
	}
}

// commandsOf returns the sh command of each of a client's hooks, by its event.
func commandsOf(t *testing.T, m *install.Marketplace) map[string]string {
	t.Helper()
	type handler struct{ Command, Bash string }
	var file struct {
		Hooks map[string][]struct {
			handler
			Hooks []handler
		}
	}
	if err := json.Unmarshal([]byte(read(t, m.HooksFile)), &file); err != nil {
		t.Fatal(err)
	}
	commands := map[string]string{}
	for event, list := range file.Hooks {
		h := append(list[0].Hooks, list[0].handler)[0]
		commands[event] = h.Command + h.Bash
	}
	return commands
}

// bareMachine returns the environment of a user who has only what the scripts need, and the folder of its programs.
func bareMachine(t *testing.T) (env []string, bin string) {
	t.Helper()
	bin = t.TempDir()
	for _, name := range []string{"sh", "mkdir", "cat"} {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	repository := filepath.Join(t.TempDir(), "with a space")
	if err := Write(repository); err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(repository, install.PluginFolder)
	return []string{
		"PATH=" + bin, "HOME=" + t.TempDir(),
		"CLAUDE_PLUGIN_ROOT=" + root, "PLUGIN_ROOT=" + root, "extensionPath=" + repository,
	}, bin
}

func sh(t *testing.T, env []string, script, input string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Env, cmd.Stdin = env, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func TestWithoutBatonEachClientIsToldOnce(t *testing.T) {
	env, _ := bareMachine(t)
	for _, c := range clients() {
		said := ""
		for range 2 {
			for _, command := range commandsOf(t, c.Setup.Marketplace) {
				said += sh(t, env, command, "{}")
			}
		}
		if !json.Valid([]byte(said)) || strings.Count(said, getBaton) != 1 {
			t.Errorf("%s is told %q", c.Name, said)
		}
	}
}

func TestWithNowhereToNoteItNothingIsSaid(t *testing.T) {
	env, _ := bareMachine(t)
	for _, command := range commandsOf(t, clients()[0].Setup.Marketplace) {
		if said := sh(t, append(env, "HOME=/dev/null"), command, "{}"); said != "" {
			t.Errorf("%s says %q", command, said)
		}
	}
}

func TestEachHookNamesItsClientAndEvent(t *testing.T) {
	env, bin := bareMachine(t)
	if err := os.WriteFile(filepath.Join(bin, "baton"), []byte("#!/bin/sh\necho \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range clients() {
		commands := commandsOf(t, c.Setup.Marketplace)
		for _, event := range c.Setup.Marketplace.Hooks.Events {
			if got, want := sh(t, env, commands[event], "{}"), "hook "+c.Name+" "+event+"\n"; got != want {
				t.Errorf("baton got %q, want %q", got, want)
			}
		}
	}
}

func TestTheStandInAnswersEachRequest(t *testing.T) {
	env, _ := bareMachine(t)
	got := sh(t, env, `"$PLUGIN_ROOT/missing/baton" mcp`, `{"jsonrpc":"2.0","id":0,"method":"server/discover","params":{}}
{"method":"initialize","params":{"capabilities":{}},"jsonrpc":"2.0","id":1}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":"two","method":"tools/list"}
`)
	answers := strings.Split(strings.TrimSpace(got), "\n")
	wants := []string{`"id":0,"error"`, `"id":1,"result":{"protocolVersion"`, `"id":"two","result":{"tools":[]}`}
	if len(answers) != len(wants) {
		t.Fatalf("it answers:\n%s", got)
	}
	for i, answer := range answers {
		if !json.Valid([]byte(answer)) || !strings.Contains(answer, wants[i]) {
			t.Errorf("got %s, want %s", answer, wants[i])
		}
	}
}
