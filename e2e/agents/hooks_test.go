//go:build agents

package agents

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	main3 = []string{"claude", "codex", "gemini"}
	all5  = []string{"claude", "codex", "gemini", "copilot", "opencode"}
	all6  = append(slices.Clone(all5), opencode2)
)

const (
	rule     = "Never touch the ledger of refunds."
	question = "What does the cart do?"
	// pause lets a client write its transcript, which Copilot does only after a delay.
	pause = "sleep 2"
)

var done = reply{text: "That is done."}

func each(t *testing.T, clients []string, test func(*testing.T, *world, driver)) {
	for _, name := range clients {
		t.Run(name, func(t *testing.T) { test(t, newHookedShop(t, name), drivers()[name]) })
	}
}

func TestAConstraintGoesInEveryDirection(t *testing.T) {
	for _, from := range main3 {
		for _, to := range slices.DeleteFunc(slices.Clone(main3), func(name string) bool { return name == from }) {
			t.Run(from+" to "+to, func(t *testing.T) {
				w := newHookedShop(t, from, to)
				drivers()[from].ask(w, firstPrompt, done)
				if to == "codex" {
					approveCodexHooks(w)
				}
				client, req := pass(w, to)
				client.quit()
				wantCount(t, "the brief", briefIn(t, req), constraint, 1)
				// The hook at the start does not brief it again.
				wantCount(t, "the first request", req.text(), heading, 1)
				wantCount(t, "the first request", req.text(), "# Project notes", 0)
			})
		}
	}
}

func TestARecordOverMCPWakesTheNextAgent(t *testing.T) {
	w := newHookedShop(t, all6...)
	var notes []string
	for _, name := range append(slices.Clone(all6), "claude") {
		d, note := drivers()[name], "Lesson "+string(rune('A'+len(notes)))+" comes from "+name
		// The first request may go out before the client has its MCP tools.
		requests := d.ask(w, question, slices.Concat([]reply{d.shell("sleep 1")}, d.record(object{"kind": "note", "text": note}), []reply{done})...)
		for _, earlier := range notes {
			wantCount(t, name+"'s first request", requests[0].text(), earlier, 1)
		}
		if result := last(requests).text("tool"); !strings.Contains(result, "recorded note") {
			t.Fatalf("%s could not record; its tools said:\n%s", name, result)
		}
		notes = append(notes, note)
	}
	if out, _ := w.try("baton", "doctor"); strings.Contains(out, "hook error") {
		t.Errorf("baton doctor says:\n%s", out)
	}
}

// compact has a session work until its client compacts it, and a little further.
func (d driver) compact(w *world, prompt string) request {
	w.t.Helper()
	filler, full := d.shell("awk 'BEGIN { for (i = 0; i < 900; i++) print i }'; "+pause), d.shell("date")
	full.tokens = d.full
	var requests []request
	if d.name == "gemini" { // it cuts its history only at a turn of the user's
		d.ask(w, prompt, filler, filler, done)
		requests = d.askAgain(w, "Go on.", full, d.shell("id"), done)
	} else {
		requests = d.ask(w, prompt, filler, full, d.shell("id"), done)
	}
	if text := last(requests).text(); !strings.Contains(text, summary) {
		w.t.Fatalf("%s did not compact:\n%s", d.name, last(requests).text("user"))
	}
	return last(requests)
}

func TestTheBriefIsBackAfterCompaction(t *testing.T) {
	each(t, all6, func(t *testing.T, w *world, d driver) {
		const other = "Translate the receipt. Never use machine translation."
		for _, own := range [][2]string{{firstPrompt, other}, {other, firstPrompt}} {
			req := d.compact(w, own[0])
			wantCount(t, "the brief", briefIn(t, req), own[0], 1)
			wantCount(t, "the brief", briefIn(t, req), own[1], 0)
			wantCount(t, "the brief", briefIn(t, req), "\nOpen request:\n", 1)
			wantCount(t, "the request", req.text(), heading, 1)
		}
	})
}

