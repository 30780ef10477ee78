package view

// A Blame says where some lines of a file come from.
type Blame struct {
	Path  string `json:"path"`  // from the top of the worktree
	Lines []Span `json:"lines"` // in order
	// Known says how they are tied to the edit that follows in the list. Only text says that it wrote them.
	// With whole, common, part, time or around it is a lead, and with none there is no edit.
	Known Known `json:"known"`
	// Subagent says that a subagent of the session made that edit.
	Subagent bool   `json:"subagent,omitzero"`
	Author   string `json:"author,omitempty"` // of the commit
	// Was is their file in that commit, if it is another.
	Was string `json:"was,omitempty"`
}

// A Span is consecutive lines, which count from 1.
type Span struct {
	From int `json:"from"` // the first
	To   int `json:"to"`   // the last
}

// Known is how a line is tied to an edit.
type Known string

// The ties, from the strongest to the weakest.
const (
	ByText   Known = "text"   // the edit added it
	ByWhole  Known = "whole"  // the edit wrote all of the file, which may have had the line before
	ByCommon Known = "common" // the edit added such a line, which may have been another
	ByPart   Known = "part"   // the edit added a part of it
	ByTime   Known = "time"   // the edit's text is unknown, and it came between the file's two commits
	ByAround Known = "around" // no edit has it, but this one added the lines around it
	ByNone   Known = "none"   // no edit fits
)
