//go:build agents

package agents

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/dev/plugin"
)

// A pluginUser is how a client is used with the plugin.
type pluginUser struct {
	driver
	pull    string // the prompt that runs the command
	handoff string // the tool's name
}

func pluginUsers() []pluginUser {
	claude, codex := drivers()["claude"], drivers()["codex"]
	claude.start = []string{"--allowedTools=Bash,mcp__baton,mcp__plugin_baton_baton", "-p"}
	codex.start = []string{"exec", trustHooks} // in its sandbox, and with no tool approved
	return []pluginUser{
		{drivers()["gemini"], "/baton:pull claude", "mcp_baton_handoff"},
		{drivers()["copilot"], "Pull in the session of Claude Code.", "baton-handoff"}, // it runs commands only on a terminal
		{codex, "$baton:pull claude", "mcp__baton__handoff"},
		{claude, "/baton:pull claude", "mcp__plugin_baton_baton__handoff"},
	}
}

// serveMarketplace serves a repository with only the plugin's files of this checkout, and returns its git URL.
func serveMarketplace(w *world) string {
	w.t.Helper()
	dir := filepath.Join(filepath.Dir(w.repo), "served", "baton.git")
	w.must(os.MkdirAll(dir, 0o700))
	for _, root := range plugin.Roots {
		path, err := filepath.Abs(filepath.Join("../..", root))
		w.must(err)
		w.run("cp", "-R", path, dir)
	}
	w.run("git", "-C", dir, "init", "--quiet", "--initial-branch=main")
	w.run("git", "-C", dir, "add", ".")
	w.run("git", "-C", dir, "commit", "--quiet", "--message=Add the plugin")
	server := httptest.NewServer(&cgi.Handler{
		Path: filepath.Join(binDir, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + filepath.Dir(dir), "GIT_HTTP_EXPORT_ALL=1"},
	})
	w.t.Cleanup(server.Close)
	return server.URL + "/baton.git"
}

// installPlugin runs the commands that the manual gives, with a local URL.
func installPlugin(w *world, client string) {
	w.t.Helper()
	config := filepath.Join(w.home, ".codex/config.toml")
	text, err := os.ReadFile(config)
	w.must(err)
	w.write(config, strings.Replace(string(text), "plugins = false, ", "", 1))

	url := serveMarketplace(w)
	c, _ := agent.Named(client)
	for _, line := range c.Setup.Marketplace.Install {
		args := strings.Fields(strings.NewReplacer(install.Repository+".git", url, install.Repository, url).Replace(line))
		if client == "gemini" {
			args = append(args, "--consent")
		}
		w.run(args[0], args[1:]...)
	}
}

// withoutBaton returns a world like w, whose PATH has all but baton.
func withoutBaton(w *world) *world {
	w.t.Helper()
	dir := scratchDir(w.t)
	programs, err := os.ReadDir(binDir)
	w.must(err)
	for _, p := range programs {
		if p.Name() != "baton" {
			w.must(os.Symlink(filepath.Join(binDir, p.Name()), filepath.Join(dir, p.Name())))
		}
	}
	w.write(filepath.Join(w.home, ".profile"), "export PATH=\"${TEST_PATH:-"+binDir+"}\"\n")
	other := *w
	other.env = append(slices.Clone(w.env), "PATH="+dir, "TEST_PATH="+dir)
	return &other
}

func TestThePluginInEachClient(t *testing.T) {
	for _, u := range pluginUsers() {
		t.Run(u.name, func(t *testing.T) {
			t.Parallel()
			w := newShop(t)
			claudeHitsItsLimit(w, firstPrompt) // before any hook is there
			installPlugin(w, u.name)
			u.saysHowToGetBaton(withoutBaton(w))
			u.pullsASessionIn(w)
			u.getsNothingTwiceAfterInit(w)
		})
	}
}

var serverTrouble = regexp.MustCompile(`(?i)MCP (issues|client|server|startup)[^\n]*(detected|fail)|"status":"failed"`)

