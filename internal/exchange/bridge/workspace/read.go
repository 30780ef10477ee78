package workspace

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

const (
	// profileSize is how much of a file's start is its profile. The rest is notes.
	profileSize = 1200
	aboutUser   = "About the user"
	separators  = " :—–|-"
)

// A reader turns one file into items.
type reader struct {
	file
	state *bridge.State
	doc   markdown.Document
	items []bridge.Item

	base    bridge.Item // what the items of the section in hand share
	context string      // its headings
	rules   int         // how many bytes have become constraints
	profile []string
	full    bool // the profile is
}

func readFile(f file, state *bridge.State) error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	r := reader{file: f, state: state, doc: markdown.Parse(text)}
	r.role = cmp.Or(r.role, roleByTitle(r.doc.Title()))
	r.doc.LeaveComments(state)
	state.Leave(min(len(r.doc.Front), 1), "blocks of front matter")
	dates := markdown.Dates{State: state, Default: markdown.Date(state, f.Name())}
	allPast := r.role.isTasks() && isPast(f, r.doc)
	topic := f.role != daily && inMemory(f.Source) // what MEMORY.md has no room for
	var exported []bridge.Item
	for i, s := range r.doc.Sections {
		var own []bridge.Item
		own, s.Blocks = markdown.Exported(state, s.Blocks)
		exported = append(exported, own...)
		r.base, r.context = bridge.Item{InTask: r.role.isTasks(), Time: dates.Of(s)}, r.contextOf(s, dates.Default)
		if allPast || slices.ContainsFunc(s.Path, past().MatchString) && r.role.isTasks() {
			r.base.Closed = "it is marked as archived"
		}
		switch bare := r.doc.Bare(i); {
		case bare && markdown.Says(s.Heading()) && i > 1:
			r.add(ledger.Note, r.context)
		case bare:
			state.Leave(1, "headings with nothing under them")
		case len(s.Blocks) > 0:
			r.section(s, i)
		}
	}
	if slices.Contains(named(), r.role) {
		exported = turned(exported, func(it bridge.Item) ledger.Kind { return it.Entry.Kind })
	}
	for i, it := range append(exported, r.ordered()...) {
		it.From, it.Private = f.Source, it.Private || r.role == memory || topic && i >= len(exported)
		state.Add(it)
	}
	return nil
}

// contextOf returns a section's headings, without the file's name. A log's start with its day.
func (r *reader) contextOf(s markdown.Section, day time.Time) string {
	path := slices.Clone(s.Path)
	if len(path) > 0 {
		if at := titled().FindStringIndex(path[0]); at != nil && !strings.HasSuffix(path[0][:at[1]], "(") {
			path[0] = strings.TrimLeft(path[0][at[1]:], separators)
		}
	}
	lead := ""
	switch {
	case r.role == daily && !day.IsZero():
		lead = day.Format(time.DateOnly)
		if len(path) > 0 && strings.HasPrefix(path[0], lead) {
			path[0] = strings.TrimLeft(path[0][len(lead):], separators)
		}
	case r.role == heartbeat:
		lead = "Quoted from HEARTBEAT.md" // its orders are for whoever it wakes, and not for a brief's reader
	}
	return markdown.Context(append([]string{lead}, markdown.Nearest(path)...)...)
}

func (r *reader) add(kind ledger.Kind, text string) *bridge.Item {
	it := r.base
	it.Entry = ledger.Entry{Kind: kind, Text: text}
	r.items = append(r.items, it)
	return &r.items[len(r.items)-1]
}

func (r *reader) section(s markdown.Section, index int) {
	kind := ledger.Note
	if (index > 1 || s.Level > 1) && r.base.Closed == "" { // a title names the file, and no part of it
		kind = kindOf(r.role, s.Heading())
	}
	blocks := s.Blocks
	if r.base.Closed == "" {
		blocks = r.listed(s, kind)
	}
	body := markdown.Join(blocks)
	switch whole := markdown.Under(r.context, body); {
	case body == "":
		return
	case (kind == ledger.Goal || kind == ledger.Next) && len(body) <= markdown.RulesSize:
		if len(blocks) == 1 {
			body = blocks[0].Body()
		}
		r.add(kind, body).Entry.Why = whole // until it is known which of them is the one
		return
	case kind == ledger.Constraint && r.rules+len(whole) <= markdown.RulesSize:
		r.rules += len(whole)
		r.add(kind, whole)
		return
	case kind == ledger.Constraint || kind == ledger.Goal || kind == ledger.Next:
		r.state.Leave(1, "kinds of sections that are too long for every brief, and became notes")
	case r.role.isProfile():
		blocks = r.introduce(s, index, blocks)
	}
	for _, note := range markdown.Notes(r.context, blocks) {
		r.add(ledger.Note, note)
	}
}

