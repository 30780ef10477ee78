package workspace

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

const (
	// profileSize is how much of a file's start is its profile. The rest is notes.
	profileSize = 1200
	aboutUser   = "About the user"
	aboutAgent  = "About the agent"
	separators  = " :—–|-"
)

// A reader turns one file into items.
type reader struct {
	file
	state *bridge.State
	doc   outline.Document
	items []bridge.Item

	base        bridge.Item // what the items of the section in hand share
	context     string      // that section's headings
	rules       int         // how many bytes have become constraints
	profile     []string
	profileFull bool
}

func readFile(f file, state *bridge.State) error {
	text, err := f.Prose()
	if err != nil {
		return err
	}
	r := reader{file: f, state: state, doc: outline.Parse(text)}
	r.role = cmp.Or(r.role, roleByTitle(r.doc.Title()))
	markdown.LeaveComments(state, r.doc)
	state.OmitIf(r.doc.Front != "", "blocks of front matter")

	exported := r.sections()
	if slices.Contains(namedRoles(), r.role) {
		exported = flipOrder(exported, func(it bridge.Item) ledger.Kind { return it.Entry.Kind })
	}
	add := func(items []bridge.Item, private bool) {
		for _, it := range items {
			it.From = f.Source
			it.Private = it.Private || private
			state.Add(it)
		}
	}
	// A file in memory/ that is no day's log holds what MEMORY.md has no room for, and is as private.
	isTopic := f.role != daily && inMemory(f.Source)
	add(exported, r.role == memory)
	add(r.ordered(), r.role == memory || isTopic)
	return nil
}

// sections reads the document into r.items, but for the entries that an export wrote, which it returns.
func (r *reader) sections() (exported []bridge.Item) {
	dates := markdown.Dates{State: r.state, Default: markdown.Date(r.state, r.Name())}
	allPast := r.role.isTasks() && isPast(r.file, r.doc)
	for i, s := range r.doc.Sections {
		own, others := markdown.Exported(r.state, s.Blocks)
		exported = append(exported, own...)
		s.Blocks = others
		r.base = bridge.Item{InTask: r.role.isTasks(), Time: dates.Of(s)}
		r.context = r.contextOf(s, dates.Default)
		if allPast || r.role.isTasks() && slices.ContainsFunc(s.Path, pastHeading().MatchString) {
			r.base.Closed = "it is marked as archived"
		}
		switch empty := r.doc.IsEmpty(i); {
		case empty && markdown.IsStatement(s.Heading()) && i > 1:
			r.add(ledger.Note, r.context)
		case empty:
			r.state.Omit(1, "headings with nothing under them")
		case len(s.Blocks) > 0:
			r.section(s, i)
		}
	}
	return exported
}

// contextOf returns a section's headings, without the file's name. In a log, its day comes first.
func (r *reader) contextOf(s outline.Section, day time.Time) string {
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
		// Its orders are for the agent that runs the heartbeat, and not for a brief's reader.
		lead = "Quoted from HEARTBEAT.md"
	}
	return markdown.Context(append([]string{lead}, markdown.Nearest(path)...)...)
}

func (r *reader) add(kind ledger.Kind, text string) *bridge.Item {
	it := r.base
	it.Entry = ledger.Entry{Kind: kind, Text: text}
	r.items = append(r.items, it)
	return &r.items[len(r.items)-1]
}

