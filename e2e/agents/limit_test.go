//go:build agents

package agents

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const offerKey = "\x1d" // Ctrl-]

// acceptEdits stands in for Claude Code's default mode, which needs a check that only its maker's server can do.
func acceptEdits(w *world) {
	w.write(filepath.Join(w.repo, ".claude/settings.local.json"), encode(object{"permissions": object{"defaultMode": "acceptEdits"}}))
}

func TestStartGoesOnAtALimitAndComesBack(t *testing.T) {
	w := newShop(t) // with no baton init
	acceptEdits(w)
	term := w.open("baton", "start", "claude", "codex")
	term.expect(claudeScreen.ready)
	path := filepath.Join(w.repo, editedFile)
	w.model.script(
		reply{text: firstRemark, tool: "Read", input: object{"file_path": path}},
		reply{tool: "Edit", input: object{"file_path": path, "old_string": "0.1", "new_string": "0.2"}},
		reply{text: lastRemark, tool: "Bash", input: object{"command": testCommand}},
		reply{limited: true},
	)
	term.say(firstPrompt)
	term.expect("press Ctrl-] to go on with Codex. Claude Code is at its usage limit.")
	limited := term.shown()
	term.paste(secondPrompt) // and it is not sent

	const answer = "I have the brief."
	w.model.script(reply{text: answer})
	term.press(offerKey)
	term.expect(answer)
	drawPicture(t,
		frame{"$ baton start claude codex", linesOf(limited, firstPrompt[:20], "press Ctrl-]")},
		frame{"Ctrl-]  and Codex starts in the same terminal", linesOf(term.shown(), "# Handoff", "FAILING")})
	first := w.model.received()[0]
	wantTaskState(t, first)
	wantCount(t, "Codex's first request", first.text(), secondPrompt, 0)

	term.expect("to paste what you had not sent: " + secondPrompt)
	term.press(offerKey)
	term.expect("› " + secondPrompt)
	w.model.script(reply{limited: true})
	term.pressUntil("\r", "a request to the model", func() bool { return len(w.model.received()) > 0 })
	term.expect("to go back to Claude Code (its limit may still hold). Codex is at its usage limit.")

	const welcome = "I am back."
	w.model.script(reply{text: welcome})
	term.press(offerKey)
	term.expect(welcome)
	back := w.model.received()[0]
	wantCount(t, "the model's side of the history", back.text("assistant"), firstRemark, 1)
	wantCount(t, "the new message", back.lastFromUser(), secondPrompt, 1)
	term.quit()
}

func TestAClientSaysHowToGoOnAtALimit(t *testing.T) {
	for _, tc := range []struct {
		client string
		args   []string
		again  bool // the line comes with the next prompt
	}{
		{client: "claude", args: []string{"--"}, again: true},
		{client: "codex", args: []string{trustHooks, "--"}},
		{client: "copilot", args: []string{"-i"}},
		{client: "opencode", args: []string{"--prompt"}},
	} {
		t.Run(tc.client, func(t *testing.T) {
			t.Parallel()
			w := newHookedShop(t, tc.client)
			w.model.script(reply{limited: true, spent: true})
			// Under baton start, so that one run of each client also shows that its limit is noticed there.
			term := w.open("baton", slices.Concat([]string{"start", tc.client, "gemini", "--"}, tc.args, []string{firstPrompt})...)
			if tc.again {
				term.expect("429")
				term.await("the hook", func() bool {
					fired, _ := w.try("baton", "doctor")
					return regexp.MustCompile(`last fired:.*stop`).MatchString(fired)
				})
				term.say("Try again.")
			}
			line := regexp.MustCompile(`(?s)met a usage limit.*pass (claude|codex)`)
			term.await("the line to run", func() bool { return line.MatchString(term.shown()) })
			term.expect("press Ctrl-] to go on with Gemini CLI")
			term.await("the limit to be listed", func() bool {
				list, _ := w.try("baton", "sessions")
				return strings.Contains(list, "stopped at a limit")
			})
		})
	}
}
