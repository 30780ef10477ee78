package hooks_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
)

// savedSteps returns what the store has of a session.
func savedSteps(s opstest.HookedSession) (steps []trail.Step) {
	s.Must(s.Ledger().Read(s.Context(), func(tx *txn.Tx) error {
		loaded, err := tx.LoadSession(tx.CallerSession().Key())
		steps = loaded.Steps
		return err
	}))
	return steps
}

// numbered returns the number, kind and text of each step.
func numbered(steps []trail.Step) (list []string) {
	for _, s := range steps {
		list = append(list, fmt.Sprint(s.Seq, " ", s.Kind, " ", s.Text))
	}
	return list
}

// isRewind reports whether a step is a rewind, or was one until its turns came back.
func isRewind(s trail.Step) bool { return s.Kind == trail.Rewind || s.Kind == trail.Void }

func withoutRewinds(steps []trail.Step) []string {
	return numbered(slices.DeleteFunc(slices.Clone(steps), isRewind))
}

// stop runs the hook at the end of a turn, until it has read the whole transcript.
func stop(s opstest.HookedSession) {
	for range 5 {
		s.On(hooks.OnStop)
	}
}

func TestSavedStepsOutlastEveryRewrite(t *testing.T) {
	type lines = [][]byte
	for client, start := range map[string]func(testing.TB, string, string) *agenttest.Transcript{
		"claude":  agenttest.Claude,
		"codex":   func(t testing.TB, home, dir string) *agenttest.Transcript { return agenttest.Codex(t, home, dir, nil) },
		"gemini":  agenttest.Gemini,
		"copilot": agenttest.Copilot,
		"vscode":  agenttest.VSCode,
		"cursor":  agenttest.Cursor,
		"pi":      agenttest.Pi,
	} {
		t.Run(client, func(t *testing.T) {
			p := opstest.NewProject(t)
			s := opstest.HookedSession{Project: p, Transcript: start(t, p.Home, p.Dir), Client: client}
			var ends []int // the number of lines after each exchange
			read := func() lines { return slices.Collect(bytes.Lines(opstest.Must(os.ReadFile(s.Path)))) }
			for i := range 5 {
				s.User(fmt.Sprint("request ", i)).Run(fmt.Sprint("make t", i), 0, "ok").Say(fmt.Sprint("done ", i))
				ends = append(ends, len(read()))
			}
			stop(s)
			whole := read()
			for i, rewritten := range []lines{
				slices.Concat(whole[:ends[0]], whole[ends[2]:]),
				whole[ends[1]:],
				nil,
				whole,
				whole[:ends[1]],
				{bytes.ReplaceAll(slices.Concat(whole...), []byte("}\n"), []byte(" }\r\n"))},
			} {
				want := savedSteps(s)
				before := withoutRewinds(want)
				p.Must(os.WriteFile(s.Path, slices.Concat(rewritten...), 0o600))
				if i%2 == 0 {
					stop(s)
				}
				turn := fmt.Sprint("after rewrite ", i)
				s.User(turn)
				stop(s)
				saved := savedSteps(s)
				added := slices.DeleteFunc(slices.Clone(saved[len(want):]), isRewind)
				if !slices.Equal(withoutRewinds(saved[:len(want)]), before) || len(added) != 1 || added[0].Text != turn {
					t.Fatalf("rewrite %d: saved\n%q\nwant one turn after\n%q", i, numbered(saved), before)
				}
			}
		})
	}
}

func TestAHookMatchesARewriteWithStepsThatItDoesNotLoad(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.User("Never touch the payment path")
	head := len(opstest.Must(os.ReadFile(s.Path)))
	for i := range 2 * txn.RecentSteps {
		s.Edit(fmt.Sprint(i, ".go"))
	}
	stop(s)
	want := append(numbered(savedSteps(s)), fmt.Sprint(2*txn.RecentSteps+2, " turn now the docs"))
	p.Must(os.WriteFile(s.Path, opstest.Must(os.ReadFile(s.Path))[head:], 0o600))
	s.User("now the docs")
	stop(s)
	if got := numbered(savedSteps(s)); !slices.Equal(got, want) {
		t.Errorf("%d steps are saved, want %d", len(got), len(want))
	}
	p.Expect(s.On(hooks.OnCompacted), "Never touch the payment path", "now the docs")
}

