//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A clientScreen is what a client shows at the points where a person waits for it.
type clientScreen struct {
	ready   string // it takes a prompt
	ended   string // a turn is over
	forked  string
	planned string // it is in plan mode
}

var (
	claudeScreen = clientScreen{ready: "shift+tab to cycle", ended: "· done", forked: "Branched", planned: "plan mode on"}
	codexScreen  = clientScreen{ready: "? for shortcuts", ended: "Worked for", forked: "Fork created", planned: "for Plan mode"}
)

// A seat is a person's place at Claude Code or Codex, on a terminal.
type seat struct {
	*terminal
	w      *world
	client string
	texts  clientScreen
}

// newSharedShop is a shop in which Claude Code and Codex both run baton's hooks.
func newSharedShop(t *testing.T) *world {
	t.Helper()
	w := newHookedShop(t, "claude", "codex")
	approveCodexHooks(w)
	// Claude Code's default mode needs a check that only its maker's server can do.
	// And it offers to clear the context after a plan only if asked to.
	w.write(filepath.Join(w.repo, ".claude/settings.local.json"), encode(object{
		"enabledMcpjsonServers":        []string{"baton"},
		"permissions":                  object{"defaultMode": "acceptEdits"},
		"showClearContextOnPlanAccept": true,
	}))
	return w
}

// sit starts a client with no arguments, and with variables given as NAME=value.
func sit(w *world, client string, variables ...string) *seat {
	w.t.Helper()
	return sitWith(w, client, append(variables, client)...)
}

// sitWith starts a client by a command line for env.
func sitWith(w *world, client string, commandLine ...string) *seat {
	w.t.Helper()
	s := &seat{terminal: w.open("env", commandLine...), w: w, client: client, texts: claudeScreen}
	if client == "codex" {
		s.texts = codexScreen
	}
	s.expect(s.texts.ready)
	return s
}

// other returns the client that s is not at.
func (s *seat) other() string {
	if s.client == "codex" {
		return "claude"
	}
	return "codex"
}

// turn enters a prompt, to which the model gives replies and then an answer. It returns
// the model's requests once the turn has ended.
func (s *seat) turn(prompt string, replies ...reply) []request {
	s.t.Helper()
	return s.turnBy(func() { s.say(prompt) }, replies...)
}

// turnBy is turn for one that begins in another way.
func (s *seat) turnBy(begin func(), replies ...reply) []request {
	s.t.Helper()
	answer := fmt.Sprintf("That is all for now (%d).", s.model.count())
	s.model.script(append(slices.Clone(replies), reply{text: answer})...)
	begin()
	// The sign may stand before the answer or after it, but not beyond a prompt.
	said, sign := regexp.QuoteMeta(answer), s.texts.ended
	ended := regexp.MustCompile(said + "[^❯›]*" + sign + "|" + sign + "[^❯›]*" + said)
	s.await("the end of the turn", func() bool { return ended.MatchString(s.shown()) })
	return s.model.received()
}

// attempt has the agent take a prompt, edit a file in dir and run a test that fails.
func (s *seat) attempt(prompt, dir string) {
	s.t.Helper()
	path := filepath.Join(dir, editedFile)
	edits := []reply{
		{tool: "Read", input: object{"file_path": path}},
		{tool: "Edit", input: object{"file_path": path, "old_string": "0.1", "new_string": "0.2"}},
	}
	if s.client == "codex" {
		edits = []reply{{tool: "apply_patch", input: ratePatch}}
	}
	requests := s.turn(prompt, append(edits, drivers()[s.client].shell(testCommand))...)
	source, err := os.ReadFile(path)
	s.w.must(err)
	results := last(requests).text("tool")
	if !strings.Contains(string(source), "rate = 0.2") || !strings.Contains(results, "fail 1") {
		s.t.Fatalf("the client did not edit the file and run the failing test; its tools said:\n%s", results)
	}
}

// command enters one of the client's own commands, and takes the first choice of any question
// that it asks, until done.
func (s *seat) command(line string, done func() bool) {
	s.t.Helper()
	s.paste(line)
	s.pressUntil("\r", "the end of "+line, done)
}

func (s *seat) clear() {
	s.t.Helper()
	s.command("/clear", func() bool {
		shown := s.shown()
		return !strings.Contains(shown, s.texts.ended) && strings.Contains(shown, s.texts.ready)
	})
}

func (s *seat) fork() {
	s.t.Helper()
	s.command(map[string]string{"claude": "/branch", "codex": "/fork"}[s.client], s.shows(s.texts.forked))
}

// rewind takes back the last prompt, and leaves the files as they are.
func (s *seat) rewind(prompt string) {
	s.t.Helper()
	if s.client == "codex" {
		s.press("\x1b")
		s.expect("esc again")
		s.press("\x1b")
		s.expect("↵ rewind")
		s.press("\r")
		s.expect("Conversation reverted")
	} else {
		s.paste("/rewind")
		s.press("\r")
		s.expect("❯ (current)")
		s.press("\x1b[A")
		s.expect("❯ " + prompt)
		s.press("\r")
		s.expect("1. Restore conversation")
		s.press("\r")
	}
	// The prompt comes back to be edited, between two rules.
	editing := regexp.MustCompile(`─\n[❯›].` + regexp.QuoteMeta(prompt) + `\n─`)
	s.await("the prompt to come back", func() bool { return editing.MatchString(s.shown()) })
	s.pressUntil("\x15", "an empty prompt", func() bool { return !editing.MatchString(s.shown()) })
}

var claudePlanFile = regexp.MustCompile(`/\S+/\.claude/plans/[\w-]+\.md`)

// planAndClear has the agent make a plan in plan mode, and approves it with "clear context".
// It returns the requests of the session that follows, in which the model gives replies.
func (s *seat) planAndClear(prompt, plan string, replies ...reply) []request {
	s.t.Helper()
	s.command("/plan", s.shows(s.texts.planned))
	if s.client == "codex" {
		s.model.script(reply{text: "<proposed_plan>\n" + plan + "\n</proposed_plan>"})
		s.say(prompt)
		s.expect("2. Yes, clear context")
		return s.turnBy(func() { s.press("2") }, replies...)
	}
	file := claudePlanFile.FindString(last(s.turn(prompt)).text())
	s.model.script(drivers()["claude"].write(file, plan), reply{tool: "ExitPlanMode", input: object{}})
	s.say("Write the plan down.")
	s.expect("1. Yes, clear context")
	approve := func() { s.pressUntil("\r", "the new session", func() bool { return len(s.model.received()) > 0 }) }
	return s.turnBy(approve, replies...)
}

// enterWorktree goes on with the conversation in a new worktree, and returns its path.
func (s *seat) enterWorktree() string {
	s.t.Helper()
	if s.client == "codex" {
		s.paste("/fork")
		s.press("\r")
		s.expect("2. Create new Git worktree")
		s.press("2")
		s.expect("Working directory changed")
	} else {
		s.turn("Do it in a worktree.", reply{tool: "EnterWorktree", input: object{"name": "tax"}})
	}
	list, err := s.w.try("git", "worktree", "list", "--porcelain")
	s.w.must(err)
	_, rest, found := strings.Cut(list, "\nworktree ")
	if !found {
		s.fail("no worktree was made")
	}
	path, _, _ := strings.Cut(rest, "\n")
	return path
}

// leaveWorktree ends a session that is in a worktree, and keeps the worktree.
func (s *seat) leaveWorktree() {
	s.t.Helper()
	if s.client == "codex" {
		s.quit()
		return
	}
	s.command("/exit", func() bool { return !s.running() })
}
