package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

const project = "/work/shop"

func read(t testing.TB, path string) agent.Reading {
	t.Helper()
	s, err := agent.Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := agent.Read(t.Context(), &s, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// facts returns the digest of a reading, one fact a line.
func facts(r agent.Reading) string {
	steps := slices.Clone(r.Steps())
	for i := range steps {
		steps[i].Session = r.Session
	}
	d := infer.From(steps, project)
	var lines []string
	fact := func(parts ...string) {
		lines = append(lines, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " | "))
	}
	for _, q := range d.Exchanges {
		fact(string(q.Progress), q.Request.Text, q.Context, q.Request.Source)
	}
	if d.Stop != nil {
		fact("stop", string(d.Stop.Outcome))
	}
	if d.Waiting.Text != "" {
		fact("waiting", d.Waiting.Text)
	}
	if d.Plan != nil {
		fact("plan", d.Plan.Text, string(d.Plan.Outcome))
	}
	for _, run := range slices.Concat(d.Failing, d.Passing, d.Unclear) {
		fact(string(run.Outcome), run.Text, run.Source)
	}
	for _, s := range d.InFlight {
		fact("no result", s.Text)
	}
	for _, act := range d.Acts {
		fact(map[bool]string{true: "done", false: "outcome unknown"}[act.Done], act.What, act.URL)
	}
	for _, s := range slices.Concat(d.Background, d.Subagents) {
		fact(string(s.Kind), s.Text, string(s.Outcome), s.Output)
	}
	for _, todo := range d.Todos {
		fact("todo", todo.Text)
	}
	for _, list := range []struct {
		name  string
		paths []string
	}{{"edited", d.Edited}, {"removed", d.Removed}, {"outside", d.Outside}} {
		if len(list.paths) > 0 {
			fact(list.name, strings.Join(list.paths, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// A trap is something in a transcript that would mislead a naive reader.
type trap struct {
	name  string
	write func(*transcript)
	want  string
}

// testTraps reads each transcript whole, and then in pieces.
func testTraps(t *testing.T, start func(t *testing.T) *transcript, traps []trap) {
	for _, tt := range traps {
		t.Run(tt.name, func(t *testing.T) {
			s := start(t)
			tt.write(s)
			whole := read(t, s.Path)
			if got, want := facts(whole), strings.ReplaceAll(strings.TrimSpace(tt.want), "\t", ""); got != want || len(whole.Warnings) > 0 {
				t.Fatalf("got\n%s\nwant\n%s\nwarnings: %v", got, want, whole.Warnings)
			}
			checkPieces(t, s)
		})
	}
}

// checkPieces reads a transcript as it grows by a few bytes at a time, which must
// give the very same steps as reading it whole.
func checkPieces(t *testing.T, s *transcript) {
	t.Helper()
	written := time.Now() // which is the time of an undated client's steps
	touch(t, s.Path, written)
	whole := read(t, s.Path)
	data, err := os.ReadFile(s.Path)
	if err != nil {
		t.Fatal(err)
	}
	session, steps := trail.Session{Client: whole.Session.Client, ID: whole.Session.ID, Path: s.Path}, []trail.Step(nil)
	_ = os.Remove(s.Path)
	for piece := range slices.Chunk(data, 97) {
		touch(t, s.Raw(string(piece)).Path, written)
		r, err := agent.Read(t.Context(), &session, steps, nil)
		if err != nil || len(r.Warnings) > 0 {
			t.Fatal(err, r.Warnings)
		}
		steps = r.Steps()
	}
	if !reflect.DeepEqual(steps, whole.Steps()) {
		t.Errorf("read in pieces:\n%+v\nread whole:\n%+v", steps, whole.Steps())
	}
}

func TestOddLines(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project)
	s.Raw("\uFEFF" + `{"type":"summary"}` + "\r\n\n").User("first " + strings.Repeat("x", 200<<10))
	s.Raw(`{"type":"unheard-of","message":7,"timestamp":[]}` + "\n" + `{"type":"user","mess` + "\n")
	s.Raw(strings.Repeat("[", 300) + strings.Repeat("]", 300) + "\n")
	s.Raw(`{"type":"user","message":{"content":"` + strings.Repeat("x", jsonl.MaxLine) + `"}}` + "\n")
	s.Raw("{\"type\":\"user\",\"isMeta\":\"no\",\"message\":{\"content\":\"caf\xe9 \\ud800\"}}\n")
	s.Raw(`{"type":"user","message":{"content":"no final newline"}}`)

	r := read(t, s.Path)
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
	s := agenttest.Claude(t, t.TempDir(), project).User("one").Say("ok")
	first := read(t, s.Path)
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
	seeds := []*transcript{agenttest.Aider(f, f.TempDir(), morning), agenttest.Copilot(f, f.TempDir(), project).Call("q", "sql", object{
		"query": "INSERT INTO todos (id, title) VALUES ('a', 'A'); UPDATE todos SET status = 'done' WHERE id NOT IN ('a') OR status = 'x'",
	})}
	for _, start := range starters {
		seeds = append(seeds, start(f, f.TempDir(), project))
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
			if journal, ok := c.Format.(agent.Journal); ok {
				for _, record := range slices.Concat(journal.Split([]byte(content))...) {
					c.Format.Read(rec, record)
				}
			}
			if got := facts(agent.Reading{Recorder: rec}); strings.ContainsRune(got, 0x1b) {
				t.Fatalf("an escape in %q", got)
			}
		}
	})
}
