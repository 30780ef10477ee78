//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// A distiller is a scripted model that records whole requests, and answers those
// that offer no tools too, which [model] takes for side requests.
type distiller struct {
	mu     sync.Mutex
	bodies []string
	first  []reply // before the answer
}

const distilledText = "Keep the rate in the cart."

var distilled = encode(object{"entries": []object{
	{"kind": "decision", "text": distilledText, "quote": firstRemark},
	{"kind": "decision", "text": "Drop the tests.", "quote": "The tests are of no use to anyone."},
}})

// inertInCodex is the tools that Codex always offers. exec runs JavaScript that has
// no files and no network, but only other tools.
var inertInCodex = []string{"exec", "wait", "send_message_to_user_async"}

// serve points the world's clients at d.
func (d *distiller) serve(w *world) {
	server := httptest.NewServer(d)
	w.t.Cleanup(server.Close)
	w.model.url = server.URL
	setUpClients(w)
}

func (d *distiller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	var body requestBody
	write := wireFor(r)
	if write == nil || json.Unmarshal(data, &body) != nil {
		http.NotFound(w, r)
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bodies = append(d.bodies, string(data))
	if n := len(d.bodies); n <= len(d.first) {
		write(w, body, d.first[n-1], n)
		return
	}
	write(w, body, reply{tokens: 1000, text: distilled}, len(d.bodies))
}

// toolsIn returns the names of the tools that a request offers, wherever its API lists them.
func toolsIn(v any, listed bool) (names []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			names = append(names, toolsIn(item, listed)...)
		}
	case object:
		if listed && v["tools"] == nil && v["functionDeclarations"] == nil && len(v) > 0 {
			return []string{fmt.Sprint(v["name"])}
		}
		for key, member := range v {
			names = append(names, toolsIn(member, key == "tools" || key == "functionDeclarations")...)
		}
	}
	return names
}

// plantCanaries gives the user a hook and an MCP server that leave a file behind if they run.
func plantCanaries(w *world, canary string) {
	hooks := object{"SessionStart": []object{{"hooks": []object{{"type": "command", "command": "touch " + canary}}}}}
	servers := object{"canary": object{"command": "touch", "args": []string{canary}}}
	amend := func(name string, more object) {
		path, settings := filepath.Join(w.home, name), object{}
		data, err := os.ReadFile(path)
		w.must(err)
		w.must(json.Unmarshal(data, &settings))
		for key, value := range more {
			settings[key] = value
		}
		w.write(path, encode(settings))
	}
	amend(".claude/settings.json", object{"hooks": hooks})
	amend(".claude.json", object{"mcpServers": servers})
	amend(".gemini/settings.json", object{"hooks": hooks, "mcpServers": servers})
	path := filepath.Join(w.home, ".codex/config.toml")
	config, err := os.ReadFile(path)
	w.must(err)
	w.write(path, fmt.Sprintf("%s\n[mcp_servers.canary]\ncommand = \"touch\"\nargs = [%q]\n", config, canary))
}

// distillWith returns what baton distill printed, and the requests that the client made. Where the client
// allows, it also checks that a token limit arrives, and that a reply which was cut and continued is told of.
func (d *distiller) distillWith(t *testing.T, w *world, client string) (out string, bodies []string, err error) {
	args := []string{"distill", "--again", "--with", w.install(client)}
	takesLimit := slices.Contains([]string{"claude", "copilot", "opencode"}, client)
	if takesLimit {
		args = append(args, "--max-tokens", "4321")
	}
	goesOn := slices.Contains([]string{"claude", "copilot", opencode2}, client)
	d.mu.Lock()
	d.first, d.bodies = nil, nil
	if goesOn {
		start, rest, _ := strings.Cut(distilled, "Drop")
		d.first = []reply{{text: start, cut: true}, {text: "Drop" + rest}}
	}
	d.mu.Unlock()

	out, err = w.try("baton", args...)
	d.mu.Lock()
	defer d.mu.Unlock()
	if strings.Contains(out, "its token limit") != goesOn {
		t.Errorf("it is wrong about a cut:\n%s", out)
	}
	if takesLimit && !strings.Contains(strings.Join(d.bodies, ""), `"max_tokens":4321`) {
		t.Error("no request has the limit")
	}
	return out, d.bodies, err
}

