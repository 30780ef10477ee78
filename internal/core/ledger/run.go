package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell/watch"
)

// A Run is what a receipt holds besides its text, which is the command line,
// and its paths, which are those that it covers. It never holds the environment.
type Run struct {
	// Argv is absent if it could not be kept exactly, as when it held a secret.
	// Such a command is never run again.
	Argv   []string `json:"argv,omitempty"`
	Dir    string   `json:"dir"` // from the top of the worktree
	OS     string   `json:"os"`
	Arch   string   `json:"arch"`
	Commit string   `json:"commit,omitempty"`

	Exit     int   `json:"exit,omitzero"` // 128 and the signal's number, if one ended it
	TimedOut bool  `json:"timed_out,omitzero"`
	Millis   int64 `json:"millis,omitzero"`
	// If it exited 0, HiddenExit is the status of a command of its script whose failure that hid.
	// SaidFail says that no such failure was seen, but the output has a test runner's word of one.
	HiddenExit int  `json:"hidden_exit,omitzero"`
	SaidFail   bool `json:"said_fail,omitzero"`

	OutputDigest Hash   `json:"output_digest"`
	Output       string `json:"output,omitempty"` // its tail
	Stdout       string `json:"stdout,omitempty"` // of an effect, to be printed again
	StdoutCut    bool   `json:"stdout_cut,omitzero"`

	ExpectExit   int    `json:"expect_exit,omitzero"`
	ExpectOutput string `json:"expect_output,omitempty"`
	Met          bool   `json:"met,omitzero"` // it ended as expected

	// Files is the digest of the covered files when it started, if they could be
	// read. Changed names the first few that were different when it ended.
	Files   Hash     `json:"files,omitempty"`
	Changed []string `json:"changed,omitempty"`
}

func (r Run) valid() bool {
	switch {
	case r.Files != "" && !r.Files.Valid():
		return false
	case r.Commit != "" && !IsHex(r.Commit):
		return false
	case r.Millis < 0 || r.Millis >= 1<<40:
		return false
	}
	statuses := isStatus(r.Exit) && isStatus(r.ExpectExit) && isStatus(r.HiddenExit)
	return IsPath(r.Dir) && r.OutputDigest.Valid() && statuses
}

// isStatus reports whether n can be an exit status. On Windows those have 32 bits.
func isStatus(n int) bool { return int64(n) >= -1<<31 && int64(n) < 1<<32 }

// clean returns s as valid UTF-8 with no secrets.
func clean(s string) string { return secret.Redact(strings.ToValidUTF8(s, "?")) }

// repeatable reports whether all that is needed to run the command again can be stored exactly.
func (r Run) repeatable() bool {
	line := strings.Join(r.Argv, " ") // a secret may show only beside its flag
	if strings.ContainsRune(line, 0) {
		return false
	}
	needed := append([]string{line, r.Dir, r.ExpectOutput}, r.Argv...)
	return !slices.ContainsFunc(needed, func(s string) bool { return clean(s) != s })
}

func (r Run) normalize() Run {
	if !r.repeatable() {
		r.Argv = nil
	}
	for _, s := range []*string{&r.Dir, &r.OS, &r.Arch, &r.Output, &r.Stdout, &r.ExpectOutput} {
		*s = clean(*s)
	}
	r.Changed = slices.Clone(r.Changed)
	for i, path := range r.Changed {
		r.Changed[i] = clean(path)
	}
	return r
}

// CutOff reports whether its test lost its reader, as before head, and so neither passed nor failed.
func (r Run) CutOff() bool { return r.HiddenExit == watch.BrokenPipe && !r.SaidFail }

// Expected says in words how the run should have ended.
func (r Run) Expected() string {
	if r.ExpectOutput == "" {
		return fmt.Sprint("exit ", r.ExpectExit)
	}
	return fmt.Sprintf("exit %d with output matching /%s/", r.ExpectExit, r.ExpectOutput)
}

// Seen says in words how it did end.
func (r Run) Seen() string {
	switch {
	case r.TimedOut:
		return "no end within the time limit"
	case r.CutOff() && !r.Met:
		return "a broken pipe that cut the test short"
	case r.HiddenExit != 0 && !r.SaidFail && !r.Met:
		return fmt.Sprintf("exit %d within the script", r.HiddenExit)
	case r.SaidFail && !r.Met && r.ExpectExit == 0 && r.ExpectOutput == "":
		return "exit 0 after a report of failed tests"
	case r.Exit == r.ExpectExit && r.ExpectOutput != "" && !r.Met:
		return fmt.Sprintf("exit %d without that output", r.Exit)
	case r.Met:
		return r.Expected()
	}
	return fmt.Sprint("exit ", r.Exit)
}