func (r *reader) section(s outline.Section, index int) {
	kind := ledger.Note
	if (index > 1 || s.Level > 1) && r.base.Closed == "" { // a title names the file, and no part of it
		kind = kindOf(r.role, s.Heading())
	}
	if r.role == handoff && r.base.Closed == "" {
		s.Blocks = r.takeChatBlocks(s.Blocks, index == len(r.doc.Sections)-1)
	}
	blocks := s.Blocks
	if r.base.Closed == "" {
		blocks = r.takeListItems(s, kind)
	}
	body := outline.Join(blocks)
	switch whole := markdown.Under(r.context, body); {
	case body == "":
		return
	case (kind == ledger.Goal || kind == ledger.Next) && len(body) <= markdown.RulesSize:
		if len(blocks) == 1 {
			body = blocks[0].Body()
		}
		r.add(kind, body).Entry.Why = whole // its text if keepOne makes a note of it
		return
	case kind == ledger.Constraint && r.rules+len(whole) <= markdown.RulesSize:
		r.rules += len(whole)
		r.add(kind, whole)
		return
	case kind == ledger.Constraint || kind == ledger.Goal || kind == ledger.Next:
		r.state.Omit(1, "kinds of sections that are too long for every brief, and became notes")
	case r.role.isProfile():
		blocks = r.addToProfile(s, index, blocks)
	}
	for _, note := range markdown.Notes(r.context, blocks) {
		r.add(ledger.Note, note)
	}
}

// takeChatBlocks deals with the blocks of a handoff that a chat model wrote, and returns the others.
// A label in bold gives the goal, and the offer with which a reply ends is no part of its last section.
func (r *reader) takeChatBlocks(blocks []outline.Block, isLast bool) (rest []outline.Block) {
	for i, b := range blocks {
		goal := goalLabel().FindStringSubmatch(b.Text)
		switch {
		case goal != nil:
			r.add(ledger.Goal, goal[1]).Entry.Why = b.Text // its text if keepOne makes a note of it
		case isLast && i == len(blocks)-1 && closingOffer().MatchString(b.Text):
			r.state.Omit(1, "closing words of a chat model")
		default:
			rest = append(rest, b)
		}
	}
	return rest
}

// addToProfile adds to the profile the blocks that fit, and returns the others.
func (r *reader) addToProfile(s outline.Section, index int, blocks []outline.Block) []outline.Block {
	if r.profileFull {
		return blocks
	}
	n := r.fitProfile(blocks)
	r.profileFull = n < len(blocks)
	if n == 0 {
		return blocks
	}
	heading := s.Heading()
	if index == 1 && s.Level == 1 && titled().MatchString(heading) {
		heading = ""
	}
	r.profile = append(r.profile, markdown.Under(markdown.Context(heading), outline.Join(blocks[:n])))
	return blocks[n:]
}

// fitProfile returns how many of the blocks the profile has room for.
func (r *reader) fitProfile(blocks []outline.Block) int {
	size := len(strings.Join(r.profile, ""))
	for n, b := range blocks {
		limit := profileSize
		if n == 0 && len(r.profile) == 0 { // a long first block is better than no profile
			limit = 8 * profileSize
		}
		size += len(b.Text)
		if size > limit {
			return n
		}
	}
	return len(blocks)
}

// ordered returns the items with those that matter most last, since a brief prefers them. That
// is the top of a file, unless it is a log.
func (r *reader) ordered() []bridge.Item {
	if len(r.profile) > 0 {
		about := aboutAgent
		if r.role == user {
			about = aboutUser
		}
		profile := ledger.Entry{Kind: ledger.Profile, Text: markdown.Under(about, strings.Join(r.profile, "\n\n"))}
		r.items = slices.Insert(r.items, 0, bridge.Item{Entry: profile})
	}
	r.keepOne(ledger.Goal)
	r.keepOne(ledger.Next)
	if r.role != daily {
		slices.Reverse(r.items)
	}
	return r.items
}

// keepOne makes notes of all items of a kind but the one with the latest date, or else the first.
func (r *reader) keepOne(kind ledger.Kind) {
	best := -1
	for i, it := range r.items {
		if it.Entry.Kind == kind && (best < 0 || it.Time.After(r.items[best].Time)) {
			best = i
		}
	}
	for i := range r.items {
		e := &r.items[i].Entry
		if e.Kind != kind {
			continue
		}
		if i != best {
			e.Kind = ledger.Note
			e.Text = e.Why
		}
		e.Why = ""
	}
}
