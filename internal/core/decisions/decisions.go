// Package decisions words a project's decisions as a Markdown log that is meant to be
// tracked. The same records give the same bytes, and a new decision adds a section at the
// end and changes only the sections of those that it replaces or contends with.
package decisions

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// Mark is the first line of every log. It must never change: it is how a later release knows
// a file that it may replace.
const Mark = "<!-- Written by baton export --format decisions. Edits are lost when it is written again. -->"

const preamble = Mark + `

# Decisions

Oldest first, with dates in UTC. ` + "`baton show ID`" + ` prints the history of each.
`

// idLen is fixed, since the shortest unambiguous length depends on what else a clone holds.
const idLen = 12

// IsLog reports whether a file that starts with head is a log. Git or an editor may have
// changed its line ends, or added a byte order mark.
func IsLog(head []byte) bool {
	line, _, _ := bytes.Cut(bytes.TrimPrefix(head, []byte("\uFEFF")), []byte("\n"))
	return string(bytes.TrimSuffix(line, []byte("\r"))) == Mark
}

// A Log holds the records from which the Markdown is made.
type Log struct {
	// Records are the decisions, and the entries that they are linked to. Those of other
	// kinds get no section, and are quoted where a decision names them.
	Records map[ledger.Hash]ledger.Record
	Reasons map[ledger.Hash]string // by the hashes that the decisions and their challenges hold
	Tasks   map[ledger.Hash]string // the names of those that decisions are scoped to
}

// Markdown returns the log, and the number of decisions in it.
func (l Log) Markdown() ([]byte, int) {
	var list []*ledger.Record
	for _, r := range l.Records {
		if r.Kind == ledger.Decision {
			list = append(list, &r)
		}
	}
	slices.SortFunc(list, func(a, b *ledger.Record) int {
		return cmp.Or(a.When().Compare(b.When()), cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
	})
	p := &page{Log: l}
	p.WriteString(preamble)
	for _, r := range list {
		p.section(*r)
	}
	return p.Bytes(), len(list)
}

type page struct {
	Log
	bytes.Buffer
}

// section writes one decision. Its heading has no stored text, so every renderer gives it the same anchor.
func (p *page) section(r ledger.Record) {
	fmt.Fprintf(p, "\n## Decision %s\n\n", r.ID[:idLen])
	if !erased(r) {
		fmt.Fprintf(p, "> %s\n\n", lines(r.Entry.Text, "> "))
	}
	p.field("Date", r.When().UTC().Format(time.DateOnly))
	if erased(r) {
		p.field("Status", "redacted")
	} else {
		p.fields(r)
	}
	p.links("Replaces", r.Replaces)
	var replacements []ledger.Hash
	for _, link := range r.ReplacedBy {
		replacements = append(replacements, link.Entry)
	}
	p.links("Replaced by", replacements)
	p.links("In conflict with", r.Conflicts)
	p.links("Proposed replacement", r.Rivals)
}

// erased reports whether r is redacted, or this clone lacks its text.
func erased(r ledger.Record) bool { return r.Status == ledger.Redacted || r.Entry.Text == "" }

func (p *page) fields(r ledger.Record) {
	p.field("Status", string(r.Status)+after(": ", p.Reasons[r.Reason]))
	p.field("By", Authority(r))
	if r.Private {
		p.field("Private", "yes")
	}
	p.field("Task", Line(p.Tasks[r.Scope.Task()]))
	p.field("Why", lines(r.Entry.Why, "  "))
	var files []string
	for _, path := range r.Entry.On {
		files = append(files, code(path))
	}
	p.field("Files", strings.Join(files, ", "))
	for _, id := range r.Because {
		p.field("Rests on", p.premise(r, id))
	}
	for _, c := range r.Challenges {
		if c.Op == ledger.OpLink {
			p.field("Would replace", p.name(c.Target))
		} else {
			p.field("Waits for review", "an agent asks to "+string(c.Op)+" it"+after(": ", p.Reasons[c.Reason]))
		}
	}
}

// Authority says who stands behind an entry.
func Authority(r ledger.Record) string {
	switch {
	case r.Authority == ledger.ByUser:
		return "the user"
	case r.Authority == ledger.ByApproval:
		return "an agent, approved by a person"
	case r.Origin != nil:
		return "an imported file, not approved"
	case r.Status == ledger.Rejected:
		return "an agent"
	}
	return "an agent, unreviewed"
}

// premise words an entry that a decision rests on. It quotes all that a reader needs,
// since the entry may have no section.
func (p *page) premise(of ledger.Record, id ledger.Hash) string {
	r := p.Records[id]
	said := p.name(id)
	if r.Kind != ledger.Decision && !erased(r) {
		said += after(" · observed: ", r.Entry.Observed) + after(" · why: ", r.Entry.Why)
	}
	switch {
	case r.ID == "" || erased(r):
	case !r.Status.Live():
		said += " · **" + string(r.Status) + "**"
	case slices.Contains(of.Flagged, id):
		said += " · **rests on something withdrawn**"
	case r.Authority == ledger.ByAgent:
		said += " · **an agent's**"
	}
	return said
}

// name links to a decision, and quotes any other entry. One that has not arrived is only an id.
func (p *page) name(id ledger.Hash) string {
	r, known := p.Records[id]
	said := fmt.Sprintf("%s %s", r.Kind, id[:idLen])
	switch {
	case !known:
		return string(id[:idLen])
	case r.Kind == ledger.Decision:
		said = fmt.Sprintf("[%s](#decision-%[1]s)", id[:idLen])
	}
	if erased(r) {
		return said + " (redacted)"
	}
	return said + after(": ", r.Entry.Text)
}

func (p *page) links(label string, ids []ledger.Hash) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		p.field(label, p.name(id))
	}
}

func (p *page) field(label, markdown string) {
	if markdown != "" {
		fmt.Fprintf(p, "- **%s:** %s\n", label, markdown)
	}
}

// after returns stored text on one line after a lead, or nothing if there is none.
func after(lead, stored string) string {
	if said := Line(stored); said != "" {
		return lead + said
	}
	return ""
}
