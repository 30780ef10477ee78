package hooks_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/hooks"
)

func TestASlowGitDoesNotCostTheBrief(t *testing.T) {
	longtest.Only(t)
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("constraint", "Never touch the payment path"))
	p.Prove("The tests pass")
	// Git waits for this program, which leaves a sign if it outlives the hook.
	bin, pipe := t.TempDir(), filepath.Join(t.TempDir(), "pipe")
	p.Must(exec.Command("mkfifo", pipe).Run())
	script := fmt.Sprintf("#!/bin/sh\n(read line < %s)\nexit 1\n", pipe)
	p.Must(os.WriteFile(filepath.Join(bin, "monitor"), []byte(script), 0o700))
	p.Git("config", "core.fsmonitor", filepath.Join(bin, "monitor"))

	s := p.HookedClaude()
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	reply, err := hooks.Handle(ctx, s.Ledger(), hooks.Event{Kind: hooks.OnStart, Transcript: s.Path})
	p.Must(err)
	p.Expect(reply.Context, "Never touch the payment path", "(freshness unknown) finding", "git was slow",
		"!VERIFIED", "!STALE", "!nothing uncommitted")
	if writer, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_ = writer.Close()
		t.Error("a program that git started outlived the hook")
	}
}

func TestALargeFileIsReadOnlyIfAClaimDependsOnIt(t *testing.T) {
	p := opstest.NewProject(t)
	large := strings.Repeat("x", 5<<20)
	p.File("old.bin", large)
	p.Prove("The tests pass")
	brief := func() string { return opstest.Must(briefing.Current(t.Context(), p.Person(), briefing.Options{})).Text }
	p.Expect(brief(), "VERIFIED finding")
	p.File("old.bin", large+"y")
	p.Expect(brief(), "STALE finding", "Changed since: old.bin.")

	// From here on git cannot hash these files.
	p.File(".git/info/attributes", "*.bin filter=broken\n")
	p.Git("config", "filter.broken.clean", "exit 1")
	p.Git("config", "filter.broken.required", "true")
	p.Expect(brief(), "(freshness unknown) finding")
	p.File("new.bin", large)
	p.Expect(brief(), "STALE finding", "Changed since: new.bin.")
}

func TestEveryKindOfTheProjectsEntriesIsInEveryBrief(t *testing.T) {
	p := opstest.NewProject(t)
	p.Git("switch", "-qc", "orders")
	earlier := p.HookedClaude()
	earlier.On(hooks.OnStart)
	earlier.Now = time.Now().Add(-time.Hour)
	earlier.User("Make /orders fast").Edit("orders.go").Say("Half done.")
	earlier.On(hooks.OnPrompt)
	var texts []string
	for _, kind := range ledger.Authored() {
		d := opstest.Draft(string(kind), "The project's own "+string(kind))
		d.Project = true
		p.Add(p.Person(), d)
		texts = append(texts, d.Text)
	}
	current := func() string { return opstest.Must(briefing.Current(t.Context(), p.Person(), briefing.Options{})).Text }
	p.Expect(earlier.On(hooks.OnResume), texts...)
	p.Expect(earlier.On(hooks.OnCompacted), texts...)
	p.Expect(p.HookedClaude().On(hooks.OnStart), texts...)
	p.Expect(current(), texts...)
	p.Git("switch", "-q", "main")
	p.Expect(p.HookedClaude().On(hooks.OnStart), append(texts, "# Project notes")...)
	p.Expect(current(), texts...)
}

func TestLongRequestsLeaveRoomInAHooksBriefForWhatBinds(t *testing.T) {
	long := func(lines int, form string) string {
		var b strings.Builder
		for i := range lines {
			fmt.Fprintf(&b, form+"\n", i)
		}
		return b.String()
	}
	const rule = "%d. The page for this region must never list orders without totals, taxes and refunds."
	for name, write := range map[string]func(opstest.HookedSession){
		"one request": func(s opstest.HookedSession) { s.User(long(2000, rule)) },
		"wide letters": func(s opstest.HookedSession) {
			s.User(long(500, "%d. 各地域のページには注文の合計と税を必ず表示すること。"))
		},
		"a paste": func(s opstest.HookedSession) { s.User("Fix this:\n```\n" + long(2000, "error: line %d") + "```") },
		"many requests": func(s opstest.HookedSession) {
			for i := range 150 {
				s.User(fmt.Sprint("Part ", i, ":\n", long(5, rule))).Edit(fmt.Sprint(i, ".go"))
			}
		},
		"a plan": func(s opstest.HookedSession) {
			s.User("Plan it").Call("p", "ExitPlanMode", map[string]any{"plan": long(1000, rule)})
			s.Result("p", "User has approved your plan.", false, nil)
		},
		"a question": func(s opstest.HookedSession) { s.User(long(200, rule)).Say(long(200, "%d. Shall I do this?")) },
	} {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			p.Git("switch", "-qc", "regions")
			s := p.HookedClaude()
			write(s)
			s.On(hooks.OnPrompt)
			p.Add(p.Person(), opstest.Draft("constraint", "Leave the payment path alone"))
			p.Add(s.Ledger(), opstest.Draft("next", "Write the query for totals"))
			opstest.Must(effects.Begin(t.Context(), s.Ledger(), effects.Intent{Key: "refund-1"}))
			for _, brief := range []string{s.On(hooks.OnCompacted), p.HookedClaude().On(hooks.OnStart)} {
				p.Expect(brief, "Leave the payment path alone", "Write the query for totals", "refund-1", "!INCOMPLETE")
			}
		})
	}
}
