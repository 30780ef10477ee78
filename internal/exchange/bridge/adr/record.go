package adr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// whySize leaves room in an entry for its title, and for JSON's escapes.
const whySize = 40 << 10

// A record is a decision record that was read.
type record struct {
	bridge.Item
	name                 string
	facts                map[string]string // such as status and date, by their labels' words
	replaces, replacedBy []string          // as it names them
}

var (
	// fact matches a line such as "Status: accepted", also in a list or a table.
	fact = pattern.Lazy(`(?i)^[-*+|> ]*[*_]*` +
		`(status|date|deciders|decision[- ]makers|consulted|informed|authors?|tags|recorded|reason|file)` +
		`[*_ ]*[:|](?:[*_]+ )?(.*?)(?: +\|)?$`)
	struck      = pattern.Lazy(`~~.*?~~`)
	serial      = pattern.Lazy(`(?i)^(?:\[?adr[-_ ]?\d+\]?\s*[.:—–-]?|\d+\s*[.:]|\d+ [—–-]|0\d+)\s+`)
	placeholder = pattern.Lazy(`(?i)^(?:\{.*\}|\[[^\]]*\]|<.*>|(?:number\. )?title)$`)
)

func isDecision(words string) bool {
	return slices.Contains([]string{"decision", "decision outcome", "the decision"}, words)
}

func isTemplate(doc outline.Document) bool {
	return placeholder().MatchString(serial().ReplaceAllString(doc.Title(), "")) && !isExported(doc)
}

func isExported(doc outline.Document) bool {
	return len(doc.Sections) > 1 && slices.ContainsFunc(doc.Sections[1].Blocks, func(b outline.Block) bool {
		return strings.HasPrefix(b.Text, "Recorded: ") && strings.Contains(b.Text, ", baton ")
	})
}

// isRecord reports whether a document has a section for a decision, and one more sign of a record:
// a status, a context, or facts at its top.
func isRecord(doc outline.Document) bool {
	decides := false
	hasSign := strings.Contains(strings.ToLower(doc.Front), "status:")
	for i, s := range doc.Sections {
		words := markdown.Words(s.Heading())
		if isDecision(words) {
			decides = true
		}
		if words == "status" || words == "decision outcome" || strings.HasPrefix(words, "context") {
			hasSign = true
		}
		if i < 2 && !hasSign {
			hasSign = slices.ContainsFunc(strings.Split(outline.Join(s.Blocks), "\n"), fact().MatchString)
		}
	}
	return decides && hasSign
}

// hasTitle reports whether a document's first heading is its title, and not that of a section.
func hasTitle(doc outline.Document) bool {
	if len(doc.Sections) < 2 {
		return false
	}
	return !isPart(doc.Title()) || doc.Sections[1].Level == 1 && isExported(doc)
}

func parse(f file, doc outline.Document, state *bridge.State) (*record, error) {
	r := &record{name: f.name, facts: map[string]string{}}
	if len(doc.Front) > ledger.MaxBody {
		return nil, f.Invalidf("its front matter is over the limit of 64 KiB; shorten it")
	}
	if err := r.readFront(doc.Front); err != nil {
		cause := strings.TrimPrefix(err.Error(), "yaml: ")
		return nil, f.Invalidf("its front matter is not valid YAML (%s); put each value in double quotes", cause)
	}
	markdown.LeaveComments(state, doc)
	title := r.facts["title"]
	titled := hasTitle(doc)
	if titled {
		title = doc.Title()
	}
	title = serial().ReplaceAllString(cmp.Or(title, strings.TrimSuffix(f.Name(), ".md")), "")
	parts := r.readSections(doc, titled, state)
	if isExported(doc) {
		r.exported(r.facts["recorded"], parts, state)
	} else {
		r.Entry.Text = title
		r.Entry.Why = why(parts, state)
		r.Time = markdown.Date(state, cmp.Or(r.facts["date"], f.Name()))
		if r.facts["date"] != "" && markdown.DateAt(r.facts["date"]) == nil {
			state.Omit(1, "dates that are not like 2027-01-31")
		}
		r.applyStatus(state)
	}
	for label := range r.facts {
		if !slices.Contains([]string{"title", "status", "date", "recorded", "reason", "file"}, label) {
			state.Omit(1, "details such as deciders and tags")
		}
	}
	r.Entry.Kind = ledger.Decision
	r.From = f.Source
	r.Key = cmp.Or(f.name, "record")
	return r, nil
}

// isPart reports whether a first heading is that of a section, so that the title is elsewhere.
func isPart(heading string) bool {
	words := markdown.Words(heading)
	return isDecision(words) || slices.Contains([]string{"status", "context", "context and problem statement"}, words)
}

func (r *record) readFront(front string) error {
	// For a map, the parser would compare each key with every other.
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte("\n"+front), &doc); err != nil { // the lines keep their numbers
		return err
	}
	if len(doc.Content) == 0 {
		return nil
	}
	if doc.Content[0].Kind != yaml.MappingNode {
		return errors.New("it is not an object")
	}
	seen := map[string]bool{}
	for field := range slices.Chunk(doc.Content[0].Content, 2) {
		name, node := field[0].Value, field[1]
		if seen[name] {
			return fmt.Errorf("line %d: the field %q is given twice", field[0].Line, name)
		}
		seen[name] = true
		var all []string
		for _, n := range append(node.Content, node) {
			all = append(all, n.Value)
		}
		label := markdown.Words(name)
		value := strings.Trim(strings.Join(all, ", "), ", ")
		if !r.readLinks(label+" "+value, true) {
			r.facts[label] = value
		}
	}
	return nil
}

// A part is a section that says something of the decision.
type part struct {
	heading, text string
	decides       bool
}