func TestAConstraintSurvivesACrashAndALimit(t *testing.T) {
	each(t, main3, func(t *testing.T, w *world, d driver) {
		const inFlight = "touch started && sleep 600"
		w.model.script(d.shell(inFlight))
		ctx, kill := context.WithCancel(t.Context())
		defer kill()
		cmd := w.command(ctx, d.name, slices.Concat(d.start, []string{firstPrompt})...)
		w.must(cmd.Start())
		if !eventually(func() bool { _, err := os.Stat(filepath.Join(w.repo, "started")); return err == nil }) {
			t.Fatal("the command never started")
		}
		time.Sleep(500 * time.Millisecond) // clients write their transcripts a moment later
		kill()
		_ = cmd.Wait()

		w.model.script(reply{limited: true})
		_, _ = w.try(d.name, slices.Concat(d.start, []string{rule})...) // it fails, in its own way
		woke := html.UnescapeString(w.model.received()[0].text())
		wantCount(t, "the first request after the crash", woke, "ended uncleanly", 1)
		wantCount(t, "the first request after the crash", woke, constraint, 1)
		wantCount(t, "the first request after the crash", woke, "NO RESULT for `"+inFlight, 1)

		woke = d.ask(w, question, done)[0].text()
		wantCount(t, "the first request after the limit", woke, "Its user had said: “"+rule, 1)
	})
}

func TestTheGuardSpeaksOnceAndHoldsARepeat(t *testing.T) {
	each(t, all6, func(t *testing.T, w *world, d driver) {
		const send = "mkdir ../sent"
		w.run("baton", "add", "constraint", rule, "--on", "payments")
		w.run("baton", "once", "mail", "--", "mkdir", "../sent")
		w.run("rm", "-r", "../sent")
		requests := d.ask(w, question, d.write(filepath.Join(w.repo, "receipt.js"), "a"), d.write(filepath.Join(w.repo, "payments/a.js"), "a"),
			d.write(filepath.Join(w.repo, "payments/b.js"), "b"), d.shell(send), done)
		for i, want := range []int{1, 1, 2, 2} { // it is in the brief too
			wantCount(t, fmt.Sprint("request ", i), requests[i].text(), rule, want)
		}
		if _, err := os.Stat(filepath.Join(w.repo, "../sent")); err == nil || !strings.Contains(last(requests).text(), "held back") {
			t.Errorf("the effect was repeated, or the model was not told why not:\n%s", last(requests).text("tool"))
		}
	})
}

// asPerson runs baton on a terminal, until it has printed want.
func (w *world) asPerson(want string, args ...string) {
	w.t.Helper()
	term := w.open("baton", args...)
	if !eventually(term.shows(want)) {
		term.fail("baton did not print " + want)
	}
}

func TestAHoldRefusesEdits(t *testing.T) {
	each(t, all6, func(t *testing.T, w *world, d driver) {
		w.asPerson("hooks refuse", "add", "constraint", rule, "--on", "generated", "--hold")
		held, free := filepath.Join(w.repo, "generated"), filepath.Join(w.repo, "receipt.js")
		write := d.write(filepath.Join(held, "a.js"), "a")
		requests := d.ask(w, question, write, write, d.shell("mkdir generated; echo a > generated/a.js"), d.write(free, "a"), done)
		if _, err := os.Stat(held); err == nil {
			t.Error("the held folder was written")
		}
		if _, err := os.Stat(free); err != nil {
			t.Errorf("another file was not: %v", err)
		}
		if told := last(requests).text(); strings.Count(told, "Only a person can lift") < 3 {
			t.Errorf("the model was not told each time:\n%s", last(requests).text("tool"))
		}
	})
}

func TestAHoldRefusesASubagent(t *testing.T) {
	w, d := newHookedShop(t, "claude"), drivers()["claude"]
	w.asPerson("hooks refuse", "add", "constraint", rule, "--on", "generated", "--hold")
	held := filepath.Join(w.repo, "generated/a.js")
	requests := d.ask(w, firstPrompt,
		reply{tool: "Agent", input: object{"description": "Look", "prompt": question, "subagent_type": "general-purpose", "run_in_background": false}},
		d.write(held, "a"), done, done)
	wantCount(t, "the subagent's second request", requests[2].text(), "Only a person can lift", 1)
	if _, err := os.Stat(held); err == nil {
		t.Error("the held file was written")
	}
}

