package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/baton/baton/internal/dev/bench"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/frontend/cli"
)

// The baton on the tests' PATH is this source's.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"baton": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func handoffbench(args ...string) error {
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	return cmd.Execute()
}

func TestBatonIsAheadAndKeepsItsConstraints(t *testing.T) {
	size := "--scenarios 3 --budgets 500,2000 --chains 1 --hops 8"
	if longtest.Wanted() {
		size = "--scenarios 12 --chains 2"
	}
	path := filepath.Join(t.TempDir(), "report.json")
	if err := handoffbench(append(strings.Fields(size), "--json", path, "baton pass --transcript {transcript} --budget {budget}")...); err != nil {
		t.Fatal(err)
	}
	var report bench.Report
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &report) != nil || len(report.Tools) < 4 {
		t.Fatalf("%s, %v", data, err)
	}
	baton := report.Tools[0]
	for _, baseline := range report.Tools[1:] {
		for i, s := range baseline.Generated {
			if s.Budget < 1000 && baseline.Name == "conclusions" {
				continue // baton is behind there, as docs/benchmark.md says
			}
			if mine := baton.Generated[i].Retention; mine <= s.Retention {
				t.Errorf("at %d tokens, baton has %.3f and %s %.3f", s.Budget, mine, baseline.Name, s.Retention)
			}
		}
	}
	for i, kept := range baton.Hops {
		if kept.Share() < 1 || baton.HopsNoState[i].Share() < 1 {
			t.Errorf("after %d hops %v constraints are left, and with no state %v", i+1, kept, baton.HopsNoState[i])
		}
	}
	if baton.Errors != nil || len(baton.Hops) == 0 {
		t.Errorf("%d hops, and the errors %q", len(baton.Hops), baton.Errors)
	}
}

func TestBadInputIsRefusedBeforeAnyRun(t *testing.T) {
	for want, args := range map[string][]string{
		"add {transcript}":    {"cat"},
		"two tools are named": {"tail {}"},
		"must rise":           {"--budgets", "900,500"},
		"not one of":          {"--focus", "7"},
		"from 0 to 20":        {"--hops", "21"},
		"need --endpoint":     {"--model", "m"},
		"make its folder":     {"--svg", filepath.Join(t.TempDir(), "no", "a.svg")},
		"it is a folder":      {"--json", t.TempDir()},
		"the same file":       {"--json", "out", "--svg", "./out"},
		"no labelled session": {"--sessions", t.TempDir()},
		"nothing to measure":  {"--scenarios", "0"},
	} {
		if err := handoffbench(args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestProbesSendNoSecretAndTheirFailureLosesNoFigure(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), token) {
			t.Errorf("sent %s", body)
		}
		if asked.Add(1) > 11 { // five with no brief, five for the first tool, and one more
			w.WriteHeader(http.StatusPaymentRequired)
		}
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"<think>Which one?</think>\nA"}}]}`)
	}))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "report.json")
	err := handoffbench("--scenarios=1", "--chains=0", "--budgets=500", "--json", path, "--endpoint", server.URL, "--model=m", "echo "+token+" # {}")
	if err == nil || !strings.Contains(err.Error(), "HTTP 402") {
		t.Errorf("got %v", err)
	}
	var report bench.Report
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &report) != nil || len(report.Tools) != 6 {
		t.Fatalf("%s, %v", data, err)
	}
	if p := report.Tools[0].Probes; p == nil || p.Facts.Of != 4 || p.Unreadable != 0 {
		t.Errorf("the first tool's probes: %+v", p)
	}
	if report.Tools[1].Probes != nil || report.Tools[4].Generated[0].Retention == 0 || asked.Load() != 12 {
		t.Errorf("after %d questions: %+v", asked.Load(), report.Tools)
	}
}
