package adr

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// whySize leaves room in an entry for its title, and for JSON's escapes.
const whySize = 40 << 10

// A record is one that was read.
type record struct {
	bridge.Item
	name                 string
	facts                map[string]string // such as status and date, by their labels' words
	replaces, replacedBy []string          // as it names them
	tentative            bool              // it is not decided, and so replaces nothing yet
}

var (
	fact        = markdown.Pattern(`(?i)^[-*+|> ]*[*_]*(status|date|deciders|decision[- ]makers|consulted|informed|authors?|tags|recorded|reason|file)[*_ ]*[:|](?:[*_]+ )?(.*?)(?: +\|)?$`)
	struck      = markdown.Pattern(`~~.*?~~`)
	serial      = markdown.Pattern(`(?i)^(?:\[?adr[-_ ]?\d+\]?\s*[.:—–-]?|\d+\s*[.:]|\d+ [—–-]|0\d+)\s+`)
	placeholder = markdown.Pattern(`(?i)^(?:\{.*\}|\[[^\]]*\]|<.*>|(?:number\. )?title)$`)
)

func isDecision(words string) bool {
	return slices.Contains([]string{"decision", "decision outcome", "the decision"}, words)
}

func isTemplate(doc markdown.Document) bool {
	return placeholder().MatchString(serial().ReplaceAllString(doc.Title(), "")) && !isExported(doc)
}

func isExported(doc markdown.Document) bool {
	return len(doc.Sections) > 1 && slices.ContainsFunc(doc.Sections[1].Blocks, func(b markdown.Block) bool {
		return strings.HasPrefix(b.Text, "Recorded: ") && strings.Contains(b.Text, ", baton ")
	})
}

func isRecord(doc markdown.Document) bool {
	decides, supported := false, strings.Contains(strings.ToLower(doc.Front), "status:")
	for i, s := range doc.Sections {
		words := markdown.Words(s.Heading())
		decides = decides || isDecision(words)
		supported = supported || words == "status" || words == "decision outcome" || strings.HasPrefix(words, "context") ||
			i < 2 && slices.ContainsFunc(strings.Split(markdown.Join(s.Blocks), "\n"), fact().MatchString)
	}
	return decides && supported
}