func TestAMovedTranscriptIsFollowed(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.HookedClaude()
	s.User("first")
	stop(s)
	copyTo := func(folder string) (old string) {
		old, s.Path = s.Path, filepath.Join(filepath.Dir(s.Path), "..", folder, filepath.Base(s.Path))
		s.Raw(string(opstest.Must(os.ReadFile(old))))
		return old
	}
	stale := copyTo("copied")
	s.User("second")
	stop(s)
	p.Must(os.Remove(stale))
	p.Must(os.Remove(copyTo("moved")))
	s.User("third")
	p.Must(p.Person().Ingest(t.Context(), trail.Session{Client: "claude", ID: s.ID}, nil))
	if got := numbered(savedSteps(s)); !slices.Equal(got, []string{"1 turn first", "2 turn second", "3 turn third"}) {
		t.Errorf("saved %q", got)
	}
}

func TestWhatIsUndoneInADatabaseIsNotTheUsersWord(t *testing.T) {
	p := opstest.NewProject(t)
	db := agenttest.Opencode(t, p.Home, p.Dir, "")
	s := opstest.HookedSession{Project: p, Transcript: &agenttest.Transcript{ID: db.ID}, Client: "opencode"}
	expect := func(phrases ...string) {
		t.Helper()
		time.Sleep(2 * time.Millisecond) // the database counts milliseconds
		stop(s)
		p.Expect(fmt.Sprint(numbered(infer.Kept(savedSteps(s)))), phrases...)
	}
	revert := func(id string) { db.Exec(`UPDATE session SET revert = ?`, agenttest.Object{"messageID": id}) }
	first := db.User("add a cache").LastMessage
	second := db.Say("Which one?").User("use redis").LastMessage
	db.Run("make redis", 0, "ok").Say("Done.")
	expect("1 turn add a cache", "3 turn use redis")
	revert(first)
	expect("!turn", "4 command make redis")
	db.Exec(`UPDATE session SET revert = NULL`)
	expect("1 turn add a cache", "3 turn use redis")
	db.Exec(`DELETE FROM message WHERE id >= ?`, second).User("use memcached").Say("Done too.")
	expect("1 turn add a cache", "!use redis", "4 command make redis", "use memcached")
	db.Exec(`DELETE FROM message`)
	expect("1 turn add a cache", "use memcached")
	db.User("and the docs")
	expect("1 turn add a cache", "!use redis", "use memcached", "and the docs")
}

func TestTurnsCutFromALogAreTakenBackIfThatIsHowItsClientRewinds(t *testing.T) {
	p := opstest.NewProject(t)
	copilot := opstest.HookedSession{Project: p, Transcript: agenttest.Copilot(t, p.Home, p.Dir), Client: "copilot"}
	for want, s := range map[string]opstest.HookedSession{"use redis": p.HookedClaude(), "!use redis": copilot} {
		s.User("add a cache").Say("Which one?")
		kept := opstest.Must(os.ReadFile(s.Path))
		s.User("use redis").Run("make redis", 0, "ok").Say("Done.")
		stop(s)
		p.Must(os.WriteFile(s.Path, kept, 0o600))
		s.User("use memcached")
		stop(s)
		p.Expect(fmt.Sprint(numbered(infer.Kept(savedSteps(s)))), "add a cache", want, "make redis", "use memcached")
	}
}

func TestASubagentsRewrittenTranscriptIsReadAgain(t *testing.T) {
	p := opstest.NewProject(t)
	s, sub := p.HookedClaude(), p.Claude()
	s.User("go").Call("a", "Agent", agenttest.Object{"description": "Fix"})
	sub.Path = filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents", "agent-x.jsonl")
	sub.Run("make one", 0, "ok").Run("make two", 0, "ok")
	stop(s)
	want := append(numbered(savedSteps(s)), "5 command make three")
	p.Must(os.Remove(sub.Path))
	sub.Run("make three", 0, "ok")
	stop(s)
	if got := numbered(savedSteps(s)); !slices.Equal(got, want) {
		t.Errorf("saved %q, want %q", got, want)
	}
}