// linkSections are the headings under which a record may name those that it replaces.
var linkSections = []string{"links", "more information", "related", "related decisions", "references"}

// readSections returns a record's sections without its facts and links, which it notes in r. They
// change while a decision holds, and so must stay out of the entry.
func (r *record) readSections(doc outline.Document, titled bool, state *bridge.State) (parts []part) {
	for i, s := range doc.Sections {
		top := i == 0 || i == 1 && titled
		words := markdown.Words(s.Heading())
		p := part{heading: s.Heading(), text: outline.Join(s.Blocks), decides: !top && isDecision(words)}
		switch {
		case top:
			p.heading = ""
			p.text = r.without(s.Blocks, true)
		case words == "status" || words == "date":
			r.readFact(words, r.without(s.Blocks, true), state)
			continue
		case strings.HasPrefix(words, "status "): // the heading may hold the status itself
			r.readLine(s.Heading(), true)
		case slices.Contains(linkSections, words):
			p.text = r.without(s.Blocks, false)
		}
		if p.text != "" {
			parts = append(parts, p)
		}
	}
	return parts
}

// readFact takes a section's first line. adr-tools lists a record's other links below it.
func (r *record) readFact(label, section string, state *bridge.State) {
	for line := range strings.Lines(section) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if r.facts[label] == "" && !otherLink().MatchString(line) {
			r.facts[label] = line
		} else {
			state.Omit(1, "other lines of a status, such as links that amend")
		}
	}
}

// without returns the blocks' text without the lines that [record.readLine] takes.
func (r *record) without(blocks []outline.Block, facts bool) string {
	var kept []outline.Block
	for _, b := range blocks {
		if !b.Code {
			taken := func(line string) bool { return r.readLine(line, facts) }
			b.Text = strings.Join(slices.DeleteFunc(strings.Split(b.Text, "\n"), taken), "\n")
		}
		if strings.Trim(b.Text, "|-: \n") != "" {
			kept = append(kept, b)
		}
	}
	return outline.Join(kept)
}

// readLine notes a line that tells of supersession or, with facts, one that is a fact. It reports
// whether the line was such a one.
func (r *record) readLine(line string, facts bool) bool {
	m := fact().FindStringSubmatch(line)
	if m == nil || !facts {
		return r.readLinks(line, true)
	}
	label := markdown.Words(m[1])
	r.facts[label] = strings.TrimSpace(r.facts[label] + "\n" + strings.TrimSpace(m[2]))
	return true
}

// applyStatus closes the record, or marks its text, as its status says. Every import is only a
// proposal in the ledger, so the text has to tell a record that was proposed from one that was decided.
func (r *record) applyStatus(state *bridge.State) {
	status := r.facts["status"]
	r.readLinks(status, false)
	if len(r.replacedBy) > 0 {
		r.Closed = "superseded by " + strings.Join(r.replacedBy, ", ")
		return
	}
	said := plainStatus(status)
	first, _, _ := strings.Cut(markdown.Words(said), " ")
	switch first {
	case "", "accepted", "approved", "adopted", "decided", "implemented", "active", "amended":
	case "superseded", "superceded", "replaced":
		r.Closed = "superseded"
	case "deprecated", "obsolete", "retired":
		r.Closed = said
	case "rejected", "declined", "withdrawn", "abandoned":
		r.Closed = said
		r.replaceNothing(state)
	case "proposed", "draft":
		r.Entry.Text = "Proposed, not decided: " + r.Entry.Text
		r.replaceNothing(state)
	default:
		r.Entry.Text += " (status: " + said + ")"
	}
}

// plainStatus returns a status as a short line, without its markup and what is struck out.
func plainStatus(status string) string {
	status = struck().ReplaceAllString(status, "")
	status = linkText().ReplaceAllString(status, "$1")
	return text.Head(text.Line(strings.Trim(status, "*_` ")), 200)
}

// replaceNothing drops the links of a record that was never in force.
func (r *record) replaceNothing(state *bridge.State) {
	state.Omit(len(r.replaces), "links from records that were not accepted")
	r.replaces = nil
}

// why returns a record's sections, with the decision first.
func why(parts []part, state *bridge.State) string {
	var all []string
	for _, p := range parts {
		if p.decides {
			all = slices.Insert(all, 0, p.text)
		} else {
			all = append(all, markdown.Under(p.heading, p.text))
		}
	}
	whole := strings.Join(all, "\n\n")
	if len(whole) > whySize {
		state.Omit(1, "ends of records over 40 KiB")
	}
	return text.Head(whole, whySize)
}

// exported reads a record that [write] gave. Its status counts, and not its tags: people edit that.
func (r *record) exported(tags string, parts []part, state *bridge.State) {
	r.Item = markdown.Tagged(state, tags)
	replaces := r.replaces // they were in force, or they would not have been written
	r.Closed = ""
	r.applyStatus(&bridge.State{})
	if reason := markdown.Unquote(r.facts["reason"]); r.Closed != "" && reason != "" {
		r.Closed = markdown.Withdrawn(strings.Replace(strings.ToLower(r.Closed), "deprecated", "", 1), reason)
	}
	r.replaces = replaces
	r.Entry = ledger.Entry{}
	for _, p := range parts {
		switch {
		case p.decides:
			r.Entry.Text = markdown.Unquote(p.text)
		case p.heading == "Context":
			r.Entry.Why = markdown.Unquote(p.text)
		default: // somebody added it
			r.Entry.Why += "\n\n" + markdown.Under(p.heading, p.text)
		}
	}
	for line := range strings.Lines(r.facts["file"]) {
		r.Entry.On = append(r.Entry.On, markdown.Unquote(line))
	}
}
