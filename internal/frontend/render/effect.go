package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/view"
)

// Effects returns a line for each effect.
func Effects(list []view.Effect) string {
	var b strings.Builder
	for _, e := range list {
		parts := []string{text.Line(e.Key)}
		add := func(prefix, detail string) {
			if detail != "" && detail != e.Key {
				parts = append(parts, prefix+oneLine(detail, 120))
			}
		}
		add("", e.Text)
		add("", e.Command)
		add("to ", e.Target)
		add("", e.Reason)
		fmt.Fprintf(&b, "%-8s  %-8s  %s (%s, by %s)\n",
			e.Ref, e.State, strings.Join(parts, " · "), text.Ago(e.Time, time.Now()), who(e.Actor))
	}
	return b.String()
}

// Begun says what to do after an effect's intent was recorded.
func Begun(e view.Effect) string {
	return fmt.Sprintf("go ahead with the effect %q; it is in doubt until you record that it is done, "+
		"or that it has failed, with the ticket %s", e.Key, e.Ticket)
}

var effectStates = map[string]string{
	"done":     "is done",
	"failed":   "failed, and may have partly worked; another attempt needs --retry",
	"not-done": "did not happen, so its key may be used again",
	"running":  "is still running, in a process that its command started",
	"in-doubt": "is in doubt; find out whether it happened, and settle it with baton effect resolve",
}

// Settled says where an effect stands.
func Settled(e view.Effect) string {
	return fmt.Sprintf("the effect %q %s", e.Key, effectStates[e.State])
}

// Attempt says what became of a call of baton once.
func Attempt(a effects.Attempt) string {
	if !a.Ran && a.State == "done" {
		ago := text.Ago(a.Time, time.Now())
		return fmt.Sprintf("the effect %q was already done, %s, so nothing was run", a.Key, ago)
	}
	if a.Ran && a.Exit == 0 && a.State == "failed" {
		return fmt.Sprintf("the effect %q is recorded as failed: %s; another attempt needs --retry", a.Key, a.Reason)
	}
	return Settled(a.Effect)
}