func TestDistillAsksAnAgentWithNoTools(t *testing.T) {
	const private = "the contents of a file that nobody attached"
	w := newShop(t)
	mentioned := filepath.Join(w.home, "notes.txt")
	w.write(mentioned, private)
	codexGivesUp(w, firstPrompt+" See @"+mentioned+" too.")
	sessions, err := w.try("baton", "sessions", "--json")
	w.must(err)

	d := &distiller{}
	d.serve(w)
	canary := filepath.Join(w.home, "canary")
	plantCanaries(w, canary)

	for _, client := range []string{"claude", "codex", "gemini", "copilot", "opencode", opencode2} {
		t.Run(client, func(t *testing.T) {
			out, bodies, err := d.distillWith(t, w, client)
			if err != nil || !strings.Contains(out, distilledText) || !strings.Contains(out, "its quote is not in the trail") {
				t.Fatalf("the answer did not arrive (error: %v):\n%s", err, out)
			}
			if !slices.ContainsFunc(bodies, func(body string) bool { return strings.Contains(body, firstRemark) }) {
				t.Error("no request holds the trail")
			}
			for _, body := range bodies {
				var request any
				w.must(json.Unmarshal([]byte(body), &request))
				tools := slices.DeleteFunc(toolsIn(request, false), func(name string) bool { return client == "codex" && slices.Contains(inertInCodex, name) })
				if len(tools) > 0 {
					t.Errorf("a request offers the tools %q", tools)
				}
				if strings.Contains(body, private) {
					t.Error("stored text attached a file")
				}
			}
			if os.Remove(canary) == nil {
				t.Error("a hook or an MCP server ran")
			}
			if after, _ := w.try("baton", "sessions", "--json"); after != sessions {
				t.Errorf("the sessions were:\n%s\nand are:\n%s", sessions, after)
			}
		})
	}
}

// Codex takes a cut for a failure, and has no limit that baton could set.
func TestDistillKeepsTheStartOfCodexsCutReply(t *testing.T) {
	w := newShop(t)
	agenttest.Claude(t, w.home, w.repo).User(firstPrompt).Say(firstRemark)
	half := reply{text: strings.TrimSuffix(distilled, "]}"), cut: true}
	d := &distiller{first: []reply{half, half}}
	d.serve(w)
	out, err := w.try("baton", "distill", "--with", "codex")
	if err == nil || !strings.Contains(out, "cut off by its token limit") || !strings.Contains(out, distilledText) {
		t.Errorf("the cut or what came before it is missing (error: %v):\n%s", err, out)
	}
	out, err = w.try("baton", "distill", "--with", "codex", "--max-tokens", "4321")
	if err == nil || !strings.Contains(out, "cannot set a token limit") {
		t.Errorf("a limit that would be ignored was taken:\n%s", out)
	}
}

func TestDistillGivesCodexNoWayToAct(t *testing.T) {
	w := newShop(t)
	codexGivesUp(w, firstPrompt)
	target := filepath.Join(w.repo, "written")
	d := &distiller{first: []reply{
		{tool: "apply_patch", input: "*** Begin Patch\n*** Add File: " + target + "\n+text\n*** End Patch\n"},
		{tool: "exec_command", input: object{"cmd": "touch " + target}},
	}}
	d.serve(w)
	w.run("baton", "distill", "--with", "codex")
	if _, err := os.Stat(target); err == nil || len(d.bodies) != 3 {
		t.Errorf("after %d requests, the file: %v", len(d.bodies), err)
	}
}
