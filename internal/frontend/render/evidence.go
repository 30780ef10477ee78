package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/view"
)

// Visible returns s whole and on one line, with escapes for all that would not show.
func Visible(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRune(r)
		b.WriteString(quoted[1 : len(quoted)-1])
	}
	return b.String()
}

// Took returns how long a command ran.
func Took(r view.Receipt) time.Duration {
	d := time.Duration(r.Millis) * time.Millisecond
	if d > 10*time.Second {
		return d.Round(time.Second)
	}
	return d
}

// firstPaths names the first few paths, and counts the rest.
func firstPaths(paths []string) string {
	const most = 5
	list := text.Line(strings.Join(paths[:min(len(paths), most)], ", "))
	if len(paths) > most {
		list += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return list
}

// standingOf describes how well a claim is supported, with the command of its receipt if it has one.
func standingOf(e view.Entry) string {
	r := e.Receipt
	if r == nil {
		return e.Standing
	}
	s := e.Standing + ": `" + oneLine(r.Command, 100) + "` gave " + oneLine(r.Seen, 100)
	if !r.Met {
		s += ", not " + oneLine(r.Expected, 100)
	}
	if e.FailedIn != "" {
		s += "; it has failed since, in " + e.FailedIn
	}
	if len(e.Changed) > 0 {
		s += "; changed: " + firstPaths(e.Changed)
	}
	return s
}

func receipt(b *strings.Builder, r view.Receipt) {
	field(b, "ran", r.Command)
	if r.Dir != "." {
		field(b, "in", r.Dir)
	}
	field(b, "expected", r.Expected)
	field(b, "saw", fmt.Sprintf("%s, in %v", r.Seen, Took(r)))
	if len(r.Disturbed) > 0 {
		field(b, "but", "it changed files that it covers: "+firstPaths(r.Disturbed))
	}
}

// Ran describes in one line the receipt of a run, and what it means for its claims.
func Ran(ran evidence.Ran) string {
	s := fmt.Sprintf("receipt %s: %s in %v", ran.Ref, ran.Seen, Took(ran.Receipt))
	if ran.Interrupted {
		return s + "; it was interrupted, so it is evidence for nothing"
	}
	for _, e := range ran.Claims {
		s += fmt.Sprintf("; %s %s is %s", e.Kind, e.Ref, e.Standing)
	}
	if len(ran.Claims) == 0 {
		return s
	}
	switch {
	case !ran.Met:
		s += ", since " + ran.Expected + " was expected"
	case len(ran.Disturbed) > 0:
		s += ", since the command changed " + firstPaths(ran.Disturbed) + "; have git ignore its output, or narrow --on"
	}
	return s
}

// Verifications returns what was run, expected and seen for each claim.
func Verifications(list []evidence.Verification) string {
	var b strings.Builder
	for _, v := range list {
		e := v.Claim
		outcome := strings.ToUpper(v.Outcome)
		fmt.Fprintf(&b, "%s  %s %s %s (%s)\n", outcome, e.Kind, e.Ref, oneLine(e.Text, 200), e.Standing)
		if v.Receipt != nil {
			receipt(&b, *v.Receipt)
		}
		if v.Outcome == "failed" && v.Receipt != nil {
			field(&b, "output", v.Receipt.Output)
		}
		if v.Outcome == "failed" && e.Kind == "dead-end" {
			field(&b, "so", "it may work now; if it does, close it: baton close "+e.Ref+" --why …")
		}
		links(&b, "flags", v.Flags)
		field(&b, "why", v.Reason)
		field(&b, "to run it", Visible(v.Instead))
	}
	return b.String()
}
