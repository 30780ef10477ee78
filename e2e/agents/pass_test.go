//go:build agents

package agents

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	heading      = "# Handoff:"
	secondPrompt = "Also print the tax on its own line of the receipt."
)

var (
	briefStart     = regexp.MustCompile(`(?m)^# Handoff: .+ \(baton:[0-9a-f]{8,}\)$`)
	failingCommand = regexp.MustCompile(`(?i)fail.*` + regexp.QuoteMeta(testCommand))
)

func TestPassFromClaudeToCodexAndBack(t *testing.T) {
	w := newShop(t)
	claudeHitsItsLimit(w, firstPrompt)

	codex, req := pass(w, "codex")
	wantTaskState(t, req)
	instruct(w, codex, secondPrompt)
	codex.quit()

	claude, req := pass(w, "claude")
	wantTaskState(t, req)
	for _, once := range []string{firstPrompt, secondPrompt, heading} {
		wantCount(t, "Claude Code's first request", req.text("user"), once, 1)
	}
	if said := req.text("assistant"); said != "" {
		t.Errorf("want a new session, got one in which the model has said:\n%s", said)
	}
	claude.quit()
}

func TestPassResumesTheAgentsOwnSession(t *testing.T) {
	for _, tc := range []struct {
		first, second string
		work          func(*world, string)
	}{
		{"claude", "codex", claudeHitsItsLimit},
		{"codex", "claude", codexGivesUp},
	} {
		t.Run(tc.first, func(t *testing.T) {
			w := newShop(t)
			tc.work(w, firstPrompt)

			second, req := pass(w, tc.second)
			wantTaskState(t, req)
			instruct(w, second, secondPrompt)
			second.quit()

			first, req := pass(w, tc.first, "--resume")
			wantCount(t, "the model's side of the history", req.text("assistant"), firstRemark, 1)
			wantCount(t, "the user's side of the history", req.text("user"), firstPrompt, 1)
			news := req.lastFromUser()
			wantCount(t, "the new message", news, heading, 1)
			wantCount(t, "the new message", news, secondPrompt, 1)
			for _, known := range []string{constraint, firstRemark, lastRemark} {
				wantCount(t, "the new message", news, known, 0)
			}
			first.quit()
		})
	}
}

func TestPassStartsOtherClients(t *testing.T) {
	for _, agent := range []string{"copilot", "gemini", "opencode", opencode2} {
		t.Run(agent, func(t *testing.T) {
			w := newShop(t)
			claudeHitsItsLimit(w, firstPrompt)

			client, req := pass(w, w.install(agent))
			wantTaskState(t, req)
			wantCount(t, "the first request", req.text("user"), heading, 1)
			client.quit()
		})
	}
}

// Some clients read @name in a prompt as an order to attach that file, and
// rewrite the words around it. In a brief it is only a quotation.
func TestPassKeepsMentionsAsText(t *testing.T) {
	const (
		mentions = "Write to billing@example.com and never open @salaries.txt for this."
		deadEnd  = "Look the rate up in @salaries.txt first"
		private  = "These figures are for no model."
	)
	for _, agent := range []string{"claude", "codex", "copilot", "gemini", "opencode", opencode2} {
		t.Run(agent, func(t *testing.T) {
			w := newShop(t)
			claudeHitsItsLimit(w, firstPrompt+" "+mentions)
			// Claude Code leaves quoted lines alone, so one mention has to be in a list.
			w.run("baton", "add", "dead-end", deadEnd, "--why", "it has no tax rates")
			// Written only now, so that it cannot arrive by way of the transcript.
			w.write(filepath.Join(w.repo, "salaries.txt"), private+"\n")

			client, req := pass(w, w.install(agent))
			// A backslash is the only escape there is, and clients pass it on.
			text := strings.ReplaceAll(req.lastFromUser(), `\@`, "@")
			wantCount(t, "the first request", text, mentions, 1)
			wantCount(t, "the first request", text, deadEnd, 1)
			if strings.Contains(req.text(), private) {
				t.Error("the client attached a file that the brief only mentions")
			}
			client.quit()
		})
	}
}

// pass runs `baton pass` on a terminal. It returns, with the client's first
// request, once the client shows the answer: no key is pressed on the way.
func pass(w *world, args ...string) (*terminal, request) {
	w.t.Helper()
	// An earlier answer may be on the screen too, quoted or as history.
	answer := "I have the brief for " + strings.Join(args, " ") + "."
	w.model.script(reply{text: answer})
	term := w.open("baton", append([]string{"pass"}, args...)...)
	term.expect(answer)
	return term, w.model.received()[0]
}

// instruct has the user give the running client one more turn.
func instruct(w *world, term *terminal, prompt string) {
	w.t.Helper()
	const answer = "Noted, that comes next."
	w.model.script(reply{text: answer})
	term.say(prompt)
	term.expect(answer)
}

// wantTaskState checks that req ends in a brief of the first agent's work.
func wantTaskState(t *testing.T, req request) {
	t.Helper()
	text := req.lastFromUser()
	start := briefStart.FindStringIndex(text)
	if start == nil {
		t.Fatalf("the request holds no brief:\n%s", text)
	}
	brief := text[start[0]:]
	for what, found := range map[string]bool{
		"the constraint, word for word": strings.Contains(brief, constraint),
		"the edited file":               strings.Contains(brief, editedFile),
		"the command, marked as failed": failingCommand.MatchString(brief),
	} {
		if !found {
			t.Errorf("the brief lacks %s:\n%s", what, brief)
		}
	}
}

func wantCount(t *testing.T, where, text, phrase string, want int) {
	t.Helper()
	if got := strings.Count(text, phrase); got != want {
		t.Errorf("%s has %q %d times, want %d:\n%s", where, phrase, got, want, text)
	}
}
