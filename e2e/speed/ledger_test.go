package speed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// question has a common word, a middling one and a rare one.
var question = word(1) + " " + word(60) + " " + word(900)

// The first three ledgers have the same live entries.
var sizes = []struct {
	name         string
	live, closed int
}{{"1k", 1000, 0}, {"100k", 1000, 99_000}, {"1M", 1000, 999_000}, {"100k-live", 100_000, 0}}

func BenchmarkLedger(b *testing.B) {
	for _, size := range sizes {
		b.Run(size.name, func(b *testing.B) {
			s := newSite(b, size.name, func(s site) { s.fillLedger(size.live, size.closed) })
			for _, op := range s.operations() {
				b.Run(op.name, func(b *testing.B) {
					s := site{b, s.home, s.dir}
					s.against(op.command, "git", s.gitStatus)
				})
			}
		})
	}
}

type operation struct {
	name    string
	command contender
}

func (s site) operations() []operation {
	session := agenttest.Claude(s, s.home, s.dir).User("Make /orders fast")
	hook := func(event string) *exec.Cmd {
		return s.command(fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q,"source":"startup","tool_name":"Bash","tool_input":{"command":"go test ./orders"}}`,
			session.ID, session.Path, s.dir, event), "baton", "hook", "claude", event)
	}
	for i := range 400 { // more steps than a hook loads, as in most of any real session
		session.Run(fmt.Sprint("go test ./orders -run Case", i), 0, "ok")
	}
	s.run("", "baton", "task", "with-session")
	start := hook("SessionStart")
	start.Env = append(start.Env, "BATON_TASK=with-session")
	s.time(start)
	filled := s.filledTask()
	return []operation{
		{"before-tool", func(int) *exec.Cmd { return hook("PreToolUse") }},
		{"after-tool", func(int) *exec.Cmd { // which has a step to read and to save
			session.Run("go test ./orders", 0, "ok")
			return hook("PostToolUse")
		}},
		{"search", func(int) *exec.Cmd { return s.command("", "baton", "search", question) }},
		{"brief", func(int) *exec.Cmd { return s.command("", "baton", "brief", "--task", filled) }},
		{"brief-session", func(int) *exec.Cmd { return s.command("", "baton", "brief", "--task", "with-session") }},
		{"add", func(int) *exec.Cmd {
			return s.command("", "baton", "add", "note", fmt.Sprint("Seen at ", time.Now().UnixNano()))
		}},
	}
}

// filledTask returns the name of the task that has the goal and the todos, and no session.
func (s site) filledTask() string {
	out, err := s.command("", "baton", "log", "--kind", "goal", "--json").Output()
	var goals []struct{ Task string }
	s.must(cmp.Or(err, json.Unmarshal(out, &goals)))
	return goals[0].Task
}

// Each claim covers a folder of 500 files, and a fifth of them have gone stale.
func BenchmarkClaims(b *testing.B) {
	s := newSite(b, "claims", func(s site) {
		for i := range 50_000 {
			s.file(fmt.Sprintf("pkg%d/part%d/file%d.go", i/500, i/50%10, i), fmt.Sprint("package p // ", i))
		}
		s.commit()
		time.Sleep(1100 * time.Millisecond) // git reads again each file that is as new as its index
		s.run("", "git", "status")
		s.run("", "baton", "add", "goal", "Order history under 50 ms")
		for i := range 50 {
			s.run("", "baton", "run", "--claim", fmt.Sprint("Package ", i, " builds"), "--on", fmt.Sprint("pkg", i), "--", "git", "version")
		}
		for i := range 10 {
			s.file(fmt.Sprintf("pkg%d/part0/file%d.go", i, 500*i), "package p // changed")
		}
	})
	s.against(func(int) *exec.Cmd { return s.command("", "baton", "brief") }, "git", s.gitStatus)
}
