//go:build unix

package e2e

import (
	"context"
	"os/exec"
	"strings"

	"github.com/baton/baton"
)

// The examples that need Go's compiler. A snippet is matched to code that is compiled and run.
var programExamples = []example{
	{page: "effects.md", start: `attempt, err := ledger.Once(ctx, baton.Effect{Key: "`, try: func(s shop, text string) {
		s.compiledIn("manual_program_test.go", text)
		ctx := s.Context()
		ledger, err := baton.Open(ctx, baton.Options{Dir: s.dir, Env: s.env})
		s.must(err)
		s.run("baton", "effect", "begin", "refund-8841")
		findRefund := func(context.Context, string) (string, bool, error) { return "found at the bank", true, nil }
		refund := func(context.Context, string) (string, error) { return "paid twice", nil }

		attempt, err := ledger.Once(ctx, baton.Effect{Key: "refund-8841", Probe: findRefund}, refund)
		s.must(err)
		s.shows(attempt.Result, "found at the bank")
	}},
	{page: "effects.md", start: "attempt, err := ledger.Once(ctx, baton.Effect{Key: key", try: func(s shop, text string) {
		s.compiledIn("engines/temporal_worker_test.go", s.fill(text, "findRefund", "findTransfer", "refund", "transfer"))
	}},
	{
		page: "benchmark.md", start: "go build", but: map[string]string{"make handoffbench": "it is the whole benchmark"},
		try: func(s shop, text string) {
			// The build needs this checkout, and Go's caches.
			build, rest, _ := strings.Cut(text, "\n")
			cmd := exec.CommandContext(s.Context(), "sh", "-c", s.fill(build, "-o bin/", `-buildvcs=false -ldflags=-s -o "$0/bin/"`), s.dir)
			cmd.Dir = ".."
			if out, err := cmd.CombinedOutput(); err != nil {
				s.Fatalf("%s: %v\n%s", build, err, out)
			}
			for _, tool := range []string{"my-tool", "tool-a", "tool-b"} {
				s.file("../.bin/"+tool, "#!/bin/sh\ngrep -m 3 user \"$1\"\n")
			}
			small := "bin/handoffbench --scenarios 1 --chains 0 --budgets 500 "
			rest = s.fill(rest, "bin/handoffbench generate", "bin/handoffbench generate --scenarios 1", "bin/handoffbench ", small)
			s.follow(rest, "Measuring mine", "Measuring tail", "Retention in", "Wrote 1 scenario", "Measuring a", "Measuring b", "1 labelled case")
			s.shows(string(s.contents(s.dir, "all.json")), "tool-a {}", "tool-b {}")
			s.shows(string(s.contents(s.dir, "chart.svg")), "<svg", "1 labelled case")
		},
	},
}

// compiledIn requires a Go file to have the lines of a snippet in their order, comments apart.
func (s shop) compiledIn(file, snippet string) {
	s.Helper()
	var lines []string
	for line := range strings.Lines(snippet) {
		code, _, _ := strings.Cut(line, "//")
		lines = append(lines, "\t"+strings.TrimSpace(code))
	}
	s.shows(string(s.contents(file)), lines...)
}
