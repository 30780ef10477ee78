package ops_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/ops"
)

// bytesRead returns how much this process reads while fn runs.
func (p *project) bytesRead(fn func()) int {
	sofar := func() (n int) {
		stats, err := os.ReadFile("/proc/self/io")
		p.must(err)
		_, err = fmt.Sscanf(string(stats), "rchar: %d", &n)
		p.must(err)
		return n
	}
	before := sofar()
	fn()
	return sofar() - before
}

// everyday returns how much each everyday operation reads of a ledger with so many closed todos.
func everyday(t *testing.T, closed int) map[string]int {
	p := newProject(t)
	var history strings.Builder
	for i := range closed {
		fmt.Fprintf(&history, `{"id":"s-%d","title":"Tidy the catalogue","issue_type":"task","status":"closed"}`+"\n", i)
	}
	_, err := p.person().Import(t.Context(), strings.NewReader(history.String()), ops.ImportOptions{})
	p.must(err)
	time.Sleep(time.Second) // history is what came before the session

	ctx, me, s := t.Context(), p.open(ops.Options{Terminal: true, Task: "slow-orders"}), p.hookedClaude()
	p.add(me, draft("goal", "Order history under 50 ms"))
	s.User("Make /orders fast")
	check := func(_ any, err error) { p.must(err) }
	hook := func(m ops.Moment) func() { return func() { s.Run("go test ./orders", 0, "ok"); s.at(m) } }
	nothing := ops.Command{Argv: []string{"/bin/sh", "-c", ":"}}
	read := map[string]int{}
	for _, op := range []struct {
		name string
		do   func()
	}{
		{"start", hook(ops.Moment{Event: ops.OnStart})},
		{"prompt", hook(ops.Moment{Event: ops.OnPrompt, Prompt: "go on"})},
		{"before a tool", hook(ops.Moment{Event: ops.OnBeforeTool, Command: "go test ./orders", Files: []string{"README"}})},
		{"after a tool", hook(ops.Moment{Event: ops.OnAfterTool, Command: "go test ./orders"})},
		{"subagent", hook(ops.Moment{Event: ops.OnSubagent, Subagent: "a1"})},
		{"stop", hook(ops.Moment{Event: ops.OnStop})},
		{"compacted", hook(ops.Moment{Event: ops.OnCompacted})},
		{"resume", hook(ops.Moment{Event: ops.OnResume})},
		{"add", func() { p.add(me, draft("next", "Add the index")) }},
		{"brief", func() { check(me.Brief(ctx, ops.BriefOptions{})) }},
		{"status", func() { check(me.Status(ctx)) }},
		{"search", func() { check(me.Search(ctx, "catalogue", ops.Filter{})) }},
		{"log", func() { check(p.person().Log(ctx, ops.Filter{})) }},
		{"log of all", func() { check(p.person().Log(ctx, ops.Filter{All: true, Limit: 5})) }},
		{"run", func() { check(me.Run(ctx, nothing, ops.RunOptions{Claim: "It builds"})) }},
		{"verify", func() { check(me.Verify(ctx, ops.VerifyOptions{})) }},
		{"once", func() {
			check(me.Once(ctx, ops.Command{Argv: []string{"/bin/sh", "-c", "exit"}}, ops.OnceOptions{Intent: ops.Intent{Key: "mail", Target: "users"}}))
		}},
		{"effects", func() { check(me.Effects(ctx)) }},
		{"pass", func() { check(me.Pass(ctx, ops.PassOptions{})) }},
		{"export", func() { check(me.Export(ctx, ops.ExportOptions{})) }},
	} {
		read[op.name] = p.bytesRead(op.do)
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
