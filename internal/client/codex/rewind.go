package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

// notePrompts says where each prompt is that still stands, as ORDINAL:SEQ, the oldest first. With
// it a rewind needs neither the earlier steps nor the file that they came from.
const notePrompts = "prompts"

// maxPromptsNote bounds that note, which then holds about the last thousand prompts.
const maxPromptsNote = 12 << 10

// Enter makes the next session_meta count.
func (format) Enter(rec *trail.Recorder, _ spec.Part) { delete(rec.Cursor.Notes, noteSeen) }

// prompted notes that the record is a prompt, whoever gave it, and so a point to go back to.
// It returns the key for its turn.
func (r reader) prompted() string {
	if r.Helper {
		return ""
	}
	place := fmt.Sprintf("%d:%d", r.ordinal, r.LastSeq()+1)
	prompts := r.Cursor.Notes[notePrompts] + place + " "
	if len(prompts) > maxPromptsNote {
		_, prompts, _ = strings.Cut(prompts, " ")
	}
	r.Note(notePrompts, prompts)
	return place
}

func (r reader) prompts() []string { return strings.Fields(r.Cursor.Notes[notePrompts]) }

// lastPrompt returns the Seq at which the latest prompt is, or 0.
func (r reader) lastPrompt() int {
	prompts := strings.TrimSpace(r.Cursor.Notes[notePrompts])
	_, seq := parsePrompt(prompts[strings.LastIndexByte(prompts, ' ')+1:])
	return seq
}

func parsePrompt(prompt string) (ordinal, seq int) {
	before, after, _ := strings.Cut(prompt, ":")
	ordinal, _ = strconv.Atoi(before)
	seq, _ = strconv.Atoi(after)
	return ordinal, seq
}

// goBackToBase takes back what a new file leaves out of the history before it. One with no base leaves out all.
func (r reader) goBackToBase() {
	end := cmp.Or(r.Base, &position{}).Ordinal
	first := slices.IndexFunc(r.prompts(), func(prompt string) bool {
		ordinal, _ := parsePrompt(prompt)
		return ordinal >= end
	})
	if first >= 0 {
		r.keepPrompts(first)
	}
}

// rollBack reads the older form of a rewind, which counts the prompts that it takes back.
func (r reader) rollBack() { r.keepPrompts(max(0, len(r.prompts())-r.Turns)) }

// keepPrompts takes back all but the first n prompts, with what followed them.
func (r reader) keepPrompts(n int) {
	prompts := r.prompts()
	if n >= len(prompts) {
		return
	}
	_, back := parsePrompt(prompts[n])
	if turn, ok := r.Find(prompts[n]); ok {
		back = turn.Seq // which differs if the trail kept steps that a rewritten file lacks
	}
	r.Note(notePrompts, strings.Join(append(prompts[:n], ""), " "))
	r.goalTakenBack(back)
	if back <= r.LastSeq() {
		r.Add(trail.Step{Kind: trail.Rewind, Back: back})
	}
}
