package ops_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// bytesRead returns how much this process reads while fn runs.
func bytesRead(p *opstest.Project, fn func()) int {
	sofar := func() (n int) {
		stats, err := os.ReadFile("/proc/self/io")
		p.Must(err)
		_, err = fmt.Sscanf(string(stats), "rchar: %d", &n)
		p.Must(err)
		return n
	}
	before := sofar()
	fn()
	return sofar() - before
}

// everyday returns how much each everyday operation reads of a ledger with so many closed todos.
func everyday(t *testing.T, closed int) map[string]int {
	p := opstest.NewProject(t)
	var history strings.Builder
	for i := range closed {
		fmt.Fprintf(&history, `{"id":"s-%d","title":"Tidy the catalogue","issue_type":"task","status":"closed"}`+"\n", i)
	}
	_, err := transfer.Import(t.Context(), p.Person(), strings.NewReader(history.String()), transfer.ImportOptions{})
	p.Must(err)
	time.Sleep(time.Second) // history is what came before the session

	ctx, me, s := t.Context(), p.Open(txn.Options{Terminal: true, Task: "slow-orders"}), p.HookedClaude()
	p.Add(me, opstest.Draft("goal", "Order history under 50 ms"))
	s.User("Make /orders fast")
	check := func(_ any, err error) { p.Must(err) }
	hook := func(m hooks.Event) func() { return func() { s.Run("go test ./orders", 0, "ok"); s.At(m) } }
	nothing := evidence.Command{Argv: []string{"/bin/sh", "-c", ":"}}
	read := map[string]int{}
	for _, op := range []struct {
		name string
		do   func()
	}{
		{"start", hook(hooks.Event{Kind: hooks.OnStart})},
		{"prompt", hook(hooks.Event{Kind: hooks.OnPrompt, Prompt: "go on"})},
		{"before a tool", hook(hooks.Event{Kind: hooks.OnBeforeTool, Command: "go test ./orders", Files: []string{"README"}})},
		{"after a tool", hook(hooks.Event{Kind: hooks.OnAfterTool, Command: "go test ./orders"})},
		{"subagent", hook(hooks.Event{Kind: hooks.OnSubagent, Subagent: "a1"})},
		{"stop", hook(hooks.Event{Kind: hooks.OnStop})},
		{"compacted", hook(hooks.Event{Kind: hooks.OnCompacted})},
		{"resume", hook(hooks.Event{Kind: hooks.OnResume})},
		{"add", func() { p.Add(me, opstest.Draft("next", "Add the index")) }},
		{"brief", func() { check(briefing.Current(ctx, me, briefing.Options{})) }},
		{"status", func() { check(query.StatusOf(ctx, me)) }},
		{"search", func() { check(query.Search(ctx, me, "catalogue", view.Filter{})) }},
		{"log", func() { check(query.Log(ctx, p.Person(), view.Filter{})) }},
		{"log of all", func() { check(query.Log(ctx, p.Person(), view.Filter{All: true, Limit: 5})) }},
		{"run", func() { check(evidence.Run(ctx, me, nothing, evidence.RunOptions{Claim: "It builds"})) }},
		{"verify", func() { check(evidence.Verify(ctx, me, evidence.VerifyOptions{})) }},
		{"once", func() {
			check(effects.Once(ctx, me, evidence.Command{Argv: []string{"/bin/sh", "-c", "exit"}}, effects.OnceOptions{Intent: effects.Intent{Key: "mail", Target: "users"}}))
		}},
		{"effects", func() { check(effects.List(ctx, me)) }},
		{"pass", func() { check(handoff.Pass(ctx, me, handoff.PassOptions{})) }},
		{"export", func() { check(transfer.ExportTask(ctx, me, transfer.ExportOptions{})) }},
	} {
		read[op.name] = bytesRead(p, op.do)
	}
	return read
}

// This must not run in parallel, since it counts the reads of the whole process.
func TestWhatIsReadDoesNotGoWithHistory(t *testing.T) {
	short, long := everyday(t, 10), everyday(t, 3000)
	for name := range short {
		if long[name] > short[name]+1<<20 { // a pass over the entries reads twice that
			t.Errorf("%s reads %d bytes with a long history, and %d with a short one", name, long[name], short[name])
		}
	}
}
