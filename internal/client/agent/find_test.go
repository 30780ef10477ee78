package agent_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
)

// starters starts a session of each client that appends to a file of its own, and has a writer in
// package agenttest. A new client needs none: package conformance tests every client.
var starters = map[string]func(t testing.TB, home, dir string) *transcript{
	"claude":  agenttest.Claude,
	"codex":   func(t testing.TB, home, dir string) *transcript { return agenttest.Codex(t, home, dir, nil) },
	"copilot": agenttest.Copilot, "cursor": agenttest.Cursor, "gemini": agenttest.Gemini, "pi": agenttest.Pi, "vscode": agenttest.VSCode,
}

func TestSessionsAreFoundAmongOtherClientsAndProjects(t *testing.T) {
	home, top := filepath.Join(t.TempDir(), "[home]"), t.TempDir()
	root, other := filepath.Join(top, "my shop"), filepath.Join(top, "my shop-v2")
	below := filepath.Join(root, "web.app")
	for _, dir := range []string{below, other} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	ids := map[string]string{"opencode": agenttest.Opencode(t, home, below, "").User("go").Limit().ID}
	agenttest.Opencode(t, home, below, ids["opencode"]).User("review")
	agenttest.Opencode(t, home, other, "").User("go")
	for name, start := range starters {
		ids[name] = start(t, home, below).User("go").Limit().ID
		start(t, home, other).User("go")
	}
	ids["aider"] = clienttest.Read(t, agenttest.Aider(t, root, clienttest.Morning).User("go").Limit().Path).Session.ID

	env := agent.Env{"HOME=" + home, "PWD=" + below}
	owns := func(dir string) bool { return dir == root || dir == below }
	found := clienttest.Find(env, root, owns)
	for name := range ids {
		c, _ := agent.Named(name)
		i := slices.IndexFunc(found, func(g agent.Preview) bool { return g.Client == c.Name })
		if i < 0 || found[i].ID != ids[c.Name] || time.Since(found[i].Last) > time.Hour {
			t.Fatalf("%s: found %+v", c.Name, found)
		}
		if stop := infer.Talk(found[i].Steps).Stop; stop == nil || stop.Outcome != trail.Limit {
			t.Errorf("%s: a preview misses the limit: %+v", c.Name, found[i].Steps)
		}
		for _, query := range [][2]string{{c.Name, ids[c.Name]}, {"", ids[c.Name][:10]}} {
			if located := agent.Locate(env, query[0], query[1]); len(located) != 1 || located[0].Key() != found[i].Key() || !owns(located[0].Dir) {
				t.Errorf("%q: located %+v", query, located)
			}
		}
		if !agent.Behind(found[i].Session) {
			t.Errorf("%s: not behind before it is read", c.Name)
		}
	}
	if len(found) != len(ids) {
		t.Errorf("found %d sessions, want %d", len(found), len(ids))
	}

	// The database itself is old, as it is when the client writes only to its log.
	since := time.Now().Add(-time.Minute)
	for _, g := range found {
		if g.Client != "aider" {
			clienttest.Touch(t, g.Path, since.Add(-time.Minute))
		}
	}
	if recent := agent.Recent(env, root, owns, since); len(recent) != 1 || recent[0].ID != ids["opencode"] {
		t.Errorf("recent: %+v", recent)
	}
}

func TestBriefsAreLinkedAndNeverSwallowed(t *testing.T) {
	brief := trail.Heading("x", "9f3c1a2e") + "\n## Goal\n> their words\n" + trail.Footer("9f3c1a2e")
	escaped := "<hook_context>" + strings.ReplaceAll(brief, ">", "&gt;") + "</hook_context>"
	start := func(client string) *transcript { return starters[client](t, t.TempDir(), clienttest.Project) }
	paths := map[string]string{
		"gemini's hook":          start("gemini").User(escaped + "\n\ngo").Path,
		"gemini's hook on tools": start("gemini").User("go").Call("a", "read_file", nil).Result("a", "text\n\n"+escaped, false, nil).Path,
		"copilot's hook":         start("copilot").Typed("hook.end", object{"output": object{"additionalContext": brief}}).User("go").Path,
		"cursor's hook":          start("cursor").Record(object{"role": "user", "message": object{"content": "<hooks_context>\n" + brief + "\n</hooks_context>"}}).User("go").Path,
		"pi's extension":         start("pi").Record(object{"type": "custom_message", "content": brief}).User("go").Path,
		"opencode's plugin":      agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User("go").Part(object{"type": "text", "synthetic": true, "text": brief}).Path,
		"opencode":               agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User(brief + "\ngo").Path,
		"aider":                  agenttest.Aider(t, t.TempDir(), clienttest.Morning).User(brief + "\ngo").Path,
	}
	for client := range starters {
		paths[client] = start(client).User(brief + "\ngo").Path
	}
	for name, path := range paths {
		var got []string
		for _, s := range clienttest.Read(t, path).Steps() {
			if s.Kind == trail.Marker {
				s.Text = s.ID + " " + infer.QuotedIn(s.Text)
			}
			if s.Kind != trail.Void {
				got = append(got, string(s.Kind)+" "+s.Text)
			}
		}
		if slices.Sort(got); !slices.Equal(slices.Compact(got), []string{"marker 9f3c1a2e their words", "turn go"}) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
