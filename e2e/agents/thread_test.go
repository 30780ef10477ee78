//go:build agents

package agents

import (
	"html"
	"strings"
	"testing"
)

// These tests make a daily user's moves in Claude Code and Codex, on a terminal. After each,
// the first rule, the live request and the failing test must reach the model.

const (
	unrelatedPrompt = "Translate the shop's welcome page into French."
	thirdPrompt     = "Show the tax in the order confirmation as well."
	takenBack       = "Delete the whole payments folder."
)

func atEach(t *testing.T, test func(t *testing.T, w *world, client string)) {
	for _, client := range []string{"claude", "codex"} {
		t.Run(client, func(t *testing.T) { test(t, newSharedShop(t), client) })
	}
}

// wantThread checks that req has one brief, with the first rule, the failing test and
// each of phrases. It returns the brief.
func wantThread(t *testing.T, req request, phrases ...string) string {
	t.Helper()
	if n := strings.Count(req.text(), heading); n != 1 {
		t.Fatalf("the request holds %d briefs; it ends in:\n%s", n, req[max(len(req)-4, 0):].text())
	}
	brief := ""
	for _, m := range req {
		if _, rest, found := strings.Cut(m.text, heading); found {
			brief = html.UnescapeString(rest)
		}
	}
	for _, phrase := range append(phrases, constraint) {
		if !strings.Contains(brief, phrase) {
			t.Errorf("the brief lacks %q:\n%s", phrase, brief)
		}
	}
	if !failingCommand.MatchString(brief) {
		t.Errorf("the brief lacks the failing test:\n%s", brief)
	}
	return brief
}

// handOver leaves the client, and returns the first request of the other one after baton pass.
func (s *seat) handOver() request {
	s.t.Helper()
	s.quit()
	next, req := pass(s.w, s.other())
	next.quit()
	return req
}

func TestFiveSessionsOnABranch(t *testing.T) {
	atEach(t, func(t *testing.T, w *world, client string) {
		w.run("git", "switch", "--quiet", "--create", "raise-tax")
		s := sit(w, client)
		s.attempt(firstPrompt, w.repo)
		s.quit()

		live := firstPrompt
		for i, prompt := range []string{secondPrompt, thirdPrompt, "Put the tax in the invoice too.", "Log the tax."} {
			if i == 2 {
				client = s.other()
			}
			s = sit(w, client)
			wantThread(t, s.turn(prompt)[0], live)
			s.quit()
			live = prompt
		}
	})
}

func TestClearOnMain(t *testing.T) {
	atEach(t, func(t *testing.T, w *world, client string) {
		s := sit(w, client)
		s.attempt(firstPrompt, w.repo)
		s.turn(secondPrompt)

		s.clear()
		wantThread(t, s.turn("continue")[0], secondPrompt)

		s.clear()
		wantCount(t, "the request for unrelated work", s.turn(unrelatedPrompt)[0].text(), heading, 0)
		s.quit()

		// Two pieces of work are recent. With no terminal to ask on, baton takes the later one.
		brief, err := w.try("baton", "pass")
		w.must(err)
		wantCount(t, "the brief of unrelated work", brief, "> "+unrelatedPrompt, 1)
		for _, phrase := range []string{constraint, secondPrompt, testCommand} {
			wantCount(t, "the brief of unrelated work", brief, phrase, 0)
		}
	})
}

func TestAPlanThatClearsTheContext(t *testing.T) {
	const step = "Round each line of the cart before adding up."
	atEach(t, func(t *testing.T, w *world, client string) {
		s := sit(w, client)
		s.attempt(firstPrompt, w.repo)

		requests := s.planAndClear(secondPrompt, "# Plan\n\n1. "+step)
		if said := requests[0].text("assistant"); said != "" {
			t.Fatalf("the context was not cleared; the model has said:\n%s", said)
		}
		wantThread(t, requests[0], secondPrompt)
		wantThread(t, s.handOver(), secondPrompt, step)
	})
}

func TestARewindAndAFork(t *testing.T) {
	atEach(t, func(t *testing.T, w *world, client string) {
		s := sit(w, client)
		s.attempt(firstPrompt, w.repo)
		s.turn(takenBack)

		s.rewind(takenBack)
		wantCount(t, "the request after the rewind", s.turn(secondPrompt)[0].text(), takenBack, 0)

		s.fork()
		wantCount(t, "the request after the fork", s.turn(thirdPrompt)[0].text(), takenBack, 0)

		brief := wantThread(t, s.handOver(), secondPrompt, thirdPrompt)
		wantCount(t, "the brief", brief, takenBack, 0)
		wantCount(t, "the brief", brief, secondPrompt, 1)
	})
}

func TestAGoal(t *testing.T) {
	const goal = "Every receipt shows the tax in whole cents."
	atEach(t, func(t *testing.T, w *world, client string) {
		s := sit(w, client)
		s.attempt(firstPrompt, w.repo)

		// Both clients go on by themselves until the goal is met, so the user stops them.
		s.model.script(drivers()[client].shell("date"), reply{hang: true})
		s.say("/goal " + goal)
		s.await("the second request", func() bool { return len(s.model.received()) == 2 })
		s.press("\x1b")
		s.expect("nterrupted")

		brief := wantThread(t, s.handOver(), goal)
		for _, canned := range []string{"Stop hook", "codex_internal_context", "Continue working toward"} {
			wantCount(t, "the brief", brief, canned, 0)
		}
	})
}

func TestWorkThatMovesToAWorktree(t *testing.T) {
	atEach(t, func(t *testing.T, w *world, client string) {
		s := sit(w, client)
		s.turn(firstPrompt)
		tree := s.enterWorktree()
		s.attempt(secondPrompt, tree)
		s.leaveWorktree()

		next, req := pass(w, s.other()) // in the main checkout
		wantThread(t, req, secondPrompt)
		w.model.script(drivers()[s.other()].shell("cat "+editedFile), done)
		next.say(question)
		next.expect(done.text)
		wantCount(t, "the successor's cart", last(w.model.received()).text("tool"), "rate = 0.2", 1)
		next.quit()
	})
}
