package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/decisions"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
)

// This file is the form in which an entry is exported, and known again:
//
//	- **Dead-end** (an agent, unreviewed, unconfirmed, 2027-01-31, baton 5d21f8c3a0b1): A larger pool
//	  - Observed: p99 moved 2 ms
//
// Later releases must read it, so its labels and tags never change.

const (
	// Preamble starts an exported file.
	Preamble = outline.OwnComment + " This is a record: the brackets say who stands behind each entry. Only what is" +
		" the user's, or approved, binds you, and only what is verified was checked. -->\n"

	idLen = 12

	tagTask    = "this task"
	tagPrivate = "private"

	labelFile      = "File"
	labelHold      = "Hold"
	labelReplaces  = "Replaces"
	labelRestsOn   = "Rests on"
	labelWithdrawn = "Withdrawn because"

	heldEdits = "edits of its files" // the value of labelHold
)

var (
	header = pattern.Lazy(`^[-*+] \*\*([A-Za-z-]+)\*\* \(([^()\n]*\bbaton [0-9a-f]{12})\): ?`)
	label  = pattern.Lazy(`^ {2,3}[-*+] ([A-Za-z ]+):(?: |$)`)
)

type field struct {
	label string
	value *string
}

func fields(e *ledger.Entry) []field {
	return []field{
		{"Why", &e.Why}, {"Done when", &e.DoneWhen}, {"Reply to", &e.ReplyTo}, {"Waiting on", &e.WaitingOn},
		{"Due", &e.Due}, {"Every", &e.Every}, {"Command", &e.Command}, {"Pass means", &e.PassMeans},
		{"Fail means", &e.FailMeans}, {"Observed", &e.Observed}, {"How", &e.How},
	}
}

// Key returns how an export names an entry.
func Key(id ledger.Hash) string { return string(id[:min(len(id), idLen)]) }

// Tags says how an entry stands, whose it is and where it applies.
func Tags(k bridge.Known) string {
	var tags []string
	if k.Status != ledger.Current {
		tags = append(tags, string(k.Status))
	}
	tags = append(tags, decisions.Authority(k.Record))
	if k.Kind.IsClaim() && k.Standing != "" {
		tags = append(tags, string(k.Standing))
	}
	if k.Disputed() {
		tags = append(tags, "disputed")
	}
	if k.Scope != ledger.Project {
		tags = append(tags, tagTask)
	}
	if k.Private {
		tags = append(tags, tagPrivate)
	}
	return strings.Join(append(tags, k.When().UTC().Format(time.DateOnly), "baton "+Key(k.ID)), ", ")
}

// Tagged returns the item that [Tags] tells of, with no entry yet.
func Tagged(state *bridge.State, given string) bridge.Item {
	tags := strings.Split(given, ", ")
	it := bridge.Item{InTask: slices.Contains(tags, tagTask), Private: slices.Contains(tags, tagPrivate)}
	it.Project = !it.InTask
	it.Key = strings.TrimPrefix(tags[len(tags)-1], "baton ")
	it.Time = Date(state, strings.TrimSuffix(given, it.Key))
	if slices.Contains([]ledger.Status{ledger.Closed, ledger.Rejected, ledger.Superseded}, ledger.Status(tags[0])) {
		it.Closed = tags[0]
	}
	return it
}

// Entry returns an entry as an item of a list.
func Entry(k bridge.Known) string {
	var b strings.Builder
	put := func(lead, stored, indent string) {
		if quoted := Quote(stored, indent); strings.HasPrefix(quoted, "\n") {
			fmt.Fprintf(&b, "%s:%s\n", lead, quoted)
		} else if quoted != "" {
			fmt.Fprintf(&b, "%s: %s\n", lead, quoted)
		}
	}
	sub := func(label, stored string) { put("  - "+label, stored, "    ") }
	put(fmt.Sprintf("- **%s%s** (%s)", strings.ToUpper(string(k.Kind[:1])), k.Kind[1:], Tags(k)), k.Entry.Text, "  ")
	for _, f := range fields(&k.Entry) {
		sub(f.label, *f.value)
	}
	for _, path := range k.Entry.On {
		sub(labelFile, path)
	}
	if k.Entry.Hold {
		sub(labelHold, heldEdits)
	}
	for _, id := range Replaced(k) {
		sub(labelReplaces, Key(id))
	}
	for _, id := range k.Because {
		sub(labelRestsOn, Key(id))
	}
	if !k.Status.Live() {
		sub(labelWithdrawn, k.Reason)
	}
	return b.String()
}

