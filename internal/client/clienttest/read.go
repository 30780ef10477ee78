// Package clienttest holds the checks that the clients' tests share. Their transcripts
// are written by package agenttest.
package clienttest

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Morning is a fixed time for a session to start at.
var Morning = time.Date(2026, 1, 31, 9, 0, 0, 0, time.Local)

// Nudge is what a hook says at a stop.
const Nudge = trail.Nudge + " Record what is left to do."

// CheckNudge checks a session in which "fix it" was answered by "Fixed." before
// a nudge, which the agent obeyed by a command.
func CheckNudge(t *testing.T, r agent.Reading) {
	t.Helper()
	steps := slices.Clone(r.Steps())
	for i := range steps {
		steps[i].Session = r.Session
	}
	d := infer.From(steps, Project, agent.ScratchFolders()...)
	if len(d.Exchanges) != 1 || d.Exchanges[0].Progress != infer.Answered || d.Unfinished || d.Commands != 1 ||
		len(d.Exchanges[0].Messages) != 1 || d.Exchanges[0].Conclusion.Text != "Fixed." {
		t.Errorf("after a nudge: %+v", steps)
	}
}

// CheckUsage checks what a transcript says of the context and the plan.
func CheckUsage(t *testing.T, path string, want trail.Usage) {
	t.Helper()
	if got := Read(t, path).Session.Usage; got != want {
		t.Errorf("usage %+v, want %+v", got, want)
	}
}

// CheckCompacted checks a session that has made no request since its one compaction.
func CheckCompacted(t *testing.T, path, summary string) {
	t.Helper()
	r := Read(t, path)
	found := slices.DeleteFunc(slices.Clone(r.Steps()), func(s trail.Step) bool { return s.Kind != trail.Summary })
	if len(found) != 1 || found[0].Key != trail.Compaction || found[0].Text != summary || r.Session.Usage.Tokens != 0 {
		t.Errorf("after a compaction: summaries %+v, usage %+v", found, r.Session.Usage)
	}
}

// CheckOrigin checks which session a transcript says that it was forked from, and which it
// follows, however little of it is read.
func CheckOrigin(t *testing.T, path, forkOf, follows string) {
	t.Helper()
	identified, err := agent.Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	for how, s := range map[string]trail.Session{
		"identified": identified, "peeked at": agent.Peek(identified).Session, "read": *Read(t, path).Session,
	} {
		if s.ForkOf != forkOf || s.Follows != follows {
			t.Errorf("%s, it is a fork of %q and follows %q; want %q and %q", how, s.ForkOf, s.Follows, forkOf, follows)
		}
	}
}

// Touch sets the time at which a file was last written.
func Touch(t *testing.T, path string, at time.Time) {
	t.Helper()
	if err := os.Chtimes(path, at, at); err != nil {
		t.Fatal(err)
	}
}

// LastDelta returns the delta of the last edit in a transcript, which is of one file.
func LastDelta(t *testing.T, path string) uint32 {
	t.Helper()
	var files []shell.Change
	for _, s := range Read(t, path).Steps() {
		if s.Kind == trail.Edit {
			files = s.Files
		}
	}
	if len(files) != 1 {
		t.Fatalf("the last edit is of %v", files)
	}
	return files[0].Delta
}

// Project is the folder in which test sessions run.
const Project = "/work/shop"

