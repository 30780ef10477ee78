package hooks_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
)

// begin starts and prompts a session of Codex whose hooks have env.
func begin(p *opstest.Project, env ...string) opstest.HookedSession {
	s := hookedCodex(p)
	s.Env = env
	s.On(hooks.OnStart)
	s.User("Work on the shop")
	s.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: "Work on the shop"})
	return s
}

// wantTask checks whether what a command of session id records, with env, goes to the task.
func wantTask(p *opstest.Project, id, task string, want bool, env ...string) {
	p.Helper()
	command := p.Open(txn.Options{}, append(env, "CODEX_THREAD_ID="+id)...)
	if got := p.Add(command, opstest.Draft("next", "Go on after "+time.Now().String())).Task; (got == task) != want {
		p.Errorf("the entry went to the task %q; want %q: %v", got, task, want)
	}
}

// startDaemon makes a daemon seem to have started at a time, and returns the PATH of its children.
func startDaemon(p *opstest.Project, at time.Time) string {
	pidFile := filepath.Join(p.Home, ".codex/app-server-daemon/daemon.pid")
	p.Must(os.MkdirAll(filepath.Dir(pidFile), 0o700))
	p.Must(os.WriteFile(pidFile, []byte(`{"pid":43}`), 0o600))
	p.Must(os.Chtimes(pidFile, at, at))
	return pathWith(p, filepath.Join(p.Home, ".codex/packages/app-server-daemon/releases/1/codex-path"))
}

func pathWith(p *opstest.Project, dir string) string {
	return "PATH=" + dir + string(os.PathListSeparator) + p.Person().Env.Get("PATH")
}

const tax = "BATON_TASK=tax"

func TestADaemonsTaskCountsForItsFirstSession(t *testing.T) {
	p := opstest.NewProject(t)
	first, later := begin(p, tax), begin(p, tax)
	wantTask(p, first.ID, "tax", true)
	wantTask(p, later.ID, "tax", false)
	wantTask(p, first.ID, "tax", true, tax)
	wantTask(p, later.ID, "tax", false, tax)
	p.Expect(strings.Join(p.Notes, "\n"), "ignored BATON_TASK")

	// What the agent sets itself counts, in any number of sessions.
	wantTask(p, first.ID, "docs", true, "BATON_TASK=docs")
	wantTask(p, later.ID, "docs", true, "BATON_TASK=docs")
	later.Run("BATON_TASK=tax baton add next 'Go on'", 0, "")
	wantTask(p, later.ID, "tax", true, tax)
}

func TestADaemonsTaskWithNoHooks(t *testing.T) {
	p := opstest.NewProject(t)
	path := startDaemon(p, time.Now().Add(-time.Hour))
	wantTask(p, "first", "tax", true, tax, path)
	wantTask(p, "later", "tax", false, tax, path)
	wantTask(p, "first", "tax", true, tax, path)
}

func TestEachDaemonHasOneFirstSession(t *testing.T) {
	p, other := opstest.NewProject(t), opstest.NewProject(t)
	other.Home = p.Home
	path := startDaemon(p, time.Now().Add(-time.Hour))
	wantTask(p, begin(p, tax, path).ID, "tax", true)

	elsewhere := other.Open(txn.Options{Client: "codex", Session: "elsewhere"}, tax, path)
	if got := other.Add(elsewhere, opstest.Draft("next", "Go on")).Task; got == "tax" {
		t.Error("the task reached another project")
	}

	startDaemon(p, time.Now())
	wantTask(p, begin(p, tax, path).ID, "tax", true)
	wantTask(p, begin(p, tax, path).ID, "tax", false)
}

func TestATaskAlwaysCountsOutsideTheDaemon(t *testing.T) {
	p := opstest.NewProject(t)
	begin(p, tax, startDaemon(p, time.Now()))
	wantTask(p, begin(p, tax, pathWith(p, "/npm/codex/codex-path")).ID, "tax", true)

	headless := hookedCodex(p)
	headless.User("Work on the shop")
	rollout := strings.Replace(string(opstest.Must(os.ReadFile(headless.Path))), `"source":"cli"`, `"source":"exec"`, 1)
	p.Must(os.WriteFile(headless.Path, []byte(rollout), 0o600))
	headless.Env = []string{tax}
	headless.On(hooks.OnPrompt)
	wantTask(p, headless.ID, "tax", true)
}

// launchCodex runs baton pass with a Codex that only prints baton's variables.
func launchCodex(p *opstest.Project, opts handoff.PassOptions) *handoff.Handoff {
	bin := p.TempDir()
	script := "#!/bin/sh\necho \"[$BATON_TASK$BATON_HANDOFF]\"\n"
	p.Must(os.WriteFile(filepath.Join(bin, "codex"), []byte(script), 0o700))
	opts.To = "codex"
	h, err := handoff.Pass(p.Context(), p.Open(txn.Options{Terminal: true}, tax, pathWith(p, bin)), opts)
	p.Must(err)
	var out strings.Builder
	_, err = h.Run(p.Context(), nil, &out, io.Discard)
	p.Must(err)
	p.Expect(out.String(), "[]")
	return h
}

func TestAHandoffReachesADaemonsSessionByItsPromptAlone(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("decision", "Fix it in the query"))
	p.Claude().User("Make /orders fast, and leave payments/ alone").Limit()
	h := launchCodex(p, handoff.PassOptions{})

	next := hookedCodex(p)
	told := next.On(hooks.OnStart) + next.On(hooks.OnStart)
	told += next.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: h.Text}).Context
	p.Expect(told, "!Fix it")
	wantTask(p, next.ID, "tax", true)

	later := hookedCodex(p)
	later.Env = []string{"BATON_HANDOFF=" + h.Ref}
	p.Expect(later.On(hooks.OnStart), "# Project notes", "Fix it")
	wantTask(p, later.ID, "tax", false, later.Env...)
}

func TestALaunchThatWasGivenUpOnlyDelaysABrief(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("decision", "Fix it in the query"))
	p.Claude().User("Make /orders fast").Limit()
	launchCodex(p, handoff.PassOptions{})

	unrelated := hookedCodex(p)
	unrelated.On(hooks.OnStart)
	p.Expect(unrelated.At(hooks.Event{Kind: hooks.OnPrompt, Prompt: "Translate the welcome page"}).Context, "Fix it")
	wantTask(p, unrelated.ID, "tax", false)
}

func TestAResumedHandoffIsNotRepeatedByAHook(t *testing.T) {
	p := opstest.NewProject(t)
	own := begin(p, tax)
	own.Say("Done so far.")
	other := p.HookedClaude()
	other.Env = []string{tax}
	other.Now = time.Now().Add(time.Minute)
	other.User("Add an index too").Limit()
	other.On(hooks.OnStop)

	h := launchCodex(p, handoff.PassOptions{Resume: true})
	p.Expect(h.Text, "Add an index too")
	p.Expect(own.On(hooks.OnResume), "!Add an index too")
}