// Replaced returns the entries that k has displaced. Its rejection brought them back.
func Replaced(k bridge.Known) []ledger.Hash {
	if k.Status == ledger.Rejected {
		return nil
	}
	return k.Replaces
}

// Exported returns the items of the blocks that [Entry] wrote, and the other blocks.
func Exported(state *bridge.State, blocks []outline.Block) (items []bridge.Item, others []outline.Block) {
	for _, b := range blocks {
		m := header().FindStringSubmatch(b.Text)
		if m == nil || !ledger.Kind(strings.ToLower(m[1])).IsAuthored() {
			others = append(others, b)
			continue
		}
		it := Tagged(state, m[2])
		it.Entry.Kind = ledger.Kind(strings.ToLower(m[1]))
		for _, p := range parts(b.Text[len(m[0]):]) {
			set(&it, p.label, Unquote(strings.Join(p.lines, "\n")))
		}
		items = append(items, it)
	}
	return items, others
}

type part struct {
	label string
	lines []string
}

// parts splits an item at its labels. The first part has none.
func parts(text string) []part {
	all := []part{{}}
	fence := ""
	for line := range strings.SplitSeq(text, "\n") {
		switch m := label().FindStringSubmatch(line); {
		case fence != "" && outline.Closes(line, fence):
			fence = ""
		case fence != "": // code has no labels
		case m != nil:
			all = append(all, part{label: m[1]})
			line = line[len(m[0]):]
		default:
			fence = outline.Opens(strings.TrimSpace(line))
		}
		all[len(all)-1].lines = append(all[len(all)-1].lines, line)
	}
	return all
}

// set puts a labelled value where it belongs in an item.
func set(it *bridge.Item, label, value string) {
	known := append(fields(&it.Entry), field{"", &it.Entry.Text})
	switch i := slices.IndexFunc(known, func(f field) bool { return strings.EqualFold(f.label, label) }); {
	case i >= 0:
		*known[i].value = strings.TrimSpace(*known[i].value + "\n" + value)
	case label == labelFile:
		it.Entry.On = append(it.Entry.On, value)
	case label == labelHold && value == heldEdits:
		it.Entry.Hold = true
	case label == labelReplaces:
		it.Supersedes = append(it.Supersedes, value)
	case label == labelRestsOn:
		it.Because = append(it.Because, value)
	case label == labelWithdrawn:
		it.Closed = Withdrawn(it.Closed, value)
	default: // somebody added it
		it.Entry.Why = strings.TrimSpace(it.Entry.Why + "\n" + label + ": " + value)
	}
}

// Withdrawn returns why an entry with a status and a reason arrives closed.
func Withdrawn(status, reason string) string {
	if status == string(ledger.Closed) || status == "" {
		return cmp.Or(reason, status)
	}
	return strings.TrimSuffix(status+": "+reason, ": ")
}

// Relink reopens each superseded item whose replacement is among the items, since the link will
// withdraw it. Those with no replacement stay closed, so that none of them passes for current.
func Relink(items []bridge.Item) {
	replaced := map[string]bool{}
	for _, it := range items {
		for _, key := range it.Supersedes {
			if key != it.Key {
				replaced[key] = true
			}
		}
	}
	for i, it := range items {
		if replaced[it.Key] && strings.HasPrefix(strings.ToLower(it.Closed), string(ledger.Superseded)) {
			items[i].Closed = ""
		}
	}
}