// Read identifies a transcript and reads it whole.
func Read(t testing.TB, path string) agent.Reading {
	t.Helper()
	s, err := agent.Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := agent.Read(t.Context(), &s, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// Facts returns the digest of a reading, one fact a line.
func Facts(r agent.Reading) string {
	steps := slices.Clone(r.Steps())
	for i := range steps {
		steps[i].Session = r.Session
	}
	d := infer.From(steps, Project, agent.ScratchFolders()...)
	var lines []string
	fact := func(parts ...string) {
		lines = append(lines, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " | "))
	}
	for _, q := range d.Exchanges {
		with := ""
		if len(q.Request.Attached) > 0 && q.Request.Source != trail.NoWords {
			with = "with " + q.Request.Attachments()
		}
		fact(string(q.Progress), q.Request.Text, q.Context, q.Request.Source, with)
	}
	if d.Stop != nil {
		fact("stop", string(d.Stop.Outcome))
	}
	if d.Waiting.Text != "" {
		fact("waiting", d.Waiting.Text)
	}
	if d.Plan != nil {
		fact("plan", d.Plan.Text, string(d.Plan.Outcome))
	}
	for _, run := range slices.Concat(d.Failing, d.Passing, d.Unclear) {
		fact(string(run.Outcome), run.Text, run.Source)
	}
	for _, s := range d.InFlight {
		fact("no result", s.Text)
	}
	for _, act := range d.Acts {
		outcome := "outcome unknown"
		if act.Done() || act.Missed() {
			outcome = string(act.Fate)
		}
		fact(outcome, act.What, act.URL)
	}
	for _, s := range slices.Concat(d.Background, d.Subagents) {
		fact(string(s.Kind), s.Text, string(s.Outcome), s.Output)
	}
	for _, todo := range d.Todos {
		fact("todo", todo.Text)
	}
	for _, list := range []struct {
		name  string
		paths []string
	}{{"edited", d.Edited}, {"removed", d.Removed}, {"outside", d.Outside}} {
		if len(list.paths) > 0 {
			fact(list.name, strings.Join(list.paths, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// A Trap is something in a transcript that would mislead a naive reader.
type Trap struct {
	Name  string
	Write func(*agenttest.Transcript)
	Want  string // its [Facts], in which tabs do not count
}

// Traps reads each transcript whole, and then in pieces.
func Traps(t *testing.T, start func(t *testing.T) *agenttest.Transcript, traps []Trap) {
	for _, tt := range traps {
		t.Run(tt.Name, func(t *testing.T) {
			s := start(t)
			tt.Write(s)
			whole := Read(t, s.Path)
			got := Facts(whole)
			want := strings.ReplaceAll(strings.TrimSpace(tt.Want), "\t", "")
			if got != want || len(whole.Warnings) > 0 {
				t.Fatalf("got\n%s\nwant\n%s\nwarnings: %v", got, want, whole.Warnings)
			}
			CheckPieces(t, s)
		})
	}
}

// CheckPieces reads a transcript as it grows by a few bytes at a time, which must
// give the very same steps as reading it whole.
func CheckPieces(t *testing.T, s *agenttest.Transcript) {
	t.Helper()
	written := time.Now() // which is the time of an undated client's steps
	Touch(t, s.Path, written)
	whole := Read(t, s.Path)
	data, err := os.ReadFile(s.Path)
	if err != nil {
		t.Fatal(err)
	}
	session := trail.Session{Client: whole.Session.Client, ID: whole.Session.ID, Path: s.Path}
	var steps []trail.Step
	_ = os.Remove(s.Path)
	for piece := range slices.Chunk(data, 97) {
		Touch(t, s.Raw(string(piece)).Path, written)
		r, err := agent.Read(t.Context(), &session, steps, nil)
		if err != nil || len(r.Warnings) > 0 {
			t.Fatal(err, r.Warnings)
		}
		steps = r.Steps()
	}
	if !reflect.DeepEqual(steps, whole.Steps()) {
		t.Errorf("read in pieces:\n%+v\nread whole:\n%+v", steps, whole.Steps())
	}
}

// CheckSubagentFiles compares the names of the files that a session's subagents changed.
func CheckSubagentFiles(t *testing.T, path string, want ...string) {
	t.Helper()
	var got []string
	for _, s := range Read(t, path).Steps() {
		for _, f := range s.Files {
			if s.Sub && s.Outcome == trail.OK {
				got = append(got, strings.TrimPrefix(f.Path, Project+"/"))
			}
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("subagents changed %q, want %q", got, want)
	}
}

// CheckSteps compares the kinds and texts of a transcript's steps, less the void ones.
func CheckSteps(t *testing.T, path string, want ...string) {
	t.Helper()
	var got []string
	for _, s := range Read(t, path).Steps() {
		if s.Goal {
			s.Kind = "goal"
		}
		if s.Source != "" {
			s.Text += " (" + s.Source + ")"
		}
		if s.Kind != trail.Void {
			got = append(got, strings.TrimSpace(string(s.Kind)+": "+s.Text))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// CheckReport compares how a session's only subagent ended.
func CheckReport(t *testing.T, path string, outcome trail.Outcome, report string) {
	t.Helper()
	steps := Read(t, path).Steps()
	steps = slices.DeleteFunc(steps, func(s trail.Step) bool { return s.Text == "go" || s.Sub })
	if len(steps) != 1 || steps[0].Outcome != outcome || steps[0].Output != report {
		t.Errorf("got %+v, want one subagent that is %s with the report %q", steps, outcome, report)
	}
}
