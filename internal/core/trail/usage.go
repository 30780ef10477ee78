package trail

import "time"

// Usage is how near a session is to its limits, as far as its transcript says.
type Usage struct {
	Tokens int       `json:"tokens,omitzero"` // context used by the main thread's last request; 0 after a compaction
	Window int       `json:"window,omitzero"` // how much context there is; 0 if unknown
	Plan   float64   `json:"plan,omitzero"`   // percent used of the plan's tightest limit; 0 if unknown
	Resets time.Time `json:"resets,omitzero"` // when that limit resets
}

// Request notes the size of a request to the model, and of its window. A size
// that is not known is 0, and changes nothing.
func (r *Recorder) Request(tokens, window int) {
	if !r.Helper && tokens > 0 {
		r.Session.Usage.Tokens = tokens
	}
	if !r.Helper && window > 0 {
		r.Session.Usage.Window = window
	}
}

// Compaction is the Key of the [Summary] that a compaction leaves. Clients write
// other recaps too.
const Compaction = "compaction"

// Compacted records that the client replaced the conversation with a summary,
// which is empty if the transcript does not show it.
func (r *Recorder) Compacted(summary string) {
	if !r.Helper {
		r.Session.Usage.Tokens = 0
		r.Add(Step{Kind: Summary, Key: Compaction, Text: summary})
	}
}
