//go:build agents

package agents

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// A guest is a client that only a few tests run, so a world has it only once it is invited.
type guest struct {
	program  string // in node_modules; PLATFORM stands for the system and the processor
	onNode22 bool
	setUp    func(*world)
	allow    []string // the flags that let it use its tools unasked

	edit   func(path, before, after string) []reply
	shell  func(command string) reply
	record func(input object) []reply
}

func guests() map[string]guest {
	edit := func(read, tool, path, before, after string) func(string, string, string) []reply {
		return func(file, from, to string) []reply {
			change := reply{tool: tool, input: object{path: file, before: from, after: to}}
			if read == "" {
				return []reply{change}
			}
			return []reply{{tool: read, input: object{path: file}}, change}
		}
	}
	shell := func(tool string) func(string) reply {
		return func(command string) reply {
			return reply{tool: tool, input: object{"command": command, "description": "run"}}
		}
	}
	call := func(tool string) func(object) []reply {
		return func(input object) []reply { return []reply{{tool: tool, input: input}} }
	}
	return map[string]guest{
		"cline": {
			program: "@cline/cli-PLATFORM/bin/cline", setUp: setUpCline,
			edit: edit("", "editor", "path", "old_text", "new_text"), record: call("baton__record"),
			shell: func(command string) reply {
				return reply{tool: "run_commands", input: object{"commands": []string{command}}}
			},
		},
		"droid": {
			program: "@factory/cli-PLATFORM/bin/droid", setUp: setUpDroid, allow: []string{"--auto", "high"},
			edit: edit("Read", "Edit", "file_path", "old_str", "new_str"),
			shell: func(command string) reply {
				return reply{tool: "Execute", input: object{
					"command": command, "summary": "run", "riskLevel": "low", "riskLevelReason": "a test",
				}}
			},
			record: func(input object) []reply {
				load := reply{tool: "ToolSearch", input: object{"query": "select:baton___record"}}
				return []reply{load, {tool: "baton___record", input: input}}
			},
		},
		"kilo": {
			program: "@kilocode/cli-PLATFORM/bin/kilo", setUp: setUpKilo, allow: []string{"--auto"},
			edit: edit("read", "edit", "filePath", "oldString", "newString"), shell: shell("bash"), record: call("baton_record"),
		},
		"kimi": {
			program: "@moonshot-ai/kimi-code/dist/main.mjs", onNode22: true, setUp: setUpKimi, allow: []string{"--auto"},
			edit: edit("Read", "Edit", "path", "old_string", "new_string"), shell: shell("Bash"), record: call("mcp__baton__record"),
		},
		"qwen": {
			program: "@qwen-code/qwen-code/cli-entry.js", onNode22: true, setUp: setUpQwen, allow: []string{"--yolo"},
			edit: edit("read_file", "edit", "file_path", "old_string", "new_string"), shell: shell("run_shell_command"),
			record: func(input object) []reply {
				return call("tool_call")(object{"name": "mcp__baton__record", "arguments": input})
			},
		},
	}
}

// invite puts a guest on the world's PATH, and sets it up as [setUpClients] does the others.
func (w *world) invite(name string) guest {
	w.t.Helper()
	g := guests()[name]
	bin := filepath.Join(w.home, "bin")
	path := bin + string(os.PathListSeparator) + binDir
	w.setenv("PATH=" + path)
	w.write(filepath.Join(w.home, ".profile"), "export PATH='"+path+"'\n")
	w.must(os.MkdirAll(bin, 0o700))

	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := w.installed("../node/node_modules/"+strings.Replace(g.program, "PLATFORM", platform, 1), "npm ci in e2e/node")
	if g.onNode22 {
		script := fmt.Sprintf("#!/bin/sh\nexec '%s' '%s' \"$@\"\n", w.installed("../../bin/node22/bin/node", "make node22"), program)
		w.must(os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700))
	} else {
		w.must(os.Symlink(program, filepath.Join(bin, name)))
	}
	g.setUp(w)
	return g
}