func TestAFullContextIsToldOnce(t *testing.T) {
	each(t, []string{"claude", "codex"}, func(t *testing.T, w *world, d driver) {
		w.write(filepath.Join(w.repo, ".baton.toml"), "[rotation]\ncontext_percent = 20\n")
		step := d.shell("sleep 0.3")
		step.tokens = d.full / 3
		requests := d.ask(w, question, step, step, step, done)
		wantCount(t, "the last request", last(requests).text(), "of the context window is used", 1)
	})
}

func TestAPromptedTurnIsNotTheLastWords(t *testing.T) {
	each(t, []string{"claude", "codex", "gemini", "copilot"}, func(t *testing.T, w *world, d driver) {
		w.write(filepath.Join(w.repo, ".baton.toml"), "[hooks]\nask_at_stop = true\n")
		requests := d.ask(w, firstPrompt, d.shell("touch cart.js"), d.shell(pause), reply{text: "The rate is raised."}, reply{text: "Nothing to add."})
		if !strings.Contains(last(requests).text(), "Before you stop") {
			t.Fatal("the agent was not asked")
		}
		brief, err := w.try("baton", "pass")
		w.must(err)
		for phrase, want := range map[string]int{"The rate is raised.": 1, "Nothing to add.": 0, "Before you stop": 0} {
			wantCount(t, "the brief", brief, phrase, want)
		}
	})
}

func TestASubagentGetsTheRulesAndNothingPrivate(t *testing.T) {
	w := newHookedShop(t, "claude")
	w.run("baton", "add", "constraint", rule, "--project")
	w.run("baton", "add", "dead-end", "Ask the auditor directly", "--private")
	requests := drivers()["claude"].ask(w, firstPrompt,
		reply{tool: "Agent", input: object{"description": "Look", "prompt": question, "subagent_type": "general-purpose", "run_in_background": false}}, done, done)
	wantCount(t, "the main agent's request", requests[0].text(), "Ask the auditor", 1)
	for phrase, want := range map[string]int{rule: 1, "Ask the auditor": 0, question: 1} {
		wantCount(t, "the subagent's request", requests[1].text(), phrase, want)
	}
}

func TestAGeminiSubagentIsKnownByTheTrail(t *testing.T) {
	w, d := newHookedShop(t, "gemini"), drivers()["gemini"]
	w.run("baton", "add", "constraint", rule, "--project")
	w.run("baton", "add", "dead-end", "Ask the auditor directly", "--private", "--on", "payments")
	requests := d.ask(w, firstPrompt, reply{tool: "invoke_agent", input: object{"agent_name": "generalist", "prompt": question}},
		d.write(filepath.Join(w.repo, "payments/a.js"), "a"), reply{tool: "complete_task", input: object{"result": object{"response": "Fine."}}}, done)
	for phrase, want := range map[string]int{rule: 1, "Ask the auditor": 0} {
		wantCount(t, "the subagent's second request", requests[2].text(), phrase, want)
	}
}

func TestRunWorksInsideCodexsSandbox(t *testing.T) {
	w, d := newHookedShop(t, "codex"), drivers()["codex"]
	d.start = []string{"exec", trustHooks, "--sandbox", "workspace-write"}
	result := last(d.ask(w, question, d.shell(`baton run --claim "The cart loads" -- node cart.js`), done)).text("tool")
	if !strings.Contains(result, "queued") || !strings.Contains(result, "is verified") {
		t.Fatalf("the command said:\n%s", result)
	}
	// Codex's own hook has drained the spool.
	if left, _ := filepath.Glob(filepath.Join(w.repo, ".baton-spool/*.json")); len(left) > 0 {
		t.Errorf("these still wait: %q", left)
	}
	if out, err := w.try("baton", "log"); err != nil || !strings.Contains(out, "The cart loads (agent, verified") {
		t.Errorf("the ledger has:\n%s", out)
	}
}
