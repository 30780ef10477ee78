// Package bridge is what the formats of other agent systems have in common. Each has a
// package below this one, which reads a [Source] into a [State], or writes a [View].
//
// A reader decodes plain data and nothing more: it runs, evaluates and unpickles nothing.
package bridge

import (
	"context"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// A Format is how one system keeps its state. It can be read, or written, or both.
type Format struct {
	// Name is as --format gives it: lower-case letters. It is stored in events, so it never changes.
	Name string
	// Title, if set, is what a brief calls the place that its conversations come from.
	Title string
	// Chooses says that Read takes only the conversation that [Source.Wanted] names.
	Chooses bool
	// Looks reports whether a file or folder is of this format, at a cost that does not
	// grow with its size. It says yes to one that is damaged, so that Read can name the cause.
	Looks func(context.Context, *Source) bool
	// Read fails with [ledger.ErrInvalid] if the source cannot be read as a whole.
	Read func(context.Context, *Source, *State) error
	// Write gives the same output for the same view.
	Write func(View) (Output, error)
	// Wrote is set if Write gives one file, and not a folder. It reports whether the
	// first 4 KiB of a file are those of one that Write gave.
	Wrote func(head []byte) bool
}

// A View is what an export may take: a task's entries, and the project's.
type View struct {
	Task    ledger.Record // zero if there is none
	Entries []Known       // oldest first, withdrawn ones too; effects too, but no receipts
	Steps   []trail.Step  // of the sessions that led here, in order
	Brief   string
	Now     time.Time // for a date that the format needs and the view lacks
}

// Known is an entry with how it is known.
type Known struct {
	ledger.Record
	Standing ledger.Standing // a claim's
	Reason   string          // why it was closed or rejected
}

// An Output is an export.
type Output struct {
	// Files are by their paths within the folder, with forward slashes. One file has the path "".
	Files map[string][]byte
	// Entries and Turns count what it holds.
	Entries, Turns int
	Omitted
}

// Omitted counts what an import or an export leaves out, by a plural noun phrase such as "images".
type Omitted map[string]int

// Omit counts n more of what.
func (l *Omitted) Omit(n int, what string) {
	if n == 0 {
		return
	}
	if *l == nil {
		*l = Omitted{}
	}
	(*l)[what] += n
}

// OmitIf counts one more of what, if it is present.
func (l *Omitted) OmitIf(present bool, what string) {
	if present {
		l.Omit(1, what)
	}
}