// installed returns the absolute path of a program, which remedy installs.
func (w *world) installed(path, remedy string) string {
	w.t.Helper()
	path, err := filepath.Abs(path)
	w.must(err)
	if _, err := os.Stat(path); err != nil {
		w.t.Fatalf("%v; run %s", err, remedy)
	}
	return path
}

func setUpCline(w *world) {
	w.setenv("CLINE_NO_AUTO_UPDATE=1", "CLINE_DISABLE_CLINE_PASS_NOTICE=1", "CLINE_HUB_PORT="+w.freePort())
	w.write(filepath.Join(w.home, ".cline/data/settings/providers.json"), encode(object{
		"version": 1, "lastUsedProvider": "anthropic",
		"providers": object{"anthropic": object{
			"updatedAt": "2026-01-31T09:00:00Z", "tokenSource": "manual",
			"settings": object{
				"provider": "anthropic", "model": "claude-sonnet-4-5", "apiKey": dummyKey, "baseUrl": w.model.url + "/v1",
			},
		}},
	}))
	w.t.Cleanup(func() { // its hub outlives every launch
		data, _ := os.ReadFile(filepath.Join(w.home, ".cline/data/locks/hub/production.json")) // none may have started
		var hub struct{ PID int }
		if json.Unmarshal(data, &hub) == nil && hub.PID > 1 {
			_ = syscall.Kill(-hub.PID, syscall.SIGKILL)
		}
	})
}

func setUpDroid(w *world) {
	ps, err := exec.LookPath("ps") // without it, Droid kills each command that it starts
	w.must(err)
	w.must(os.Symlink(ps, filepath.Join(w.home, "bin/ps")))
	w.setenv("FACTORY_DROID_AUTO_UPDATE_ENABLED=false")
	w.write(filepath.Join(w.home, ".factory/settings.json"), encode(object{
		"customModels": []object{{
			"model": "model", "displayName": "scripted", "provider": "anthropic", "baseUrl": w.model.url, "apiKey": dummyKey,
		}},
		"sessionDefaultSettings": object{"model": "custom:scripted-0"},
		"cloudSessionSync":       false,
	}))
}

func setUpKilo(w *world) {
	w.setenv("KILO_DISABLE_AUTOUPDATE=1", "KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_DEFAULT_PLUGINS=1",
		"KILO_DISABLE_LSP_DOWNLOAD=1", "KILO_TELEMETRY_LEVEL=off",
		// On a busy machine it would stop to ask whether to wait for its snapshot.
		fmt.Sprint("KILO_SNAPSHOT_TRACK_TIMEOUT_MS=", patience.Milliseconds()))
	dir := filepath.Join(w.home, ".config/kilo")
	w.write(filepath.Join(dir, "kilo.json"), encode(opencodeSettings(w)))
	seedOpencode(w, dir)
	seedOpencode(w, filepath.Join(w.repo, ".kilo"))
}

func setUpKimi(w *world) {
	w.setenv("KIMI_CODE_NO_AUTO_UPDATE=1")
	w.write(filepath.Join(w.home, ".kimi-code/config.toml"), fmt.Sprintf(`default_model = "scripted"
telemetry = false
providers.scripted = { type = "anthropic", base_url = %q, api_key = %q }
models.scripted = { provider = "scripted", model = "model", max_context_size = 200000 }
`, w.model.url, dummyKey))
	workspace := fmt.Sprintf("wd_%s_%.6x", filepath.Base(w.repo), sha256.Sum256([]byte(w.repo)))
	w.write(filepath.Join(w.home, ".kimi-code/workspace-trust", workspace), encode(object{"root": w.repo, "trustedAt": 1}))
}

// setUpQwen relies on the variables that point Claude Code at the model.
func setUpQwen(w *world) {
	w.setenv("ANTHROPIC_MODEL=model")
	w.write(filepath.Join(w.home, ".qwen/settings.json"), encode(object{
		"security": object{"auth": object{"selectedType": "anthropic"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false},
	}))
}