func parse(f file, doc markdown.Document, state *bridge.State) (*record, error) {
	r := &record{name: f.name, facts: map[string]string{}}
	if err := r.readFront(doc.Front); err != nil {
		return nil, f.Invalidf("its front matter is not valid YAML (%s); put each value in double quotes", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	doc.LeaveComments(state)
	title, titled := r.facts["title"], len(doc.Sections) > 1 && (doc.Sections[1].Level == 1 && isExported(doc) || !isPart(doc.Title()))
	if titled {
		title = doc.Title()
	}
	title = serial().ReplaceAllString(cmp.Or(title, strings.TrimSuffix(f.Name(), ".md")), "")
	parts := r.readSections(doc, titled, state)
	if isExported(doc) {
		r.exported(r.facts["recorded"], parts, state)
	} else {
		r.Entry.Text, r.Entry.Why = title, why(parts, state)
		r.Time = markdown.Date(state, cmp.Or(r.facts["date"], f.Name()))
		if r.facts["date"] != "" && markdown.DateAt(r.facts["date"]) == nil {
			state.Leave(1, "dates that are not like 2027-01-31")
		}
		r.judge(state)
	}
	for label := range r.facts {
		if !slices.Contains([]string{"title", "status", "date", "recorded", "reason", "file"}, label) {
			state.Leave(1, "details such as deciders and tags")
		}
	}
	r.Entry.Kind, r.From, r.Key = ledger.Decision, f.Source, cmp.Or(f.name, "record")
	return r, nil
}

// isPart reports whether a first heading is that of a section, so that the title is elsewhere.
func isPart(heading string) bool {
	words := markdown.Words(heading)
	return isDecision(words) || slices.Contains([]string{"status", "context", "context and problem statement"}, words)
}

func (r *record) readFront(front string) error {
	var values map[string]yaml.Node
	if err := yaml.Unmarshal([]byte("\n"+front), &values); err != nil { // the lines keep their numbers
		return err
	}
	for name, node := range values {
		var all []string
		for _, n := range append(node.Content, &node) {
			all = append(all, n.Value)
		}
		if value, label := strings.Trim(strings.Join(all, ", "), ", "), markdown.Words(name); !r.readLinks(label+" "+value, true) {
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

// readSections takes out the facts and the links, which change while a decision holds.
func (r *record) readSections(doc markdown.Document, titled bool, state *bridge.State) (parts []part) {
	for i, s := range doc.Sections {
		top, words := i == 0 || i == 1 && titled, markdown.Words(s.Heading())
		p := part{heading: s.Heading(), text: markdown.Join(s.Blocks), decides: !top && isDecision(words)}
		switch {
		case top:
			p.heading, p.text = "", r.without(s.Blocks, true)
		case words == "status" || words == "date":
			r.readFact(words, r.without(s.Blocks, true), state)
			continue
		case strings.HasPrefix(words, "status ") && r.readLine(s.Heading(), true):
		case slices.Contains([]string{"links", "more information", "related", "related decisions", "references"}, words):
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
		if line = strings.TrimSpace(line); line != "" && r.facts[label] == "" && !otherLink().MatchString(line) {
			r.facts[label] = line
		} else if line != "" {
			state.Leave(1, "other lines of a status, such as links that amend")
		}
	}
}

// without returns the blocks' text without the lines that [record.readLine] takes.
func (r *record) without(blocks []markdown.Block, facts bool) string {
	var kept []markdown.Block
	for _, b := range blocks {
		if !b.Code {
			b.Text = strings.Join(slices.DeleteFunc(strings.Split(b.Text, "\n"), func(line string) bool { return r.readLine(line, facts) }), "\n")
		}
		if strings.Trim(b.Text, "|-: \n") != "" {
			kept = append(kept, b)
		}
	}
	return markdown.Join(kept)
}

// readLine reports whether a line tells of supersession or, if asked, is a fact.
func (r *record) readLine(line string, facts bool) bool {
	m := fact().FindStringSubmatch(line)
	if m == nil || !facts {
		return r.readLinks(line, true)
	}
	label := markdown.Words(m[1])
	r.facts[label] = strings.TrimSpace(r.facts[label] + "\n" + strings.TrimSpace(m[2]))
	return true
}

// judge acts on the status. Every import is a proposal here, so the text has to tell a record
// that was only proposed from one that was decided.
func (r *record) judge(state *bridge.State) {
	status := r.facts["status"]
	r.readLinks(status, false)
	said := text.Head(text.Line(strings.Trim(linkText().ReplaceAllString(struck().ReplaceAllString(status, ""), "$1"), "*_` ")), 200)
	first, _, _ := strings.Cut(markdown.Words(said), " ")
	switch {
	case len(r.replacedBy) > 0:
		r.Closed = "superseded by " + strings.Join(r.replacedBy, ", ")
	case first == "superseded" || first == "superceded" || first == "replaced":
		r.Closed = "superseded"
	case slices.Contains([]string{"rejected", "declined", "withdrawn", "abandoned"}, first):
		r.Closed, r.tentative = said, true
	case slices.Contains([]string{"deprecated", "obsolete", "retired"}, first):
		r.Closed = said
	case slices.Contains([]string{"proposed", "draft"}, first):
		r.Entry.Text, r.tentative = "Proposed, not decided: "+r.Entry.Text, true
	case !slices.Contains([]string{"", "accepted", "approved", "adopted", "decided", "implemented", "active", "amended"}, first):
		r.Entry.Text += " (status: " + said + ")"
	}
	if r.tentative {
		state.Leave(len(r.replaces), "links from records that were not accepted")
		r.replaces = nil
	}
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
		state.Leave(1, "ends of records over 40 KiB")
	}
	return text.Head(whole, whySize)
}

// exported reads a record that [write] gave. Its status counts, and not its tags: people edit that.
func (r *record) exported(tags string, parts []part, state *bridge.State) {
	r.Item = markdown.Tagged(state, tags)
	replaces := r.replaces // they were in force, or they would not have been written
	r.Closed = ""
	r.judge(&bridge.State{})
	if reason := markdown.Unquote(r.facts["reason"]); r.Closed != "" && reason != "" {
		r.Closed = markdown.Withdrawn(strings.Replace(strings.ToLower(r.Closed), "deprecated", "", 1), reason)
	}
	r.replaces, r.Entry = replaces, ledger.Entry{}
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
