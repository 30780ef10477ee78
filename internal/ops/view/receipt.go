package view

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// A Receipt is baton's own record of a command that it ran. It shows that the
// command ended so, not that a claim follows from it.
type Receipt struct {
	ID      string `json:"id"`
	Ref     string `json:"ref"`
	Command string `json:"command"` // as one line
	// Argv is absent if it could not be kept exactly, as when it held a secret.
	Argv   []string  `json:"argv,omitempty"`
	Dir    string    `json:"dir"`              // from the top of the worktree
	OS     string    `json:"os"`               // where it ran, such as linux
	Arch   string    `json:"arch"`             // such as amd64
	Commit string    `json:"commit,omitempty"` // at which it ran
	Time   time.Time `json:"time"`             // when it was recorded

	Exit         int    `json:"exit"`               // its exit status
	TimedOut     bool   `json:"timed_out,omitzero"` // baton ended it at its time limit
	Millis       int64  `json:"duration_ms"`        // how long it ran
	Output       string `json:"output,omitempty"`   // its tail, without secrets
	OutputDigest string `json:"output_digest"`      // the hash of its output

	Expected string `json:"expected"` // how it should have ended, in words
	Seen     string `json:"seen"`     // how it did
	Met      bool   `json:"met"`      // the two agree

	// Covers is the paths that the result depends on; if none, the whole worktree.
	Covers      []string `json:"covers,omitempty"`
	FilesDigest string   `json:"files_digest,omitempty"` // of the covered files
	// Disturbed names some of the covered files that changed while it ran.
	Disturbed []string `json:"disturbed,omitempty"`
}

// ReceiptOf returns the public form of a receipt, or nil if r has none.
func ReceiptOf(r ledger.Record) *Receipt {
	run := r.Entry.Run
	if run == nil {
		return nil
	}
	return &Receipt{
		ID:           string(r.ID),
		Ref:          r.Ref,
		Command:      r.Entry.Text,
		Argv:         run.Argv,
		Dir:          run.Dir,
		OS:           run.OS,
		Arch:         run.Arch,
		Commit:       run.Commit,
		Time:         r.When(),
		Exit:         run.Exit,
		TimedOut:     run.TimedOut,
		Millis:       run.Millis,
		Output:       run.Output,
		OutputDigest: string(run.OutputDigest),
		Expected:     run.Expected(),
		Seen:         run.Seen(),
		Met:          run.Met,
		Covers:       r.Entry.On,
		FilesDigest:  string(run.Files),
		Disturbed:    run.Changed,
	}
}
