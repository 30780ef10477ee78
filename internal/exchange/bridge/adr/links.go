package adr

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

var (
	// supersession's group matches if the record is the one replaced. Old releases of adr-tools
	// spell the word with a c.
	supersession = pattern.Lazy(`(?i)(?:^|[^\pL])` +
		`(?:(super[sc]eded[ _-]by|replaced[ _-]by)|super[sc]edes|replaces)\b[*_:| ]*`)
	linkText  = pattern.Lazy(`\[((?:\\.|[^\]\\])*)\]\(<?([^()\s>]*)>?[^()]*\)`)
	otherLink = pattern.Lazy(`(?i)^(?:amend|clarif|relate|refine|extend|depend)[\pL ]*:? \[`)
	// mention matches the first of a list of records that are named without a link.
	mention = pattern.Lazy(`(?i)^(?:[\s,;&\[\]*_` + "`" + `]|and\b)*` +
		`(?:(?:adr[-_ ]?|#)?(\d[\w.-]*\w|\d)|([\w./-]+\.md))`)
)

// readLinks notes the records that a line names as replaced or replacing, and reports whether
// it names any. With atStart, only a line that starts by saying so counts.
func (r *record) readLinks(line string, atStart bool) (found bool) {
	// A title in a link may have any words.
	line = linkText().ReplaceAllString(line, "[]($2)")
	all := supersession().FindAllStringSubmatchIndex(line, -1)
	if len(all) == 0 {
		return false
	}
	if before := markdown.Words(line[:all[0][0]]); atStart && before != "" && before != "accepted" {
		return false
	}
	for i, at := range all {
		rest := line[at[1]:]
		if i+1 < len(all) {
			rest = line[at[1]:max(at[1], all[i+1][0])]
		}
		names := named(rest)
		found = found || names != nil
		if isReplaced := at[2] >= 0; isReplaced {
			r.replacedBy = append(r.replacedBy, names...)
		} else {
			r.replaces = append(r.replaces, names...)
		}
	}
	return found
}

// named returns the targets of the links in a text, or else the numbers and names that it starts with.
func named(text string) (names []string) {
	for _, m := range linkText().FindAllStringSubmatch(text, -1) {
		target, _, _ := strings.Cut(m[2], "#")
		plain, _ := url.PathUnescape(target)
		names = append(names, cmp.Or(plain, target))
	}
	if names != nil {
		return names
	}
	for m := mention().FindStringSubmatch(text); m != nil; m = mention().FindStringSubmatch(text) {
		names = append(names, m[1]+m[2])
		text = text[len(m[0]):]
	}
	return names
}

// link gives each record the keys of those that it supersedes, whichever of the two says so.
func link(records []*record, state *bridge.State) {
	// By path, by name and by number. Where two records share one, it names neither.
	index := map[string][]*record{}
	for _, r := range records {
		for _, alias := range slices.Compact(aliases("", r.name)) {
			index[alias] = append(index[alias], r)
		}
	}
	find := func(from *record, name string) *record {
		for _, alias := range aliases(path.Dir(from.name), name) {
			if found := index[alias]; len(found) == 1 && found[0] != from {
				return found[0]
			}
		}
		state.Omit(1, "links to records that are not in it, or whose number several have")
		return nil
	}
	join := func(newer, older *record) {
		if newer != nil && older != nil && !slices.Contains(newer.Supersedes, older.Key) {
			newer.Supersedes = append(newer.Supersedes, older.Key)
		}
	}
	for _, r := range records {
		for _, name := range r.replaces {
			join(r, find(r, name))
		}
		for _, name := range r.replacedBy {
			join(find(r, name), r)
		}
	}
}

// aliases returns what a record may be known by, the most exact first. A date is no number.
func aliases(dir, name string) []string {
	name = strings.TrimSuffix(strings.ToLower(name), ".md")
	all := []string{"/" + path.Join(strings.ToLower(dir), name), path.Base(name)}
	m := numbered().FindStringSubmatch(strings.ReplaceAll(path.Base(name), "_", "-"))
	if m != nil && markdown.DateAt(name) == nil {
		all = append(all, "#"+m[1])
	}
	return all
}
