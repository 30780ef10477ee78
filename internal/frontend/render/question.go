package render

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/ops/view"
)

// Question asks a person for a verdict on an entry, and shortens nothing. A client may join
// lines or render Markdown, so stored text is quoted, with its line breaks and invisible
// characters spelt out, in a block that Markdown takes for code.
func Question(e view.Entry) string {
	var b strings.Builder
	subject := fmt.Sprintf("proposes the %s %s", e.Kind, e.Ref)
	if e.Status != "proposed" {
		subject = fmt.Sprintf("asks to change the %s %s %s", e.Status, e.Kind, e.Ref)
	}
	fmt.Fprintf(&b, "baton: an agent %s. Text in quotes is stored text, and not baton's.\n\n", subject)
	quote := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, "    %s: %q\n", name, value)
		}
	}
	quoteLinks := func(relation string, links ...view.Link) {
		for _, l := range links {
			quote(fmt.Sprintf("%s the %s %s %s", relation, l.Status, l.Kind, l.Ref), l.Text)
			quote("  why", l.Why)
		}
	}
	for _, f := range allFields(e) {
		quote(f.Name, *f.Value)
	}
	quote("only in the task", e.Task)
	if e.Hold {
		fmt.Fprintf(&b, "    %s\n", HoldTag(e))
	}
	if e.Private {
		b.WriteString("    private\n")
	}
	quoteLinks("rests on", e.Because...)
	quoteLinks("cites", e.Evidence...)
	quoteLinks("replaces", e.Supersedes...)
	quoteLinks("conflicts with", e.Conflicts...)
	if e.Unconfirmed != nil {
		fmt.Fprintf(&b, "    %s\n", e.Unconfirmed.Phrase())
	}
	if old := e.RejectedBefore; old != nil {
		quoteLinks("IS LIKE", old.Entry)
		quote("  rejected because", old.Reason)
	}
	for _, c := range e.Challenges {
		if c.Target != nil {
			quoteLinks("APPROVING REPLACES", *c.Target)
			quoteLinks("APPROVING MAKES A CONFLICT WITH", c.Successors...)
		} else if c.Action != "redact" || e.Status != "proposed" { // approving a proposal erases nothing
			fmt.Fprintf(&b, "    APPROVING WILL %s IT\n", strings.ToUpper(c.Action))
			quote("  the agent's reason", c.Why)
		}
	}
	b.WriteString("\nYour answer is recorded as your own verdict. What you leave for later waits in baton review.")
	return b.String()
}

// Judged says what became of an entry that the user gave a verdict on.
func Judged(e view.Entry, approved bool, why string) string {
	verdict := "approved that"
	if !approved {
		verdict = "rejected that" + suffix(Message(why))
	}
	return fmt.Sprintf("%s %s is %s: the user was asked, and %s", e.Kind, e.Ref, e.Status, verdict)
}
