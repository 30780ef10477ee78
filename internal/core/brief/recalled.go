package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/text"
)

// This file words what earlier sessions left. All of it is dated, quoted and attributed, and none is an order.

// standingSection lists the user's standing rules, but not those that the brief has as rules of its task.
func (w writer) standingSection() []*page.Item {
	const sure = 8 // the latest, which come before most of the task's own story
	rules := withoutTold(w.Standing, w.Trail.Rules)
	var items []*page.Item
	for i, r := range rules {
		worth := page.Useful
		if r.Kind == recall.Lasting && i >= len(rules)-sure {
			worth = page.Essential
		}
		items = append(items, page.NewItem("standing rule", page.At(worth, w.standingRule(r))))
	}
	return items
}

// withoutTold returns the standing rules that are not among the rules of the reader's task.
func withoutTold(standing []recall.Rule, told []infer.Rule) []recall.Rule {
	return slices.DeleteFunc(slices.Clone(standing), func(r recall.Rule) bool {
		quotes := func(own infer.Rule) bool { return strings.Contains(own.Text(), r.Text) }
		return r.Later == nil && slices.ContainsFunc(told, quotes)
	})
}

func (w writer) standingRule(r recall.Rule) string {
	said := w.date(r.At) + ", " + r.Ref
	if len(r.Sessions) > 1 {
		said = fmt.Sprintf("in %d sessions, last on %s", len(r.Sessions), said)
	}
	if r.Kind == recall.NamedCheck {
		return "- A check that the user has named: " + quote.Code(r.Text, 200) + " (" + said + ")"
	}
	line := quote.Block("- ", r.Text) + "\n  (" + said + ")"
	if r.ReplyTo != "" {
		line += " " + infer.ReplyLead + quote.Text(r.ReplyTo) + ")"
	}
	if r.Earlier != nil {
		line += w.otherWords("earlier", *r.Earlier)
	}
	if r.Later != nil {
		line += w.otherWords("later", *r.Later)
	}
	return line
}

func (w writer) otherWords(when string, m recall.Memory) string {
	return "\n" + quote.Block("  ", m.Text) + "\n  (" + when + ", on " + w.date(m.At) + ", " + m.Ref + ")"
}

func (w writer) date(t time.Time) string {
	if t.IsZero() {
		return "an unknown date"
	}
	return t.In(w.Now.Location()).Format(time.DateOnly)
}

// A Recalled is a memory or an entry that a session is reminded of.
type Recalled struct {
	Memory recall.Memory
	Agent  string // the title of the memory's client
	Entry  *Entry // in the place of a memory
	// Changed are those of its files that have changed since.
	Changed []string
}

// ID names it among what a session has been told.
func (r Recalled) ID() string {
	if r.Entry != nil {
		return r.Entry.Ref
	}
	return r.Memory.Ref
}

// RecallBytes is the most that a reminder takes.
const RecallBytes = 1500

// Reminder returns a notice of as many of some items as fit, and those items. They come with the best first,
// and are listed by date, so that later words stand last.
func Reminder(lead string, items []Recalled, now time.Time) (notice string, shown []Recalled) {
	w := writer{Input: Input{Now: now}}
	head := "baton: " + lead + "\n"
	room := RecallBytes - len(head)
	for _, item := range items {
		if size := len(w.recalled(item)) + 1; size <= room {
			shown = append(shown, item)
			room -= size
		}
	}
	if len(shown) == 0 {
		return "", nil
	}
	slices.SortStableFunc(shown, func(a, b Recalled) int { return a.at().Compare(b.at()) })
	var b strings.Builder
	b.WriteString(head)
	for _, item := range shown {
		b.WriteString(w.recalled(item) + "\n")
	}
	return b.String(), shown
}

func (r Recalled) at() time.Time {
	if r.Entry != nil {
		return r.Entry.Added
	}
	return r.Memory.At
}

func (w writer) recalled(r Recalled) string {
	const longest = 420 // bytes of a quotation
	m := r.Memory
	said := quote.Text(text.Head(m.Text, longest))
	var what string
	switch {
	case r.Entry != nil:
		what = noticeLine(w, *r.Entry, longest/2)
	case m.Kind == recall.Fix:
		what = fixLine(r.Agent, m) + " (" + m.Ref + ")"
	case m.Kind == recall.Claim:
		what = r.Agent + " noted in its own memory: " + said + " (its claim, " + m.Ref + ")"
	case m.Lesson == infer.Undone:
		what = r.Agent + " undid its edit of " + quote.Names(m.Files, 2) + ": " + said + " (" + m.Ref + ")"
	case m.Kind == recall.Lesson:
		what = r.Agent + " said: " + said + " (its claim, " + m.Ref + ")"
	case m.ReplyTo != "":
		what = "the user, asked " + quote.Text(m.ReplyTo) + ", said: " + said + " (" + m.Ref + ")"
	default:
		what = "the user said: " + said + " (" + m.Ref + ")"
	}
	if len(r.Changed) > 0 {
		what += " Changed since: " + quote.Names(r.Changed, 2) + "."
	}
	return "- " + w.date(r.at()) + ", " + what
}

// fixLine says what an agent did between a failure and a pass.
func fixLine(agent string, m recall.Memory) string {
	var did []string
	for _, command := range m.First {
		did = append(did, "ran "+quote.Code(command, 160))
	}
	if len(m.Files) > 0 {
		did = append(did, "edited "+quote.Names(m.Files, 4))
	}
	line := agent + " ran " + quote.Code(m.Worked, 240) + " instead, which worked."
	if len(did) > 0 {
		line = agent + " " + strings.Join(did, ", and ") + ". Then " + quote.Code(m.Worked, 240) + " worked."
	}
	if m.Text != "" {
		line += " It said: " + quote.Text(text.Head(m.Text, 300))
	}
	return line
}