func (u pluginUser) saysHowToGetBaton(w *world) {
	w.t.Helper()
	args := slices.Concat(u.start, []string{"Hello"})
	if u.name == "claude" { // it prints nothing else of hooks and servers
		args = append(args, "--output-format=stream-json", "--verbose")
	}
	w.model.script(done)
	out, err := w.try(u.name, args...)
	if err != nil || serverTrouble.MatchString(out) {
		w.t.Fatalf("without baton, error %v:\n%s", err, out)
	}
	_, err = os.Stat(filepath.Join(w.home, ".local/state/baton/told-"+u.name))
	w.must(err)
	// Codex shows a hook's line only on a terminal.
	if u.name != "codex" && !strings.Contains(out+last(w.model.received()).text(), "go install") {
		w.t.Errorf("nobody was told how to get baton:\n%s", out)
	}
}

const tookOver = "taken over from the claude session"

// Codex lists a skill without its description.
var listsSkill = regexp.MustCompile(`Move work between coding agents|baton:baton: `)

// callOnceItCan gives a prompt, to which the model repeats a call until a tool says want. The first requests may
// go out before the client has started its MCP servers.
func (u pluginUser) callOnceItCan(w *world, prompt string, call reply, want string) []request {
	w.t.Helper()
	const mostCalls = 20
	asked := 0
	w.model.mu.Lock()
	w.model.answer = func(r request) reply {
		asked++
		switch {
		case strings.Contains(r.text("tool"), want) || asked > 2*mostCalls:
			return done
		case asked%2 == 0:
			return u.shell("sleep 1")
		}
		return call
	}
	w.model.mu.Unlock()
	return u.ask(w, prompt)
}

func (u pluginUser) pullsASessionIn(w *world) {
	t := w.t
	t.Helper()
	requests := u.callOnceItCan(w, u.pull, reply{tool: u.handoff, input: object{"from": "claude"}}, tookOver)
	if !listsSkill.MatchString(requests[0].text()) {
		t.Errorf("the first request lists no skill of baton's:\n%s", requests[0].text())
	}
	if u.name != "copilot" {
		wantCount(t, "the command", requests[0].text(), "Say in one line whose work it is", 1)
	}
	result := last(requests).text("tool")
	if !strings.Contains(result, tookOver) || !strings.Contains(result, "Raise the sales tax") {
		t.Fatalf("the session was not pulled in; the tools said:\n%s", result)
	}

	doctor, _ := w.try("baton", "doctor")
	fired := regexp.MustCompile(`(?m)^ok +(\w+) +hooks last fired`).FindAllStringSubmatch(doctor, -1)
	if len(fired) != 1 || fired[0][1] != u.name || strings.Contains(doctor, "hook error") {
		t.Errorf("want hooks of %s alone; baton doctor says:\n%s", u.name, doctor)
	}
	wantCount(t, "baton doctor", doctor, "it has baton's plugin", 1)
	brief, err := w.try("baton", "brief")
	w.must(err)
	if !strings.Contains(brief, constraint) || !strings.Contains(brief, "after 1 earlier session") {
		t.Errorf("the task does not have both sessions:\n%s", brief)
	}
}

// countServers prints a line for each MCP server of baton's that runs in this folder.
const countServers = `for p in /proc/[0-9]*; do [ "$p/cwd" -ef . ] && tr '\0' - <"$p/cmdline" | grep -o 'baton-mcp-$'; done; true`

func (u pluginUser) getsNothingTwiceAfterInit(w *world) {
	t := w.t
	t.Helper()
	w.run("baton", "init", u.name)
	w.write(filepath.Join(w.repo, ".claude/settings.local.json"), encode(object{"enabledMcpjsonServers": []string{"baton"}}))
	w.write(filepath.Join(w.home, "servers.sh"), countServers)
	if u.name == "codex" { // its sandbox hides other processes
		u.start = drivers()["codex"].start
	}
	requests := u.callOnceItCan(w, "continue", u.shell("sh ~/servers.sh"), "baton-mcp-")
	wantCount(t, "the request", last(requests).text(), heading, 1)
	wantCount(t, "the brief", briefIn(t, last(requests)), constraint, 1)
	wantCount(t, "the list of servers", last(requests).text("tool"), "baton-mcp-", 1)
}
