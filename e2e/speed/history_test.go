package speed

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

var pastSizes = []int{100, 1000}

// pastQuestion has common words, middling ones and the names of two parts of the project.
var pastQuestion = fmt.Sprintf("why is the %s slow when the %s cache has a large batch", invented(20), invented(45))

func newPast(b *testing.B, sessions int) site {
	return newSite(b, fmt.Sprint("past-", sessions), func(s site) { s.fillPast(sessions) })
}

func (s site) storeDir() string { return filepath.Join(s.dir, ".git", "baton") }

func (s site) searchPast(int) *exec.Cmd { return s.command("", "baton", "search", pastQuestion) }

// firstReading is a search in a project that baton has never seen.
func (s site) firstReading(round int) *exec.Cmd {
	s.must(os.RemoveAll(s.storeDir()))
	return s.searchPast(round)
}

func BenchmarkFirstReading(b *testing.B) {
	for _, sessions := range pastSizes {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			s := newPast(b, sessions)
			s.against(s.firstReading, "decode", s.decoding(s.home))
			s.expect(s.searchPast(0), invented(20))
			s.ReportMetric(s.size(s.home)/1e6, "MB-read")
			s.ReportMetric(100*s.size(s.storeDir())/s.size(s.home), "%-stored")
		})
	}
}

// BenchmarkHistory times the everyday commands after the first reading. Each begins with the store as that left
// it. Growth is a command's multiple of the yardstick, divided by the same with the fewest sessions.
func BenchmarkHistory(b *testing.B) {
	first := map[string]multiple{}
	for _, sessions := range pastSizes {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			s, read := newPast(b, sessions), b.TempDir()
			s.time(s.firstReading(0))
			s.must(os.CopyFS(read, os.DirFS(s.storeDir())))
			for _, op := range pastOperations {
				b.Run(op.name, func(b *testing.B) {
					s := site{b, s.home, s.dir}
					s.must(os.RemoveAll(s.storeDir()))
					s.must(os.CopyFS(s.storeDir(), os.DirFS(read)))
					s.expect(op.command(s, 0), op.prints)
					times := s.against(func(round int) *exec.Cmd { return op.command(s, round) }, "git", s.gitStatus)
					base, known := first[op.name]
					if !known {
						first[op.name] = times
						return
					}
					s.ReportMetric(times.wall/base.wall, "growth")
					s.ReportMetric(times.cpu/base.cpu, "cpu-growth")
				})
			}
		})
	}
}

// The words with which baton begins what it recalls for a prompt, and the standing rules in a brief.
const (
	recalled      = "from earlier work here"
	standingRules = "## Standing rules"
)

var pastOperations = []struct {
	name    string
	prints  string // shows that it had real work to do
	command func(s site, round int) *exec.Cmd
}{
	{"start", standingRules, func(s site, _ int) *exec.Cmd { return s.hook(s.newSession(), "SessionStart", "") }},
	{"first-prompt", recalled, func(s site, _ int) *exec.Cmd { // which also gives the session a task
		session := s.newSession()
		s.time(s.hook(session, "SessionStart", ""))
		return s.hook(session, "UserPromptSubmit", pastPrompt)
	}},
	{"prompt", recalled, func(s site, _ int) *exec.Cmd { // in a new session, since none is told a thing twice
		const earlier = "Tidy the README"
		session := s.newSession()
		s.time(s.hook(session, "SessionStart", ""))
		s.time(s.hook(session, "UserPromptSubmit", earlier))
		session.User(earlier).Edit("README").Say("It is tidy.")
		s.time(s.hook(session, "Stop", ""))
		return s.hook(session, "UserPromptSubmit", pastPrompt)
	}},
	{"search", invented(20), site.searchPast},
	{"sessions", "codex", func(s site, _ int) *exec.Cmd { return s.command("", "baton", "sessions") }},
	{"pass", standingRules, func(s site, _ int) *exec.Cmd { return s.command("", "baton", "pass") }},
}

// pastPrompt names the same two parts, on which earlier sessions have left wishes and lessons.
var pastPrompt = fmt.Sprintf("Make the %s use the %s for a large batch, and add a test of the timeout",
	invented(20), invented(45))

// newSession returns a session whose transcript is gone after the benchmark.
func (s site) newSession() *agenttest.Transcript {
	session := agenttest.Claude(s, s.home, s.dir)
	s.Cleanup(func() { _ = os.Remove(session.Path) })
	return session
}

func (s site) hook(session *agenttest.Transcript, event, prompt string) *exec.Cmd {
	const payload = `{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q,"source":"startup","prompt":%q}`
	return s.command(fmt.Sprintf(payload, session.ID, session.Path, s.dir, event, prompt), "baton", "hook", "claude", event)
}

// expect runs a command, which must print some text.
func (s site) expect(cmd *exec.Cmd, text string) {
	s.Helper()
	out, err := cmd.Output()
	if err != nil || !strings.Contains(string(out), text) {
		s.Fatalf("%v does not print %q: error %v\n%s", cmd.Args, text, err, out)
	}
}

// size returns the bytes of the files in a folder.
func (s site) size(dir string) (sum float64) {
	s.must(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sum += float64(info.Size())
		}
		return err
	}))
	return sum
}