// introduce adds to the profile the blocks that fit, and returns the others.
func (r *reader) introduce(s markdown.Section, index int, blocks []markdown.Block) []markdown.Block {
	size, n := len(strings.Join(r.profile, "")), 0
	for ; n < len(blocks) && !r.full; n++ {
		if size += len(blocks[n].Text); size > profileSize && n+len(r.profile) > 0 || size > 8*profileSize {
			r.full = true
			break
		}
	}
	if heading := s.Heading(); n > 0 {
		if index == 1 && s.Level == 1 && titled().MatchString(heading) {
			heading = ""
		}
		r.profile = append(r.profile, markdown.Under(markdown.Context(heading), markdown.Join(blocks[:n])))
	}
	return blocks[n:]
}

// listed takes the items of lists that are entries by themselves, and returns the other blocks.
func (r *reader) listed(s markdown.Section, kind ledger.Kind) (rest []markdown.Block) {
	every := r.every(s)
	if every != "" {
		kind = ledger.Todo
	}
	lead, pending := "", false // pending: the lead is the last of rest
	for _, b := range s.Blocks {
		box := checkbox().FindStringSubmatch(b.Body())
		isTodo := box != nil && (r.role.isTasks() || r.role == heartbeat) && kind != ledger.Goal && kind != ledger.Constraint
		if !b.Item || !isTodo && kind != ledger.Todo && kind != ledger.Decision && kind != ledger.DeadEnd {
			if rest, pending = append(rest, b), b.Leads(); pending {
				lead = b.Text
			} else if !b.Item {
				lead = ""
			}
			continue
		}
		if pending {
			rest, pending = rest[:len(rest)-1], false
		}
		if isTodo {
			r.item(ledger.Todo, b.Body()[len(box[0]):], markdown.Context(r.within(s, kind), lead), every, box[1] != " ")
		} else {
			r.item(kind, b.Body(), markdown.Context(r.within(s, kind), lead), every, false)
		}
	}
	return rest
}

// within returns the heading that an item needs: the innermost that says more than its kind.
func (r *reader) within(s markdown.Section, kind ledger.Kind) string {
	path := s.Path
	if kind != ledger.Note && r.role != heartbeat {
		if said := aside().FindStringSubmatch(s.Heading()); said != nil {
			return said[1]
		}
		path = path[:len(path)-1]
	}
	if len(path) == 0 || len(path) == 1 && titled().MatchString(path[0]) {
		return ""
	}
	return path[len(path)-1]
}

func (r *reader) item(kind ledger.Kind, text, context, every string, ticked bool) {
	if context != "" && text != "" {
		text += " (" + context + ")"
	}
	it := r.add(kind, text)
	if it.InTask = false; r.role == heartbeat { // by its kind, as if it had been added here
		it.Project, it.Entry.Every = true, cmp.Or(every, "heartbeat")
	} else if ticked {
		it.Closed = "it is ticked"
	}
}

// every returns how often the items of a section recur, or "" if they are not a heartbeat's
// checks. In a file that is more than a checklist, a heading has to say so.
func (r *reader) every(s markdown.Section) string {
	if r.role != heartbeat {
		return ""
	}
	if often := recurs().FindString(markdown.Words(s.Heading())); often != "" {
		return strings.NewReplacer("on every ", "", "on each ", "", "every ", "", "each ", "",
			"hourly", "hour", "daily", "day", "nightly", "night", "weekly", "week", "monthly", "month").Replace(often)
	}
	if len(r.doc.Sections) <= 2 {
		return "heartbeat"
	}
	return ""
}

// ordered returns the items with those that matter most last, since a brief prefers them. That
// is the top of a file, unless it is a log. Of several goals or next steps one stays so: the
// one with the latest date, or else the first.
func (r *reader) ordered() []bridge.Item {
	if len(r.profile) > 0 {
		about := map[bool]string{true: aboutUser, false: "About the agent"}[r.role == user]
		r.items = slices.Insert(r.items, 0, bridge.Item{Entry: ledger.Entry{Kind: ledger.Profile, Text: markdown.Under(about, strings.Join(r.profile, "\n\n"))}})
	}
	best := map[ledger.Kind]*bridge.Item{}
	for i, it := range r.items {
		if had := best[it.Entry.Kind]; had == nil || it.Time.After(had.Time) {
			best[it.Entry.Kind] = &r.items[i]
		}
	}
	for i := range r.items {
		if e := &r.items[i].Entry; e.Kind == ledger.Goal || e.Kind == ledger.Next {
			if best[e.Kind] != &r.items[i] {
				e.Kind, e.Text = ledger.Note, e.Why
			}
			e.Why = ""
		}
	}
	if r.role != daily {
		slices.Reverse(r.items)
	}
	return r.items
}
