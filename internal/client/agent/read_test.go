package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func TestOddLines(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project)
	s.Raw("\uFEFF" + `{"type":"summary"}` + "\r\n\n").User("first " + strings.Repeat("x", 200<<10))
	s.Raw(`{"type":"unheard-of","message":7,"timestamp":[]}` + "\n" + `{"type":"user","mess` + "\n")
	s.Raw(strings.Repeat("[", 300) + strings.Repeat("]", 300) + "\n")
	s.Raw(`{"type":"user","message":{"content":"` + strings.Repeat("x", jsonl.MaxLine) + `"}}` + "\n")
	s.Raw("{\"type\":\"user\",\"isMeta\":\"no\",\"message\":{\"content\":\"caf\xe9 \\ud800\"}}\n")
	s.Raw(`{"type":"user","message":{"content":"no final newline"}}`)

	r := clienttest.Read(t, s.Path)
	var turns []string
	for _, step := range r.Steps() {
		turns = append(turns, fmt.Sprintf("%.8s", step.Text))
	}
	if want := []string{"first xx", "caf\uFFFD \uFFFD", "no final"}; !slices.Equal(turns, want) {
		t.Errorf("turns %q, want %q", turns, want)
	}
	for i, want := range []string{":6: skipped a line nested", ":7: skipped a line longer than 64 MiB", ":5: skipped 1 line of broken JSON"} {
		if len(r.Warnings) != 3 || !strings.Contains(r.Warnings[i], want) {
			t.Fatalf("warnings %q, want %q", r.Warnings, want)
		}
	}
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("one").Say("ok")
	first := clienttest.Read(t, s.Path)
	s.User("two")
	second, err := agent.Read(t.Context(), first.Session, first.Steps(), nil)
	if changed := second.Changed(); err != nil || len(changed) != 1 || changed[0].Text != "two" {
		t.Fatalf("changed %+v, error %v", changed, err)
	}

	_ = os.Remove(s.Path)
	s.User("rewritten, and longer than it was before " + strings.Repeat("x", 1000))
	third, err := agent.Read(t.Context(), second.Session, second.Steps(), nil)
	if err != nil || len(third.Steps()) != 1 {
		t.Fatalf("after a rewrite: %+v, error %v", third.Steps(), err)
	}
}

func TestUnrecognizedFiles(t *testing.T) {
	for content, want := range map[string]string{
		"":                                     "it is empty",
		"\x7fELF\x00\x01":                      "binary file",
		"\xff\xfe{\x00":                        "UTF-16",
		"# Notes\n":                            "none of its lines",
		`{"messages":[{"role":"user"}]}`:       "JSON document in no known format",
		`{"type":"summary"}`:                   "none of its lines",
		`{"type":"user","content":[]}`:         "none of its lines",
		`{"role":"user","message":{"a":1}}`:    "none of its lines",
		`{"type":"message","message":{"a":1}}`: "none of its lines",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := agent.Identify(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", content, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	seeds := []*transcript{agenttest.Aider(f, f.TempDir(), clienttest.Morning), agenttest.Copilot(f, f.TempDir(), clienttest.Project).Call("q", "sql", object{
		"query": "INSERT INTO todos (id, title) VALUES ('a', 'A'); UPDATE todos SET status = 'done' WHERE id NOT IN ('a') OR status = 'x'",
	})}
	for _, start := range starters {
		seeds = append(seeds, start(f, f.TempDir(), clienttest.Project))
	}
	for _, s := range seeds {
		s.User("go with option 2").Run("cd a && go test ./... | tail", 1, "--- FAIL: X").Edit("a.go").
			Say("Which?").Limit()
		if s != seeds[0] {
			s.Call("c", "exec", "tools.exec_command({cmd:'ls'})").Result("c", "done", false, nil)
		}
		data, _ := os.ReadFile(s.Path)
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, c := range agent.Clients() {
			if c.Format == nil {
				continue
			}
			rec := trail.NewRecorder(&trail.Session{}, nil)
			for line := range strings.Lines(content) {
				c.Format.Read(rec, []byte(line))
			}
			if journal, ok := c.Format.(spec.Journal); ok {
				for _, record := range slices.Concat(journal.Split([]byte(content))...) {
					c.Format.Read(rec, record)
				}
			}
			if got := clienttest.Facts(agent.Reading{Recorder: rec}); strings.ContainsRune(got, 0x1b) {
				t.Fatalf("an escape in %q", got)
			}
		}
	})
}
